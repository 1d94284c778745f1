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
        tracker->marks[i].ended = tracker->batcher.batches[i].in_call = false;
}

void tracker_clear(struct tracker *tracker) {
    for (struct marks *marks = tracker->marks; marks < tracker->marks + MAX_BATCHES; marks++) {
        void *events[] = {marks->start, marks->end};
        for (unsigned i = 0; i < sizeof events / sizeof *events; i++)
            if (events[i])
                CANN(rtEventDestroy, events[i]);
        *marks = (struct marks){0};
    }
    tracker->key = tracker->context = NULL;
    tracker_abandon_batches(tracker);
    tracker->unmarked = false;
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
    return tracker->limit || tracker->begun - ended > batcher_calls(&tracker->batcher) ||
           tracker->unmarked;
}

/* Events with the progress flag do not count against the chip's limit, which is 1023 on a 310P. */
static bool record(const struct tracker *tracker, void **event) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    void *previous = enter_context(tracker->context);
    int code =
        *event ? CANN_OK : CANN(rtEventCreateExWithFlag, event, EVENT_PROGRESS | EVENT_TIMESTAMP);
    if (code == CANN_OK)
        code = CANN(rtEventRecord, *event, tracker->stream);
    leave_context(previous);
    if (code != CANN_OK && tracker->has_launched && !atomic_flag_test_and_set(&reported))
        log_line("CANN refuses an event on one of the program's streams with %d, so the time that "
                 "its work takes is not counted; please report this with the CANN version",
                 code);
    return code == CANN_OK;
}

static struct marks *marks_of(struct tracker *tracker, unsigned number) {
    return &tracker->marks[number % MAX_BATCHES];
}

void tracker_begin_single(struct tracker *tracker) {
    struct marks *marks = marks_of(tracker, tracker->batcher.next);
    marks->started = tracker->key && record(tracker, &marks->start);
    marks->ended = false;
}

bool tracker_end_single(struct tracker *tracker, unsigned number, uint64_t launched_at) {
    unsigned index = number - tracker->batcher.oldest;
    struct batch *batch = batcher_at(&tracker->batcher, index);
    if (index >= batcher_in_flight(&tracker->batcher) || !batch->in_call)
        return false;
    batch->in_call = false;
    if (!launched_at || !tracker->key)
        return false;
    tracker->has_launched = true;
    marks_of(tracker, number)->ended = record(tracker, &marks_of(tracker, number)->end);
    batch->latency = launched_at - batch->opened_at;
    batch->closed_at = clock_now();
    return true;
}

bool tracker_mark(struct tracker *tracker) {
    if (!tracker->unmarked || !atomic_exchange(&tracker->unmarked, false) || !tracker->key)
        return false;
    tracker->has_launched = true;
    struct marks *marks = marks_of(tracker, tracker->batcher.next);
    marks->started = false;
    marks->ended = record(tracker, &marks->end);
    return true;
}

/* The event from which the batch ran without a gap, or NULL. */
static void *start_of(struct tracker *tracker, unsigned index) {
    const struct batch *batch = batcher_at(&tracker->batcher, index);
    unsigned number = tracker->batcher.oldest + index;
    if (marks_of(tracker, number)->started)
        return marks_of(tracker, number)->start;
    bool kept =
        tracker->batcher.next - number < MAX_BATCHES && marks_of(tracker, number - 1)->ended;
    return batch->queued && !batch->waits && kept ? marks_of(tracker, number - 1)->end : NULL;
}

/* An error counts as completion: the stream has failed, and CANN reports that to the program. */
static bool has_finished(struct tracker *tracker, unsigned index) {
    struct batch *batch = batcher_at(&tracker->batcher, index);
    const struct marks *marks = marks_of(tracker, tracker->batcher.oldest + index);
    if (!marks->ended) /* a call that was left by siglongjmp has ended too */
        return !batch->in_call || tracker->begun == tracker->ended;
    uint32_t done = false;
    float milliseconds = 0;
    void *start = start_of(tracker, index), *previous = enter_context(tracker->context);
    int code = CANN(rtEventQueryStatus, marks->end, &done);
    if (code == CANN_OK && done && start &&
        CANN(rtEventElapsedTime, &milliseconds, start, marks->end) == CANN_OK && milliseconds >= 0)
        batch->timed = max_u64((uint64_t)((double)milliseconds * MS + 0.5), 1);
    leave_context(previous);
    return code != CANN_OK || done;
}

bool tracker_poll(struct tracker *tracker) {
    struct batcher *batcher = &tracker->batcher;
    while (batcher->finished < batcher_in_flight(batcher) &&
           has_finished(tracker, batcher->finished))
        batcher->finished++;
    return batcher->finished > 0;
}
