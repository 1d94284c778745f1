#include "scheduler.h"

#define SLICE (20 * MS)      /* a handover idles the chip for about 1% of this */
#define WOKEN_SLICE (5 * MS) /* the slice of a woken process while another waits */
#define MAX_BURST (100 * MS) /* the most that idling saves up or a slice overdraws */
#define MAX_LAG (1 * SECOND) /* the most that waiting saves up */
#define STARVED_AFTER (800 * MS)
#define STARVATION_CORES 1 /* the percent that all starved shares may take from guarantees */
#define GRACE_PERIOD (300 * US)
#define BRIEF_PAUSE (2 * MS)
#define MAX_HANDOVER_CHARGE (1 * MS) /* the longest handover that is charged */
#define LONGEST_SLEEP (25 * MS)

enum priority { STARVED, WOKEN, ELIGIBLE, BORROWER, THROTTLED };

/* A summary of the other processes in the snapshot. */
struct view {
    struct peer next; /* the highest-ranked waiter, if `waiter` is set */
    const struct peer *waiter, *holder;
    bool other_shares, contended, guaranteed_share_paused;
    uint32_t best_effort_slots; /* a bit for each */
    uint64_t earliest_eligible, most_borrowed, last_change;
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores) {
    /* A cap of 100% limits nothing. */
    policy = policy == FIXED_SHARE && cores >= 100 ? ELASTIC : policy;
    return (struct scheduler){
        .id = id, .cores = min_u64(cores, 100), .own.policy = (uint8_t)policy};
}

static enum priority priority_of(const struct record *record, uint64_t now) {
    if (record->policy == BEST_EFFORT)
        return now - record->since >= STARVED_AFTER && record->eligible_at <= now ? STARVED
                                                                                  : BORROWER;
    if (record->eligible_at <= now)
        return record->woken ? WOKEN : ELIGIBLE;
    return record->policy == ELASTIC ? BORROWER : THROTTLED;
}

static uint64_t sort_key(const struct record *record, enum priority priority) {
    return priority <= WOKEN      ? record->since
           : priority == BORROWER ? record->borrowed
                                  : record->eligible_at;
}

static bool goes_before(const struct peer *one, const struct peer *other, uint64_t now) {
    enum priority priority = priority_of(&one->record, now);
    if (priority != priority_of(&other->record, now))
        return priority < priority_of(&other->record, now);
    uint64_t key = sort_key(&one->record, priority);
    if (key != sort_key(&other->record, priority))
        return key < sort_key(&other->record, priority);
    if (one->record.since != other->record.since)
        return one->record.since < other->record.since;
    return one->id.slot * SLOT_RECORDS + one->id.index <
           other->id.slot * SLOT_RECORDS + other->id.index;
}

static void add_to_view(struct view *view, const struct scheduler *scheduler,
                        const struct peer *entry, uint64_t now) {
    struct peer other = *entry;
    if (other.id.slot == scheduler->id.slot) { /* this process has the share's latest totals */
        other.record.eligible_at = scheduler->own.eligible_at;
        other.record.borrowed = scheduler->own.borrowed;
    }
    const struct record *record = &other.record;
    view->other_shares |= other.id.slot != scheduler->id.slot;
    view->contended |= record->contended_until > now;
    view->best_effort_slots |= (uint32_t)(record->policy == BEST_EFFORT) << other.id.slot;
    view->last_change = max_u64(view->last_change, record->since);
    if (now - record->written_at >= LEASE || record->activity == STALLED)
        return;
    if (record->activity == IDLE) {
        view->guaranteed_share_paused |=
            record->policy != BEST_EFFORT && other.id.slot != scheduler->id.slot;
        return;
    }
    if (record->policy != BEST_EFFORT && other.id.slot != scheduler->id.slot)
        view->earliest_eligible = min_u64(view->earliest_eligible, record->eligible_at);
    if (record->activity == HOLDING) {
        view->holder = entry;
    } else if (priority_of(record, now) != THROTTLED &&
               (!view->waiter || goes_before(&other, &view->next, now))) {
        view->waiter = entry;
        view->next = other;
    }
}

static struct view view_of(const struct scheduler *scheduler, const struct snapshot *snapshot,
                           uint64_t now) {
    struct view view = {.contended = scheduler->own.contended_until > now,
                        .earliest_eligible = UINT64_MAX};
    for (const struct peer *entry = snapshot->peers; entry < snapshot->peers + snapshot->count;
         entry++)
        if (entry->id.slot != scheduler->id.slot || entry->id.index != scheduler->id.index)
            add_to_view(&view, scheduler, entry, now);
    /* Includes inactive shares, or one that returns would rank last until the others catch up. */
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        view.most_borrowed = max_u64(view.most_borrowed, snapshot->totals[slot].borrowed);
    return view;
}

/* Without contention tenants run concurrently: a slice would idle the chip during host code. */
static bool slicing_applies(const struct scheduler *scheduler, const struct view *view) {
    return scheduler->own.policy == FIXED_SHARE || (view->other_shares && view->contended);
}

