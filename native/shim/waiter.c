#include "waiter.h"

#include "watcher.h"

#define FASTEST_POLL (20 * US)
#define DECISION_LIFETIME (100 * US)

THREAD_LOCAL struct tracker *current_launch;
static THREAD_LOCAL struct throttle *waiting_for, *draining;

/*
 * Polls until the stream's oldest batch ends or the record needs renewing, fastest when the
 * stream is about to run empty. A timed wait will not do: when one expires, CANN logs an error and
 * makes it the thread's last error, which torch_npu later reports in place of the real one.
 */
static void await_work(struct tracker *tracker) {
    uint64_t now = clock_now(), renewal = now + RENEWAL_INTERVAL;
    uint64_t end = batcher_expected_end(&tracker->batcher, batcher_in_flight(&tracker->batcher));
    const struct decision *decision = &tracker->throttle->decision;
    /* A neighbour may be waiting for this work to drain, which it does sooner than the pace says.
     */
    uint64_t longest =
        decision->awaited && (!decision->may_launch || decision->probing)
            ? min_u64(FAST_POLL + batcher_at(&tracker->batcher, 0)->work / 64, SLOW_POLL)
            : RENEWAL_INTERVAL;
    unsigned oldest = tracker->batcher.oldest;
    do {
        uint64_t pause = end > now ? (end - now) / 3 : (now - end) / 4;
        throttle_pause(tracker->throttle, max_u64(FASTEST_POLL, min_u64(pause, longest)));
        now = clock_now();
    } while (now < renewal && tracker->batcher.oldest == oldest && !tracker_poll(tracker));
}

static struct tracker *busy_tracker(struct throttle *throttle) {
    struct tracker *tracker = throttle->trackers;
    while (tracker && batcher_in_flight(&tracker->batcher) == 0)
        tracker = tracker->next;
    return tracker;
}

static void await_change(struct tracker *tracker) {
    struct throttle *throttle = tracker->throttle;
    struct tracker *busy = batcher_in_flight(&tracker->batcher) ? tracker : busy_tracker(throttle);
    if (busy) {
        await_work(busy);
    } else if (throttle->demand.busy || throttle->decision.may_launch) {
        throttle_pause(throttle, SLOW_POLL); /* another thread is inside a launch or a drain */
    } else {
        uint64_t now = clock_now(), length = max_u64(throttle->decision.until, now) - now;
        throttle_unlock(throttle);
        slots_sleep(throttle->slots, throttle->scheduler.id, length);
        throttle_lock(throttle);
    }
}

static void end_waiting(struct throttle *throttle) {
    throttle->waiters--;
    waiting_for = NULL;
    watcher_resume(throttle); /* if that fails, launches renew the lease until a retry succeeds */
}

static bool joins_open_batch(struct tracker *tracker) {
    if (tracker->begun >= tracker->limit)
        return false;
    if (tracker_try_enter(tracker))
        return true;
    tracker_leave(tracker);
    return false;
}

/* In a probe most launches come here, and must not leave the stream empty for longer than needed.
 */
static bool is_admitted(struct tracker *tracker) {
    struct throttle *throttle = tracker->throttle;
    throttle_end_batch(tracker);
    if (throttle->demand.wanted && throttle->scheduler.own.activity == RUNNING &&
        clock_now() - throttle->decided_at < DECISION_LIFETIME && throttle_admits(tracker))
        return true;
    throttle_decide(throttle, true);
    return throttle_admits(tracker);
}

static struct admitted open_batch(struct tracker *tracker, enum launch_kind kind,
                                  const void *graph) {
    struct throttle *throttle = tracker->throttle;
    uint64_t now = tracker->opened_at = clock_now(), launches = 0;
    if (kind == KERNEL_LAUNCH)
        launches = meter_open(&throttle->meter, &tracker->batcher, throttle->decision, now);
    else
        batcher_open(&tracker->batcher, throttle->decision.mode, now);
    tracker->first_number = atomic_fetch_add(&tracker->begun, 1);
    /* After exit has begun no launch may join, because each must wait for its own work. */
    if (launches == 0 || throttle->closed)
        return (struct admitted){true, throttle_begin_single(tracker, graph)};
    tracker->limit = tracker->first_number + launches;
    return (struct admitted){0};
}

static void begin_waiting(struct throttle *throttle) {
    throttle->waiters++;
    waiting_for = throttle;
}

struct admitted waiter_enter(struct tracker *tracker, enum launch_kind kind, const void *graph) {
    struct throttle *throttle = tracker->throttle;
    bool joined;
    throttle_lock(throttle);
    if (current_launch)
        tracker_leave(tracker);
    current_launch = NULL;
    begin_waiting(throttle);
    while (!(joined = kind == KERNEL_LAUNCH && joins_open_batch(tracker)) &&
           !is_admitted(tracker) && kind != PARTNER_LAUNCH)
        await_change(tracker);
    end_waiting(throttle);
    struct admitted admitted = {0};
    if (!joined)
        admitted = open_batch(tracker, kind, graph);
    current_launch = tracker;
    throttle_unlock(throttle);
    return admitted;
}

void waiter_await_admission(struct tracker *tracker) {
    struct throttle *throttle = tracker->throttle;
    throttle_lock(throttle);
    begin_waiting(throttle);
    while (!is_admitted(tracker))
        await_change(tracker);
    end_waiting(throttle);
    throttle_unlock(throttle);
}

void waiter_drain(struct throttle *throttle) {
    throttle->drains++;
    draining = throttle;
    while (throttle->scheduler.own.activity != IDLE) {
        throttle_end_batches(throttle);
        throttle_decide(throttle, false);
        if (!throttle->demand.busy || throttle->demand.stalled)
            break;
        struct tracker *busy = busy_tracker(throttle);
        if (busy)
            await_work(busy);
        else /* another thread is inside a launch */
            throttle_pause(throttle, FAST_POLL);
    }
    draining = NULL;
    throttle->drains--;
}

void waiter_abandon(void) {
    struct throttle *throttle = waiting_for ? waiting_for : draining;
    if (!throttle)
        return;
    throttle_lock(throttle);
    if (waiting_for)
        end_waiting(throttle);
    else
        throttle->drains--;
    draining = NULL;
    throttle_unlock(throttle);
}
