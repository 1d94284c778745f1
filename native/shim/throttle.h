/* The state through which a process's launches on one chip are limited. */
#ifndef SHIM_THROTTLE_H
#define SHIM_THROTTLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "container.h"
#include "metrics.h"
#include "scheduler.h"
#include "trackers.h"

#define RENEWAL_INTERVAL (2 * MS)
#define FAST_POLL (100 * US)
#define SLOW_POLL (1 * MS)

/* Like a condition variable, but a thread that waits for it holds nothing. */
struct wakeup {
    uint32_t count;
    bool awaited;
};

struct throttle {
    bool whole_card;         /* if set, launches are neither counted nor blocked */
    _Atomic bool collective; /* the process has given a stream a wait for a peer */

    pthread_mutex_t lock; /* guards the fields below; never held while waiting */
    struct wakeup watcher_wakeup;
    unsigned waiters, drains; /* the threads in waiter_enter, and in waiter_drain */
    bool watched;
    _Atomic bool closed;
    struct tracker *trackers;

    struct meter meter;
    struct scheduler scheduler;
    struct demand demand;
    struct decision decision;
    struct slots *slots;
    struct record published;
    uint64_t decided_at;
    struct snapshot snapshot;
    struct metrics metrics;
};

/* The caller holds the process lock and has entered the chip's budget. NULL on failure. */
struct throttle *throttle_new(struct chip *chip);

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

/* The launches whose sequence number is below `end` become a batch. */
void throttle_close_batch(struct tracker *tracker, uint64_t end);
/* Closes the batch, and admits no launch on the stream until another is opened. */
void throttle_end_batch(struct tracker *tracker);
void throttle_end_batches(struct throttle *throttle);
/*
 * Adds a batch of one launch, and returns its number. It is in flight during its call, which may
 * block until the work has ended. `graph` is what it replays, or NULL.
 */
unsigned throttle_begin_single(struct tracker *tracker, const void *graph);

/* Whether the last decision, and the stream's work in flight, allow another batch. */
bool throttle_admits(const struct tracker *tracker);
/* Becomes idle at once, whatever is in flight. */
void throttle_release_chip(struct throttle *throttle);
/* Steps the scheduler, and leaves the result in `decision`. `wanted` says that a launch waits. */
void throttle_decide(struct throttle *throttle, bool wanted);

#endif
