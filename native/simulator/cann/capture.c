/* Stream capture, task groups and task updates. */
#include "capture.h"

#include <stdlib.h>

struct task_group {
    struct graph *graph;
    unsigned first, end, next;
};

static int named_stream(void *handle, struct stream **stream) {
    return handle ? stream_of(handle, stream) : CANN_INVALID_PARAM;
}

static int begin_capture(void *handle, struct graph *graph) {
    struct stream *stream;
    int code = named_stream(handle, &stream);
    if (code != CANN_OK || stream->capture)
        return code != CANN_OK ? code : CANN_STREAM_CAPTURED;
    graph = graph ? graph : calloc(1, sizeof *graph);
    if (!graph)
        return CANN_NO_MEMORY;
    graph->origin = stream;
    graph->invalidated = false;
    stream->capture = graph;
    return CANN_OK;
}

int rtStreamBeginCapture(void *stream, uint32_t mode) {
    (void)mode;
    return begin_capture(stream, NULL);
}

int rtStreamBeginCaptureToModel(void *stream, void *graph, uint32_t mode) {
    (void)mode;
    return graph ? begin_capture(stream, graph) : CANN_INVALID_PARAM;
}

int rtStreamEndCapture(void *handle, void **out) {
    struct stream *stream;
    int code = out ? named_stream(handle, &stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    struct graph *graph = stream->capture;
    if (!graph || graph->origin != stream)
        return CANN_STREAM_NOT_CAPTURED;
    streams_leave_capture(graph);
    graph->origin = NULL;
    *out = graph->invalidated ? NULL : graph;
    return *out ? CANN_OK : CANN_CAPTURE_INVALIDATED;
}

int rtStreamGetCaptureInfo(void *handle, uint32_t *status, void **out) {
    struct stream *stream;
    int code = status ? named_stream(handle, &stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    struct graph *graph = stream->capture;
    *status = !graph ? CAPTURE_NONE : graph->invalidated ? CAPTURE_INVALIDATED : CAPTURE_ACTIVE;
    if (out)
        *out = graph;
    return CANN_OK;
}

int rtModelDestroy(void *handle) {
    struct graph *graph = handle;
    if (!graph || graph->origin)
        return CANN_INVALID_PARAM;
    free(graph->tasks);
    graph->tasks = NULL;
    graph->count = 0;
    return CANN_OK;
}

int rtsStreamBeginTaskGrp(void *handle) {
    struct stream *stream;
    int code = named_stream(handle, &stream);
    if (code != CANN_OK || !stream->capture)
        return code != CANN_OK ? code : CANN_STREAM_NOT_CAPTURED;
    stream->group = calloc(1, sizeof *stream->group);
    if (!stream->group)
        return CANN_NO_MEMORY;
    stream->group->graph = stream->capture;
    stream->group->first = stream->group->graph->count;
    return CANN_OK;
}

int rtsStreamEndTaskGrp(void *handle, void **group) {
    struct stream *stream;
    int code = named_stream(handle, &stream);
    if (code != CANN_OK || !group || !stream->group)
        return code != CANN_OK ? code : CANN_INVALID_PARAM;
    stream->group->end = stream->group->graph->count;
    *group = stream->group;
    stream->group = NULL;
    return CANN_OK;
}

int rtsStreamBeginTaskUpdate(void *handle, void *group) {
    struct stream *stream;
    int code = group ? named_stream(handle, &stream) : CANN_INVALID_PARAM;
    if (code == CANN_OK) {
        stream->update = group;
        stream->update->next = stream->update->first;
    }
    return code;
}

int capture_update_task(struct stream *stream, struct task kernel) {
    struct task_group *group = stream->update;
    if (group->next == group->end || group->next >= group->graph->count)
        return CANN_INVALID_PARAM;
    group->graph->tasks[group->next++] = kernel;
    return CANN_OK;
}

int rtsStreamEndTaskUpdate(void *handle) {
    struct stream *stream;
    int code = named_stream(handle, &stream);
    if (code != CANN_OK || !stream->update)
        return code != CANN_OK ? code : CANN_INVALID_PARAM;
    stream->update = NULL;
    return CANN_OK;
}
