/* DCMI: which chips there are, what they are and how they are connected. */
#include <stdio.h>
#include <string.h>

#include "call.h"
#include "card_tools.h"
#include "dcmi_v2.h"
#include "simulator/model/nodes.h"
#include "simulator/model/usage.h"

enum { HUAWEI = 0x19E5 };

int dcmi_init(void) {
    struct call call;
    if (call_begin_uninitialised(&call, __func__, true))
        call.code = caller_attach();
    return call_end(&call);
}

int dcmi_get_driver_version(char *version, unsigned len) {
    struct call call;
    if (call_begin(&call, __func__, version) &&
        call_require(&call, strlen(call.state->driver_version) < len,
                     DCMI_ERR_CODE_INVALID_PARAMETER))
        strcpy(version, call.state->driver_version);
    return call_end(&call);
}

int dcmi_get_card_list(int *count, int *cards, int list_len) {
    struct call call;
    if (call_begin_uninitialised(&call, __func__, count && cards) &&
        call_require(&call, caller.device_count > 0, DCMI_ERR_CODE_INNER_ERR)) {
        *count = 0;
        for (int logic_id = 0; logic_id < caller.device_count && cards_can_be_found(call.state);
             logic_id++) {
            int card = card_id_of(call.state, caller.devices[logic_id].chip);
            if (call_find(&call, card, 0) == logic_id &&
                call_require(&call, *count < list_len, DCMI_ERR_CODE_INVALID_PARAMETER))
                cards[(*count)++] = card;
        }
    }
    return call_end(&call);
}

int dcmi_get_device_id_in_card(int card, int *device_count, int *mcu_id, int *cpu_id) {
    struct call call;
    if (call_begin_on_booting(&call, __func__, device_count && mcu_id && cpu_id, card, 0)) {
        *device_count = call_find(&call, card, 1) >= 0 ? 2 : 1;
        *mcu_id = call.model->family == FAMILY_910A ? -1 : call.model->chips_per_card;
        *cpu_id = -1;
    }
    return call_end(&call);
}

int dcmi_get_device_logic_id(int *logic_id, int card, int device) {
    struct call call;
    if (call_begin_on_booting(&call, __func__, logic_id, card, device))
        *logic_id = call.logic_id;
    return call_end(&call);
}

int dcmi_get_device_phyid_from_logicid(unsigned logic_id, unsigned *phy_id) {
    struct call call;
    if (call_begin(&call, __func__, phy_id) &&
        call_require(&call, logic_id < (unsigned)caller.device_count,
                     DCMI_ERR_CODE_INVALID_DEVICE_ID))
        *phy_id = device_number(caller.devices[logic_id]);
    return call_end(&call);
}

static struct dcmi_chip_info_v2 describe(const struct call *call) {
    const struct vnpu_template *template = template_of(call->state, call->device);
    struct dcmi_chip_info_v2 info = {.chip_type = "Ascend", .chip_ver = "V1"};
    info.aicore_cnt = (uint32_t)(template ? template->units : call->model->units)[CORES];
    snprintf((char *)info.chip_name, DCMI_NAME_LEN, "%s%.5s", call->model->chip_name,
             template ? template->name : "");
    if (call->model->family == FAMILY_A3)
        strcpy((char *)info.npu_name, "9392");
    return info;
}

/* The first version of the struct is the start of the second. */
static int get_chip_info(const char *name, int card, int device, void *out, size_t size) {
    struct call call;
    if (call_begin_on(&call, name, out, card, device)) {
        struct dcmi_chip_info_v2 info = describe(&call);
        memcpy(out, &info, size);
    }
    return call_end(&call);
}

int dcmi_get_device_chip_info(int card, int device, struct dcmi_chip_info *info) {
    return get_chip_info(__func__, card, device, info, sizeof *info);
}

int dcmi_get_device_chip_info_v2(int card, int device, struct dcmi_chip_info_v2 *info) {
    return get_chip_info(__func__, card, device, info, sizeof *info);
}

int dcmi_get_device_board_info(int card, int device, struct dcmi_board_info *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info, card, device))
        *info = (struct dcmi_board_info){call.state->board_id, 1, 1, (uint32_t)card};
    return call_end(&call);
}

