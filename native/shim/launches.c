/* The launches that are blocked or timed, or have no stream among their parameters. */
#include "launches.h"

THREAD_LOCAL bool partner_is_next;
THREAD_LOCAL struct tracker *last_partner;
static THREAD_LOCAL void *configured_stream;

void flush_batch(struct tracker *tracker) {
    throttle_lock(tracker->throttle);
    throttle_end_batch(tracker);
    throttle_unlock(tracker->throttle);
}

/* An exiting process has no watcher, so each launch waits until its work has been charged. */
static void finish_single(struct hook_action *action, bool succeeded) {
    struct tracker *tracker = action->tracker;
    struct throttle *throttle = tracker->throttle;
    uint64_t launched_at = succeeded ? clock_now() : 0;
    throttle_lock(throttle);
    if (action->own_batch && tracker_end_single(tracker, action->batch, launched_at))
        tracker_leave(tracker);
    else if (succeeded)
        end_launch(tracker, true);
    current_launch = succeeded ? NULL : tracker;
    if (succeeded && (tracker->unmarked || throttle->closed))
        throttle_end_batch(tracker);
    if (succeeded && throttle->closed) {
        waiter_drain(throttle);
        if (throttle->waiters == 0 && !throttle->demand.busy)
            throttle_release_chip(throttle);
    }
    throttle_unlock(throttle);
    if (!succeeded)
        end_launch(tracker, false);
}

/* A reset in another thread may end the tracker during the wait, although the stream survives. */
struct hook_action enter_after_waiting(struct tracker *tracker, void *stream, enum launch_kind kind,
                                       const void *graph) {
    if (kind == PARTNER_LAUNCH)
        last_partner = tracker;
    /* A fused kernel is timed like a graph, and the tracker stands for its handle. */
    struct admitted admitted =
        waiter_enter(tracker, kind, graph || kind == KERNEL_LAUNCH ? graph : tracker);
    struct tracker *renewed;
    if (stream_tracker(stream, &renewed) == CANN_OK && renewed != tracker &&
        renewed->throttle == tracker->throttle) {
        renewed->begun++;
        current_launch = renewed;
        tracker_leave(tracker);
    }
    return (struct hook_action){.finish = admitted.single ? finish_single : finish_launch,
                                .tracker = current_launch,
                                .batch = admitted.batch,
                                .own_batch = current_launch == tracker};
}

struct hook_action before_configure(void *stream) {
    configured_stream = stream;
    return (struct hook_action){0};
}

struct hook_action before_configured_launch(void) {
    return before_launch(configured_stream);
}
