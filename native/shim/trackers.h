/*
 * The streams that a process uses on one chip, and the events that show how far each has got.
 * Only those that are atomic may be touched without the lock of the chip's gate.
 */
#ifndef SHIM_TRACKERS_H
#define SHIM_TRACKERS_H

#include "batcher.h"

/* Never freed, since launches find it without a lock. Once its stream has ended it is reused. */
struct tracker {
    void *_Atomic key;     /* the stream, or the context for its default stream; NULL once ended */
    _Atomic bool unmarked; /* it has launches that no event follows yet */
    _Atomic bool updating;
    bool has_launched; /* it has taken a launch */
    bool capturing;    /* a capture began on it */
    struct throttle *throttle;
    struct tracker *next;
    void *stream, *context;
    unsigned pending; /* a bit for each batch whose event it has not been seen to reach */
    void *events[MAX_BATCHES];
};

/* Finds or adds the stream's lane. NULL for lack of host memory. */
struct tracker *tracker_for(struct tracker **trackers, struct throttle *throttle, void *stream,
                            void *context);
/* Destroys the lane's events before its context ends, but returns `in_use` if that is one. */
void *tracker_clear(struct tracker *tracker, void *in_use);

bool trackers_unmarked(const struct tracker *trackers);
/* Ends a batch with an event on each stream that it used. False if it used none. */
bool trackers_mark(struct tracker *trackers, unsigned batch);
/* A lane that has not finished the batch, or NULL. `asks` brings that up to date first. */
const struct tracker *trackers_running(struct tracker *trackers, unsigned batch, bool query);
/* Stops waiting for every batch. */
void trackers_abandon_batches(struct tracker *trackers);

/* Needs no lock. Returns within a fraction of the lease. */
void event_await(void *event, void *context);

#endif
