#include "device_info.h"

#include <string.h>

#include "dcmi_maintenance.h"

static void reply(struct call *call, void *buffer, unsigned room, const void *value, size_t size) {
    if (call_require(call, room >= size, DCMI_ERR_CODE_INVALID_PARAMETER))
        memcpy(buffer, value, size);
}

void query_super_pod(struct call *call, unsigned sub_cmd, void *buffer, unsigned size) {
    bool answers = has_super_pods(call->state) || call->model->family == FAMILY_910B;
    if (!call_supported(call, sub_cmd == DCMI_CHIP_INF_SUB_CMD_SPOD_INFO && answers))
        return;
    /* Only the index of a lone server is known. Its id and size are taken to be 0. */
    static const struct super_pod lone = {.server_index = 0x3FF};
    const struct super_pod *pod = call->state->super_pod.size ? &call->state->super_pod : &lone;
    uint32_t die = (uint32_t)call->device.chip, dies = (uint32_t)call->model->chips_per_card;
    struct dcmi_spod_info info = {.sdid = pod->server_index << 22 | die / dies << 18 |
                                          die % dies << 16 | die,
                                  .super_pod_size = pod->size,
                                  .super_pod_id = pod->id,
                                  .server_index = pod->server_index};
    if (pod == &lone && call->v2)
        memset(&info, 0xFF, sizeof info);
    reply(call, buffer, size, &info, sizeof info);
}

/* Port 1 has every count and every fault. */
void query_hccs(struct call *call, unsigned sub_cmd, void *buffer, unsigned size) {
    enum { PORT = 1, HDLC_GOOD = 3 };
    if (!call_supported(call, has_link(call->state, LINK_HCCS)))
        return;
    const struct chip *chip = &call->state->chips[call->device.chip];
    struct dcmi_hccs_statues status = {
        .pcs_status = chip->links[LINK_HCCS].state == LINK_UP ? 0 : PORT << 8 | 1,
        .hdlc_status = HDLC_GOOD};
    struct dcmi_hccs_statistic_info narrow = {0};
    struct dcmi_hccs_statistic_info_u64 wide = {0};
    for (int row = 0; row < DCMI_HCCS_COUNTERS; row++) {
        wide.counts[row][PORT] = chip->counters[HCCS_SENT + row];
        narrow.counts[row][PORT] = (uint32_t)wide.counts[row][PORT];
    }
    if (sub_cmd == DCMI_HCCS_CMD_GET_STATUS)
        reply(call, buffer, size, &status, sizeof status);
    else if (sub_cmd == DCMI_HCCS_CMD_GET_STATISTIC_INFO)
        reply(call, buffer, size, &narrow, sizeof narrow);
    else if (call_supported(call, sub_cmd == DCMI_HCCS_CMD_GET_STATISTIC_INFO_U64))
        reply(call, buffer, size, &wide, sizeof wide);
}
