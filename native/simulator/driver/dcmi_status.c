/* DCMI: memory, health and settings. */
#include "call.h"
#include "namespaces.h"
#include "simulator/model/usage.h"

struct memory_use {
    uint64_t total_mb, used_mb;
};

static struct memory_use memory_use(const struct call *call) {
    const struct state *state = call->state;
    uint64_t bytes = usage_of(state, call->device, 0).bytes;
    if (call->device.slot != WHOLE_CHIP)
        return (struct memory_use){allocatable_mb(state, call->device), bytes / MIB};
    for (struct device vnpu = {call->device.chip, 0}; vnpu.slot < VNPU_SLOTS; vnpu.slot++)
        bytes += usage_of(state, vnpu, 0).bytes;
    const struct memory_mb *memory = call->model->memory;
    return (struct memory_use){memory->total, memory->idle + bytes / MIB};
}

int dcmi_get_device_hbm_info(int card, int device, struct dcmi_hbm_info *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info, card, device) &&
        call_supported(&call, call.model->family != FAMILY_310P)) {
        struct memory_use use = memory_use(&call);
        *info = (struct dcmi_hbm_info){.memory_size = use.total_mb, .memory_usage = use.used_mb};
    }
    return call_end(&call);
}

int dcmi_get_device_memory_info_v3(int card, int device, struct dcmi_get_memory_info_stru *info) {
    /* A 910A also has DDR. Workloads use the HBM, so the plugin must not publish this figure. */
    static const struct memory_use ddr_of_910a = {15038, 2200};
    struct call call;
    if (call_begin_on(&call, __func__, info, card, device) &&
        call_supported(&call, call.model->family <= FAMILY_910A)) {
        struct memory_use use = call.model->family == FAMILY_310P ? memory_use(&call) : ddr_of_910a;
        *info = (struct dcmi_get_memory_info_stru){
            .memory_size = use.total_mb,
            .memory_available = use.total_mb - use.used_mb,
            .hugepagesize = 2048,
            .utiliza = (uint32_t)(100 * use.used_mb / use.total_mb),
        };
    }
    return call_end(&call);
}

int dcmi_get_device_health(int card, int device, unsigned *health) {
    struct call call;
    if (call_begin_on(&call, __func__, health, card, device))
        *health = call.state->chips[call.device.chip].health;
    return call_end(&call);
}

int dcmi_get_device_errorcode_v2(int card, int device, int *count, unsigned *codes, unsigned len) {
    struct call call;
    if (call_begin_on(&call, __func__, count && codes && len > 0, card, device)) {
        const struct chip *chip = &call.state->chips[call.device.chip];
        codes[0] = chip->error_code;
        *count = codes[0] != 0;
        for (enum link_kind kind = LINK_ROCE; kind < LINK_KINDS; kind++)
            if (chip->links[kind].state != LINK_UP &&
                call_require(&call, (unsigned)*count < len, DCMI_ERR_CODE_INVALID_PARAMETER))
                codes[(*count)++] = link_fault(kind);
    }
    return call_end(&call);
}

static bool has_share_flag(struct call *call) {
    return call_supported(call,
                          call->device.slot == WHOLE_CHIP && call->state->driver_release >= 2505);
}

int dcmi_get_device_share_enable(int card, int device, int *flag) {
    struct call call;
    if (call_begin_on(&call, __func__, flag, card, device) && has_share_flag(&call))
        *flag = (int)call.state->chips[call.device.chip].share_flag;
    return call_end(&call);
}

static bool may_set_flag(struct call *call, int chip, int flag) {
    bool changes = call->state->chips[chip].share_flag != (uint32_t)flag;
    return call_require(call, !changes || !namespace_names_chip(&caller.store, chip),
                        DCMI_ERR_CODE_NOT_SUPPORT_IN_CONTAINER);
}

int dcmi_set_device_share_enable(int card, int device, int flag) {
    struct call call;
    if (call_begin_on(&call, __func__, true, card, device) && call_privileged(&call) &&
        call_require(&call, call.state->vm != VM_DETECTED, DCMI_ERR_CODE_OPER_NOT_PERMITTED) &&
        call_require(&call, flag == 0 || flag == 1, DCMI_ERR_CODE_INVALID_PARAMETER) &&
        has_share_flag(&call)) {
        int chip = call.device.chip;
        int also = call.model->family == FAMILY_A3 ? sibling_of(call.state, chip) : chip;
        /* One die after the other, with no rollback. */
        for (int die = chip < also ? chip : also;
             (die == chip || die == also) && may_set_flag(&call, die, flag); die++)
            call.state->chips[die].share_flag = (uint32_t)flag;
    }
    return call_end(&call);
}

int dcmi_get_multi_die_policy(enum dcmi_multi_die_policy *policy) {
    struct call call;
    if (call_begin(&call, __func__, policy) &&
        call_supported(&call, call.model->family == FAMILY_A3))
        *policy = (enum dcmi_multi_die_policy)call.state->multi_die_policy;
    return call_end(&call);
}

int dcmi_set_multi_die_policy(enum dcmi_multi_die_policy policy) {
    struct call call;
    if (call_begin(&call, __func__, policy <= DCMI_MULTI_DIE_SEPARATE) && call_privileged(&call) &&
        call_supported(&call, call.model->family == FAMILY_A3))
        call.state->multi_die_policy = (uint32_t)policy;
    return call_end(&call);
}

int dcmi_get_vdevice_mode(int *mode) {
    struct call call;
    if (call_begin(&call, __func__, mode) && call_privileged(&call))
        *mode = (int)call.state->vdevice_mode;
    return call_end(&call);
}

int dcmi_get_npu_work_mode(int card, unsigned char *mode) {
    struct call call;
    if (call_begin_on(&call, __func__, mode, card, 0) &&
        call_supported(&call, call.model->family == FAMILY_910A))
        *mode = (unsigned char)call.state->work_mode;
    return call_end(&call);
}
