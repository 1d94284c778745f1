/* Carries out the decisions of scheduler.c and batcher.c, for waiter.c and watcher.c. */
#include "throttle.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interruptions.h"

#define SNAPSHOT_MAX_AGE (300 * US)
#define FIRST_WAKE_RETRY (100 * US)

void throttle_lock(struct throttle *throttle) {
    interruptions_defer();
    pthread_mutex_lock(&throttle->lock);
}

static bool try_lock(struct throttle *throttle) {
    interruptions_defer();
    bool locked = pthread_mutex_trylock(&throttle->lock) == 0;
    if (!locked)
        interruptions_allow();
    return locked;
}

void throttle_unlock(struct throttle *throttle) {
    pthread_mutex_unlock(&throttle->lock);
    interruptions_allow();
}

void throttle_pause(struct throttle *throttle, uint64_t length) {
    struct timespec pause = timespec_of(length);
    throttle_unlock(throttle);
    nanosleep(&pause, NULL);
    throttle_lock(throttle);
}

void throttle_await_wakeup(struct throttle *throttle, struct wakeup *wakeup, uint64_t length) {
    struct timespec timeout = timespec_of(length);
    uint32_t seen = wakeup->count;
    wakeup->awaited = true;
    throttle_unlock(throttle);
    syscall(SYS_futex, &wakeup->count, FUTEX_WAIT_PRIVATE, seen, &timeout);
    throttle_lock(throttle);
}

void throttle_wake(struct wakeup *wakeup) {
    wakeup->count++;
    if (wakeup->awaited)
        syscall(SYS_futex, &wakeup->count, FUTEX_WAKE_PRIVATE, INT32_MAX);
    wakeup->awaited = false;
}

void throttle_close_batch(struct throttle *throttle, uint64_t end, bool graph) {
    uint64_t launches = max_u64(end, throttle->first_number) - throttle->first_number;
    throttle->first_number += launches;
    if (trackers_mark(throttle->trackers, throttle->batcher.next))
        batcher_close(&throttle->batcher,
                      (struct batch){throttle->opened_at, clock_now(), launches, graph});
}

void throttle_end_batch(struct throttle *throttle, bool graph) {
    uint64_t limit = atomic_exchange(&throttle->limit, 0);
    throttle_close_batch(throttle, min_u64(throttle->begun, limit), graph);
}

void throttle_flush(struct throttle *throttle, bool graph) {
    throttle_lock(throttle);
    throttle_end_batch(throttle, graph);
    throttle_unlock(throttle);
}

void throttle_open_batch(struct throttle *throttle, uint64_t first_number) {
    throttle->opened_at = clock_now();
    throttle->first_number = first_number;
    throttle->limit = first_number + batcher_open(&throttle->batcher, throttle->decision.mode,
                                                  throttle->opened_at);
}

static void observe_work(struct throttle *throttle) {
    /* A stream that waits for the host must not block the streams that the host still uses. */
    if (batcher_in_flight(&throttle->batcher) > 1 &&
        batcher_is_stuck(&throttle->batcher, clock_now()) &&
        !trackers_running(throttle->trackers, throttle->batcher.next - 1))
        trackers_abandon_batches(throttle->trackers);
    unsigned finished = 0;
    while (finished < batcher_in_flight(&throttle->batcher) &&
           !trackers_running(throttle->trackers, throttle->batcher.oldest + finished))
        finished++;
    batcher_observe(&throttle->batcher, finished, clock_now());
}

static void publish(struct throttle *throttle, uint64_t now) {
    const struct record *own = &throttle->scheduler.own, *last = &throttle->published;
    bool renewal = own->activity != IDLE && now - last->written_at >= RENEWAL_INTERVAL;
    if (renewal || own->activity != last->activity ||
        own->contended_until > last->contended_until + RECENT / 2) {
        slots_publish(throttle->slots, throttle->scheduler.id, *own, now);
        throttle->published = *own;
        throttle->published.written_at = now;
    }
}

