/* A watcher thread opens batches ahead of the launches, and detects the end of the work. */
#ifndef SHIM_WATCHER_H
#define SHIM_WATCHER_H

#include "throttle.h"

/* Wakes the watcher, or starts one. Needs the throttle's lock. False if no thread can be started.
 */
bool watcher_resume(struct throttle *throttle);

#endif
