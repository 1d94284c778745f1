/* The state through which a process's launches on one chip are limited. */
#ifndef SHIM_THROTTLE_H
#define SHIM_THROTTLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "container.h"
#include "metrics.h"
#include "trackers.h"

#define RENEWAL_INTERVAL (LEASE / 5)
#define FAST_POLL (100 * US)
#define SLOW_POLL (1 * MS)

/* Like a condition variable, but a thread that waits for it holds nothing. */
struct wakeup {
    uint32_t count;
    bool awaited;
};

struct throttle {
    /* A launch takes a sequence number, and proceeds without a lock if it is below `limit`. */
    _Atomic uint64_t begun, ended, limit;
    bool whole_card; /* if set, launches are neither counted nor blocked */

    pthread_mutex_t lock; /* guards the fields below; never held while waiting */
    struct wakeup watcher_wakeup, waiter_wakeup;
    bool launch_waiting; /* a blocked launch runs the scheduler, and others queue behind it */
    unsigned drains;     /* the threads in waiter_drain */
    bool watched;
    _Atomic bool closed;
    struct tracker *trackers;

    uint64_t opened_at, first_number; /* of the open batch, if the limit is not 0 */
    struct batcher batcher;
    struct scheduler scheduler;
    struct decision decision;
    struct slots *slots;
    struct record published;
    uint64_t read_at, wake_retry_delay;
    struct snapshot snapshot;
    struct metrics metrics;
};

/* The caller holds the process lock and has entered the chip's budget. NULL on failure. */
struct throttle *throttle_new(struct chip *chip);

/* Admits a launch to the open batch, if that has room. `throttle_leave` must follow the launch. */
static inline bool throttle_try_enter(struct throttle *throttle) {
    uint64_t number = atomic_fetch_add(&throttle->begun, 1);
    return number < throttle->limit;
}

static inline void throttle_leave(struct throttle *throttle) {
    atomic_fetch_add(&throttle->ended, 1);
}

/* Ends the open batch. `graph` says that its last launch was a graph. */
void throttle_flush(struct throttle *throttle, bool graph);
/*
 * Called at exit. CANN may shut down at any time from now on, so the watcher ends, and the throttle
 * calls CANN only from inside the program's own calls.
 */
void throttle_close(struct throttle *throttle);

/* No signal handler runs in the thread that has the lock. */
void throttle_lock(struct throttle *throttle);
void throttle_unlock(struct throttle *throttle);

/* The rest need the lock. The first two release it while they sleep. */
void throttle_pause(struct throttle *throttle, uint64_t length);
void throttle_await_wakeup(struct throttle *throttle, struct wakeup *wakeup, uint64_t length);
void throttle_wake(struct wakeup *wakeup);

void throttle_open_batch(struct throttle *throttle, uint64_t first_number);
/* The launches whose sequence number is below `end` become a batch. */
void throttle_close_batch(struct throttle *throttle, uint64_t end, bool graph);
/* Closes the batch, and admits no launch until another is opened. */
void throttle_end_batch(struct throttle *throttle, bool graph);

bool throttle_has_work(const struct throttle *throttle);
/* Becomes idle at once, whatever is in flight. */
void throttle_release_chip(struct throttle *throttle);
/* Steps the scheduler, and leaves the result in `decision`. `wanted` says that a launch waits. */
void throttle_decide(struct throttle *throttle, bool wanted);
/*
 * Wakes the next process. Its slot file is read-only here, so the wake-up is lost if it is about to
 * sleep. Returns the delay before a retry if it was awake, and otherwise UINT64_MAX.
 */
uint64_t throttle_wake_next(struct throttle *throttle);

#endif
