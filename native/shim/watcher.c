#include "watcher.h"

#include <sys/prctl.h>

#include "interruptions.h"
#include "runtime.h"

#define IDLE_LIFETIME (1 * SECOND)

/* The watcher polls fast only while a neighbour is held back, and when the work is about to end. */
static uint64_t poll_interval(const struct throttle *throttle) {
    if (throttle->waiters > 0 || (!throttle->decision.awaited && !throttle->scheduler.own.urgent))
        return throttle->decision.contended || throttle->decision.probing ||
                       throttle->decision.mode == SHORT_BATCHES ||
                       throttle->decision.mode == BESIDE_OWNERS
                   ? SLOW_POLL
                   : RENEWAL_INTERVAL;
    uint64_t now = clock_now(), end = 0;
    for (const struct batcher *stream = throttle->meter.streams; stream;
         stream = stream->next_stream)
        if (batcher_in_flight(stream) > 0)
            end = max_u64(end, batcher_expected_end(stream, batcher_in_flight(stream)));
    uint64_t distance = end == 0 ? 0 : end > now ? end - now : now - end;
    return max_u64(FAST_POLL, min_u64(distance / 4, SLOW_POLL));
}

static bool batch_is_half_spent(const struct tracker *tracker, enum sharing_mode mode) {
    return clock_now() - tracker->opened_at >= batcher_batch_length(mode) / 2 ||
           2 * (tracker->begun - tracker->first_number) >= tracker->limit - tracker->first_number;
}

/* Opens the next batch in the watcher thread, so that few launches take the slow path. */
static void renew_batch(struct tracker *tracker) {
    struct throttle *throttle = tracker->throttle;
    throttle_close_batch(tracker, min_u64(tracker->begun, tracker->limit));
    if (!throttle_admits(tracker) || tracker->batcher.launches_to_sample == 0) {
        throttle_end_batch(tracker);
        return;
    }
    tracker->opened_at = clock_now();
    tracker->limit = tracker->first_number + meter_open(&throttle->meter, &tracker->batcher,
                                                        throttle->decision, tracker->opened_at);
}

/* Returns the delay until the next poll, or UINT64_MAX to sleep until the next launch. */
static uint64_t poll_work(struct throttle *throttle) {
    bool launching = false;
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next) {
        uint64_t begun = tracker->begun;
        if (begun != tracker->seen_begun && begun < tracker->limit)
            launching = true;
        else
            throttle_end_batch(tracker);
        tracker->seen_begun = begun;
    }
    if (launching || throttle->waiters == 0)
        throttle_decide(throttle, launching);
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next)
        if (tracker->limit && batch_is_half_spent(tracker, throttle->decision.mode))
            renew_batch(tracker);
    /* A blocked launch follows the work by itself, and wakes the watcher when it proceeds. */
    return launching || (throttle->demand.busy && throttle->waiters == 0) ? poll_interval(throttle)
                                                                          : UINT64_MAX;
}

/* False if no launch came. */
static bool await_launch(struct throttle *throttle) {
    uint32_t seen = throttle->watcher_wakeup.count;
    if (throttle->waiters == 0)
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
        throttle_pause(throttle, interval);
        interval = throttle->closed ? UINT64_MAX : poll_work(throttle);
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
