/* DCMI for Ascend 950. As in the real library, most calls share their code with an older one. */
#include "dcmi_v2.h"

#include "call.h"
#include "card_tools.h"

#define AS_V2(older_call) (call_next_is_v2(__func__), older_call)

int dcmiv2_init(void) {
    return AS_V2(dcmi_init());
}

int dcmiv2_get_driver_version(char *version, unsigned len) {
    return AS_V2(dcmi_get_driver_version(version, len));
}

int dcmiv2_get_device_list(int *ids, int *count, int list_len) {
    struct call call;
    if (AS_V2(call_begin(&call, __func__, ids && count && list_len >= caller.device_count)))
        for (*count = 0; *count < caller.device_count && cards_can_be_found(call.state); ++*count)
            ids[*count] = *count;
    return call_end(&call);
}

int dcmiv2_get_chip_phy_id_by_dev_id(int id, unsigned *phy_id) {
    return AS_V2(dcmi_get_device_phyid_from_logicid((unsigned)id, phy_id));
}

int dcmiv2_get_ub_port_link_status(int id, struct dcmi_ub_port_link_status *status) {
    enum { PORTS = 8 };
    static const uint32_t overall[] = {DCMI_UB_ALL_UP, DCMI_UB_SOME_UP, DCMI_UB_NONE_UP};
    static const int ports_down[] = {0, 1, PORTS};
    struct call call;
    if (AS_V2(call_begin_on(&call, __func__, status, id, 0))) {
        bool has_ports = has_link(call.state, LINK_UB);
        uint32_t link = call.state->chips[call.device.chip].links[LINK_UB].state;
        *status = (struct dcmi_ub_port_link_status){
            .ub_link_status = has_ports ? overall[link] : DCMI_UB_NONE_NEEDED};
        for (int port = 0; has_ports && port < PORTS; port++)
            status->ub_port_status[port] =
                port < ports_down[link] ? DCMI_UB_PORT_DOWN : DCMI_UB_PORT_FULL;
    }
    return call_end(&call);
}

int dcmiv2_get_topo_info_by_device_id(int id, int other, int *type) {
    return AS_V2(dcmi_get_topo_info_by_device_id(id, 0, other, 0, type));
}

int dcmiv2_subscribe_fault_event(int id, struct dcmi_event_filter filter,
                                 void (*callback)(struct dcmi_event *)) {
    return AS_V2(dcmi_subscribe_fault_event(id, id == -1 ? -1 : 0, filter, callback));
}

int dcmiv2_get_device_share_enable(int id, unsigned *flag) {
    return AS_V2(dcmi_get_device_share_enable(id, 0, (int *)flag));
}

int dcmiv2_set_device_share_enable(int id, unsigned flag) {
    return AS_V2(dcmi_set_device_share_enable(id, 0, (int)flag));
}

int dcmiv2_get_device_chip_info(int id, struct dcmi_chip_info_v2 *info) {
    return AS_V2(dcmi_get_device_chip_info_v2(id, 0, info));
}

int dcmiv2_get_device_board_info(int id, struct dcmi_board_info *info) {
    return AS_V2(dcmi_get_device_board_info(id, 0, info));
}

int dcmiv2_get_mainboard_id(int id, unsigned *mainboard) {
    return AS_V2(dcmi_get_mainboard_id(id, 0, mainboard));
}

int dcmiv2_get_device_die_id(int id, enum dcmi_die_type type, struct dcmi_die_id *die) {
    return AS_V2(dcmi_get_device_die_v2(id, 0, type, die));
}

int dcmiv2_get_device_pcie_info(int id, struct dcmi_pcie_info_all *info) {
    return AS_V2(dcmi_get_device_pcie_info_v2(id, 0, info));
}

int dcmiv2_get_device_info(int id, enum dcmi_main_cmd main_cmd, unsigned sub_cmd, void *buffer,
                           unsigned *size) {
    return AS_V2(dcmi_get_device_info(id, 0, main_cmd, sub_cmd, buffer, size));
}

int dcmiv2_get_device_hbm_info(int id, struct dcmi_hbm_info *info) {
    return AS_V2(dcmi_get_device_hbm_info(id, 0, info));
}

int dcmiv2_get_device_utilization_rate(int id, int type, unsigned *percent) {
    return AS_V2(dcmi_get_device_utilization_rate(id, 0, type, percent));
}

int dcmiv2_get_device_temperature(int id, int *celsius) {
    return AS_V2(dcmi_get_device_temperature(id, 0, celsius));
}

int dcmiv2_get_device_power_info(int id, int *deciwatts) {
    return AS_V2(dcmi_get_device_power_info(id, 0, deciwatts));
}

int dcmiv2_get_device_proc_mem_info(int id, struct dcmi_proc_mem_info *list, int *count) {
    return AS_V2(dcmi_get_device_resource_info(id, 0, list, count));
}

int dcmiv2_get_device_health(int id, unsigned *health) {
    return AS_V2(dcmi_get_device_health(id, 0, health));
}

int dcmiv2_get_device_error_code_list(int id, int *count, unsigned *codes, unsigned len) {
    return AS_V2(dcmi_get_device_errorcode_v2(id, 0, count, codes, len));
}

int dcmiv2_get_device_ecc_info(int id, enum dcmi_device_type type, struct dcmi_ecc_info *info) {
    return AS_V2(dcmi_get_device_ecc_info(id, 0, type, info));
}

int dcmiv2_get_device_boot_status(int id, enum dcmi_boot_status *status) {
    return AS_V2(dcmi_get_device_boot_status(id, 0, status));
}

int dcmiv2_reset_device(int id, enum dcmi_reset_channel channel) {
    return AS_V2(dcmi_set_device_reset(id, 0, channel));
}
