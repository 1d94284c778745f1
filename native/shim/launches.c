/* The launches that are blocked or timed, or have no stream among their parameters. */
#include "launches.h"

THREAD_LOCAL bool partner_is_next;
static THREAD_LOCAL void *configured_stream;

void flush_batch(struct tracker *tracker) {
    throttle_lock(tracker->throttle);
    throttle_end_batch(tracker);
    throttle_unlock(tracker->throttle);
}

/* An exiting process has no watcher, so each launch waits until its work has been charged. */
static void finish_single(struct hook_action *action, bool succeeded) {
    struct throttle *throttle = action->tracker->throttle;
    end_launch(action->tracker, succeeded);
    throttle_lock(throttle);
    throttle_end_single(action->tracker, action->graph);
    if (throttle->closed) {
        waiter_drain(throttle);
        if (throttle->waiters == 0 && !throttle->demand.busy)
            throttle_release_chip(throttle);
    }
    throttle_unlock(throttle);
}

/* A reset in another thread may end the tracker during the wait, although the stream survives. */
struct hook_action enter_after_waiting(struct tracker *tracker, void *stream, enum launch_kind kind,
                                       const void *graph) {
    bool single = waiter_enter(tracker, kind);
    struct tracker *renewed;
    if (stream_tracker(stream, &renewed) == CANN_OK && renewed != tracker &&
        renewed->throttle == tracker->throttle) {
        renewed->begun++;
        current_launch = renewed;
        tracker_leave(tracker);
    }
    return (struct hook_action){.finish = single ? finish_single : finish_launch,
                                .tracker = current_launch,
                                .graph = graph};
}

struct hook_action before_configure(void *stream) {
    configured_stream = stream;
    return (struct hook_action){0};
}

struct hook_action before_configured_launch(void) {
    return before_launch(configured_stream);
}
