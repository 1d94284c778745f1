#include "waiter.h"

#include "watcher.h"

#define FASTEST_POLL (20 * US)

THREAD_LOCAL struct tracker *current_launch;
static THREAD_LOCAL struct throttle *waiting_for, *draining;

/*
 * Polls until the oldest batch ends or the lease needs renewing, fastest around the expected end.
 * A timed wait will not do: when one expires, CANN logs an error and makes it the thread's last
 * error, which torch_npu later reports in place of the real one.
 */
static void await_work(struct throttle *throttle) {
    struct batcher *batcher = &throttle->batcher;
    uint64_t now = clock_now(), renewal = now + RENEWAL_INTERVAL;
    if (batcher_in_flight(batcher) == 0) { /* another thread is inside a launch, which may block */
        throttle_pause(throttle, min_u64(FAST_POLL + (now - throttle->opened_at) / 16, SLOW_POLL));
        return;
    }
    uint64_t end = batcher_expected_end(batcher, 1);
    while (now < renewal) {
        uint64_t pause = end > now ? (end - now) / 2 : (now - end) / 4;
        throttle_pause(throttle, max_u64(FASTEST_POLL, min_u64(pause, SLOW_POLL)));
        now = clock_now();
        if (!trackers_running(throttle->trackers, batcher->oldest))
            return;
        batcher_awaited(batcher, now);
    }
}

static void await_slice(struct throttle *throttle) {
    uint64_t retry = throttle_wake_next(throttle), now = clock_now();
    uint64_t length = min_u64(retry, max_u64(throttle->decision.until, now) - now);
    throttle_unlock(throttle);
    slots_sleep(throttle->slots, throttle->scheduler.id, length);
    throttle_lock(throttle);
}

static void begin_waiting(struct throttle *throttle) {
    throttle->launch_waiting = true;
    waiting_for = throttle;
}

static void end_waiting(struct throttle *throttle) {
    throttle->launch_waiting = false;
    waiting_for = NULL;
    throttle_wake(&throttle->waiter_wakeup);
    watcher_resume(throttle); /* if that fails, launches renew the lease until a retry succeeds */
}

static void wait_until_allowed(struct throttle *throttle) {
    begin_waiting(throttle);
    for (;;) {
        while (throttle->drains > 0)
            throttle_pause(throttle, SLOW_POLL);
        throttle_end_batch(throttle, false);
        throttle_decide(throttle, true);
        if (throttle->decision.action == LAUNCH)
            break;
        (throttle->decision.action == HOLD ? await_work : await_slice)(throttle);
    }
    throttle_open_batch(throttle, atomic_fetch_add(&throttle->begun, 1));
    if (throttle->closed) /* no launch may join, because each must wait for its own work */
        throttle->limit = 0;
    end_waiting(throttle);
}

/* The previous thread in the queue may have opened a batch that is not full yet. */
static bool joins_open_batch(struct throttle *throttle) {
    uint64_t number = atomic_fetch_add(&throttle->begun, 1);
    if (number < throttle->limit)
        return true;
    throttle->ended++;
    return false;
}

void waiter_enter(struct tracker *tracker) {
    struct throttle *throttle = tracker->throttle;
    throttle_lock(throttle);
    current_launch = NULL;
    throttle_leave(throttle);
    while (throttle->launch_waiting)
        throttle_await_wakeup(throttle, &throttle->waiter_wakeup, SECOND);
    if (!joins_open_batch(throttle))
        wait_until_allowed(throttle);
    current_launch = tracker;
    throttle_unlock(throttle);
}

void waiter_drain(struct throttle *throttle) {
    const struct record *own = &throttle->scheduler.own;
    throttle->drains++;
    draining = throttle;
    while (own->activity == HOLDING || own->activity == STALLED) {
        throttle_end_batch(throttle, false);
        throttle_decide(throttle, false);
        if (own->activity != HOLDING || !throttle_has_work(throttle))
            break;
        await_work(throttle);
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
