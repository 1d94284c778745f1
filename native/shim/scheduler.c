#include "scheduler.h"

#define MAX_BURST (100 * MS)    /* the most that idling saves up */
#define MAX_LAG (1 * SECOND)    /* the most that waiting saves up */
#define LONGEST_YIELD (5 * MS)  /* renews the claim lease, and bounds a lost wake-up */
#define LONGEST_SLEEP (25 * MS) /* renews the record's lease */
#define SATURATING_AFTER (150 * MS)
#define SATURATING_WORK (4 * MS) /* a short request is not saturating, however long it waits */
#define STARVATION_CORES 1       /* the percent that all starved shares may take from guarantees */
#define MAX_PEER_WAIT (25 * MS)  /* the longest that a chip is kept free for a waiting rank */
#define PEER_WAIT_PERIODS 2      /* and in no more periods, until its work progresses */
#define DEMAND_MEMORY (100 * MS)
#define LIGHT_PRESSURE 0.5
#define FULL_PRESSURE 0.9
#define USUALLY_BRIEF 6 /* of the last 8 pauses */

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores,
                               bool latency_sensitive) {
    /* A cap of 100% limits nothing. */
    policy = policy == FIXED_SHARE && cores >= 100 ? ELASTIC : policy;
    return (struct scheduler){
        .id = id,
        .cores = min_u64(cores, 100),
        .chip_cores = 100,
        .own = {.policy = (uint8_t)policy,
                .flags = latency_sensitive && policy != BEST_EFFORT ? LATENCY_SENSITIVE : 0}};
}

struct scheduler scheduler_of_borrower(struct record_id id) {
    struct scheduler scheduler = scheduler_new(id, BEST_EFFORT, 0, false);
    scheduler.own.flags |= LOAN;
    return scheduler;
}

static struct neighbours neighbours_in(const struct snapshot *snapshot,
                                       const struct scheduler *scheduler, uint64_t now) {
    return neighbours_of(&(struct peer){scheduler->id, scheduler->own}, snapshot, now);
}

static struct company company_of(const struct scheduler *scheduler,
                                 const struct neighbours *neighbours, uint64_t now) {
    /* A borrower starts only on an idle chip and never probes, so its times count as exact. */
    if (is_loan(&scheduler->own))
        return (struct company){.backlogged_siblings = neighbours->backlogged_siblings};
    uint64_t alone_since = max_u64(min_u64(scheduler->alone_since, now), neighbours->changed_at);
    bool alone = !neighbours->running_shares && !neighbours->loan_running;
    return (struct company){.alone_since = alone ? alone_since : UINT64_MAX,
                            .running_shares = neighbours->running_shares,
                            .backlogged_siblings = neighbours->backlogged_siblings,
                            .keeps_out = scheduler->own.urgent && neighbours->waiting};
}

struct company scheduler_company(const struct scheduler *scheduler, const struct snapshot *snapshot,
                                 uint64_t now) {
    struct neighbours neighbours = neighbours_in(snapshot, scheduler, now);
    return company_of(scheduler, &neighbours, now);
}

static void charge(struct scheduler *scheduler, struct share_totals share, uint64_t used,
                   uint64_t now) {
    struct record *own = &scheduler->own;
    own->eligible_at = max_u64(own->eligible_at, share.eligible_at);
    own->borrowed = max_u64(own->borrowed, share.borrowed);
    bool kept_waiting = own->activity == WAITING || now - scheduler->backlogged_at < CLAIM_LEASE;
    uint64_t saved = own->policy == BEST_EFFORT ? 0 : kept_waiting ? MAX_LAG : MAX_BURST;
    own->eligible_at = max_u64(own->eligible_at, now - min_u64(now, saved));
    if (scheduler->guaranteed) {
        own->eligible_at += used * scheduler->chip_cores / scheduler->cores;
    } else {
        own->eligible_at += used * scheduler->starvation_factor;
        own->borrowed += used;
    }
}

/*
 * The factor at which a starved share is charged for overtaking a guarantee, or 0 if it may not.
 * Without a charge, a few starved shares with long launches could take the whole chip. It
 * overtakes users of spare time too, because they wait for it to take its turn.
 */
static uint64_t starvation_factor(const struct scheduler *scheduler, const struct situation *at) {
    enum obstacle obstacle = at->neighbours.obstacle;
    if ((obstacle != GUARANTEE && obstacle != SPARE_USER_BEHIND) || !is_starved(at->own, at->now))
        return 0;
    uint32_t slots = at->neighbours.best_effort_slots | 1U << scheduler->id.slot;
    return (uint64_t)__builtin_popcount(slots) * 100 / STARVATION_CORES;
}

