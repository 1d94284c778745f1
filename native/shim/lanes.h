/*
 * The streams that a process uses on one chip, and the events that show how far each has got.
 * Only those that are atomic may be touched without the lock of the chip's gate.
 */
#ifndef SHIM_LANES_H
#define SHIM_LANES_H

#include "pace.h"

/* Never freed, since launches find it without a lock. Once its stream has ended it is reused. */
struct lane {
    void *_Atomic key;     /* the stream, or the context for its default stream; NULL once ended */
    _Atomic bool unmarked; /* it has launches that no event follows yet */
    _Atomic bool updating;
    bool proven;    /* it has taken a launch */
    bool capturing; /* a capture began on it */
    struct gate *gate;
    struct lane *next;
    void *stream, *context;
    unsigned pending; /* a bit for each batch whose event it has not been seen to reach */
    void *events[MAX_BATCHES];
};

/* Finds or adds the stream's lane. NULL for lack of host memory. */
struct lane *lane_for(struct lane **lanes, struct gate *gate, void *stream, void *context);
/* Destroys the lane's events before its context ends, but returns `in_use` if that is one. */
void *lane_clear(struct lane *lane, void *in_use);

bool lanes_unmarked(const struct lane *lanes);
/* Ends a batch with an event on each stream that it used. False if it used none. */
bool lanes_mark(struct lane *lanes, unsigned batch);
/* A lane that has not finished the batch, or NULL. `asks` brings that up to date first. */
const struct lane *lanes_running(struct lane *lanes, unsigned batch, bool asks);
/* Stops waiting for every batch. */
void lanes_give_up(struct lane *lanes);

/* Needs no lock. Returns within a fraction of the lease. */
void event_await(void *event, void *context);

#endif
