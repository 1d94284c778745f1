/*
 * Blocks a launch until the scheduler allows it. The blocked thread runs the scheduler itself, so a
 * handover wakes only one thread.
 */
#ifndef SHIM_WAITER_H
#define SHIM_WAITER_H

#include "throttle.h"

/* For a launch that throttle_try_enter did not admit. `throttle_leave` must follow the launch. */
void waiter_enter(struct throttle *throttle);

#endif
