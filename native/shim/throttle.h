/* Where a process's launches for one chip wait for its turn. */
#ifndef SHIM_THROTTLE_H
#define SHIM_THROTTLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "container.h"
#include "metrics.h"
#include "trackers.h"

struct throttle {
    /* A launch takes a number, and passes with no lock if that is below the limit. */
    _Atomic uint64_t begun, ended, limit;
    bool whole_card; /* then no launch is counted or held */

    pthread_mutex_t waiter_lock; /* held by the one launch that waits; others queue behind it */
    pthread_mutex_t lock;        /* over the rest; never held while waiting */
    pthread_cond_t watch;
    bool launch_waiting; /* a launch is waiting, and looks after the turn */
    bool watcher_asleep, closed;
    struct tracker *trackers;
    void *awaited;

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

/* Returns when one launch may be made. `gate_leave` must follow that launch. */
static inline void throttle_enter(struct throttle *throttle) {
    uint64_t number = atomic_fetch_add(&throttle->begun, 1);
    if (number >= throttle->limit)
        throttle_wait(throttle);
}

static inline void throttle_leave(struct throttle *throttle) {
    atomic_fetch_add(&throttle->ended, 1);
}

/* Both end the open batch, which `graph` says ended in one. The first needs the gate's lock. */
void throttle_end_batch(struct throttle *throttle, bool graph);
void throttle_flush(struct throttle *throttle, bool graph);

/* Returns once no thread waits for that event. Needs the gate's lock, and drops it meanwhile. */
void throttle_wait_until_unused(struct throttle *throttle, const void *event);

/* At exit: CANN is about to be torn down, so the gate must stop calling it. */
void throttle_close(struct throttle *throttle);

#endif
