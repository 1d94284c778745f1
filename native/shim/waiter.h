/*
 * Blocks a launch until the scheduler allows it. The blocked thread runs the scheduler itself, and
 * holds up no other stream.
 */
#ifndef SHIM_WAITER_H
#define SHIM_WAITER_H

#include "thread_local.h"
#include "throttle.h"

enum launch_kind {
    KERNEL_LAUNCH,
    GRAPH_LAUNCH,   /* or a fused operator: its length is its own, and not that of the stream's
                       kernels */
    PARTNER_LAUNCH, /* a kernel that has been launched waits for it */
};

/* Set while the tracker counts a launch of this thread as begun but not ended. */
extern THREAD_LOCAL struct tracker *current_launch;

struct admitted {
    bool single;    /* the launch is a batch of its own, and `tracker_end_single` must follow it */
    unsigned batch; /* the number of that batch */
};

/* For a launch that is in no batch yet. `tracker_leave` must follow the launch. */
struct admitted waiter_enter(struct tracker *tracker, enum launch_kind kind, const void *graph);
/* Waits until the stream could open a batch. */
void waiter_await_admission(struct tracker *tracker);
/*
 * Waits until the work in flight has finished and been charged, or has stalled. Other threads'
 * launches are blocked meanwhile. Needs the throttle's lock.
 */
void waiter_drain(struct throttle *throttle);
/* Stops waiting, for a thread that will not return to its blocked call. */
void waiter_abandon(void);

#endif