/* A blocked launch already counts as ended, so this refers to other threads. */
static bool is_launching(const struct throttle *throttle) {
    uint64_t ended = throttle->ended;
    return throttle->limit || throttle->begun != ended || trackers_unmarked(throttle->trackers);
}

bool throttle_has_work(const struct throttle *throttle) {
    return batcher_in_flight(&throttle->batcher) > 0 || is_launching(throttle);
}

void throttle_decide(struct throttle *throttle, bool wanted) {
    observe_work(throttle);
    bool may_reuse_snapshot = throttle->scheduler.own.activity == HOLDING;
    do {
        uint64_t now = clock_now();
        if (!may_reuse_snapshot || now - throttle->read_at >= SNAPSHOT_MAX_AGE) {
            slots_read(throttle->slots, &throttle->snapshot);
            now = throttle->read_at = clock_now();
        }
        may_reuse_snapshot = false;
        struct demand demand = batcher_demand(&throttle->batcher, is_launching(throttle),
                                              throttle->decision.mode, now);
        demand.wanted = wanted;
        throttle->decision = scheduler_step(&throttle->scheduler, &throttle->snapshot, demand, now);
        publish(throttle, now);
        metrics_set_activity(&throttle->metrics, throttle->scheduler.own.activity, now);
    } while (throttle->decision.action == REEVALUATE);
}

uint64_t throttle_wake_next(struct throttle *throttle) {
    if (!throttle->decision.wake || slots_wake(throttle->slots, throttle->decision.wake->id)) {
        throttle->wake_retry_delay = 0;
        return UINT64_MAX;
    }
    throttle->wake_retry_delay =
        min_u64(max_u64(2 * throttle->wake_retry_delay, FIRST_WAKE_RETRY), RENEWAL_INTERVAL);
    return throttle->wake_retry_delay;
}

/* Several shares of one chip act as one, in the slot of the first. */
static struct scheduler scheduler_for(const struct chip *chip) {
    uint64_t cores = 0;
    enum policy policy = chip->shares->quota.policy;
    for (const struct share *share = chip->shares; share; share = share->next) {
        cores += share->quota.cores;
        policy = share->quota.policy == policy ? policy : ELASTIC;
    }
    struct record_id id = {(uint8_t)chip->shares->quota.slot, (uint8_t)chip->shares->account.entry};
    return scheduler_new(id, policy, cores);
}

struct throttle *throttle_new(struct chip *chip) {
    struct throttle *throttle = calloc(1, sizeof *throttle);
    if (!throttle)
        return NULL;
    pthread_mutex_init(&throttle->lock, NULL);
    throttle->whole_card = !chip->shares;
    if (throttle->whole_card)
        return throttle;
    throttle->slots = &chip->slots;
    throttle->batcher = batcher_new();
    throttle->scheduler = scheduler_for(chip);
    throttle->metrics = metrics_new(&chip->shares->account);
    return throttle;
}

void throttle_release_chip(struct throttle *throttle) {
    if (throttle->scheduler.own.activity != IDLE) {
        throttle->scheduler.own.activity = IDLE;
        slots_read(throttle->slots, &throttle->snapshot);
        uint64_t now = clock_now();
        throttle->decision =
            scheduler_step(&throttle->scheduler, &throttle->snapshot, (struct demand){0}, now);
        publish(throttle, now);
        throttle_wake_next(throttle);
    }
    metrics_set_activity(&throttle->metrics, IDLE, clock_now());
    metrics_save(&throttle->metrics);
}

/*
 * The wait for the lock is bounded, because its holder may be blocked in CANN. The lease then
 * expires instead.
 */
void throttle_close(struct throttle *throttle) {
    for (uint64_t limit = clock_now() + SECOND; !try_lock(throttle);) {
        struct timespec pause = timespec_of(FAST_POLL);
        if (clock_now() > limit)
            return;
        nanosleep(&pause, NULL);
    }
    throttle->closed = true;
    throttle->limit = 0;
    trackers_abandon_batches(throttle->trackers);
    throttle_release_chip(throttle);
    throttle_unlock(throttle);
}