static bool holds_chip(const struct scheduler *scheduler) {
    return scheduler->own.activity == HOLDING || scheduler->own.activity == STALLED;
}

static void charge_elapsed_time(struct scheduler *scheduler, struct share_totals share,
                                uint64_t now) {
    struct record *own = &scheduler->own;
    own->eligible_at = max_u64(own->eligible_at, share.eligible_at);
    own->borrowed = max_u64(own->borrowed, share.borrowed);
    if (own->eligible_at + MAX_LAG < now)
        own->eligible_at = now - MAX_LAG;
    /* Stalled work and time beyond the lease blocked no neighbour, so they are not charged. */
    uint64_t held = own->activity == HOLDING ? min_u64(now - scheduler->charged_at, LEASE) : 0;
    uint64_t charge =
        scheduler->guaranteed ? held * 100 / scheduler->cores : held * scheduler->starvation_factor;
    /* Time beside another holder may be queueing, so it never moves eligible_at past now. */
    own->eligible_at += scheduler->overlaps
                            ? min_u64(charge, max_u64(own->eligible_at, now) - own->eligible_at)
                            : charge;
    own->borrowed += scheduler->guaranteed ? 0 : held;
    scheduler->charged_at = now;
}

static void set_activity(struct scheduler *scheduler, enum activity activity, uint64_t now) {
    scheduler->own.activity = (uint8_t)activity;
    scheduler->own.since = now;
}

static bool is_eligible(const struct scheduler *scheduler, uint64_t now) {
    return scheduler->own.policy != BEST_EFFORT && scheduler->own.eligible_at <= now;
}

static void begin_slice(struct scheduler *scheduler, uint64_t now) {
    scheduler->guaranteed = is_eligible(scheduler, now);
    scheduler->starvation_factor = scheduler->drained_at = 0;
    set_activity(scheduler, HOLDING, now);
}

/* Whether the process would be chosen if it were waiting, as `record` describes it. */
static bool is_next(const struct scheduler *scheduler, struct record record,
                    const struct view *view, uint64_t now) {
    if (priority_of(&record, now) == THROTTLED)
        return false;
    return !slicing_applies(scheduler, view) || !view->waiter ||
           goes_before(&(struct peer){scheduler->id, record}, &view->next, now);
}

static bool must_yield(const struct scheduler *scheduler, const struct view *view, uint64_t now) {
    if (!slicing_applies(scheduler, view))
        return false;
    if (view->holder) /* they ran concurrently until slicing began */
        return true;
    enum priority priority = view->waiter ? priority_of(&view->next.record, now) : THROTTLED;
    if (priority == WOKEN && scheduler->own.woken)
        return now - scheduler->own.since >= WOKEN_SLICE;
    return priority <= WOKEN || (priority == ELIGIBLE && !scheduler->guaranteed);
}

static bool slice_has_expired(const struct scheduler *scheduler, uint64_t now) {
    return now - scheduler->own.since >= SLICE ||
           (scheduler->guaranteed && scheduler->own.eligible_at > now + MAX_BURST);
}

/* A holder that would be chosen again starts its next slice without draining the chip. */
static bool keeps_chip(struct scheduler *scheduler, const struct view *view, uint64_t now) {
    if (must_yield(scheduler, view, now))
        return false;
    if (!slice_has_expired(scheduler, now))
        return true;
    struct record as_waiter = scheduler->own;
    as_waiter.woken = false;
    as_waiter.since = now;
    if (!is_next(scheduler, as_waiter, view, now))
        return false;
    scheduler->own.woken = false;
    begin_slice(scheduler, now);
    return true;
}

/* A process that releases the chip between two bursts must wait for a neighbour's work to drain. */
static bool in_grace_period(const struct scheduler *scheduler, const struct view *view,
                            uint64_t now) {
    bool expects_more =
        scheduler->brief_pauses && scheduler->guaranteed && !must_yield(scheduler, view, now);
    return now - scheduler->drained_at < (expects_more ? BRIEF_PAUSE : GRACE_PERIOD);
}

static struct decision confirm_acquisition(struct scheduler *scheduler, const struct view *view,
                                           uint64_t now) {
    scheduler->acquiring = false;
    if (view->holder) { /* both may back off; the higher-ranked one then retries */
        scheduler->own.activity = WAITING;
        return (struct decision){.action = REEVALUATE};
    }
    scheduler->drained_at = 0;
    set_activity(scheduler, HOLDING, now); /* `guaranteed` stays as it was before the handover */
    return (struct decision){.action = LAUNCH};
}

static struct decision decide_as_holder(struct scheduler *scheduler, const struct view *view,
                                        struct demand demand, uint64_t now) {
    scheduler->own.activity = demand.stalled ? STALLED : HOLDING;
    if (demand.busy)
        scheduler->drained_at = 0;
    else if (scheduler->drained_at == 0)
        scheduler->drained_at = now;
    /* Stalled work may be waiting for something that the host does only after this launch. */
    if (demand.wanted &&
        (demand.probe_due || (demand.has_room && keeps_chip(scheduler, view, now))))
        return (struct decision){.action = LAUNCH};
    if (demand.busy || (!demand.wanted && in_grace_period(scheduler, view, now)))
        return (struct decision){.action = HOLD};
    scheduler->own.woken = false;
    set_activity(scheduler, demand.wanted ? WAITING : IDLE, now);
    return (struct decision){.action = REEVALUATE};
}

