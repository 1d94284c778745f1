/* Makes the DCMI queries behind npu-smi report the container's share of a chip, not the chip. */
#include "budget.h"
#include "hook_action.h"
#include "process.h"
#include "runtime.h"

#define SAMPLE_INTERVAL (4 * MS)

enum { MIB = 1 << 20, SAMPLES = 50 };

static const struct hook_action pass_through = {0};

#define DCMI(name, ...)                                           \
    __extension__({                                               \
        static void *_Atomic cache;                               \
        __typeof__(name) *real = runtime_function(&cache, #name); \
        real ? real(__VA_ARGS__) : DCMI_ERR_CODE_NOT_SUPPORT;     \
    })

static struct hook_action on_share(int card, int device, void *out,
                                   void (*finish)(struct hook_action *, bool)) {
    int logic_id = 0;
    unsigned physical_id = 0;
    if (DCMI(dcmi_get_device_logic_id, &logic_id, card, device) != DCMI_OK ||
        DCMI(dcmi_get_device_phyid_from_logicid, (unsigned)logic_id, &physical_id) != DCMI_OK)
        return pass_through;
    process_lock();
    struct chip *chip = container_shared_chip(physical_id);
    process_unlock();
    return chip && out ? (struct hook_action){.finish = finish, .chip = chip, .out = out}
                       : pass_through;
}

/* On a 950, `id` counts the container's device nodes, whose numbers are not physical ids. */
static struct hook_action on_share_v2(int id, void *out,
                                      void (*finish)(struct hook_action *, bool)) {
    process_lock();
    struct chip *chip = container_chip_at((unsigned)id);
    chip = chip ? container_shared_chip(chip->physical_id) : NULL;
    process_unlock();
    return chip && out ? (struct hook_action){.finish = finish, .chip = chip, .out = out}
                       : pass_through;
}

/* A 910A has both, and its workloads use the HBM. */
static bool workloads_use_ddr(int card, int device) {
    struct dcmi_hbm_info hbm = {0};
    return DCMI(dcmi_get_device_hbm_info, card, device, &hbm) != DCMI_OK || hbm.memory_size == 0;
}

struct memory_use {
    uint64_t total_mb, used_mb;
    unsigned percent;
};

static struct memory_use memory_use(struct chip *chip) {
    process_lock();
    uint64_t total = budget_total(chip), used = total - budget_free(chip);
    process_unlock();
    return (struct memory_use){total / MIB, used / MIB,
                               (unsigned)(100.0 * (double)used / (double)total)};
}

static void finish_hbm(struct hook_action *action, bool succeeded) {
    struct dcmi_hbm_info *info = action->out;
    if (!succeeded || info->memory_size == 0)
        return;
    struct memory_use use = memory_use(action->chip);
    info->memory_size = use.total_mb;
    info->memory_usage = use.used_mb;
}

struct hook_action before_hbm_info(int card, int device, struct dcmi_hbm_info *info) {
    return on_share(card, device, info, finish_hbm);
}

struct hook_action before_hbm_info_v2(int id, struct dcmi_hbm_info *info) {
    return on_share_v2(id, info, finish_hbm);
}

static void finish_ddr(struct hook_action *action, bool succeeded) {
    struct dcmi_get_memory_info_stru *info = action->out;
    if (!succeeded)
        return;
    struct memory_use use = memory_use(action->chip);
    info->memory_size = use.total_mb;
    info->memory_available = use.total_mb - use.used_mb;
    info->utiliza = use.percent;
}

struct hook_action before_ddr_info(int card, int device, struct dcmi_get_memory_info_stru *info) {
    return workloads_use_ddr(card, device) ? on_share(card, device, info, finish_ddr)
                                           : pass_through;
}

static void finish_memory_rate(struct hook_action *action, bool succeeded) {
    if (succeeded)
        *(unsigned *)action->out = memory_use(action->chip).percent;
}

/* Finds out whether the share has work on the chip. False if it has had none for a second. */
static bool sample(const struct chip *chip, bool *working) {
    struct snapshot snapshot;
    bool recent = false;
    struct slots slots = chip->slots; /* the throttle may be reading the original */
    slots_read(&slots, &snapshot);
    uint64_t now = clock_now();
    *working = false;
    for (const struct peer *peer = snapshot.peers; peer < snapshot.peers + snapshot.count; peer++) {
        for (const struct share *share = chip->shares; share; share = share->next) {
            if (peer->id.slot != share->quota.slot)
                continue;
            recent = true;
            *working |= (peer->record.activity == RUNNING || peer->record.activity == STALLED) &&
                        now - peer->record.written_at < LEASE;
        }
    }
    return recent;
}

/* The part of the time in which the share has work on the chip, which is at most the chip's own. */
static void finish_core_rate(struct hook_action *action, bool succeeded) {
    unsigned *percent = action->out, busy = 0;
    if (!succeeded || *percent == 0)
        return;
    bool working;
    for (int i = 0; i < SAMPLES && sample(action->chip, &working); i++) {
        struct timespec pause = timespec_of(SAMPLE_INTERVAL);
        busy += working;
        nanosleep(&pause, NULL);
    }
    *percent = (unsigned)min_u64(*percent, 100 * busy / SAMPLES);
}

static bool is_core_rate(int type) {
    return type == DCMI_UTILIZATION_RATE_AICORE || type == DCMI_UTILIZATION_RATE_VECTORCORE ||
           type == DCMI_UTILIZATION_RATE_NPU || type == DCMI_UTILIZATION_RATE_AICUBE;
}

struct hook_action before_utilization(int card, int device, int type, unsigned *percent) {
    if (type == DCMI_UTILIZATION_RATE_DDR || type == DCMI_UTILIZATION_RATE_HBM)
        return workloads_use_ddr(card, device) == (type == DCMI_UTILIZATION_RATE_DDR)
                   ? on_share(card, device, percent, finish_memory_rate)
                   : pass_through;
    return is_core_rate(type) ? on_share(card, device, percent, finish_core_rate) : pass_through;
}

struct hook_action before_utilization_v2(int id, int type, unsigned *percent) {
    if (type == DCMI_UTILIZATION_RATE_HBM)
        return on_share_v2(id, percent, finish_memory_rate);
    return is_core_rate(type) ? on_share_v2(id, percent, finish_core_rate) : pass_through;
}
