/*
 * The interface of libdcmi.so for Ascend 950, where dcmi_init is not supported. `id` is a logic id.
 * The structs and error codes are those of dcmi.h.
 */
#ifndef ASCEND_DRA_DCMI_V2_H
#define ASCEND_DRA_DCMI_V2_H

#include "dcmi_maintenance.h"

enum { DCMI_TOPO_TYPE_UB = 8, DCMI_UB_PORTS = 36 };
enum { DCMI_UB_NONE_UP = 0, DCMI_UB_ALL_UP = 1, DCMI_UB_SOME_UP = 2, DCMI_UB_NONE_NEEDED = 3 };
enum { DCMI_UB_PORT_ABSENT = 0, DCMI_UB_PORT_FULL = 1, DCMI_UB_PORT_DOWN = 3 };

struct dcmi_ub_port_link_status {
    uint32_t ub_link_status;
    uint32_t ub_port_status[DCMI_UB_PORTS];
};
_Static_assert(sizeof(struct dcmi_ub_port_link_status) == 148, "layout");

int dcmiv2_init(void);
int dcmiv2_get_driver_version(char *version, unsigned len);
int dcmiv2_get_device_list(int *ids, int *count, int list_len);
int dcmiv2_get_chip_phy_id_by_dev_id(int id, unsigned *phy_id);
int dcmiv2_get_device_chip_info(int id, struct dcmi_chip_info_v2 *info);
int dcmiv2_get_device_board_info(int id, struct dcmi_board_info *info);
int dcmiv2_get_mainboard_id(int id, unsigned *mainboard);
int dcmiv2_get_device_die_id(int id, enum dcmi_die_type type, struct dcmi_die_id *die);
int dcmiv2_get_device_pcie_info(int id, struct dcmi_pcie_info_all *info);
int dcmiv2_get_topo_info_by_device_id(int id, int other, int *type);
int dcmiv2_get_device_info(int id, enum dcmi_main_cmd main_cmd, unsigned sub_cmd, void *buffer,
                           unsigned *size);

int dcmiv2_get_device_hbm_info(int id, struct dcmi_hbm_info *info);
int dcmiv2_get_device_utilization_rate(int id, int type, unsigned *percent);
int dcmiv2_get_device_temperature(int id, int *celsius);
int dcmiv2_get_device_power_info(int id, int *deciwatts);
int dcmiv2_get_device_proc_mem_info(int id, struct dcmi_proc_mem_info *list, int *count);

int dcmiv2_get_device_health(int id, unsigned *health);
int dcmiv2_get_device_error_code_list(int id, int *count, unsigned *codes, unsigned len);
/* -1 stands for every chip. */
int dcmiv2_subscribe_fault_event(int id, struct dcmi_event_filter filter,
                                 void (*callback)(struct dcmi_event *));
int dcmiv2_get_device_ecc_info(int id, enum dcmi_device_type type, struct dcmi_ecc_info *info);
int dcmiv2_get_ub_port_link_status(int id, struct dcmi_ub_port_link_status *status);
int dcmiv2_get_device_boot_status(int id, enum dcmi_boot_status *status);
int dcmiv2_reset_device(int id, enum dcmi_reset_channel channel);

int dcmiv2_get_device_share_enable(int id, unsigned *flag);
int dcmiv2_set_device_share_enable(int id, unsigned flag);

#endif
