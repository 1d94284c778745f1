/* The launches that are blocked, or have no stream among their parameters. */
#include "launches.h"

static THREAD_LOCAL void *configured_stream;

static const struct hook_action pass_through = {0};

/* An exiting process has no watcher, so each launch waits until its work has been charged. */
static void finish_at_exit(struct hook_action *action, bool succeeded) {
    struct throttle *throttle = action->tracker->throttle;
    end_launch(action->tracker, succeeded);
    throttle_lock(throttle);
    waiter_drain(throttle);
    if (!throttle->launch_waiting && !throttle_has_work(throttle))
        throttle_release_chip(throttle);
    throttle_unlock(throttle);
}

/* A reset in another thread may end the tracker during the wait, although the stream survives. */
struct hook_action enter_after_waiting(void *stream, void (*finish)(struct hook_action *, bool)) {
    struct tracker *tracker = current_launch, *renewed;
    waiter_enter(tracker);
    if (stream_tracker(stream, &renewed) == CANN_OK && renewed->throttle == tracker->throttle)
        current_launch = renewed;
    return (struct hook_action){.finish = tracker->throttle->closed ? finish_at_exit : finish,
                                .tracker = current_launch};
}

struct hook_action before_configure(void *stream) {
    configured_stream = stream;
    return pass_through;
}

struct hook_action before_configured_launch(void) {
    return before_launch(configured_stream);
}

/* rtGeneralCtrl multiplexes many calls. The table gives each launch type's stream argument. */
struct hook_action before_general_ctrl(const uintptr_t *words, uint32_t count, uint32_t type) {
    static const uint8_t stream_words[] = {[2] = 1, [3] = 1, [6] = 2, [11] = 2, [13] = 1};
    uint32_t word = type < sizeof stream_words ? stream_words[type] : 0;
    return words && word > 0 && word < count ? before_launch((void *)words[word]) : pass_through;
}
