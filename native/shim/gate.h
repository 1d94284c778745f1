/* Where a process's launches for one chip wait for its turn. */
#ifndef SHIM_GATE_H
#define SHIM_GATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "container.h"
#include "lanes.h"
#include "tally.h"

struct gate {
    /* A launch takes a number, and passes with no lock if that is below the limit. */
    _Atomic uint64_t begun, ended, limit;
    bool whole_card; /* then no launch is counted or held */

    pthread_mutex_t entrance; /* held by the one launch that waits; others queue behind it */
    pthread_mutex_t lock;     /* over the rest; never held while waiting */
    pthread_cond_t watch;
    bool attended; /* a launch is waiting, and looks after the turn */
    bool parked, closed;
    struct lane *lanes;
    void *awaited;

    uint64_t opened_at, first_number; /* of the open batch, if the limit is not 0 */
    struct pace pace;
    struct turn turn;
    struct verdict verdict;
    struct slots *slots;
    struct record published;
    uint64_t read_at, wake_again_after;
    struct board board;
    struct tally tally;
};

/* The caller holds the process lock and has entered the chip's budget. NULL on failure. */
struct gate *gate_new(struct chip *chip);

void gate_wait(struct gate *gate);

/* Returns when one launch may be made. `gate_leave` must follow that launch. */
static inline void gate_enter(struct gate *gate) {
    uint64_t number = atomic_fetch_add(&gate->begun, 1);
    if (number >= gate->limit)
        gate_wait(gate);
}

static inline void gate_leave(struct gate *gate) {
    atomic_fetch_add(&gate->ended, 1);
}

/* Both end the open batch, which `graph` says ended in one. The first needs the gate's lock. */
void gate_end_batch(struct gate *gate, bool graph);
void gate_flush(struct gate *gate, bool graph);

/* Returns once no thread waits for that event. Needs the gate's lock, and drops it meanwhile. */
void gate_outwait(struct gate *gate, const void *event);

/* At exit: CANN is about to be torn down, so the gate must stop calling it. */
void gate_close(struct gate *gate);

#endif
