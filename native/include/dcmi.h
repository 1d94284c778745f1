/*
 * The part of Huawei's device management interface (libdcmi.so) that this project uses.
 *
 * The library is loaded at run time, so no compiler ever compares these declarations with the
 * vendor's. The assertions pin each layout instead; they hold on x86_64 and aarch64 alike.
 * Misspelt names are the vendor's. Strings in fixed arrays need not end in a NUL.
 */
#ifndef ASCEND_DRA_DCMI_H
#define ASCEND_DRA_DCMI_H

#include <stddef.h>
#include <stdint.h>

#define DCMI_SIZE(type, size) _Static_assert(sizeof(struct type) == (size), "size of " #type)
#define DCMI_OFFSET(type, field, offset) \
    _Static_assert(offsetof(struct type, field) == (offset), "offset of " #type "." #field)

enum {
    DCMI_OK = 0,
    DCMI_ERR_CODE_INVALID_PARAMETER = -8001, /* also: no room for a vNPU, or vNPU in use */
    DCMI_ERR_CODE_OPER_NOT_PERMITTED = -8002,
    DCMI_ERR_CODE_MEM_OPERATE_FAIL = -8003,
    DCMI_ERR_CODE_SECURE_FUN_FAIL = -8004,
    DCMI_ERR_CODE_INNER_ERR = -8005,
    DCMI_ERR_CODE_TIME_OUT = -8006,
    DCMI_ERR_CODE_INVALID_DEVICE_ID = -8007,
    DCMI_ERR_CODE_DEVICE_NOT_EXIST = -8008,
    DCMI_ERR_CODE_IOCTL_FAIL = -8009,
    DCMI_ERR_CODE_SEND_MSG_FAIL = -8010,
    DCMI_ERR_CODE_RECV_MSG_FAIL = -8011,
    DCMI_ERR_CODE_NOT_REDAY = -8012,
    DCMI_ERR_CODE_NOT_SUPPORT_IN_CONTAINER = -8013, /* also: the chip is busy */
    DCMI_ERR_CODE_FILE_OPERATE_FAIL = -8014,
    DCMI_ERR_CODE_RESET_FAIL = -8015,
    DCMI_ERR_CODE_ABORT_OPERATE = -8016,
    DCMI_ERR_CODE_IS_UPGRADING = -8017,
    DCMI_ERR_CODE_RESOURCE_OCCUPIED = -8020,
    DCMI_ERR_CODE_PARTITION_NOT_RIGHT = -8022,
    DCMI_ERR_CODE_CONFIG_INFO_NOT_EXIST = -8023,
    DCMI_ERR_CODE_NOT_SUPPORT = -8255,
};

enum {
    DCMI_MAX_CARDS = 64,
    DCMI_MAX_ERROR_CODES = 128,
    DCMI_MAX_VDEVS = 32,
    DCMI_NAME_LEN = 32,
    DCMI_VERSION_LEN = 256,
};

/* As vdev_id or vfg_id of a create request: the driver chooses. Zero is an ordinary id. */
#define DCMI_VDEV_CHOOSE 0xFFFFFFFFU
/* As the id to destroy: every vNPU of the chip, whoever made it. */
#define DCMI_VDEV_ALL 65535U
#define DCMI_HEALTH_ABSENT 0xFFFFFFFFU

enum dcmi_die_type { NDIE = 0, VDIE = 1, DDIE = 2 };
enum dcmi_port_type { DCMI_VNIC_PORT = 0, DCMI_ROCE_PORT = 1 };
enum dcmi_ip_addr_type { DCMI_IPADDR_TYPE_V4 = 0, DCMI_IPADDR_TYPE_V6 = 1 };
enum dcmi_main_cmd {
    DCMI_MAIN_CMD_CHIP_INF = 12,
    DCMI_MAIN_CMD_HCCS = 16,
    DCMI_MAIN_CMD_VDEV_MNG = 52
};
enum dcmi_multi_die_policy { DCMI_MULTI_DIE_TOGETHER = 0, DCMI_MULTI_DIE_SEPARATE = 1 };

enum {
    DCMI_VMNG_SUB_CMD_GET_VDEV_RESOURCE = 0,  /* struct dcmi_vdev_query_stru */
    DCMI_VMNG_SUB_CMD_GET_TOTAL_RESOURCE = 1, /* struct dcmi_soc_total_resource */
    DCMI_VMNG_SUB_CMD_GET_FREE_RESOURCE = 2,  /* struct dcmi_soc_free_resource */
    DCMI_VMNG_SUB_CMD_GET_VDEV_ACTIVITY = 5,  /* struct dcmi_vdev_query_stru */
};

enum {
    DCMI_UTILIZATION_RATE_DDR = 1,
    DCMI_UTILIZATION_RATE_AICORE = 2,
    DCMI_UTILIZATION_RATE_HBM = 6,
    DCMI_UTILIZATION_RATE_VECTORCORE = 12,
    DCMI_UTILIZATION_RATE_NPU = 13,
    DCMI_UTILIZATION_RATE_AICUBE = 14,
};

enum {
    DCMI_TOPO_TYPE_SELF = 0,
    DCMI_TOPO_TYPE_SYS = 1,
    DCMI_TOPO_TYPE_PHB = 2,
    DCMI_TOPO_TYPE_HCCS = 3,
    DCMI_TOPO_TYPE_PXB = 4,
    DCMI_TOPO_TYPE_PIX = 5,
    DCMI_TOPO_TYPE_SIO = 6, /* on A3; 910B drivers may mean "unknown" by it */
    DCMI_TOPO_TYPE_HCCS_SW = 7,
};

struct dcmi_chip_info {
    unsigned char chip_type[DCMI_NAME_LEN];
    unsigned char chip_name[DCMI_NAME_LEN];
    unsigned char chip_ver[DCMI_NAME_LEN];
    uint32_t aicore_cnt;
};

struct dcmi_chip_info_v2 {
    unsigned char chip_type[DCMI_NAME_LEN];
    unsigned char chip_name[DCMI_NAME_LEN];
    unsigned char chip_ver[DCMI_NAME_LEN];
    uint32_t aicore_cnt;
    unsigned char npu_name[DCMI_NAME_LEN];
};

struct dcmi_pcie_info_all {
    uint32_t venderid, subvenderid, deviceid, subdeviceid;
    int32_t domain;
    uint32_t bdf_busid, bdf_deviceid, bdf_funcid;
    unsigned char reserve[32];
};

struct dcmi_board_info {
    uint32_t board_id, pcb_id, bom_id, slot_id;
};

struct dcmi_ip_addr {
    unsigned char address[16]; /* IPv4 takes the first four */
    enum dcmi_ip_addr_type ip_type;
};

struct dcmi_die_id {
    uint32_t soc_die[5];
};

struct dcmi_hbm_info {
    uint64_t memory_size; /* MB */
    uint32_t freq;
    uint64_t memory_usage; /* MB */
    int32_t temp;
    uint32_t bandwith_util_rate;
};

struct dcmi_get_memory_info_stru {
    uint64_t memory_size, memory_available; /* MB */
    uint32_t freq;
    uint64_t hugepagesize; /* KB */
    uint64_t hugepages_total, hugepages_free;
    uint32_t utiliza;
    unsigned char reserve[60];
};

struct dcmi_base_resource {
    uint64_t token, token_max, task_timeout;
    uint32_t vfg_id;
    uint8_t vip_mode;
    unsigned char reserved[31];
};

struct dcmi_computing_resource {
    float aic, aiv;
    uint16_t dsa, rtsq, acsq, cdqm, c_core, ffts, sdma, pcie_dma;
    uint64_t memory_size; /* MB */
    uint32_t event_id, notify_id, stream_id, model_id;
    uint16_t topic_schedule_aicpu, host_ctrl_cpu, host_aicpu, device_aicpu, topic_ctrl_cpu_slot;
    uint32_t vdev_aicore_utilization;
    uint64_t vdev_memory_total, vdev_memory_free;
    unsigned char reserved[12];
};

struct dcmi_media_resource {
    float jpegd, jpege, vpc, vdec, pngd, venc;
    unsigned char reserved[32];
};

struct dcmi_create_vdev_res_stru {
    uint32_t vdev_id, vfg_id;
    char template_name[DCMI_NAME_LEN];
    unsigned char reserved[64];
};

struct dcmi_create_vdev_out {
    uint32_t vdev_id, pcie_bus, pcie_device, pcie_func, vfg_id;
    unsigned char reserved[32];
};

/* In this reply and the two below, a field that the driver does not fill is all ones. */
struct dcmi_vdev_query_info {
    char name[16]; /* the template */
    uint32_t status, is_container_used, vfid;
    uint32_t vfg_id; /* never filled: the vGroup is base.vfg_id */
    uint64_t container_id;
    struct dcmi_base_resource base;
    struct dcmi_computing_resource computing;
    struct dcmi_media_resource media;
};

struct dcmi_vdev_query_stru {
    uint32_t vdev_id; /* input */
    struct dcmi_vdev_query_info query_info;
};

struct dcmi_soc_free_resource {
    uint32_t vfg_num, vfg_bitmap;
    struct dcmi_base_resource base;
    struct dcmi_computing_resource computing;
    struct dcmi_media_resource media;
};

struct dcmi_soc_total_resource {
    uint32_t vdev_num;
    uint32_t vdev_id[DCMI_MAX_VDEVS];
    uint32_t vfg_num, vfg_bitmap;
    struct dcmi_base_resource base;
    struct dcmi_computing_resource computing;
    struct dcmi_media_resource media;
};

enum { DCMI_EVENT_FAULT = 0 };
enum { DCMI_EVENT_RECOVERED = 0, DCMI_EVENT_RAISED = 1, DCMI_EVENT_ONE_OFF = 2 };

struct dcmi_dms_fault_event {
    uint32_t event_id;
    uint16_t deviceid; /* a logic id */
    uint8_t node_type, node_id, sub_node_type, sub_node_id;
    uint8_t severity; /* 0 notice to 3 critical */
    uint8_t assertion;
    int32_t event_serial_num, notify_serial_num;
    uint64_t alarm_raised_time;
    char event_name[256], additional_info[32];
    uint8_t reserved[32];
};

struct dcmi_event {
    uint32_t type;
    struct dcmi_dms_fault_event event_t;
};

struct dcmi_event_filter {
    uint64_t filter_flag; /* 1 by event id, 2 by least severity, 4 by node type */
    uint32_t event_id;
    uint8_t severity, node_type, resv[32];
};

/* Each returns DCMI_OK or an error code. None is thread-safe, and old drivers lack some. */
int dcmi_init(void);
int dcmi_get_driver_version(char *version, unsigned len);
int dcmi_get_card_list(int *count, int *cards, int list_len);
int dcmi_get_device_id_in_card(int card, int *device_count, int *mcu_id, int *cpu_id);
int dcmi_get_device_logic_id(int *logic_id, int card, int device);
int dcmi_get_device_phyid_from_logicid(unsigned logic_id, unsigned *phy_id);

int dcmi_get_device_chip_info(int card, int device, struct dcmi_chip_info *info);
int dcmi_get_device_chip_info_v2(int card, int device, struct dcmi_chip_info_v2 *info);
int dcmi_get_device_board_info(int card, int device, struct dcmi_board_info *info);
int dcmi_get_product_type(int card, int device, char *type, int size);
int dcmi_get_device_die_v2(int card, int device, enum dcmi_die_type type, struct dcmi_die_id *id);
int dcmi_get_device_ip(int card, int device, enum dcmi_port_type port_type, int port,
                       struct dcmi_ip_addr *ip, struct dcmi_ip_addr *mask);
int dcmi_get_device_pcie_info_v2(int card, int device, struct dcmi_pcie_info_all *info);
int dcmi_get_topo_info_by_device_id(int card1, int device1, int card2, int device2, int *type);

int dcmi_get_device_utilization_rate(int card, int device, int type, unsigned *percent);
int dcmi_get_device_temperature(int card, int device, int *celsius);
int dcmi_get_device_power_info(int card, int device, int *deciwatts);
int dcmi_mcu_get_power_info(int card, int *deciwatts);

int dcmi_get_device_hbm_info(int card, int device, struct dcmi_hbm_info *info);
int dcmi_get_device_memory_info_v3(int card, int device, struct dcmi_get_memory_info_stru *info);
int dcmi_get_device_health(int card, int device, unsigned *health);
int dcmi_get_device_errorcode_v2(int card, int device, int *count, unsigned *codes, unsigned len);
/* Once in a process, and for good. Card and device -1 stand for every chip. */
int dcmi_subscribe_fault_event(int card, int device, struct dcmi_event_filter filter,
                               void (*callback)(struct dcmi_event *));

int dcmi_get_device_share_enable(int card, int device, int *flag);
int dcmi_set_device_share_enable(int card, int device, int flag);
int dcmi_get_multi_die_policy(enum dcmi_multi_die_policy *policy);
int dcmi_set_multi_die_policy(enum dcmi_multi_die_policy policy);
int dcmi_get_vdevice_mode(int *mode);                      /* 0 container, 1 VM */
int dcmi_get_npu_work_mode(int card, unsigned char *mode); /* 0 AMP, 1 SMP */

int dcmi_create_vdevice(int card, int device, struct dcmi_create_vdev_res_stru *request,
                        struct dcmi_create_vdev_out *out);
int dcmi_set_destroy_vdevice(int card, int device, unsigned vdev_id);
/* Sub-commands 1 and 2 overwrite all *size bytes, so never overstate it. */
int dcmi_get_device_info(int card, int device, enum dcmi_main_cmd main_cmd, unsigned sub_cmd,
                         void *buffer, unsigned *size);

_Static_assert(sizeof(enum dcmi_die_type) == 4, "enums take four bytes");

DCMI_SIZE(dcmi_chip_info, 100);
DCMI_OFFSET(dcmi_chip_info, chip_name, 32);
DCMI_OFFSET(dcmi_chip_info, chip_ver, 64);
DCMI_OFFSET(dcmi_chip_info, aicore_cnt, 96);

DCMI_SIZE(dcmi_chip_info_v2, 132);
DCMI_OFFSET(dcmi_chip_info_v2, chip_name, 32);
DCMI_OFFSET(dcmi_chip_info_v2, chip_ver, 64);
DCMI_OFFSET(dcmi_chip_info_v2, aicore_cnt, 96);
DCMI_OFFSET(dcmi_chip_info_v2, npu_name, 100);

DCMI_SIZE(dcmi_pcie_info_all, 64);
DCMI_OFFSET(dcmi_pcie_info_all, subvenderid, 4);
DCMI_OFFSET(dcmi_pcie_info_all, deviceid, 8);
DCMI_OFFSET(dcmi_pcie_info_all, subdeviceid, 12);
DCMI_OFFSET(dcmi_pcie_info_all, domain, 16);
DCMI_OFFSET(dcmi_pcie_info_all, bdf_busid, 20);
DCMI_OFFSET(dcmi_pcie_info_all, bdf_deviceid, 24);
DCMI_OFFSET(dcmi_pcie_info_all, bdf_funcid, 28);

DCMI_SIZE(dcmi_board_info, 16);
DCMI_OFFSET(dcmi_board_info, pcb_id, 4);
DCMI_OFFSET(dcmi_board_info, bom_id, 8);
DCMI_OFFSET(dcmi_board_info, slot_id, 12);

DCMI_SIZE(dcmi_die_id, 20);

DCMI_SIZE(dcmi_hbm_info, 32);
DCMI_OFFSET(dcmi_hbm_info, freq, 8);
DCMI_OFFSET(dcmi_hbm_info, memory_usage, 16);
DCMI_OFFSET(dcmi_hbm_info, temp, 24);
DCMI_OFFSET(dcmi_hbm_info, bandwith_util_rate, 28);

DCMI_SIZE(dcmi_get_memory_info_stru, 112);
DCMI_OFFSET(dcmi_get_memory_info_stru, memory_available, 8);
DCMI_OFFSET(dcmi_get_memory_info_stru, freq, 16);
DCMI_OFFSET(dcmi_get_memory_info_stru, hugepagesize, 24);
DCMI_OFFSET(dcmi_get_memory_info_stru, hugepages_total, 32);
DCMI_OFFSET(dcmi_get_memory_info_stru, hugepages_free, 40);
DCMI_OFFSET(dcmi_get_memory_info_stru, utiliza, 48);

DCMI_SIZE(dcmi_base_resource, 64);
DCMI_OFFSET(dcmi_base_resource, vfg_id, 24);

DCMI_SIZE(dcmi_computing_resource, 96);
DCMI_OFFSET(dcmi_computing_resource, aiv, 4);
DCMI_OFFSET(dcmi_computing_resource, memory_size, 24);
DCMI_OFFSET(dcmi_computing_resource, device_aicpu, 54);
DCMI_OFFSET(dcmi_computing_resource, vdev_aicore_utilization, 60);
DCMI_OFFSET(dcmi_computing_resource, vdev_memory_total, 64);

DCMI_SIZE(dcmi_media_resource, 56);
DCMI_OFFSET(dcmi_media_resource, jpege, 4);
DCMI_OFFSET(dcmi_media_resource, vpc, 8);
DCMI_OFFSET(dcmi_media_resource, vdec, 12);
DCMI_OFFSET(dcmi_media_resource, pngd, 16);
DCMI_OFFSET(dcmi_media_resource, venc, 20);

DCMI_SIZE(dcmi_create_vdev_res_stru, 104);
DCMI_OFFSET(dcmi_create_vdev_res_stru, vfg_id, 4);
DCMI_OFFSET(dcmi_create_vdev_res_stru, template_name, 8);

DCMI_SIZE(dcmi_create_vdev_out, 52);
DCMI_OFFSET(dcmi_create_vdev_out, vfg_id, 16);

DCMI_SIZE(dcmi_vdev_query_info, 256);
DCMI_OFFSET(dcmi_vdev_query_info, status, 16);
DCMI_OFFSET(dcmi_vdev_query_info, is_container_used, 20);
DCMI_OFFSET(dcmi_vdev_query_info, vfid, 24);
DCMI_OFFSET(dcmi_vdev_query_info, vfg_id, 28);
DCMI_OFFSET(dcmi_vdev_query_info, container_id, 32);
DCMI_OFFSET(dcmi_vdev_query_info, base, 40);
DCMI_OFFSET(dcmi_vdev_query_info, computing, 104);
DCMI_OFFSET(dcmi_vdev_query_info, media, 200);

DCMI_SIZE(dcmi_vdev_query_stru, 264);
DCMI_OFFSET(dcmi_vdev_query_stru, query_info, 8);

DCMI_SIZE(dcmi_soc_free_resource, 224);
DCMI_OFFSET(dcmi_soc_free_resource, base, 8);
DCMI_OFFSET(dcmi_soc_free_resource, computing, 72);
DCMI_OFFSET(dcmi_soc_free_resource, media, 168);

DCMI_SIZE(dcmi_soc_total_resource, 360);
DCMI_OFFSET(dcmi_soc_total_resource, vdev_id, 4);
DCMI_OFFSET(dcmi_soc_total_resource, vfg_num, 132);
DCMI_OFFSET(dcmi_soc_total_resource, base, 144);
DCMI_OFFSET(dcmi_soc_total_resource, computing, 208);
DCMI_OFFSET(dcmi_soc_total_resource, media, 304);

DCMI_SIZE(dcmi_dms_fault_event, 352);
DCMI_OFFSET(dcmi_dms_fault_event, deviceid, 4);
DCMI_OFFSET(dcmi_dms_fault_event, severity, 10);
DCMI_OFFSET(dcmi_dms_fault_event, assertion, 11);
DCMI_SIZE(dcmi_event, 360);
DCMI_OFFSET(dcmi_event, event_t, 8);
DCMI_SIZE(dcmi_event_filter, 48);
DCMI_OFFSET(dcmi_event_filter, event_id, 8);
DCMI_OFFSET(dcmi_event_filter, severity, 12);

#undef DCMI_SIZE
#undef DCMI_OFFSET

#endif
