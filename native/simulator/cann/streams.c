/* Streams. Their structs are never freed, so that a use after destruction can be detected. */
#include "streams.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *_Atomic streams; /* only grows, so it is read without the lock */
static struct stream *_Atomic default_streams[MAX_DEVICES];

int lifetime_begin(struct lifetime *lifetime) {
    int code = current_logic_id(&lifetime->logic_id);
    if (code == CANN_OK)
        lifetime->generation = device_generation(lifetime->logic_id);
    return code;
}

static bool is_alive(const struct lifetime *lifetime) {
    return lifetime->generation == device_generation(lifetime->logic_id);
}

void lifetime_check(const struct lifetime *lifetime) {
    if (!is_alive(lifetime)) {
        fputs("CANN: a stream or event was used after it was destroyed\n", stderr);
        abort();
    }
}

static int create(struct stream **out) {
    struct stream *stream = calloc(1, sizeof *stream);
    int code = stream ? lifetime_begin(&stream->lifetime) : CANN_NO_MEMORY;
    int queue = code == CANN_OK ? hal->create_queue(stream->lifetime.logic_id) : -1;
    if (queue < 0) {
        free(stream);
        return code == CANN_OK ? CANN_NO_STREAMS_LEFT : code;
    }
    stream->queue = (uint32_t)queue;
    stream->next = streams;
    while (!atomic_compare_exchange_weak(&streams, &stream->next, stream))
        continue;
    *out = stream;
    return CANN_OK;
}

static int default_stream(int logic_id, struct stream **stream) {
    pthread_mutex_lock(&lock);
    *stream = default_streams[logic_id];
    int code = *stream && is_alive(&(*stream)->lifetime) ? CANN_OK : create(stream);
    default_streams[logic_id] = *stream;
    pthread_mutex_unlock(&lock);
    return code;
}

int stream_of(void *handle, struct stream **stream) {
    int logic_id, code = current_logic_id(&logic_id);
    if (code != CANN_OK)
        return code;
    if (!handle)
        return default_stream(logic_id, stream);
    *stream = handle;
    lifetime_check(&(*stream)->lifetime);
    return (*stream)->lifetime.logic_id == logic_id ? CANN_OK : CANN_WRONG_CONTEXT;
}

int stream_submit_at(struct stream *stream, const struct task *tasks, unsigned count,
                     uint64_t *end) {
    if (stream->capture)
        return graph_append(stream->capture, tasks, count);
    if (stream->model)
        return graph_append(stream->model, tasks, count);
    uint64_t position = *end = hal->submit(stream->lifetime.logic_id, stream->queue, tasks, count);
    uint64_t known = stream->position;
    while (known < position && !atomic_compare_exchange_weak(&stream->position, &known, position))
        continue;
    return CANN_OK;
}

int stream_submit(struct stream *stream, const struct task *tasks, unsigned count) {
    return stream_submit_at(stream, tasks, count, &(uint64_t){0});
}

int stream_await(struct stream *stream, int32_t timeout_ms) {
    if (stream->capture)
        return graph_invalidate(stream->capture, CANN_STREAM_CAPTURED);
    return hal->await(stream->lifetime.logic_id, stream->queue, stream->position,
                      timeout_ns_of(timeout_ms))
               ? CANN_OK
               : CANN_STREAM_TIMEOUT;
}

void streams_leave_capture(const struct graph *graph) {
    for (struct stream *stream = streams; stream; stream = stream->next)
        if (stream->capture == graph)
            stream->capture = NULL;
}

int rtStreamCreateWithFlags(void **out, int32_t priority, uint32_t flags) {
    (void)priority;
    struct stream *stream;
    int code = out ? create(&stream) : CANN_INVALID_PARAM;
    if (code == CANN_OK) {
        stream->flags = flags;
        *out = stream;
    }
    return code;
}

int rtStreamCreate(void **stream, int32_t priority) {
    return rtStreamCreateWithFlags(stream, priority, 0);
}

int rtStreamGetFlags(void *handle, uint32_t *flags) {
    struct stream *stream;
    int code = flags ? stream_of(handle, &stream) : CANN_INVALID_PARAM;
    if (code == CANN_OK)
        *flags = stream->flags;
    return code;
}

static int destroy(void *handle, bool forced) {
    struct stream *stream;
    int code = handle ? stream_of(handle, &stream) : CANN_INVALID_PARAM;
    if (code == CANN_OK && (!forced || stream->capture))
        code = stream_await(stream, -1);
    if (code == CANN_OK) {
        stream->lifetime.generation = 0;
        hal->destroy_queue(stream->lifetime.logic_id, stream->queue);
    }
    return code;
}

int rtStreamDestroy(void *stream) {
    return destroy(stream, false);
}

int rtStreamDestroyForce(void *stream) {
    return destroy(stream, true);
}

int rtsStreamDestroy(void *stream, uint64_t flags) {
    return flags ? rtStreamDestroyForce(stream) : rtStreamDestroy(stream);
}

int rtStreamSynchronize(void *handle) {
    struct stream *stream;
    int code = stream_of(handle, &stream);
    return code == CANN_OK ? stream_await(stream, -1) : code;
}

int rtStreamQuery(void *handle) {
    struct stream *stream;
    int code = stream_of(handle, &stream);
    code = code == CANN_OK ? stream_await(stream, 0) : code;
    return code == CANN_STREAM_TIMEOUT ? CANN_STREAM_BUSY : code;
}

int rtDeviceSynchronize(void) {
    int logic_id, code = current_logic_id(&logic_id);
    for (struct stream *stream = streams; stream && code == CANN_OK; stream = stream->next)
        if (stream->lifetime.logic_id == logic_id && is_alive(&stream->lifetime))
            code = stream_await(stream, -1);
    return code;
}
