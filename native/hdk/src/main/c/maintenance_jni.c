/* The native methods of io.ascenddra.hdk.Dcmi for links, memory errors, super-pods and resets. */
#include "jni_calls.h"

#define GET_INFO(main_cmd, sub_cmd, reply)                                             \
    ON_CHIP(dcmi_get_device_info, dcmiv2_get_device_info, main_cmd, sub_cmd, &(reply), \
            &(unsigned){sizeof(reply)})

METHOD(jint, mainboardId, jlong library, jint card, jint device) {
    unsigned id = 0;
    ON_CHIP(dcmi_get_mainboard_id, dcmiv2_get_mainboard_id, &id);
    return (jint)id;
}

METHOD(jintArray, superPod, jlong library, jint card, jint device) {
    struct dcmi_spod_info info = {0};
    if (!GET_INFO(DCMI_MAIN_CMD_CHIP_INF, DCMI_CHIP_INF_SUB_CMD_SPOD_INFO, info)) {
        return NULL;
    }
    uint32_t values[] = {info.super_pod_id, info.super_pod_size, info.server_index, info.sdid};
    return integers(env, values, 4, 4);
}

METHOD(jboolean, hccsIsUp, jlong library, jint card, jint device) {
    struct dcmi_hccs_statues status = {0};
    return GET_INFO(DCMI_MAIN_CMD_HCCS, DCMI_HCCS_CMD_GET_STATUS, status) &&
           status.pcs_status == 0 && (status.hdlc_status & 3) == 3;
}

METHOD(jlongArray, hccsCounters, jlong library, jint card, jint device) {
    struct dcmi_hccs_statistic_info_u64 wide = {0};
    struct dcmi_hccs_statistic_info narrow = {0};
    bool is_wide =
        TRY(dcmi_get_device_info, card, device, DCMI_MAIN_CMD_HCCS,
            DCMI_HCCS_CMD_GET_STATISTIC_INFO_U64, &wide, &(unsigned){sizeof wide}) == DCMI_OK;
    if (!is_wide && !GET_INFO(DCMI_MAIN_CMD_HCCS, DCMI_HCCS_CMD_GET_STATISTIC_INFO, narrow)) {
        return NULL;
    }
    uint64_t sums[DCMI_HCCS_COUNTERS] = {0};
    for (int row = 0; row < DCMI_HCCS_COUNTERS; row++) {
        for (int port = 0; port < DCMI_HCCS_PORTS; port++) {
            sums[row] += is_wide ? wide.counts[row][port] : narrow.counts[row][port];
        }
    }
    return longs(env, sums, DCMI_HCCS_COUNTERS);
}

METHOD(jint, ubState, jlong library, jint logic) {
    struct dcmi_ub_port_link_status status = {0};
    CALL(dcmiv2_get_ub_port_link_status, logic, &status);
    return (jint)status.ub_link_status;
}

METHOD(jlongArray, roceCounters, jlong library, jint card, jint device) {
    struct dcmi_network_pkt_stats_info info = {0};
    if (!CALL(dcmi_get_netdev_pkt_stats_info, card, device, 0, &info)) {
        return NULL;
    }
    const uint64_t *all = info.fields;
    uint64_t values[] = {
        all[DCMI_MAC_TX_TOTAL_OCT], all[DCMI_MAC_RX_TOTAL_OCT], all[DCMI_MAC_RX_FCS_ERR_PKT],
        all[DCMI_ROCE_TX_ERR_PKT],  all[DCMI_ROCE_RX_ERR_PKT],  all[DCMI_ROCE_NEW_PKT_RTY],
        all[DCMI_MAC_TX_PFC_PKT],   all[DCMI_MAC_RX_PFC_PKT],   all[DCMI_ROCE_RX_CNP_PKT]};
    return longs(env, values, sizeof values / sizeof *values);
}

METHOD(jlongArray, eccCounts, jlong library, jint card, jint device) {
    struct dcmi_ecc_info info = {0};
    if (!ON_CHIP(dcmi_get_device_ecc_info, dcmiv2_get_device_ecc_info, DCMI_DEVICE_TYPE_HBM,
                 &info)) {
        return NULL;
    }
    uint64_t values[] = {info.single_bit_error_cnt, info.double_bit_error_cnt,
                         info.total_single_bit_error_cnt, info.total_double_bit_error_cnt,
                         (uint64_t)info.single_bit_isolated_pages_cnt +
                             info.double_bit_isolated_pages_cnt};
    return longs(env, values, sizeof values / sizeof *values);
}

METHOD(jlongArray, processMemory, jlong library, jint card, jint device) {
    struct dcmi_proc_mem_info list[DCMI_MAX_PROCESSES] = {0};
    int count = 0;
    if (!ON_CHIP(dcmi_get_device_resource_info, dcmiv2_get_device_proc_mem_info, list, &count)) {
        return NULL;
    }
    uint64_t values[2 * DCMI_MAX_PROCESSES] = {0};
    size_t length = 0;
    for (int i = 0; i < count && i < DCMI_MAX_PROCESSES; i++) {
        values[length++] = (uint64_t)list[i].proc_id;
        values[length++] = list[i].proc_mem_usage;
    }
    return longs(env, values, length);
}

METHOD(jint, brotherCard, jlong library, jint card, jint device) {
    int brother = -1;
    CALL(dcmi_get_netdev_brother_device, card, device, &brother);
    return brother;
}

METHOD(void, reset, jlong library, jint card, jint device) {
    ON_CHIP(dcmi_set_device_reset, dcmiv2_reset_device, INBAND_CHANNEL);
}

METHOD(jboolean, hasBooted, jlong library, jint card, jint device) {
    enum dcmi_boot_status status = DCMI_BOOT_STATUS_BIOS;
    return ON_CHIP(dcmi_get_device_boot_status, dcmiv2_get_device_boot_status, &status) &&
           status == DCMI_SYSTEM_START_FINISH;
}
