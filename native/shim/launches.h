/*
 * Passes each launch through the throttle of its stream's chip. The functions are inline, so that a
 * launch that is not blocked calls nothing but CANN.
 */
#ifndef SHIM_LAUNCHES_H
#define SHIM_LAUNCHES_H

#include "hook_action.h"
#include "streams.h"
#include "waiter.h"

/* `unmarked` is set after the launch, so the event that clears it also follows the launch. */
static inline void end_launch(struct tracker *tracker, bool succeeded) {
    if (!succeeded)
        stream_refused(tracker);
    else if (!tracker->unmarked)
        tracker->unmarked = true;
    current_launch = NULL;
    throttle_leave(tracker->throttle);
}

/* During a capture the batch ends at once, because the stream may join the capture later. */
static inline void finish_launch(struct hook_action *action, bool succeeded) {
    end_launch(action->tracker, succeeded);
    if (streams_capturing > 0)
        throttle_flush(action->tracker->throttle, false);
}

/* A graph may be a whole step of a model, so nothing more is added to its batch. */
static inline void finish_replay(struct hook_action *action, bool succeeded) {
    end_launch(action->tracker, succeeded);
    throttle_flush(action->tracker->throttle, succeeded);
}

/* Blocks `current_launch` until it is allowed. */
struct hook_action enter_after_waiting(void *stream, void (*finish)(struct hook_action *, bool));

static inline struct hook_action enter_throttle(void *stream,
                                                void (*finish)(struct hook_action *, bool)) {
    struct tracker *tracker;
    int code = stream_tracker(stream, &tracker);
    if (code != CANN_OK)
        return (struct hook_action){.refusal = code};
    if (tracker->throttle->whole_card || tracker->updating ||
        (tracker->persistent && finish == finish_launch) ||
        (streams_capturing > 0 && stream_is_captured(stream)))
        return (struct hook_action){0};
    current_launch = tracker;
    if (!throttle_try_enter(tracker->throttle))
        return enter_after_waiting(stream, finish);
    return (struct hook_action){.finish = finish, .tracker = tracker};
}

static inline struct hook_action before_launch(void *stream) {
    return enter_throttle(stream, finish_launch);
}

static inline struct hook_action before_replay(void *stream) {
    return enter_throttle(stream, finish_replay);
}

struct hook_action before_configure(void *stream);
struct hook_action before_configured_launch(void);
struct hook_action before_general_ctrl(const uintptr_t *words, uint32_t count, uint32_t type);

#endif
