#include "trackers.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "log.h"
#include "runtime.h"

static bool is_reusable(const struct tracker *tracker, const void *context) {
    return !tracker->key && !tracker->pending && (!tracker->context || tracker->context == context);
}

struct tracker *tracker_for(struct tracker **trackers, struct throttle *throttle, void *stream,
                            void *context, bool persistent) {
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

void tracker_clear(struct tracker *tracker) {
    for (unsigned i = 0; i < MAX_BATCHES; i++) {
        if (tracker->events[i])
            CANN(rtEventDestroy, tracker->events[i]);
        tracker->events[i] = NULL;
    }
    tracker->key = tracker->context = NULL;
    tracker->unmarked = false;
    tracker->pending = 0;
}

bool trackers_use_context(const struct tracker *trackers, const void *context) {
    for (const struct tracker *tracker = trackers; tracker; tracker = tracker->next)
        if (tracker->context == context)
            return true;
    return false;
}

bool trackers_unmarked(const struct tracker *trackers) {
    for (const struct tracker *tracker = trackers; tracker; tracker = tracker->next)
        if (tracker->unmarked)
            return true;
    return false;
}

static bool mark(struct tracker *tracker, void **event) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    void *previous = enter_context(tracker->context);
    /* Events with this flag do not count against the chip's limit, which is 1023 on a 310P. */
    int code = *event ? CANN_OK : CANN(rtEventCreateExWithFlag, event, EVENT_PROGRESS);
    if (code == CANN_OK)
        code = CANN(rtEventRecord, *event, tracker->stream);
    leave_context(previous);
    if (code != CANN_OK && !atomic_flag_test_and_set(&reported))
        log_line("CANN refuses an event on one of the program's streams with %d, so the time that "
                 "its work takes is not counted; please report this with the CANN version",
                 code);
    return code == CANN_OK;
}

bool trackers_mark(struct tracker *trackers, unsigned batch) {
    bool used = false;
    for (struct tracker *tracker = trackers; tracker; tracker = tracker->next) {
        if (!tracker->unmarked || !atomic_exchange(&tracker->unmarked, false) || !tracker->key)
            continue;
        used = tracker->has_launched = true;
        if (mark(tracker, &tracker->events[batch % MAX_BATCHES]))
            tracker->pending |= 1U << batch % MAX_BATCHES;
    }
    return used;
}

/* An error counts as completion: the stream has failed, and CANN reports that to the program. */
static bool has_reached(const struct tracker *tracker, void *event) {
    uint32_t done = false;
    void *previous = enter_context(tracker->context);
    int code = CANN(rtEventQueryStatus, event, &done);
    leave_context(previous);
    return code != CANN_OK || done;
}

bool trackers_running(struct tracker *trackers, unsigned batch) {
    unsigned bit = 1U << batch % MAX_BATCHES;
    for (struct tracker *tracker = trackers; tracker; tracker = tracker->next) {
        if ((tracker->pending & bit) && !has_reached(tracker, tracker->events[batch % MAX_BATCHES]))
            return true;
        tracker->pending &= ~bit;
    }
    return false;
}

void trackers_abandon_batches(struct tracker *trackers) {
    for (struct tracker *tracker = trackers; tracker; tracker = tracker->next)
        tracker->pending = 0;
}
