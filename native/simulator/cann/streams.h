/* The streams of the simulated libruntime.so, and the lifetime of stream and event handles. */
#ifndef SIM_STREAMS_H
#define SIM_STREAMS_H

#include "graph.h"

/* A stream or event is valid until it is destroyed or its device is reset. */
struct lifetime {
    int logic_id;
    _Atomic unsigned generation; /* of the device at creation; 0 once destroyed */
};

struct stream {
    struct lifetime lifetime;
    struct stream *next;
    uint32_t queue, flags;
    _Atomic uint64_t position;
    struct graph *_Atomic capture;
    struct graph *_Atomic model; /* that the stream is bound to */
    struct task_group *group, *update;
};

/* A NULL handle is the current device's default stream. */
int stream_of(void *handle, struct stream **stream);
/* Runs the tasks, or adds them to the graph that the stream is being captured into or is bound to.
 */
int stream_submit(struct stream *stream, const struct task *tasks, unsigned count);
/* The same, and if they run, gives their end. Another thread may submit more at once. */
int stream_submit_at(struct stream *stream, const struct task *tasks, unsigned count,
                     uint64_t *end);
int stream_await(struct stream *stream, int32_t timeout_ms);
void streams_leave_capture(const struct graph *graph);

int lifetime_begin(struct lifetime *lifetime);
/* Aborts if the handle is no longer valid, where the real runtime would use freed memory. */
void lifetime_check(const struct lifetime *lifetime);

static inline int64_t timeout_ns_of(int32_t timeout_ms) {
    return timeout_ms < 0 ? -1 : (int64_t)timeout_ms * 1000000;
}

#endif
