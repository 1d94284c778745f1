/*
 * Blocks a launch until the scheduler allows it. The blocked thread runs the scheduler itself, so a
 * handover wakes only one thread.
 */
#ifndef SHIM_WAITER_H
#define SHIM_WAITER_H

#include "thread_local.h"
#include "throttle.h"

/* Set while the throttle counts a launch of this thread as begun but not ended. */
extern THREAD_LOCAL struct tracker *current_launch;

/* For a launch that throttle_try_enter did not admit. `throttle_leave` must follow the launch. */
void waiter_enter(struct tracker *tracker);
/*
 * Waits until the work in flight has finished and been charged, or has stalled. Other threads'
 * launches are blocked meanwhile. Needs the throttle's lock.
 */
void waiter_drain(struct throttle *throttle);
/* Stops waiting, for a thread that will not return to its blocked call. */
void waiter_abandon(void);

#endif
