/* Streams, events and graphs, as the files of the simulated libruntime.so share them. */
#ifndef SIM_STREAMS_H
#define SIM_STREAMS_H

#include "runtime.h"

/* A stream or an event dies when it is destroyed, or its device is reset. */
struct life {
    int logic_id;
    _Atomic unsigned era; /* of the device when it was made; 0 once destroyed */
};

struct graph {
    struct task *tasks;
    unsigned count;
    struct stream *origin; /* while it is being captured */
    _Atomic bool invalidated;
};

struct stream {
    struct life life;
    struct stream *next;
    uint32_t queue;
    _Atomic uint64_t position;
    struct graph *_Atomic capture;
    struct task_group *group, *update;
};

/* A NULL handle is the current device's default stream. */
int stream_of(void *handle, struct stream **stream);
/* Runs the tasks, or adds them to the graph that the stream is being captured into. */
int stream_submit(struct stream *stream, const struct task *tasks, unsigned count);
int stream_await(struct stream *stream, int32_t timeout_ms);
void streams_leave_capture(const struct graph *graph);

int life_begin(struct life *life);
/* Ends the program if the handle is dead, since the real runtime would use freed memory. */
void life_check(const struct life *life);

int graph_append(struct graph *graph, const struct task *tasks, unsigned count);
/* Fails the capture, so that a caller who ignores `code` is still found out. */
int graph_invalidate(struct graph *graph, int code);
/* Rewrites the next kernel of the task group that the stream is updating. */
int graph_update(struct stream *stream, struct task kernel);

static inline int64_t timeout_ns_of(int32_t timeout_ms) {
    return timeout_ms < 0 ? -1 : (int64_t)timeout_ms * 1000000;
}

#endif
