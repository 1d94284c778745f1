/* While no launch is blocked, a watcher thread renews the lease and detects the end of the work. */
#ifndef SHIM_WATCHER_H
#define SHIM_WATCHER_H

#include "throttle.h"

/* Wakes the watcher, or starts one. Needs the throttle's lock. False if no thread can be started.
 */
bool watcher_resume(struct throttle *throttle);

#endif
