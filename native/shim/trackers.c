#include "trackers.h"

#include <stdlib.h>

#include "log.h"
#include "runtime.h"

static bool is_reusable(const struct tracker *tracker, const void *context) {
    return !tracker->key && batcher_in_flight(&tracker->batcher) == 0 &&
           (!tracker->context || tracker->context == context);
}

struct tracker *tracker_for(struct tracker **trackers, struct meter *meter,
                            struct throttle *throttle, void *stream, void *context,
                            bool persistent) {
    void *key = stream ? stream : context;
    struct tracker *reusable = NULL;
    for (struct tracker *tracker = *trackers; tracker; tracker = tracker->next) {
        if (tracker->key == key)
            return tracker;
        if (is_reusable(tracker, context))
            reusable = tracker;
    }
    if (!reusable) {
        reusable = calloc(1, sizeof *reusable);
        if (!reusable)
            return NULL;
        reusable->throttle = throttle;
        reusable->next = *trackers;
        *trackers = reusable;
        reusable->batcher = batcher_new();
        reusable->batcher.next_stream = meter->streams;
        meter->streams = &reusable->batcher;
    }
    reusable->stream = stream;
    reusable->context = context;
    reusable->updating = reusable->has_launched = false;
    reusable->persistent = persistent;
    reusable->key = key;
    return reusable;
}

/* Returns the context to restore. The watcher thread starts with none, and keeps the last. */
static void *enter_context(void *context) {
    void *current = runtime_current_context();
    if (current == context)
        return NULL;
    CANN(rtCtxSetCurrent, context);
    return current;
}

static void leave_context(void *previous) {
    if (previous)
        CANN(rtCtxSetCurrent, previous);
}

void tracker_abandon_batches(struct tracker *tracker) {
    for (unsigned i = 0; i < MAX_BATCHES; i++)
        tracker->marks[i].end = NULL;
}

void tracker_clear(struct tracker *tracker) {
    for (struct marks *marks = tracker->marks; marks < tracker->marks + MAX_BATCHES; marks++) {
        void *events[] = {marks->plain, marks->start, marks->stop};
        for (unsigned i = 0; i < sizeof events / sizeof *events; i++)
            if (events[i])
                CANN(rtEventDestroy, events[i]);
        *marks = (struct marks){0};
    }
    tracker->key = tracker->context = NULL;
    tracker->unmarked = tracker->timing = false;
    tracker->limit = 0;
}

bool trackers_use_context(const struct tracker *trackers, const void *context) {
    for (const struct tracker *tracker = trackers; tracker; tracker = tracker->next)
        if (tracker->context == context)
            return true;
    return false;
}

bool tracker_is_launching(const struct tracker *tracker) {
    uint64_t ended = tracker->ended;
    return tracker->limit || tracker->begun != ended || tracker->unmarked;
}

/* Events with the progress flag do not count against the chip's limit, which is 1023 on a 310P. */
static int record(const struct tracker *tracker, void **event, uint32_t flags) {
    void *previous = enter_context(tracker->context);
    int code = *event ? CANN_OK : CANN(rtEventCreateExWithFlag, event, EVENT_PROGRESS | flags);
    if (code == CANN_OK)
        code = CANN(rtEventRecord, *event, tracker->stream);
    leave_context(previous);
    return code;
}

/* A full ring has no free marks: the oldest batch still uses them. */
void tracker_start_timing(struct tracker *tracker) {
    struct marks *marks = &tracker->marks[tracker->batcher.next % MAX_BATCHES];
    tracker->timing = tracker->key && batcher_in_flight(&tracker->batcher) < MAX_BATCHES &&
                      record(tracker, &marks->start, EVENT_TIMESTAMP) == CANN_OK;
}

bool tracker_mark(struct tracker *tracker, bool timed) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (!tracker->unmarked || !atomic_exchange(&tracker->unmarked, false) || !tracker->key)
        return false;
    tracker->has_launched = true;
    struct marks *marks = &tracker->marks[tracker->batcher.next % MAX_BATCHES];
    if (timed && record(tracker, &marks->stop, EVENT_TIMESTAMP) == CANN_OK) {
        marks->end = marks->stop;
        return true;
    }
    int code = record(tracker, &marks->plain, 0);
    marks->end = code == CANN_OK ? marks->plain : NULL;
    if (code != CANN_OK && !atomic_flag_test_and_set(&reported))
        log_line("CANN refuses an event on one of the program's streams with %d, so the time that "
                 "its work takes is not counted; please report this with the CANN version",
                 code);
    return true;
}

/* An error counts as completion: the stream has failed, and CANN reports that to the program. */
static bool has_finished(const struct tracker *tracker, const struct marks *marks,
                         struct batch *batch) {
    uint32_t done = false;
    float milliseconds = 0;
    void *previous = enter_context(tracker->context);
    int code = CANN(rtEventQueryStatus, marks->end, &done);
    if (code == CANN_OK && done && marks->end == marks->stop &&
        CANN(rtEventElapsedTime, &milliseconds, marks->start, marks->stop) == CANN_OK &&
        milliseconds >= 0)
        batch->timed = max_u64((uint64_t)((double)milliseconds * MS + 0.5), 1);
    leave_context(previous);
    return code != CANN_OK || done;
}

bool tracker_poll(struct tracker *tracker) {
    struct batcher *batcher = &tracker->batcher;
    for (; batcher->finished < batcher_in_flight(batcher); batcher->finished++) {
        const struct marks *marks =
            &tracker->marks[(batcher->oldest + batcher->finished) % MAX_BATCHES];
        if (marks->end && !has_finished(tracker, marks, batcher_at(batcher, batcher->finished)))
            break;
    }
    return batcher->finished > 0;
}