/* An estimate will not do at the price that a starved share pays. */
static bool needs_turns(const struct scheduler *scheduler, const struct situation *at) {
    return scheduler->starvation_factor || takes_turns(at);
}

/* Whether a cap or a neighbour holds the process back. If not, chooses how its work is charged. */
static bool is_held_back(struct scheduler *scheduler, const struct situation *at) {
    if (scheduler->probe.active && !needs_turns(scheduler, at))
        return at->neighbours.obstacle == URGENT_WORK;
    uint64_t factor = starvation_factor(scheduler, at);
    if (is_capped(at->own, at->now) || (at->neighbours.obstacle != NOTHING && !factor))
        return true;
    if (at->demand.wanted) {
        scheduler->guaranteed = is_eligible(at->own, at->now);
        scheduler->starvation_factor = factor;
    }
    return false;
}

/*
 * No call says that a stream waits for a peer. Late work behind a wait is taken to do so. An
 * eligible rank first gives the neighbours of its peers time to be held back too.
 */
static bool waits_for_peer(struct scheduler *scheduler, const struct situation *at) {
    const struct demand *demand = &at->demand;
    uint64_t now = at->now, period_start = period_end(now) - PERIOD;
    if (demand->progressed_at > scheduler->gave_up_at)
        scheduler->gave_up_at = scheduler->fruitless_periods = 0;
    if (demand->stalled || !demand->overdue)
        return demand->stalled;
    if (!is_eligible(at->own, now) || at->neighbours.obstacle != NOTHING)
        return true;
    if (at->own->activity == STALLED && (scheduler->gave_up_at >= period_start ||
                                         scheduler->fruitless_periods >= PEER_WAIT_PERIODS))
        return true;
    uint64_t left =
        (period_end(now) - at->own->eligible_at) * scheduler->cores / scheduler->chip_cores;
    uint64_t since = max_u64(max_u64(demand->progressed_at, period_start), at->company.alone_since);
    if (since > now || now - since < min_u64(left, MAX_PEER_WAIT))
        return false;
    scheduler->fruitless_periods++;
    scheduler->gave_up_at = now;
    return true;
}

static void update_activity(struct scheduler *scheduler, const struct situation *at,
                            bool may_launch) {
    struct record *own = &scheduler->own;
    enum activity activity = at->demand.busy ? (waits_for_peer(scheduler, at) ? STALLED : RUNNING)
                             : !at->demand.wanted ? IDLE
                             : may_launch         ? RUNNING
                                                  : WAITING;
    if (own->activity == activity)
        return;
    if (own->activity == IDLE)
        scheduler->pauses =
            (uint8_t)(scheduler->pauses << 1 | (at->now - own->since < BRIEF_PAUSE));
    own->activity = (uint8_t)activity;
    own->since = at->now;
}

static void update_claim(struct record *own, const struct situation *at) {
    uint64_t now = at->now, most_borrowed = at->neighbours.most_borrowed;
    bool behind = is_eligible(own, now) && own->eligible_at + MAX_BURST + PERIOD < now;
    if (!is_loan(own) && (at->demand.slowed || (behind && at->neighbours.shares > 0)))
        own->contended_until = now + RECENT;
    if (!is_loan(own) && at->neighbours.obstacle == SPARE_USER_RUNNING && at->demand.wanted)
        own->contended_until = max_u64(own->contended_until, now + LEASE);
    uint64_t saved = own->contended_until > now ? MAX_LAG : MAX_BURST;
    own->borrowed = max_u64(own->borrowed, most_borrowed - min_u64(most_borrowed, saved));
}

static void set_flag(struct record *record, enum record_flag flag, bool set) {
    record->flags = set ? record->flags | flag : record->flags & ~(uint64_t)flag;
}

static void update_flags(struct scheduler *scheduler, const struct situation *at, bool delayed) {
    struct record *own = &scheduler->own;
    uint64_t now = at->now;
    if (own->activity != IDLE && (at->demand.backlogged || delayed))
        scheduler->backlogged_at = now;
    if (at->demand.serialised)
        scheduler->serialised_at = now;
    bool backlogged = now - scheduler->backlogged_at < BRIEF_PAUSE &&
                      (own->activity != IDLE || (scheduler->pauses & 1));
    scheduler->backlog_work += at->demand.used;
    if (!backlogged || own->activity == IDLE || at->demand.collective || !scheduler->kept_up_at)
        scheduler->kept_up_at = now, scheduler->backlog_work = 0;
    set_flag(own, BACKLOGGED, backlogged);
    set_flag(own, SATURATING,
             now - scheduler->kept_up_at >= SATURATING_AFTER &&
                 scheduler->backlog_work >= SATURATING_WORK);
    set_flag(own, SERIALISED, now - scheduler->serialised_at < RECENT);
    set_flag(own, PAUSES_BRIEFLY, __builtin_popcount(scheduler->pauses) >= USUALLY_BRIEF);
    set_flag(own, PROBING, scheduler->probe.active);
}

