/*
 * Tracks the progress of each stream that a process uses on one chip, with one event for each
 * batch. Only the atomic fields may be accessed without the lock of the chip's throttle.
 */
#ifndef SHIM_TRACKERS_H
#define SHIM_TRACKERS_H

#include <stdatomic.h>

#include "meter.h"

/* Never freed, because launches find it without a lock. It is reused after its stream ends. */
struct tracker {
    /* A launch takes a sequence number, and proceeds without a lock if it is below `limit`. */
    _Atomic uint64_t begun, ended, limit;
    void *_Atomic key;     /* the stream, or the context for its default stream; NULL once ended */
    _Atomic bool unmarked; /* the stream has launches that no event follows yet */
    _Atomic bool waits;    /* it has been given a wait since its last batch */
    _Atomic bool updating;
    _Atomic bool persistent; /* its launches are loaded into a model, and run only with that */
    bool has_launched;       /* a launch on the stream has succeeded */
    bool capturing;          /* a capture began on the stream */
    struct throttle *throttle;
    struct tracker *next;
    void *stream, *context;
    uint64_t opened_at, first_number; /* of the open batch */
    uint64_t launches;                /* that are in no closed batch yet */
    uint64_t seen_begun;              /* at the watcher's last poll */
    struct batcher batcher;
    struct marks {
        void *start, *end;   /* events with timestamps, each created when it is first needed */
        bool started, ended; /* whether they were recorded for the batch */
    } marks[MAX_BATCHES];
};

/* Admits a launch to the open batch, if that has room. `tracker_leave` must follow either way. */
static inline bool tracker_try_enter(struct tracker *tracker) {
    uint64_t number = atomic_fetch_add(&tracker->begun, 1);
    return number < tracker->limit;
}

static inline void tracker_leave(struct tracker *tracker) {
    atomic_fetch_add(&tracker->ended, 1);
}

/* Finds or adds the stream's tracker. NULL for lack of host memory. */
struct tracker *tracker_for(struct tracker **trackers, struct meter *meter,
                            struct throttle *throttle, void *stream, void *context,
                            bool persistent);
/* Destroys the tracker's events, and frees it for another stream. */
void tracker_clear(struct tracker *tracker);

bool trackers_use_context(const struct tracker *trackers, const void *context);
/* Whether the stream has work outside its closed batches. A blocked launch counts as ended. */
bool tracker_is_launching(const struct tracker *tracker);

/* Records the event that precedes the next batch, which is to be one timed launch. */
void tracker_begin_single(struct tracker *tracker);
/* Records the event that follows it. False if `launched_at` is 0, or the batch has been dropped. */
bool tracker_end_single(struct tracker *tracker, unsigned number, uint64_t launched_at);
/* Ends the next batch with an event. False if the stream has had no launch since the last one. */
bool tracker_mark(struct tracker *tracker);
/* Updates the batcher's `finished`, and returns whether it is above 0. */
bool tracker_poll(struct tracker *tracker);
/* Stops waiting for every batch. */
void tracker_abandon_batches(struct tracker *tracker);

#endif
