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
    GRAPH_LAUNCH,
    FUSED_LAUNCH,   /* it computes, and also waits for peers */
    PARTNER_LAUNCH, /* the same, and a kernel that has been launched waits for it */
};

/* Set while the tracker counts a launch of this thread as begun but not ended. */
extern THREAD_LOCAL struct tracker *current_launch;

/*
 * For a launch that is in no batch yet. `tracker_leave` must follow the launch, and then
 * `throttle_end_single` if the result is true.
 */
bool waiter_enter(struct tracker *tracker, enum launch_kind kind);
/*
 * Waits until the work in flight has finished and been charged, or has stalled. Other threads'
 * launches are blocked meanwhile. Needs the throttle's lock.
 */
void waiter_drain(struct throttle *throttle);
/* Stops waiting, for a thread that will not return to its blocked call. */
void waiter_abandon(void);

#endif
