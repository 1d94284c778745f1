/* Blocks a process's launches on one chip until the scheduler allows them. */
#ifndef SHIM_THROTTLE_H
#define SHIM_THROTTLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "container.h"
#include "metrics.h"
#include "trackers.h"

struct throttle {
    /* A launch takes a sequence number, and proceeds without a lock if it is below `limit`. */
    _Atomic uint64_t begun, ended, limit;
    bool whole_card; /* if set, launches are neither counted nor blocked */

    pthread_mutex_t waiter_lock; /* held by the one blocked launch; others queue on it */
    pthread_mutex_t lock;        /* guards the fields below; never held while waiting */
    pthread_cond_t watch;
    bool launch_waiting; /* a blocked launch runs the scheduler, not the watcher */
    bool watcher_asleep, closed;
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

void throttle_wait(struct throttle *throttle);

/* Blocks until one launch is allowed. `throttle_leave` must follow that launch. */
static inline void throttle_enter(struct throttle *throttle) {
    uint64_t number = atomic_fetch_add(&throttle->begun, 1);
    if (number >= throttle->limit)
        throttle_wait(throttle);
}

static inline void throttle_leave(struct throttle *throttle) {
    atomic_fetch_add(&throttle->ended, 1);
}

/*
 * Both end the open batch. `graph` says that its last launch was a graph. The first needs the
 * throttle's lock, and the second takes it.
 */
void throttle_end_batch(struct throttle *throttle, bool graph);
void throttle_flush(struct throttle *throttle, bool graph);

/* Called at exit: CANN is about to shut down, so the throttle must stop calling it. */
void throttle_close(struct throttle *throttle);

#endif
