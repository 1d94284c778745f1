/*
 * Carries out the decisions of scheduler.c and batcher.c. A blocked launch runs the scheduler in
 * its own thread, so a handover wakes only one thread. While no launch is blocked, a watcher thread
 * renews the lease and detects the end of the work.
 */
#include "throttle.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "runtime.h"

#define SNAPSHOT_MAX_AGE (300 * US)
#define RENEWAL_INTERVAL (LEASE / 5)
#define FASTEST_POLL (20 * US)
#define FAST_POLL (100 * US)
#define SLOW_POLL (1 * MS)
#define FIRST_WAKE_RETRY (100 * US)

/* The launches whose sequence number is below `end` become a batch. */
static void close_batch(struct throttle *throttle, uint64_t end, bool graph) {
    uint64_t launches = max_u64(end, throttle->first_number) - throttle->first_number;
    throttle->first_number += launches;
    if (trackers_mark(throttle->trackers, throttle->batcher.next))
        batcher_close(&throttle->batcher,
                      (struct batch){throttle->opened_at, clock_now(), launches, graph});
}

void throttle_end_batch(struct throttle *throttle, bool graph) {
    uint64_t limit = atomic_exchange(&throttle->limit, 0);
    close_batch(throttle, min_u64(throttle->begun, limit), graph);
}

void throttle_flush(struct throttle *throttle, bool graph) {
    pthread_mutex_lock(&throttle->lock);
    throttle_end_batch(throttle, graph);
    pthread_mutex_unlock(&throttle->lock);
}

static void open_batch(struct throttle *throttle, uint64_t first_number) {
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

/* A blocked launch already counts as ended, so `launching` refers to other threads. */
static void decide(struct throttle *throttle, bool wanted) {
    observe_work(throttle);
    bool may_reuse_snapshot = throttle->scheduler.own.activity == HOLDING;
    do {
        uint64_t now = clock_now();
        if (!may_reuse_snapshot || now - throttle->read_at >= SNAPSHOT_MAX_AGE) {
            slots_read(throttle->slots, &throttle->snapshot);
            now = throttle->read_at = clock_now();
        }
        may_reuse_snapshot = false;
        uint64_t ended = throttle->ended;
        bool launching =
            throttle->limit || throttle->begun != ended || trackers_unmarked(throttle->trackers);
        struct demand demand =
            batcher_demand(&throttle->batcher, launching, throttle->decision.mode, now);
        demand.wanted = wanted;
        throttle->decision = scheduler_step(&throttle->scheduler, &throttle->snapshot, demand, now);
        publish(throttle, now);
        metrics_set_activity(&throttle->metrics, throttle->scheduler.own.activity, now);
    } while (throttle->decision.action == REEVALUATE);
}

/*
 * Wakes the next process. Its slot file is read-only here, so the wake-up is lost if it is about to
 * sleep. Returns the delay before a retry if it was awake, and otherwise UINT64_MAX.
 */
static uint64_t wake_next(struct throttle *throttle) {
    if (!throttle->decision.wake || slots_wake(throttle->slots, throttle->decision.wake->id)) {
        throttle->wake_retry_delay = 0;
        return UINT64_MAX;
    }
    throttle->wake_retry_delay =
        min_u64(max_u64(2 * throttle->wake_retry_delay, FIRST_WAKE_RETRY), RENEWAL_INTERVAL);
    return throttle->wake_retry_delay;
}

static void pause_unlocked(struct throttle *throttle, uint64_t length) {
    struct timespec pause = timespec_of(length);
    pthread_mutex_unlock(&throttle->lock);
    nanosleep(&pause, NULL);
    pthread_mutex_lock(&throttle->lock);
}

/*
 * Polls until the oldest batch ends or the lease needs renewing, fastest around the expected end.
 * A timed wait will not do: when one expires, CANN logs an error and makes it the thread's last
 * error, which torch_npu later reports in place of the real one.
 */
static void await_work(struct throttle *throttle) {
    struct batcher *batcher = &throttle->batcher;
    uint64_t now = clock_now(), renewal = now + RENEWAL_INTERVAL;
    if (batcher_in_flight(batcher) == 0) { /* another thread is inside a launch, which may block */
        pause_unlocked(throttle, min_u64(FAST_POLL + (now - throttle->opened_at) / 16, SLOW_POLL));
        return;
    }
    uint64_t end = batcher_expected_end(batcher, 1);
    while (now < renewal) {
        uint64_t pause = end > now ? (end - now) / 2 : (now - end) / 4;
        pause_unlocked(throttle, max_u64(FASTEST_POLL, min_u64(pause, SLOW_POLL)));
        now = clock_now();
        if (!trackers_running(throttle->trackers, batcher->oldest))
            return;
        batcher_awaited(batcher, now);
    }
}

static void await_slice(struct throttle *throttle) {
    uint64_t retry = wake_next(throttle), now = clock_now();
    uint64_t length = min_u64(retry, max_u64(throttle->decision.until, now) - now);
    pthread_mutex_unlock(&throttle->lock);
    slots_sleep(throttle->slots, throttle->scheduler.id, length);
    pthread_mutex_lock(&throttle->lock);
}

static void wait_until_allowed(struct throttle *throttle) {
    throttle->launch_waiting = true;
    while (!throttle->closed) {
        throttle_end_batch(throttle, false);
        decide(throttle, true);
        if (throttle->decision.action == LAUNCH)
            break;
        (throttle->decision.action == HOLD ? await_work : await_slice)(throttle);
    }
    throttle->launch_waiting = false;
    open_batch(throttle, atomic_fetch_add(&throttle->begun, 1));
    if (throttle->watcher_asleep)
        pthread_cond_signal(&throttle->watch);
}

/* The previous thread in the queue may have opened a batch that is not full yet. */
static bool joins_open_batch(struct throttle *throttle) {
    uint64_t number = atomic_fetch_add(&throttle->begun, 1);
    if (number < throttle->limit)
        return true;
    throttle->ended++;
    return false;
}

void throttle_wait(struct throttle *throttle) {
    int cancel_state;
    throttle->ended++;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&throttle->waiter_lock);
    if (!joins_open_batch(throttle)) {
        pthread_mutex_lock(&throttle->lock);
        wait_until_allowed(throttle);
        pthread_mutex_unlock(&throttle->lock);
    }
    pthread_mutex_unlock(&throttle->waiter_lock);
    pthread_setcancelstate(cancel_state, NULL);
}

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
    close_batch(throttle, min_u64(throttle->begun, throttle->limit), false);
    decide(throttle, true);
    if (throttle->decision.action == LAUNCH)
        open_batch(throttle, throttle->first_number);
    return throttle->decision.action == LAUNCH;
}