/*
 * A process that nearly always queues or is held back wants all its cores, also at its cap. A
 * lighter one wants what it uses, so it shrinks no guarantee on a chip that has time to spare.
 */
static void update_wanted_cores(struct scheduler *scheduler, uint64_t used, uint64_t now) {
    struct record *own = &scheduler->own;
    bool pressed = own->activity == WAITING || (own->activity != IDLE && (own->flags & BACKLOGGED));
    double elapsed = (double)(now - scheduler->averaged_at), span = elapsed + DEMAND_MEMORY;
    scheduler->pressure += (pressed - scheduler->pressure) * elapsed / span;
    scheduler->usage += ((double)used - scheduler->usage * elapsed) / span;
    scheduler->averaged_at = now;
    double by_pressure = (double)scheduler->cores * (scheduler->pressure - LIGHT_PRESSURE) /
                         (FULL_PRESSURE - LIGHT_PRESSURE);
    double by_usage = scheduler->usage * (double)scheduler->chip_cores;
    uint64_t cores = (uint64_t)((by_pressure > by_usage ? by_pressure : by_usage) + 0.5);
    own->flags = (own->flags & FLAG_BITS) | min_u64(cores, scheduler->cores) << WANTED_CORES_SHIFT;
}

static enum sharing_mode mode_of(const struct scheduler *scheduler, const struct situation *at) {
    const struct record *own = at->own;
    if (is_loan(own))
        return BESIDE_OWNERS;
    if (scheduler->starvation_factor)
        return SINGLE_LAUNCH;
    if ((at->neighbours.latency_sensitive && !own->urgent) ||
        (at->neighbours.guarantee_paused && !scheduler->guaranteed && !(own->flags & COLLECTIVE)))
        return SHORT_BATCHES;
    if (own->policy == FIXED_SHARE || at->neighbours.contended || own->contended_until > at->now)
        return CONTENDED;
    return at->neighbours.shares > 0 ? CONCURRENT : ALONE;
}

struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now) {
    struct record *own = &scheduler->own;
    charge(scheduler, snapshot->totals[scheduler->id.slot], demand.used, now);
    update_wanted_cores(scheduler, demand.used, now);
    set_flag(own, COLLECTIVE, demand.collective);
    own->urgent =
        (own->flags & LATENCY_SENSITIVE) && is_eligible(own, now) && (demand.wanted || demand.busy);
    struct situation at = {own, neighbours_in(snapshot, scheduler, now), {0}, demand, now};
    at.company = company_of(scheduler, &at.neighbours, now);
    scheduler->alone_since = at.company.alone_since;
    scheduler->chip_cores = max_u64(100, scheduler->cores + at.neighbours.wanted_cores);

    probe_continue(&scheduler->probe, &at);
    bool held_back = is_held_back(scheduler, &at);
    if (held_back && !demand.busy)
        scheduler->probe.active = false;
    /* Stalled work may be waiting for something that the host does only after this launch. */
    bool may_launch = demand.escape_due ||
                      (!held_back && (is_loan(own) || probe_admits(&scheduler->probe, &at,
                                                                   needs_turns(scheduler, &at),
                                                                   scheduler->starvation_factor)));

    bool resumes =
        own->activity == WAITING || (own->activity == IDLE && own->contended_until > now);
    update_activity(scheduler, &at, may_launch);
    update_claim(own, &at);
    update_flags(scheduler, &at, !may_launch || resumes);
    uint64_t until = is_capped(own, now) ? now + LONGEST_SLEEP
                     : held_back         ? min_u64(at.neighbours.until, now + LONGEST_YIELD)
                                         : now + TURN_GAP;
    return (struct decision){.may_launch = may_launch,
                             .probing = scheduler->probe.active,
                             .awaited = at.neighbours.waiting || at.neighbours.loan_active,
                             .contended = at.neighbours.contended || own->contended_until > now,
                             .until = min_u64(until, period_end(now)),
                             .mode = mode_of(scheduler, &at)};
}
