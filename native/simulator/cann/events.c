/*
 * An ordinary event is a position in a stream, and waiting for one that was never recorded does
 * nothing. An external one is a flag on the device, which a graph can await before it is recorded.
 */
#include <stdlib.h>

#include "streams.h"

struct event {
    struct lifetime lifetime;
    int flag; /* negative unless the event is external */
    bool timed;
    uint32_t queue;
    uint64_t position;
    struct graph *capture; /* if it was last recorded into one */
};

int rtEventCreateExWithFlag(void **out, uint32_t flags) {
    if (!out)
        return CANN_INVALID_PARAM;
    struct event *event = calloc(1, sizeof *event);
    int code = event ? lifetime_begin(&event->lifetime) : CANN_NO_MEMORY;
    if (code == CANN_OK) {
        event->timed = flags & EVENT_TIMESTAMP;
        event->flag = flags & EVENT_EXTERNAL ? hal->create_flag(event->lifetime.logic_id) : -1;
        if ((flags & EVENT_EXTERNAL) && event->flag < 0)
            code = CANN_NO_EVENTS_LEFT;
    }
    if (code == CANN_OK)
        *out = event;
    else
        free(event);
    return code;
}

int rtEventCreateWithFlag(void **event, uint32_t flags) {
    return rtEventCreateExWithFlag(event, flags);
}

int rtEventCreate(void **event) {
    return rtEventCreateExWithFlag(event, 0);
}

int rtEventDestroy(void *handle) {
    struct event *event = handle;
    if (!event)
        return CANN_INVALID_PARAM;
    lifetime_check(&event->lifetime);
    event->lifetime.generation = 0;
    if (event->flag >= 0)
        hal->destroy_flag(event->lifetime.logic_id, (uint32_t)event->flag);
    return CANN_OK;
}

static int pair(const struct event *event, void *handle, struct stream **stream) {
    int code = event ? stream_of(handle, stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    lifetime_check(&event->lifetime);
    return event->lifetime.logic_id == (*stream)->lifetime.logic_id ? CANN_OK : CANN_WRONG_CONTEXT;
}

static int submit_for_flag(struct stream *stream, enum task_kind kind, const struct event *event) {
    return stream_submit(stream, &(struct task){kind, (uint32_t)event->flag, 0}, 1);
}

int rtEventRecord(void *handle, void *stream_handle) {
    struct event *event = handle;
    struct stream *stream;
    int code = pair(event, stream_handle, &stream);
    if (code != CANN_OK)
        return code;
    if (stream->model)
        return CANN_NOT_SUPPORTED;
    struct task task = {event->flag < 0 ? MARK : SET_FLAG, (uint32_t)event->flag, 0};
    code = stream_submit_at(stream, &task, 1, &event->position);
    event->queue = stream->queue;
    event->capture = stream->capture;
    return code;
}

int rtEventReset(void *handle, void *stream_handle) {
    const struct event *event = handle;
    struct stream *stream;
    int code = pair(event, stream_handle, &stream);
    return code == CANN_OK && event->flag >= 0 ? submit_for_flag(stream, CLEAR_FLAG, event) : code;
}

int rtStreamWaitEvent(void *stream_handle, void *handle) {
    const struct event *event = handle;
    struct stream *stream;
    int code = pair(event, stream_handle, &stream);
    if (code != CANN_OK)
        return code;
    if (event->flag >= 0)
        return submit_for_flag(stream, AWAIT_FLAG, event);
    if (!event->capture)
        return stream_submit(stream, &(struct task){AWAIT_QUEUE, event->queue, event->position}, 1);
    if (!event->capture->origin)
        return CANN_EVENT_CAPTURED;
    stream->capture = event->capture; /* the stream joins the capture implicitly */
    return CANN_OK;
}

int rtStreamWaitEventWithTimeout(void *stream, void *event, uint32_t seconds) {
    (void)seconds;
    return rtStreamWaitEvent(stream, event);
}

static int await(const struct event *event, int32_t timeout_ms) {
    if (!event)
        return CANN_INVALID_PARAM;
    int logic_id, code = current_logic_id(&logic_id);
    if (code != CANN_OK)
        return code;
    lifetime_check(&event->lifetime);
    if (event->capture)
        return graph_invalidate(event->capture, CANN_EVENT_CAPTURED);
    return hal->await(event->lifetime.logic_id, event->queue, event->position,
                      timeout_ns_of(timeout_ms))
               ? CANN_OK
               : CANN_EVENT_TIMEOUT;
}

int rtEventSynchronize(void *event) {
    return await(event, -1);
}

int rtEventSynchronizeWithTimeout(void *event, int32_t timeout_ms) {
    return report_error(__func__, await(event, timeout_ms));
}

int rtEventQueryStatus(void *event, uint32_t *done) {
    int code = done ? await(event, 0) : CANN_INVALID_PARAM;
    if (code != CANN_OK && code != CANN_EVENT_TIMEOUT)
        return code;
    *done = code == CANN_OK;
    return CANN_OK;
}

static uint64_t timestamp_of(const struct event *event) {
    if (await(event, 0) != CANN_OK || !event->timed)
        return 0;
    return hal->marked_at(event->lifetime.logic_id, event->queue, event->position);
}

int rtEventElapsedTime(float *milliseconds, void *start, void *end) {
    uint64_t from = timestamp_of(start), to = timestamp_of(end);
    if (!milliseconds || !from || !to)
        return CANN_INVALID_PARAM;
    *milliseconds = (float)((double)(int64_t)(to - from) / 1e6);
    return CANN_OK;
}