/* Returns the delay until the next poll, or UINT64_MAX to sleep until the next launch. */
static uint64_t poll_work(struct throttle *throttle, bool quiet) {
    bool launching = !quiet && throttle->begun < throttle->limit;
    if (launching && (!batch_is_half_spent(throttle) || renew_batch(throttle)))
        return poll_interval(throttle);
    throttle_end_batch(throttle, false);
    decide(throttle, false);
    return throttle->decision.action == HOLD ? poll_interval(throttle) : wake_next(throttle);
}

static void *watch(void *argument) {
    struct throttle *throttle = argument;
    prctl(PR_SET_NAME, "ascend-dra");
    /* A thread's first call into CANN sets up its thread-local data, under the loader's lock. */
    runtime_current_context();
    pthread_mutex_lock(&throttle->lock);
    for (uint64_t interval = FAST_POLL; !throttle->closed;) {
        uint64_t begun = throttle->begun;
        pause_unlocked(throttle, interval);
        interval = throttle->launch_waiting || throttle->closed
                       ? UINT64_MAX
                       : poll_work(throttle, throttle->begun == begun);
        if (interval == UINT64_MAX) {
            if (!throttle->launch_waiting)
                metrics_save(&throttle->metrics);
            throttle->watcher_asleep = true;
            pthread_cond_wait(&throttle->watch, &throttle->lock);
            throttle->watcher_asleep = false;
            interval = poll_interval(throttle);
        }
    }
    pthread_mutex_unlock(&throttle->lock);
    return NULL;
}

/* The watcher blocks all signals, so that they reach only the program's own threads. */
static bool start_watcher(struct throttle *throttle) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, watch, throttle) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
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
    pthread_mutex_init(&throttle->waiter_lock, NULL);
    pthread_mutex_init(&throttle->lock, NULL);
    throttle->watch = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    throttle->whole_card = !chip->shares;
    if (throttle->whole_card)
        return throttle;
    throttle->slots = &chip->slots;
    throttle->batcher = batcher_new();
    throttle->scheduler = scheduler_for(chip);
    throttle->metrics = metrics_new(&chip->shares->account);
    if (start_watcher(throttle))
        return throttle;
    free(throttle);
    return NULL;
}

/*
 * The wait for the lock is bounded, because a signal handler that calls exit may have interrupted
 * the thread that holds it. The process's lease then expires instead.
 */
void throttle_close(struct throttle *throttle) {
    for (uint64_t limit = clock_now() + SECOND; pthread_mutex_trylock(&throttle->lock) != 0;) {
        struct timespec pause = timespec_of(FAST_POLL);
        if (clock_now() > limit)
            return;
        nanosleep(&pause, NULL);
    }
    throttle->closed = true;
    if (throttle->scheduler.own.activity != IDLE) {
        throttle->scheduler.own.activity = IDLE;
        slots_read(throttle->slots, &throttle->snapshot);
        uint64_t now = clock_now();
        throttle->decision =
            scheduler_step(&throttle->scheduler, &throttle->snapshot, (struct demand){0}, now);
        publish(throttle, now);
        wake_next(throttle);
    }
    metrics_set_activity(&throttle->metrics, IDLE, clock_now());
    metrics_save(&throttle->metrics);
    pthread_mutex_unlock(&throttle->lock);
}
