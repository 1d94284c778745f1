/* Maps streams to trackers, and follows their captures, task updates and destruction. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "hook_action.h"
#include "log.h"
#include "process.h"
#include "runtime.h"
#include "waiter.h"
#include "watcher.h"

_Atomic unsigned streams_capturing;
struct tracker *_Atomic stream_cache[1 << STREAM_CACHE_BITS];
static struct throttle *_Atomic throttles[MAX_CHIPS]; /* by CANN's device id */

static const struct hook_action pass_through = {0};

static _Atomic bool closes_at_exit;

static void close_throttles(void) {
    closes_at_exit = false; /* a later handler may open another device */
    waiter_abandon();       /* a signal handler may have called exit during a blocked launch */
    for (int device = 0; device < MAX_CHIPS; device++)
        if (throttles[device])
            throttle_close(throttles[device]);
}

/* A forked child has none of its parent's streams, and no watcher thread. */
static void forget_parent(void) {
    memset(stream_cache, 0, sizeof stream_cache);
    memset(throttles, 0, sizeof throttles);
    streams_capturing = 0;
}

static int open_throttle(int32_t device) {
    struct chip *chip;
    int code = container_chip(device, &chip);
    if (code != CANN_OK || throttles[device])
        return code;
    code = chip->shares ? budget_enter(chip) : CANN_OK;
    if (code != CANN_OK)
        return code;
    /* Registered after CANN has started, so that it runs before CANN's own destructors. */
    closes_at_exit = closes_at_exit || atexit(close_throttles) == 0;
    process_set_fork_callback(forget_parent);
    throttles[device] = throttle_new(chip);
    return throttles[device] ? CANN_OK : CANN_NO_MEMORY;
}

static int refuse_unwatched(void) {
    log_line("cannot start the shim's thread, so launches are refused; raise the "
             "container's limits on processes and memory");
    return CANN_INTERNAL_ERROR;
}

static bool is_persistent(void *stream) {
    uint32_t flags = 0;
    return stream && CANN(rtStreamGetFlags, stream, &flags) == CANN_OK &&
           (flags & STREAM_PERSISTENT);
}

static int add_tracker(void *stream, struct tracker **tracker) {
    int32_t device;
    int code = runtime_current_device(&device);
    if (code != CANN_OK)
        return code;
    if (!runtime_current_context()) /* a default device, which this launch would have opened */
        CANN(rtSetDevice, device);
    void *context = runtime_current_context();
    if (!context)
        return CANN_NO_CONTEXT;
    process_lock();
    code = open_throttle(device);
    process_unlock();
    if (code != CANN_OK)
        return code;
    struct throttle *throttle = throttles[device];
    bool persistent = is_persistent(stream);
    throttle_lock(throttle);
    if (throttle->whole_card || throttle->trackers || watcher_resume(throttle)) {
        *tracker = tracker_for(&throttle->trackers, &throttle->meter, throttle, stream, context,
                               persistent);
        code = *tracker ? CANN_OK : CANN_NO_MEMORY;
    } else {
        code = refuse_unwatched();
    }
    throttle_unlock(throttle);
    return code;
}

int stream_tracker_uncached(void *stream, struct tracker **tracker) {
    int code = add_tracker(stream, tracker);
    if (code == CANN_OK)
        *stream_cache_entry(stream ? stream : runtime_current_context()) = *tracker;
    return code;
}

bool stream_is_captured(void *stream) {
    uint32_t status = CAPTURE_NONE;
    void *graph;
    return stream && CANN(rtStreamGetCaptureInfo, stream, &status, &graph) == CANN_OK &&
           status != CAPTURE_NONE;
}

void stream_refused(struct tracker *tracker) {
    throttle_lock(tracker->throttle);
    if (!tracker->has_launched && !tracker->unmarked && !tracker->capturing) {
        throttle_end_batch(tracker);
        tracker->key = NULL;
    }
    throttle_unlock(tracker->throttle);
}

static struct hook_action on_tracker(void *stream, void (*finish)(struct hook_action *, bool)) {
    struct tracker *tracker;
    return stream_tracker(stream, &tracker) == CANN_OK
               ? (struct hook_action){.finish = finish, .tracker = tracker}
               : pass_through;
}

static void set_capturing(struct tracker *tracker, bool capturing) {
    streams_capturing += (unsigned)capturing - (unsigned)tracker->capturing;
    tracker->capturing = capturing;
}

/* CANN is asked, because a failed end can still end the capture, and a failed begin does not. */
static void follow_capture(struct hook_action *action, bool succeeded) {
    (void)succeeded;
    throttle_lock(action->tracker->throttle);
    set_capturing(action->tracker, stream_is_captured(action->tracker->stream));
    throttle_unlock(action->tracker->throttle);
}

/* The open batches end first: their events would otherwise become part of the graph. */
struct hook_action before_capture_begin(void *stream) {
    struct hook_action action = on_tracker(stream, follow_capture);
    if (action.tracker) {
        throttle_lock(action.tracker->throttle);
        set_capturing(action.tracker, true);
        throttle_end_batches(action.tracker->throttle);
        throttle_unlock(action.tracker->throttle);
    }
    return action;
}

struct hook_action before_capture_end(void *stream) {
    return on_tracker(stream, follow_capture);
}

static void begin_update(struct hook_action *action, bool succeeded) {
    if (succeeded)
        action->tracker->updating = true;
}

/* A running graph may be waiting for this update, so its launches are never throttled. */
struct hook_action before_update_begin(void *stream) {
    struct hook_action action = on_tracker(stream, begin_update);
    if (action.tracker) { /* the shim must not record an event during the update */
        throttle_lock(action.tracker->throttle);
        throttle_end_batch(action.tracker);
        throttle_unlock(action.tracker->throttle);
    }
    return action;
}

struct hook_action before_update_end(void *stream) {
    struct hook_action action = on_tracker(stream, NULL);
    if (action.tracker)
        action.tracker->updating = false;
    return action;
}

/* The stream's last launches get their event now, so that their time is still charged. */
static void end_stream(struct throttle *throttle, const void *stream) {
    throttle_lock(throttle);
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next) {
        if (tracker->key != stream)
            continue;
        throttle_end_batch(tracker);
        set_capturing(tracker, false);
        tracker->key = NULL;
    }
    throttle_unlock(throttle);
}

/* The work may outlive the call but the events may not, so the work is awaited and charged first.
 */
static void end_context(struct throttle *throttle, const void *context) {
    throttle_lock(throttle);
    if (!context || trackers_use_context(throttle->trackers, context))
        waiter_drain(throttle);
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next) {
        if (context && tracker->context != context)
            continue;
        /* The capture may survive a reset, so streams_capturing stays raised. */
        tracker->capturing = false;
        tracker_clear(tracker);
    }
    throttle_unlock(throttle);
}

struct hook_action before_stream_destroy(void *stream) {
    for (int device = 0; stream && device < MAX_CHIPS; device++)
        if (throttles[device])
            end_stream(throttles[device], stream);
    return pass_through;
}

struct hook_action before_context_destroy(void *context) {
    for (int device = 0; device < MAX_CHIPS; device++)
        if (throttles[device])
            end_context(throttles[device], context);
    return pass_through;
}

/* Only the last reset destroys the streams. After any other, a launch adds its tracker again. */
struct hook_action before_reset(int32_t device) {
    if (device >= 0 && device < MAX_CHIPS && throttles[device])
        end_context(throttles[device], NULL);
    return pass_through;
}
