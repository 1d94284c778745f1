/* DCMI: the traffic and errors of links, memory errors, and the memory of each process. */
#include "call.h"
#include "dcmi_maintenance.h"

static const struct chip *chip_of(const struct call *call) {
    return &call->state->chips[call->device.chip];
}

int dcmi_get_netdev_pkt_stats_info(int card, int device, int port,
                                   struct dcmi_network_pkt_stats_info *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info && port == 0, card, device) &&
        call_supported(&call, has_link(call.state, LINK_ROCE))) {
        const uint64_t *counts = chip_of(&call)->counters;
        *info = (struct dcmi_network_pkt_stats_info){{
            [DCMI_MAC_TX_TOTAL_OCT] = counts[ROCE_SENT],
            [DCMI_MAC_RX_TOTAL_OCT] = counts[ROCE_RECEIVED],
            [DCMI_MAC_RX_FCS_ERR_PKT] = counts[ROCE_FCS_ERRORS],
            [DCMI_ROCE_RX_ERR_PKT] = counts[ROCE_ERRORS],
            [DCMI_ROCE_NEW_PKT_RTY] = counts[ROCE_RETRIES],
            [DCMI_MAC_RX_PFC_PKT] = counts[ROCE_PAUSES],
            [DCMI_ROCE_RX_CNP_PKT] = counts[ROCE_CNPS],
        }};
    }
    return call_end(&call);
}

int dcmi_get_hccs_link_bandwidth_info(int card, int device, struct dcmi_hccs_bandwidth_info *info) {
    struct call call;
    bool valid = info && info->profiling_time >= 1 && info->profiling_time <= 1000;
    if (call_begin_on(&call, __func__, valid, card, device) &&
        call_supported(&call, has_link(call.state, LINK_HCCS))) {
        double rate = chip_of(&call)->links[LINK_HCCS].mb_per_second / 1000.0;
        info->total_txbw += info->tx_bandwidth[1] = rate;
        info->total_rxbw += info->rx_bandwidth[1] = rate;
        call.sampling_ms = (uint32_t)info->profiling_time;
    }
    return call_end(&call);
}

int dcmi_get_rdma_bandwidth_info(int card, int device, int port, unsigned ms,
                                 struct dcmi_network_rdma_bandwidth_info *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info && port == 0 && ms >= 100 && ms <= 10000, card,
                      device) &&
        call_supported(&call, has_link(call.state, LINK_ROCE))) {
        info->tx_bandwidth = info->rx_bandwidth = chip_of(&call)->links[LINK_ROCE].mb_per_second;
        call.sampling_ms = ms;
    }
    return call_end(&call);
}

int dcmi_get_device_ecc_info(int card, int device, enum dcmi_device_type type,
                             struct dcmi_ecc_info *info) {
    struct call call;
    if (call_begin_on(&call, __func__, info, card, device) &&
        call_supported(&call, type == DCMI_DEVICE_TYPE_HBM && call.model->family != FAMILY_310P)) {
        const struct chip *chip = chip_of(&call);
        uint32_t single = (uint32_t)chip->counters[ECC_SINGLE],
                 twice = (uint32_t)chip->counters[ECC_DOUBLE];
        *info = (struct dcmi_ecc_info){
            .enable_flag = 1,
            .single_bit_error_cnt = single,
            .double_bit_error_cnt = twice,
            .total_single_bit_error_cnt = chip->earlier_single_bit_errors + single,
            .total_double_bit_error_cnt = chip->earlier_double_bit_errors + twice,
            .double_bit_isolated_pages_cnt = chip->earlier_double_bit_errors + twice,
        };
    }
    return call_end(&call);
}

int dcmi_get_device_resource_info(int card, int device, struct dcmi_proc_mem_info *list,
                                  int *count) {
    struct call call;
    if (call_begin_on(&call, __func__, list && count, card, device)) {
        *count = 0;
        for (int i = 0; i < MAX_PROCESSES && *count < DCMI_MAX_PROCESSES; i++) {
            const struct process *process = &call.state->processes[i];
            const struct hold *hold = &process->holds[call.device.chip];
            if (process->live && hold->running &&
                (!caller.container || process->container == caller.container))
                list[(*count)++] =
                    (struct dcmi_proc_mem_info){store_pid_of(&caller.store, process), hold->bytes};
        }
    }
    return call_end(&call);
}
