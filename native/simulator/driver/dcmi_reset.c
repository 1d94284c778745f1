/* DCMI: in-band resets. */
#include "call.h"
#include "dcmi_maintenance.h"
#include "simulator/model/nodes.h"
#include "simulator/model/reset.h"

int dcmi_get_netdev_brother_device(int card, int device, int *brother_card) {
    struct call call;
    if (call_begin_on(&call, __func__, brother_card, card, device) &&
        call_supported(&call, call.model->family == FAMILY_A3 && !caller.container &&
                                  call.state->vm != VM_DETECTED)) {
        int brother = brother_of(call.state, call.device.chip);
        *brother_card = brother < 0 ? -1 : card_id_of(call.state, brother);
    }
    return call_end(&call);
}

static bool may_reset(struct call *call, int device) {
    enum family family = call->model->family;
    bool in_vm = call->state->vm == VM_DETECTED;
    return call_privileged(call) &&
           call_require(call, !(in_vm && family == FAMILY_910B && call->model->board->pcie_card),
                        DCMI_ERR_CODE_OPER_NOT_PERMITTED) &&
           call_supported(call, !(in_vm && family == FAMILY_A3) &&
                                    !(family == FAMILY_310P && device != 0));
}

int dcmi_set_device_reset(int card, int device, enum dcmi_reset_channel channel) {
    struct call call;
    if (call_begin_on_booting(&call, __func__, true, card, device) &&
        call_supported(&call, channel == INBAND_CHANNEL) && may_reset(&call, device))
        call_require(&call, reset_group(call.state, call.device.chip),
                     DCMI_ERR_CODE_NOT_SUPPORT_IN_CONTAINER);
    return call_end(&call);
}

int dcmi_get_device_boot_status(int card, int device, enum dcmi_boot_status *status) {
    struct call call;
    if (call_begin_on_booting(&call, __func__, status, card, device))
        *status = is_booting(call.state, call.device.chip) ? DCMI_BOOT_STATUS_BIOS
                                                           : DCMI_SYSTEM_START_FINISH;
    return call_end(&call);
}
