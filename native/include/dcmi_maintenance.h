/* The part of libdcmi.so for links, memory errors, super-pods and resets. See dcmi.h. */
#ifndef ASCEND_DRA_DCMI_MAINTENANCE_H
#define ASCEND_DRA_DCMI_MAINTENANCE_H

#include "dcmi.h"

enum { DCMI_HCCS_PORTS = 16, DCMI_MAX_PROCESSES = 64 };
enum { DCMI_CHIP_INF_SUB_CMD_SPOD_INFO = 1 };
enum {
    DCMI_HCCS_CMD_GET_STATUS = 0,
    DCMI_HCCS_CMD_GET_STATISTIC_INFO = 3,
    DCMI_HCCS_CMD_GET_STATISTIC_INFO_U64 = 5
};

enum dcmi_device_type { DCMI_DEVICE_TYPE_HBM = 2 };
enum dcmi_reset_channel { OUTBAND_CHANNEL = 0, INBAND_CHANNEL = 1 };
enum dcmi_boot_status { DCMI_BOOT_STATUS_BIOS = 1, DCMI_SYSTEM_START_FINISH = 16 };

struct dcmi_spod_info {
    uint32_t sdid, super_pod_size, super_pod_id, server_index;
    uint32_t reserve[8];
};

struct dcmi_hccs_statues {
    uint32_t pcs_status;  /* 0 is good; otherwise bits 8 to 15 give the first bad port */
    uint32_t hdlc_status; /* good if both low bits are set */
    unsigned char reserve[4];
};

/* Rows: packets sent, packets received, CRC errors, retries; the rest is reserved. */
enum { DCMI_HCCS_COUNTERS = 4 };
struct dcmi_hccs_statistic_info {
    uint32_t counts[8][DCMI_HCCS_PORTS];
};
struct dcmi_hccs_statistic_info_u64 {
    uint64_t counts[8][DCMI_HCCS_PORTS];
};

struct dcmi_hccs_bandwidth_info {
    int32_t profiling_time;        /* input: 1 to 1000 ms */
    double total_txbw, total_rxbw; /* GB/s; the library adds to them, so start at 0 */
    double tx_bandwidth[DCMI_HCCS_PORTS], rx_bandwidth[DCMI_HCCS_PORTS];
};

struct dcmi_network_rdma_bandwidth_info {
    uint32_t tx_bandwidth, rx_bandwidth; /* MB/s */
};

/* The vendor's struct is a list of 64-bit fields. These are their positions. */
enum {
    DCMI_MAC_TX_PFC_PKT = 2,
    DCMI_MAC_RX_PFC_PKT = 11,
    DCMI_MAC_TX_TOTAL_OCT = 21,
    DCMI_MAC_RX_TOTAL_OCT = 25,
    DCMI_MAC_RX_FCS_ERR_PKT = 28,
    DCMI_ROCE_RX_ERR_PKT = 31,
    DCMI_ROCE_TX_ERR_PKT = 34,
    DCMI_ROCE_RX_CNP_PKT = 36,
    DCMI_ROCE_NEW_PKT_RTY = 42,
};
struct dcmi_network_pkt_stats_info {
    uint64_t fields[58];
};

struct dcmi_ecc_info {
    int32_t enable_flag;
    uint32_t single_bit_error_cnt, double_bit_error_cnt;
    uint32_t total_single_bit_error_cnt, total_double_bit_error_cnt;
    uint32_t single_bit_isolated_pages_cnt, double_bit_isolated_pages_cnt;
    uint32_t only_in_newer_drivers[2];
};

struct dcmi_proc_mem_info {
    int32_t proc_id;
    uint64_t proc_mem_usage; /* bytes */
};

int dcmi_get_mainboard_id(int card, int device, unsigned *id);
int dcmi_get_device_ecc_info(int card, int device, enum dcmi_device_type type,
                             struct dcmi_ecc_info *info);
/* Writes up to DCMI_MAX_PROCESSES entries. */
int dcmi_get_device_resource_info(int card, int device, struct dcmi_proc_mem_info *list,
                                  int *count);
int dcmi_get_netdev_pkt_stats_info(int card, int device, int port,
                                   struct dcmi_network_pkt_stats_info *info);

/* Both block for their whole period, which for RDMA is 100 to 10000 ms. */
int dcmi_get_hccs_link_bandwidth_info(int card, int device, struct dcmi_hccs_bandwidth_info *info);
int dcmi_get_rdma_bandwidth_info(int card, int device, int port, unsigned ms,
                                 struct dcmi_network_rdma_bandwidth_info *info);

int dcmi_get_netdev_brother_device(int card, int device, int *brother_card); /* -1 for none */
int dcmi_set_device_reset(int card, int device, enum dcmi_reset_channel channel);
int dcmi_get_device_boot_status(int card, int device, enum dcmi_boot_status *status);

_Static_assert(sizeof(struct dcmi_spod_info) == 48, "layout");
_Static_assert(sizeof(struct dcmi_hccs_statues) == 12, "layout");
_Static_assert(sizeof(struct dcmi_hccs_statistic_info) == 512, "layout");
_Static_assert(sizeof(struct dcmi_hccs_statistic_info_u64) == 1024, "layout");
_Static_assert(sizeof(struct dcmi_hccs_bandwidth_info) == 280, "layout");
_Static_assert(sizeof(struct dcmi_network_pkt_stats_info) == 464, "layout");
_Static_assert(sizeof(struct dcmi_ecc_info) == 36, "layout");
_Static_assert(sizeof(struct dcmi_proc_mem_info) == 16, "layout");

#endif