static void start_waiting(struct scheduler *scheduler, const struct view *view, uint64_t now) {
    struct record *own = &scheduler->own;
    scheduler->brief_pauses = now - scheduler->drained_at < BRIEF_PAUSE;
    own->woken = !scheduler->brief_pauses;
    /*
     * Idling saves up MAX_BURST, or as much as an active share has, so that it does not rank last.
     */
    own->eligible_at =
        max_u64(own->eligible_at, min_u64(now - min_u64(now, MAX_BURST), view->earliest_eligible));
    if (own->borrowed + MAX_BURST < view->most_borrowed)
        own->borrowed = view->most_borrowed - MAX_BURST;
    set_activity(scheduler, WAITING, now);
}

/*
 * The factor at which a starved share is charged for overtaking an eligible one. Without a charge,
 * a few starved shares with long launches could take the whole chip.
 */
static uint64_t starvation_factor(const struct scheduler *scheduler, const struct view *view,
                                  uint64_t now) {
    if (priority_of(&scheduler->own, now) != STARVED || view->earliest_eligible > now)
        return 0;
    uint32_t slots = view->best_effort_slots | 1U << scheduler->id.slot;
    return (uint64_t)__builtin_popcount(slots) * 100 / STARVATION_CORES;
}

static struct decision decide_as_waiter(struct scheduler *scheduler, const struct view *view,
                                        uint64_t now) {
    struct record *own = &scheduler->own;
    if (!slicing_applies(scheduler, view)) {
        begin_slice(scheduler, now);
        return (struct decision){.action = LAUNCH};
    }
    if (!view->holder && is_next(scheduler, *own, view, now)) {
        /*
         * The new holder is charged for the handover, or the guarantees would exceed the chip's
         * time.
         */
        uint64_t free_since =
            max_u64(max_u64(view->last_change, own->since), min_u64(own->eligible_at, now));
        scheduler->charged_at = now - min_u64(now - free_since, MAX_HANDOVER_CHARGE);
        scheduler->guaranteed = is_eligible(scheduler, now);
        scheduler->starvation_factor = starvation_factor(scheduler, view, now);
        scheduler->acquiring = true;
        own->activity = HOLDING;
        return (struct decision){.action = REEVALUATE};
    }
    struct decision decision = {.action = SLEEP, .until = now + LONGEST_SLEEP};
    const struct peer *ahead = view->holder ? view->holder : view->waiter;
    if (ahead)
        decision.until = min_u64(decision.until, ahead->record.written_at + LEASE);
    if (own->policy == FIXED_SHARE && own->eligible_at > now)
        decision.until = min_u64(decision.until, own->eligible_at);
    return decision;
}

static struct decision decide(struct scheduler *scheduler, const struct view *view,
                              struct demand demand, uint64_t now) {
    if (scheduler->acquiring)
        return confirm_acquisition(scheduler, view, now);
    if (holds_chip(scheduler))
        return decide_as_holder(scheduler, view, demand, now);
    if (!demand.wanted) {
        if (scheduler->own.activity == WAITING) /* the launch was abandoned */
            set_activity(scheduler, IDLE, now);
        return (struct decision){.action = STAY_IDLE};
    }
    if (scheduler->own.activity == WAITING)
        return decide_as_waiter(scheduler, view, now);
    start_waiting(scheduler, view, now);
    /* Publish WAITING before sleeping, or the holder might release the chip without a wake-up. */
    struct decision decision = decide_as_waiter(scheduler, view, now);
    if (decision.action == SLEEP)
        decision.action = REEVALUATE;
    return decision;
}

static enum sharing_mode mode_of(const struct scheduler *scheduler, const struct view *view) {
    if (!slicing_applies(scheduler, view))
        return view->other_shares ? CONCURRENT : ALONE;
    return (view->guaranteed_share_paused && !scheduler->guaranteed) || scheduler->starvation_factor
               ? SHORT_BATCHES
               : TIME_SLICED;
}

struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now) {
    charge_elapsed_time(scheduler, snapshot->totals[scheduler->id.slot], now);
    /* A cap needs slicing, because wall time equals chip time only for a sole holder. */
    if (demand.queued || (demand.wanted && scheduler->own.policy == FIXED_SHARE))
        scheduler->own.contended_until = now + RECENT;
    struct view view = view_of(scheduler, snapshot, now);
    scheduler->overlaps = view.holder != NULL;
    struct decision decision = decide(scheduler, &view, demand, now);
    if ((decision.action == SLEEP || decision.action == STAY_IDLE) && !view.holder)
        decision.wake = view.waiter;
    decision.mode = mode_of(scheduler, &view);
    return decision;
}
