/*
 * Tracks the progress of each stream that a process uses on one chip, with one event for each
 * batch. Only the atomic fields may be accessed without the lock of the chip's throttle.
 */
#ifndef SHIM_TRACKERS_H
#define SHIM_TRACKERS_H

#include "batcher.h"

/* Never freed, because launches find it without a lock. It is reused after its stream ends. */
struct tracker {
    void *_Atomic key;     /* the stream, or the context for its default stream; NULL once ended */
    _Atomic bool unmarked; /* the stream has launches that no event follows yet */
    _Atomic bool updating;
    _Atomic bool persistent; /* its launches are loaded into a model, and run only with that */
    bool has_launched;       /* a launch on the stream has succeeded */
    bool capturing;          /* a capture began on the stream */
    struct throttle *throttle;
    struct tracker *next;
    void *stream, *context;
    unsigned pending; /* a bit for each batch that is not known to have finished */
    void *events[MAX_BATCHES];
};

/* Finds or adds the stream's tracker. NULL for lack of host memory. */
struct tracker *tracker_for(struct tracker **trackers, struct throttle *throttle, void *stream,
                            void *context, bool persistent);
/* Destroys the tracker's events, and frees it for another stream. */
void tracker_clear(struct tracker *tracker);

bool trackers_use_context(const struct tracker *trackers, const void *context);
bool trackers_unmarked(const struct tracker *trackers);
/* Ends a batch with an event on each stream that it used. False if it used none. */
bool trackers_mark(struct tracker *trackers, unsigned batch);
/* Whether a stream has not finished the batch. */
bool trackers_running(struct tracker *trackers, unsigned batch);
/* Stops waiting for every batch. */
void trackers_abandon_batches(struct tracker *trackers);

#endif