int dcmi_get_mainboard_id(int card, int device, unsigned *id) {
    struct call call;
    if (call_begin_on(&call, __func__, id, card, device) &&
        call_supported(&call, call.model->family >= FAMILY_910B))
        *id = call.model->board->mainboard_id;
    return call_end(&call);
}

int dcmi_get_product_type(int card, int device, char *type, int size) {
    struct call call;
    if (call_begin_on(&call, __func__, type && size >= DCMI_NAME_LEN, card, device) &&
        call_supported(&call, call.model->family == FAMILY_310P)) {
        const char *single = call.model->memory->total > 32768 ? "300V Pro" : "300I Pro";
        snprintf(type, (size_t)size, "Atlas %s",
                 call.model->chips_per_card == 2 ? "300I Duo" : single);
    }
    return call_end(&call);
}

int dcmi_get_device_die_v2(int card, int device, enum dcmi_die_type type, struct dcmi_die_id *id) {
    struct call call;
    if (call_begin_on(&call, __func__, id, card, device) &&
        call_supported(&call, type == (call.v2 ? DDIE : VDIE) ||
                                  (type == NDIE && call.model->family <= FAMILY_910A)))
        *id = (struct dcmi_die_id){{0xA5CE0D51, call.state->board_id, type,
                                    0x9E3779B9U * (uint32_t)(call.device.chip + 1),
                                    (uint32_t)call.device.chip}};
    return call_end(&call);
}

/* The addresses of the installed /etc/hccn.conf. A 310P has no port. */
int dcmi_get_device_ip(int card, int device, enum dcmi_port_type port_type, int port,
                       struct dcmi_ip_addr *ip, struct dcmi_ip_addr *mask) {
    struct call call;
    if (call_begin_on(&call, __func__, ip && mask && port == 0, card, device) &&
        call_supported(&call, port_type == DCMI_ROCE_PORT && call.model->family != FAMILY_310P &&
                                  ip->ip_type == DCMI_IPADDR_TYPE_V4)) {
        *ip = (struct dcmi_ip_addr){.address = {192, 0, 2, (uint8_t)(100 + call.device.chip)}};
        *mask = (struct dcmi_ip_addr){.address = {255, 255, 255, 0}};
    }
    return call_end(&call);
}

int dcmi_get_device_pcie_info_v2(int card, int device, struct dcmi_pcie_info_all *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info, card, device) &&
        call_supported(&call, !call.v2 || call.model->board->pcie_card))
        *info = (struct dcmi_pcie_info_all){
            .venderid = HUAWEI,
            .subvenderid = HUAWEI,
            .deviceid = call.model->family == FAMILY_310P ? 0xD500 : 0xD802,
            .bdf_busid = pcie_location_of(call.state, call.device.chip).bus,
        };
    return call_end(&call);
}

static int link_between(const struct state *state, int one, int other) {
    if (one == other)
        return DCMI_TOPO_TYPE_SELF;
    if (model_of(state)->family == FAMILY_A3)
        return other == sibling_of(state, one) ? DCMI_TOPO_TYPE_SIO : DCMI_TOPO_TYPE_HCCS_SW;
    int linked = model_of(state)->board->linked_chips;
    if (one / linked != other / linked)
        return DCMI_TOPO_TYPE_SYS;
    return has_link(state, LINK_UB) ? DCMI_TOPO_TYPE_UB : DCMI_TOPO_TYPE_HCCS;
}

int dcmi_get_topo_info_by_device_id(int card1, int device1, int card2, int device2, int *type) {
    struct call call;
    if (call_begin_on(&call, __func__, type, card1, device1) &&
        call_supported(&call, call.v2 || call.model->family == FAMILY_910B ||
                                  call.model->family == FAMILY_A3)) {
        int other = call_find(&call, card2, device2);
        if (call_require(&call, other >= 0, DCMI_ERR_CODE_INVALID_PARAMETER))
            *type = link_between(call.state, call.device.chip, caller.devices[other].chip);
    }
    return call_end(&call);
}
