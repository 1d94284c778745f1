/*
 * Passes each launch through the throttle of its stream's chip. The functions are inline, so that a
 * launch that is not blocked calls nothing but CANN.
 */
#ifndef SHIM_LAUNCHES_H
#define SHIM_LAUNCHES_H

#include "hook_action.h"
#include "streams.h"
#include "waiter.h"

/* The thread has launched the AI-CPU half of a fused operator, and its next kernel is the other. */
extern THREAD_LOCAL bool partner_is_next;
/* The stream of the last such kernel. */
extern THREAD_LOCAL struct tracker *last_partner;

/* `unmarked` is set after the launch, so the event that clears it also follows the launch. */
static inline void end_launch(struct tracker *tracker, bool succeeded) {
    if (!succeeded)
        stream_refused(tracker);
    else if (!tracker->unmarked)
        tracker->unmarked = true;
    current_launch = NULL;
    tracker_leave(tracker);
}

void flush_batch(struct tracker *tracker);

/* During a capture the batch ends at once, because the stream may join the capture later. */
static inline void finish_launch(struct hook_action *action, bool succeeded) {
    end_launch(action->tracker, succeeded);
    if (streams_capturing > 0)
        flush_batch(action->tracker);
}

/* Blocks the launch until it is allowed. */
struct hook_action enter_after_waiting(struct tracker *tracker, void *stream, enum launch_kind kind,
                                       const void *graph);

static inline struct hook_action enter_throttle(void *stream, enum launch_kind kind,
                                                const void *graph) {
    struct tracker *tracker;
    if (partner_is_next)
        kind = PARTNER_LAUNCH, partner_is_next = false;
    int code = stream_tracker(stream, &tracker);
    if (code != CANN_OK)
        return (struct hook_action){.refusal = code};
    if (tracker->throttle->whole_card || tracker->updating || (tracker->persistent && !graph) ||
        (streams_capturing > 0 && stream_is_captured(stream)))
        return (struct hook_action){0};
    if (kind == KERNEL_LAUNCH) {
        current_launch = tracker;
        if (tracker_try_enter(tracker))
            return (struct hook_action){.finish = finish_launch, .tracker = tracker};
    }
    return enter_after_waiting(tracker, stream, kind, graph);
}

static inline struct hook_action before_launch(void *stream) {
    return enter_throttle(stream, KERNEL_LAUNCH, NULL);
}

static inline struct hook_action before_replay(void *stream, const void *graph) {
    return enter_throttle(stream, GRAPH_LAUNCH, graph);
}

struct hook_action before_configure(void *stream);
struct hook_action before_configured_launch(void);

#endif
