/*
 * A notify is a flag on its creator's chip, which a stream of another process or chip can set. It
 * is how the ranks of a collective wait for each other. The wait takes no time on the cores.
 */
#include <stdio.h>
#include <stdlib.h>

#include "streams.h"

struct notify {
    unsigned chip, flag;
};

static int give(struct notify notify, void **out) {
    struct notify *copy = malloc(sizeof *copy);
    if (!copy)
        return CANN_NO_MEMORY;
    *copy = notify;
    *out = copy;
    return CANN_OK;
}

int rtNotifyCreate(int32_t device, void **out) {
    int logic_id, code = out ? current_logic_id(&logic_id) : CANN_INVALID_PARAM;
    (void)device;
    if (code != CANN_OK)
        return code;
    int flag = hal->create_flag(logic_id);
    return flag < 0 ? CANN_NO_EVENTS_LEFT
                    : give((struct notify){hal->chip_number(logic_id), (unsigned)flag}, out);
}

int rtIpcSetNotifyName(void *handle, char *name, uint32_t size) {
    const struct notify *notify = handle;
    return notify && name && snprintf(name, size, "%u:%u", notify->chip, notify->flag) < (int)size
               ? CANN_OK
               : CANN_INVALID_PARAM;
}

int rtIpcOpenNotify(void **out, const char *name) {
    struct notify notify;
    int logic_id, code = current_logic_id(&logic_id);
    if (code != CANN_OK)
        return code;
    if (!out || !name || sscanf(name, "%u:%u", &notify.chip, &notify.flag) != 2 ||
        notify.flag >= ENGINE_FLAGS || !hal->link(logic_id, notify.chip))
        return CANN_INVALID_PARAM;
    return give(notify, out);
}

static int submit(const struct notify *notify, void *handle, enum task_kind kind) {
    struct stream *stream;
    int code = notify ? stream_of(handle, &stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    if (kind == TAKE_FLAG && notify->chip != hal->chip_number(stream->lifetime.logic_id))
        return CANN_WRONG_CONTEXT;
    return stream_submit(stream, &(struct task){kind, notify->flag, notify->chip}, 1);
}

int rtNotifyRecord(void *notify, void *stream) {
    return submit(notify, stream, SET_PEER_FLAG);
}

int rtNotifyWait(void *notify, void *stream) {
    return submit(notify, stream, TAKE_FLAG);
}

int rtNotifyWaitWithTimeOut(void *notify, void *stream, uint32_t seconds) {
    (void)seconds;
    return submit(notify, stream, TAKE_FLAG);
}

int rtsNotifyWaitAndReset(void *notify, void *stream, uint32_t seconds) {
    return rtNotifyWaitWithTimeOut(notify, stream, seconds);
}
