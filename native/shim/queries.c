/*
 * Memory queries report the quota as the total, and the share's unused quota as free. vLLM sizes
 * its cache from the change in free memory, so neighbours must not affect that figure.
 */
#include "budget.h"
#include "hook_action.h"
#include "process.h"
#include "runtime.h"

/* The shim never fails a query. If the quota is unusable, the query reports 0 bytes. */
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

static void finish_memory(struct hook_action *action, bool succeeded) {
    int32_t device;
    if (succeeded && action->free && action->total)
        rewrite(runtime_current_device(&device) == CANN_OK ? device : -1, action->free,
                action->total);
}

struct hook_action before_memory_query(size_t *free, size_t *total) {
    return (struct hook_action){.finish = finish_memory, .free = free, .total = total};
}

static void finish_by_type(struct hook_action *action, bool succeeded) {
    struct rt_memory_info *info = action->out;
    for (size_t i = 0; succeeded && i < sizeof info->sizes / sizeof *info->sizes; i++)
        rewrite(action->device, &info->sizes[i].free, &info->sizes[i].total);
}

struct hook_action before_query_by_type(int32_t device, uint32_t type,
                                        struct rt_memory_info *info) {
    bool sizes = info && type <= INFO_TYPE_LAST_SIZE;
    return (struct hook_action){
        .finish = sizes ? finish_by_type : NULL, .device = device, .out = info};
}

static void finish_attribute(struct hook_action *action, bool succeeded) {
    size_t free;
    if (succeeded)
        rewrite(action->device, &free, action->out);
}

struct hook_action before_attribute_query(uint32_t device, uint32_t attribute, int64_t *value) {
    bool total = value && attribute == DEVICE_ATTRIBUTE_TOTAL_MEMORY;
    return (struct hook_action){
        .finish = total ? finish_attribute : NULL, .device = (int32_t)device, .out = value};
}
