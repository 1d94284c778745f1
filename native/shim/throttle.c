/* Carries out the decisions of scheduler.c and meter.c, for waiter.c and watcher.c. */
#include "throttle.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interruptions.h"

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

static void add_batch(struct tracker *tracker, struct batch batch) {
    struct meter *meter = &tracker->throttle->meter;
    batch.waits |= atomic_exchange(&tracker->waits, false);
    meter->collective = tracker->throttle->collective;
    meter_close(meter, &tracker->batcher, batch);
}

void throttle_close_batch(struct tracker *tracker, uint64_t end) {
    tracker->launches += max_u64(end, tracker->first_number) - tracker->first_number;
    tracker->first_number = max_u64(end, tracker->first_number);
    if (!tracker_mark(tracker))
        return;
    add_batch(tracker, (struct batch){.opened_at = tracker->opened_at,
                                      .closed_at = clock_now(),
                                      .launches = tracker->launches});
    tracker->launches = 0;
}

void throttle_end_batch(struct tracker *tracker) {
    uint64_t limit = atomic_exchange(&tracker->limit, 0);
    if (limit || tracker->unmarked)
        throttle_close_batch(tracker, min_u64(tracker->begun, limit));
}

void throttle_end_batches(struct throttle *throttle) {
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next)
        throttle_end_batch(tracker);
}

unsigned throttle_begin_single(struct tracker *tracker, const void *graph) {
    uint64_t now = clock_now();
    tracker_begin_single(tracker);
    add_batch(tracker, (struct batch){.opened_at = now,
                                      .closed_at = now,
                                      .launches = 1,
                                      .graph = graph,
                                      .fused = graph == tracker,
                                      .in_call = true});
    return tracker->batcher.next - 1;
}

bool throttle_admits(const struct tracker *tracker) {
    const struct throttle *throttle = tracker->throttle;
    const struct batcher *batcher = &tracker->batcher;
    /* Stalled work may be waiting for something that the host does only after this launch. */
    bool escapes = batcher_is_stalled(batcher, throttle->decided_at) &&
                   batcher->last_opened_at + STALL_TIMEOUT <= throttle->decided_at;
    return throttle->decision.may_launch && throttle->drains == 0 &&
           (escapes ||
            batcher_has_room(batcher, throttle->decision.mode, throttle->meter.busy_streams));
}

static void wake_neighbours(const struct throttle *throttle) {
    const struct snapshot *snapshot = &throttle->snapshot;
    for (const struct peer *peer = snapshot->peers; peer < snapshot->peers + snapshot->count;
         peer++)
        if (is_waiting(&peer->record, throttle->decided_at) &&
            peer->id.slot != throttle->scheduler.id.slot)
            slots_wake(throttle->slots, peer->id);
}

/* Every charge is published at once, because the share's other processes add theirs to it. */
static void publish(struct throttle *throttle, bool gave_way, uint64_t now) {
    const struct record *own = &throttle->scheduler.own, *last = &throttle->published;
    uint64_t flipped = (own->flags ^ last->flags) & FLAG_BITS;
    bool changed = own->activity != last->activity || flipped || own->urgent != last->urgent;
    bool released = (changed && own->activity != RUNNING) || (last->flags & flipped) ||
                    last->urgent > own->urgent || gave_way;
    if (changed || throttle->demand.used ||
        (own->activity != IDLE && now - last->written_at >= RENEWAL_INTERVAL)) {
        slots_publish(throttle->slots, throttle->scheduler.id, *own, now);
        throttle->published = *own;
        throttle->published.written_at = now;
    }
    if (released && throttle->decision.awaited)
        wake_neighbours(throttle);
}

static void step(struct throttle *throttle, uint64_t now) {
    bool could_launch = throttle->decision.may_launch, guaranteed = throttle->scheduler.guaranteed;
    throttle->decision =
        scheduler_step(&throttle->scheduler, &throttle->snapshot, throttle->demand, now);
    throttle->decided_at = now;
    publish(throttle,
            could_launch > throttle->decision.may_launch ||
                guaranteed > throttle->scheduler.guaranteed,
            now);
    metrics_add(&throttle->metrics, throttle->demand.used,
                throttle->scheduler.own.activity == WAITING, now);
}

/* The records are read after the events, so they show each neighbour that delayed a batch. */
void throttle_decide(struct throttle *throttle, bool wanted) {
    bool launching = false;
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next) {
        tracker_poll(tracker);
        launching |= tracker_is_launching(tracker);
    }
    slots_read(throttle->slots, &throttle->snapshot);
    uint64_t now = clock_now();
    struct company company = scheduler_company(&throttle->scheduler, &throttle->snapshot, now);
    throttle->demand = meter_observe(&throttle->meter, company, launching, now);
    throttle->demand.wanted = wanted || throttle->waiters > 0;
    step(throttle, now);
    if (!throttle->decision.may_launch || throttle->decision.probing)
        throttle_end_batches(throttle);
}

/* Several shares of one chip act as one, in the slot of the first. */
static struct scheduler scheduler_for(const struct chip *chip) {
    uint64_t cores = 0;
    bool latency_sensitive = true;
    enum policy policy = chip->shares->quota.policy;
    for (const struct share *share = chip->shares; share; share = share->next) {
        cores += share->quota.cores;
        latency_sensitive &= share->quota.latency_sensitive;
        policy = share->quota.policy == policy ? policy : ELASTIC;
    }
    struct record_id id = {(uint8_t)chip->shares->quota.slot, (uint8_t)chip->shares->account.entry};
    return chip->borrowed ? scheduler_of_borrower(id)
                          : scheduler_new(id, policy, cores, latency_sensitive);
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
    throttle->scheduler = scheduler_for(chip);
    throttle->metrics = metrics_new(&chip->shares->account);
    return throttle;
}

void throttle_release_chip(struct throttle *throttle) {
    if (throttle->scheduler.own.activity != IDLE) {
        slots_read(throttle->slots, &throttle->snapshot);
        throttle->demand = (struct demand){0};
        step(throttle, clock_now());
    }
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
    for (struct tracker *tracker = throttle->trackers; tracker; tracker = tracker->next) {
        tracker->limit = 0;
        tracker_abandon_batches(tracker);
    }
    throttle_release_chip(throttle);
    throttle_unlock(throttle);
}
