#include "watcher.h"

#include <sys/prctl.h>

#include "interruptions.h"
#include "runtime.h"

#define IDLE_LIFETIME (1 * SECOND)

/* The watcher polls fast only under time slicing, and when the work is about to end. */
static uint64_t poll_interval(const struct throttle *throttle) {
    if (throttle->decision.mode < TIME_SLICED)
        return SLOW_POLL;
    unsigned batches = batcher_in_flight(&throttle->batcher);
    if (batches == 0)
        return FAST_POLL;
    uint64_t now = clock_now(), end = batcher_expected_end(&throttle->batcher, batches);
    return max_u64(FAST_POLL, min_u64((end > now ? end - now : now - end) / 4, SLOW_POLL));
}

static bool batch_is_half_spent(const struct throttle *throttle) {
    return clock_now() - throttle->opened_at >= batcher_batch_length(throttle->decision.mode) / 2 ||
           2 * (throttle->begun - throttle->first_number) >=
               throttle->limit - throttle->first_number;
}

/* Opens the next batch in the watcher thread, so that no launch takes the slow path. */
static bool renew_batch(struct throttle *throttle) {
    throttle_close_batch(throttle, min_u64(throttle->begun, throttle->limit), false);
    throttle_decide(throttle, true);
    if (throttle->decision.action == LAUNCH)
        throttle_open_batch(throttle, throttle->first_number);
    return throttle->decision.action == LAUNCH;
}

/* Returns the delay until the next poll, or UINT64_MAX to sleep until the next launch. */
static uint64_t poll_work(struct throttle *throttle, bool quiet) {
    bool launching = !quiet && throttle->begun < throttle->limit;
    if (launching && (!batch_is_half_spent(throttle) || renew_batch(throttle)))
        return poll_interval(throttle);
    throttle_end_batch(throttle, false);
    throttle_decide(throttle, false);
    return throttle->decision.action == HOLD ? poll_interval(throttle)
                                             : throttle_wake_next(throttle);
}

/* False if no launch came. */
static bool await_launch(struct throttle *throttle) {
    uint32_t seen = throttle->watcher_wakeup.count;
    if (!throttle->launch_waiting)
        metrics_save(&throttle->metrics);
    throttle_await_wakeup(throttle, &throttle->watcher_wakeup, IDLE_LIFETIME);
    return throttle->watcher_wakeup.count != seen;
}

/* The thread ends when it is idle, or it would keep the process alive after its last pthread_exit.
 */
static void *watch(void *argument) {
    struct throttle *throttle = argument;
    prctl(PR_SET_NAME, "ascend-dra");
    interruptions_defer(); /* for good, so that taking the lock needs no system call */
    /* A thread's first call into CANN sets up its thread-local data, under the loader's lock. */
    runtime_current_context();
    throttle_lock(throttle);
    for (uint64_t interval = FAST_POLL; !throttle->closed;) {
        uint64_t begun = throttle->begun;
        throttle_pause(throttle, interval);
        interval = throttle->launch_waiting || throttle->closed
                       ? UINT64_MAX
                       : poll_work(throttle, throttle->begun == begun);
        if (interval == UINT64_MAX) {
            if (!await_launch(throttle))
                break;
            interval = poll_interval(throttle);
        }
    }
    throttle->watched = false;
    throttle_unlock(throttle);
    return NULL;
}

/* The watcher inherits the lock holder's blocked signals, so they reach only the program's threads.
 */
static bool start_watcher(struct throttle *throttle) {
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, watch, throttle) == 0;
    if (started)
        pthread_detach(thread);
    return started;
}

bool watcher_resume(struct throttle *throttle) {
    throttle_wake(&throttle->watcher_wakeup);
    if (!throttle->watched && !throttle->closed)
        throttle->watched = start_watcher(throttle);
    return throttle->watched || throttle->closed;
}
