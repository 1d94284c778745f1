/* DCMI: vNPUs. Replies start as all ones, as the real driver's do, and few fields get a value. */
#include <stdio.h>
#include <string.h>

#include "call.h"
#include "device_info.h"
#include "simulator/model/usage.h"
#include "simulator/model/vnpu.h"

/* In a VM the kernel refuses to split a 910B or an A3, and the library refuses changes if it
 * notices. */
static bool may_manage_vnpus(struct call *call, bool changes) {
    enum vm vm = call->model->family >= FAMILY_910B ? call->state->vm : VM_NONE;
    return call_supported(call, !call->v2) && call_privileged(call) &&
           call_require(call, !changes || vm != VM_DETECTED, DCMI_ERR_CODE_OPER_NOT_PERMITTED) &&
           call_supported(call, vm == VM_NONE);
}

int dcmi_create_vdevice(int card, int device, struct dcmi_create_vdev_res_stru *request,
                        struct dcmi_create_vdev_out *out) {
    struct call call;
    bool valid = request && out && memchr(request->template_name, '\0', DCMI_NAME_LEN);
    if (call_begin_on(&call, __func__, valid, card, device) && may_manage_vnpus(&call, true)) {
        struct vnpu_request vnpu = {request->template_name, request->vdev_id, request->vfg_id};
        call.code = vnpu_create(&caller.store, call.device.chip, &vnpu).code;
        if (call.code == DCMI_OK) {
            memset(out, 0xFF, sizeof *out);
            out->vdev_id = vnpu.id;
            out->vfg_id = vnpu.group;
        }
    }
    return call_end(&call);
}

int dcmi_set_destroy_vdevice(int card, int device, unsigned vdev_id) {
    struct call call;
    if (call_begin_on(&call, __func__, true, card, device) && may_manage_vnpus(&call, true))
        call.code = vnpu_destroy(&caller.store, call.device.chip, vdev_id).code;
    return call_end(&call);
}

static void fill_resources(const struct call *call, const float units[UNIT_KINDS],
                           uint32_t memory_mb, struct dcmi_computing_resource *computing,
                           struct dcmi_media_resource *media) {
    computing->aic = units[CORES];
    computing->aiv = -1;
    /* The simulated 910A represents the driver builds that leave these two unfilled. */
    if (call->model->family != FAMILY_910A) {
        computing->memory_size = memory_mb;
        computing->device_aicpu = (uint16_t)units[AI_CPUS];
    }
    media->vpc = units[VPC];
    media->venc = units[VENC];
    media->vdec = units[VDEC];
    media->jpegd = units[JPEGD];
    media->jpege = units[JPEGE];
    media->pngd = units[PNGD];
}

static void query_one(struct call *call, struct dcmi_vdev_query_stru *reply) {
    int chip = call->device.chip;
    struct device vnpu = {chip, vnpu_slot(call->state, chip, reply->vdev_id)};
    const struct vnpu_template *template = vnpu.slot < 0 ? NULL : template_of(call->state, vnpu);
    if (!call_require(call, template, DCMI_ERR_CODE_INVALID_PARAMETER))
        return;
    struct dcmi_vdev_query_info *info = &reply->query_info;
    memset(info, 0xFF, sizeof *info);
    snprintf(info->name, sizeof info->name, "%s", template->name);
    info->container_id = usage_of(call->state, vnpu, 0).container;
    info->is_container_used = info->container_id != 0;
    info->vfid = (uint32_t)vnpu.slot + 1;
    info->base.vfg_id = call->state->chips[chip].vnpus[vnpu.slot].group;
    fill_resources(call, template->units, allocatable_mb(call->state, vnpu), &info->computing,
                   &info->media);
}

static void query_activity(struct call *call, struct dcmi_vdev_query_stru *reply) {
    int chip = call->device.chip;
    struct device vnpu = {chip, vnpu_slot(call->state, chip, reply->vdev_id)};
    if (!call_require(call, vnpu.slot >= 0 && template_of(call->state, vnpu),
                      DCMI_ERR_CODE_INVALID_PARAMETER))
        return;
    memset(&reply->query_info, 0xFF, sizeof reply->query_info);
    struct dcmi_computing_resource *kib = &reply->query_info.computing;
    kib->vdev_aicore_utilization = utilisation_of(call, vnpu);
    kib->vdev_memory_total = allocatable_mb(call->state, vnpu) * MIB / 1024;
    kib->vdev_memory_free = kib->vdev_memory_total - usage_of(call->state, vnpu, 0).bytes / 1024;
}

static void query_total(const struct call *call, struct dcmi_soc_total_resource *reply) {
    reply->vdev_num = 0;
    for (struct device vnpu = {call->device.chip, 0}; vnpu.slot < VNPU_SLOTS; vnpu.slot++)
        if (template_of(call->state, vnpu))
            reply->vdev_id[reply->vdev_num++] = device_number(vnpu);
    fill_resources(call, call->model->units, call->model->memory->allocatable, &reply->computing,
                   &reply->media);
}

static void query_free(const struct call *call, struct dcmi_soc_free_resource *reply) {
    struct vnpu_template rest = {0};
    for (enum unit unit = CORES; unit < UNIT_KINDS; unit++) {
        float left = units_left(call->state, call->device.chip, unit);
        rest.units[unit] = left > 0 ? left : 0;
    }
    fill_resources(call, rest.units, template_memory_mb(call->model, &rest), &reply->computing,
                   &reply->media);
}

static void query_vnpus(struct call *call, unsigned sub_cmd, void *buffer, unsigned size) {
    static const size_t reply_size[] = {
        sizeof(struct dcmi_vdev_query_stru),
        sizeof(struct dcmi_soc_total_resource),
        sizeof(struct dcmi_soc_free_resource),
        [DCMI_VMNG_SUB_CMD_GET_VDEV_ACTIVITY] = sizeof(struct dcmi_vdev_query_stru),
    };
    if (!call_supported(call, sub_cmd <= DCMI_VMNG_SUB_CMD_GET_FREE_RESOURCE ||
                                  (sub_cmd == DCMI_VMNG_SUB_CMD_GET_VDEV_ACTIVITY &&
                                   call->model->family == FAMILY_310P)) ||
        !may_manage_vnpus(call, false) ||
        !call_require(call, size >= reply_size[sub_cmd], DCMI_ERR_CODE_INVALID_PARAMETER))
        return;

    if (sub_cmd == DCMI_VMNG_SUB_CMD_GET_VDEV_RESOURCE)
        query_one(call, buffer);
    else if (sub_cmd == DCMI_VMNG_SUB_CMD_GET_VDEV_ACTIVITY)
        query_activity(call, buffer);
    else if (sub_cmd == DCMI_VMNG_SUB_CMD_GET_TOTAL_RESOURCE)
        query_total(call, memset(buffer, 0xFF, size));
    else
        query_free(call, memset(buffer, 0xFF, size));
}

int dcmi_get_device_info(int card, int device, enum dcmi_main_cmd main_cmd, unsigned sub_cmd,
                         void *buffer, unsigned *size) {
    struct call call;
    if (!call_begin_on(&call, __func__, buffer && size, card, device))
        return call_end(&call);
    if (main_cmd == DCMI_MAIN_CMD_CHIP_INF)
        query_super_pod(&call, sub_cmd, buffer, *size);
    else if (main_cmd == DCMI_MAIN_CMD_HCCS)
        query_hccs(&call, sub_cmd, buffer, *size);
    else if (call_supported(&call, main_cmd == DCMI_MAIN_CMD_VDEV_MNG))
        query_vnpus(&call, sub_cmd, buffer, *size);
    return call_end(&call);
}
