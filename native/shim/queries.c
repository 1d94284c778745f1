/*
 * Queries report the quota as the total, and as free what the share itself has not used: vLLM sizes
 * its cache from the change in that figure, so neighbours must not move it.
 */
#include "budget.h"
#include "process.h"
#include "runtime.h"
#include "step.h"

/* A query never fails for the shim's sake. Where no memory may be used, it reports none. */
static void rewrite(int32_t device, size_t *free, size_t *total) {
    if (*total == 0) /* a kind of memory that the chip lacks */
        return;
    struct chip *chip;
    process_lock();
    if (container_chip(device, &chip) != CANN_OK) {
        *free = *total = 0;
    } else if (chip->shares) {
        *total = budget_total(chip);
        *free = budget_free(chip);
    }
    process_unlock();
}

static void finish_memory(const struct step *step, bool succeeded) {
    int32_t device;
    if (succeeded && step->free && step->total)
        rewrite(runtime_current_device(&device) == CANN_OK ? device : -1, step->free, step->total);
}

struct step reports_memory(size_t *free, size_t *total) {
    return (struct step){.finish = finish_memory, .free = free, .total = total};
}

static void finish_by_type(const struct step *step, bool succeeded) {
    struct rt_memory_info *info = step->out;
    for (size_t i = 0; succeeded && i < sizeof info->sizes / sizeof *info->sizes; i++)
        rewrite(step->device, &info->sizes[i].free, &info->sizes[i].total);
}

struct step reports_by_type(int32_t device, uint32_t type, struct rt_memory_info *info) {
    bool sizes = info && type <= INFO_TYPE_LAST_SIZE;
    return (struct step){.finish = sizes ? finish_by_type : NULL, .device = device, .out = info};
}

static void finish_attribute(const struct step *step, bool succeeded) {
    size_t free;
    if (succeeded)
        rewrite(step->device, &free, step->out);
}

struct step reports_attribute(uint32_t device, uint32_t attribute, int64_t *value) {
    bool total = value && attribute == DEVICE_ATTRIBUTE_TOTAL_MEMORY;
    return (struct step){
        .finish = total ? finish_attribute : NULL, .device = (int32_t)device, .out = value};
}
