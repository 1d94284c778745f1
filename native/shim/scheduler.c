#include "scheduler.h"

#define MAX_BURST (100 * MS)    /* the most that idling saves up */
#define MAX_LAG (1 * SECOND)    /* the most that waiting saves up */
#define SPARE_MARGIN (10 * MS)  /* how far a borrower may get ahead of another */
#define CLAIM_LEASE (12 * MS)   /* how long a stopped process can hold its neighbours back */
#define BRIEF_PAUSE (2 * MS)    /* a claim outlasts a pause of this length */
#define LONGEST_YIELD (5 * MS)  /* renews the claim lease, and bounds a lost wake-up */
#define LONGEST_SLEEP (25 * MS) /* renews the record's lease */
#define STARVED_AFTER (800 * MS)
#define STARVATION_CORES 1 /* the percent that all starved shares may take from guarantees */

/* A probe wastes cores only if kernels could have overlapped, so a slowed process probes longer. */
#define PROBE_LENGTH (4 * MS)
#define SLOWED_PROBE_LENGTH (12 * MS)
#define LONG_PROBE_LENGTH (30 * MS)
#define PROBE_SPACING 100       /* probes take one part in this many of a chip's time, */
#define SLOWED_PROBE_SPACING 12 /* or of slowed processes */
#define TURN_GAP (500 * US)     /* lets the neighbours launch between two turns of long launches */
#define PROBE_TIMEOUT (500 * MS)
#define PEER_PROBE_TIMEOUT (40 * MS) /* a held rank may never drain */
#define MAX_PEER_WAIT (25 * MS)      /* the longest that a chip is kept free for a waiting rank */
#define PEER_WAIT_PERIODS 2          /* and in no more periods, until its work progresses */

/* What holds a process back, from the weakest to the strongest. */
enum obstacle { NOTHING, BORROWER_RUNNING, BORROWER_BEHIND, GUARANTEE, PROBE, URGENT_WORK };

/* A summary of the neighbours in the snapshot. */
struct view {
    enum obstacle obstacle;
    uint64_t until; /* when the first obstacle lapses by itself */
    bool other_shares, contended, waiting, latency_sensitive, collective, guarantee_paused;
    bool earlier_probe, guarantee_waiting;
    uint32_t best_effort_slots; /* a bit for each */
    uint64_t most_borrowed;
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores,
                               bool latency_sensitive) {
    /* A cap of 100% limits nothing. */
    policy = policy == FIXED_SHARE && cores >= 100 ? ELASTIC : policy;
    return (struct scheduler){
        .id = id,
        .cores = min_u64(cores, 100),
        .own = {.version = RECORD_VERSION,
                .policy = (uint8_t)policy,
                .flags = latency_sensitive && policy != BEST_EFFORT ? LATENCY_SENSITIVE : 0}};
}

static uint64_t period_end(uint64_t now) {
    return (now / PERIOD + 1) * PERIOD;
}

/* A shim that writes version 1 launches only while no other process has work on the chip. */
static bool needs_whole_chip(const struct record *record) {
    return record->version < 2;
}

/* Whether the share has guaranteed time left. */
static bool is_eligible(const struct record *record, uint64_t now) {
    return record->policy != BEST_EFFORT &&
           record->eligible_at < (needs_whole_chip(record) ? now : period_end(now));
}

static bool is_capped(const struct record *record, uint64_t now) {
    return record->policy == FIXED_SHARE && !is_eligible(record, now);
}

/* The time until which the record's flags bind its neighbours. */
static uint64_t binds_until(const struct record *record) {
    if (record->activity == STALLED)
        return 0;
    if (needs_whole_chip(record))
        return record->activity == IDLE ? 0 : record->written_at + LEASE;
    return record->activity == IDLE ? record->since + BRIEF_PAUSE
                                    : record->written_at + CLAIM_LEASE;
}

static bool is_running(const struct record *record, uint64_t now) {
    return record->activity == RUNNING && now < binds_until(record);
}

static bool is_waiting(const struct record *record, uint64_t now) {
    return record->activity == WAITING && now - record->written_at < LEASE &&
           !is_capped(record, now);
}

/* Whether the process would get more done if its neighbours were held back. */
static bool claims(const struct record *record, uint64_t now) {
    if (needs_whole_chip(record))
        return record->contended_until > now || record->activity == WAITING;
    return record->contended_until > now && (record->flags & BACKLOGGED);
}

/* Until then an eligible share that is ahead of the clock may finish its time side by side. */
static bool is_at_risk(const struct record *record, uint64_t now) {
    return record->eligible_at < now + SPARE_MARGIN || (record->flags & COLLECTIVE);
}

static enum obstacle obstacle_of(const struct scheduler *scheduler, const struct peer *peer,
                                 uint64_t now) {
    const struct record *own = &scheduler->own, *other = &peer->record;
    if (binds_until(other) <= now || own->urgent)
        return NOTHING;
    if (other->urgent && !needs_whole_chip(other))
        return URGENT_WORK;
    if (other->flags & PROBING)
        return PROBE;
    bool guarantee = is_eligible(other, now) && claims(other, now) && is_at_risk(other, now);
    if (is_eligible(own,
                    now)) /* if the chip cannot serve two busy shares, they share the shortfall */
        return guarantee && other->eligible_at + PERIOD < min_u64(own->eligible_at, now) &&
                       !((own->flags | other->flags) & COLLECTIVE) &&
                       now - scheduler->idle_at >= RECENT
                   ? GUARANTEE
                   : NOTHING;
    if (guarantee)
        return GUARANTEE;
    /* Ranks claim no spare time: two jobs could each win one chip, and then neither would run. */
    if (other->policy == FIXED_SHARE || (other->flags & COLLECTIVE) || other->activity == IDLE)
        return NOTHING;
    if (claims(other, now) && other->borrowed + SPARE_MARGIN < own->borrowed)
        return BORROWER_BEHIND;
    bool goes_first = own->activity != RUNNING || peer->id.slot < scheduler->id.slot;
    return other->activity == RUNNING && (other->flags & BACKLOGGED) && goes_first
               ? BORROWER_RUNNING
               : NOTHING;
}

static void add_to_view(struct view *view, const struct scheduler *scheduler,
                        const struct peer *peer, uint64_t now) {
    const struct record *other = &peer->record;
    enum obstacle obstacle = obstacle_of(scheduler, peer, now);
    if (obstacle != NOTHING)
        view->until = min_u64(view->until, binds_until(other));
    view->obstacle = obstacle > view->obstacle ? obstacle : view->obstacle;
    view->earlier_probe |= obstacle == PROBE && peer->id.slot < scheduler->id.slot;
    view->other_shares = true;
    view->contended |= other->contended_until > now;
    view->waiting |= is_waiting(other, now);
    view->guarantee_waiting |= is_waiting(other, now) && is_eligible(other, now);
    view->latency_sensitive |= (other->flags & LATENCY_SENSITIVE) && is_eligible(other, now);
    view->collective |= (other->flags & COLLECTIVE) != 0;
    view->guarantee_paused |= other->contended_until > now && is_eligible(other, now) &&
                              other->activity == IDLE && now - other->written_at < LEASE;
    view->best_effort_slots |= (uint32_t)(other->policy == BEST_EFFORT) << peer->id.slot;
}

static struct view view_of(const struct scheduler *scheduler, const struct snapshot *snapshot,
                           uint64_t now) {
    struct view view = {.until = now + LONGEST_YIELD};
    for (const struct peer *peer = snapshot->peers; peer < snapshot->peers + snapshot->count;
         peer++)
        if (peer->id.slot != scheduler->id.slot)
            add_to_view(&view, scheduler, peer, now);
    /* Borrowers run one at a time only so that a paused guarantee finds a short queue. */
    if (view.obstacle == BORROWER_RUNNING &&
        (!view.guarantee_paused || (scheduler->own.flags & COLLECTIVE)))
        view.obstacle = NOTHING;
    /* Includes inactive shares, or one that returns would rank last until the others catch up. */
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        view.most_borrowed = max_u64(view.most_borrowed, snapshot->totals[slot].borrowed);
    return view;
}

struct company scheduler_company(const struct scheduler *scheduler, const struct snapshot *snapshot,
                                 uint64_t now) {
    struct company company = {.alone_since = min_u64(scheduler->alone_since, now)};
    uint32_t running = 0;
    for (const struct peer *peer = snapshot->peers; peer < snapshot->peers + snapshot->count;
         peer++) {
        const struct record *other = &peer->record;
        if (peer->id.slot == scheduler->id.slot) {
            company.backlogged_siblings += peer->id.index != scheduler->id.index &&
                                           is_running(other, now) && (other->flags & BACKLOGGED);
            continue;
        }
        running |= (uint32_t)is_running(other, now) << peer->id.slot;
        if (other->activity != WAITING) /* it may have run between two steps of this process */
            company.alone_since = max_u64(company.alone_since, other->since);
        company.keeps_out |=
            is_waiting(other, now) && (scheduler->own.urgent || needs_whole_chip(other));
    }
    company.running_shares = (unsigned)__builtin_popcount(running);
    company.alone_since = running ? UINT64_MAX : company.alone_since;
    return company;
}

static void charge(struct scheduler *scheduler, struct share_totals share, struct demand demand,
                   uint64_t now) {
    struct record *own = &scheduler->own;
    own->eligible_at = max_u64(own->eligible_at, share.eligible_at);
    own->borrowed = max_u64(own->borrowed, share.borrowed);
    bool kept_waiting = own->activity == WAITING || now - scheduler->backlogged_at < CLAIM_LEASE;
    uint64_t saved = own->policy == BEST_EFFORT ? 0 : kept_waiting ? MAX_LAG : MAX_BURST;
    own->eligible_at = max_u64(own->eligible_at, now - min_u64(now, saved));
    if (scheduler->guaranteed) {
        own->eligible_at += demand.used * 100 / scheduler->cores;
    } else {
        own->eligible_at += demand.used * scheduler->starvation_factor;
        own->borrowed += demand.used;
    }
}

static void set_flag(struct record *record, enum record_flag flag, bool set) {
    record->flags = set ? record->flags | flag : record->flags & ~(uint64_t)flag;
}

/*
 * No call says that a stream waits for a peer. Late work behind a wait is taken to do so. An
 * eligible rank first gives the neighbours of its peers time to be held back too.
 */
static bool waits_for_peer(struct scheduler *scheduler, const struct view *view,
                           struct demand demand, struct company company, uint64_t now) {
    const struct record *own = &scheduler->own;
    if (demand.progressed_at > scheduler->gave_up_at)
        scheduler->gave_up_at = scheduler->fruitless_periods = 0;
    if (demand.stalled || !demand.overdue)
        return demand.stalled;
    uint64_t period_start = period_end(now) - PERIOD;
    if (!is_eligible(own, now) || view->obstacle != NOTHING)
        return true;
    if (own->activity == STALLED && (scheduler->gave_up_at >= period_start ||
                                     scheduler->fruitless_periods >= PEER_WAIT_PERIODS))
        return true;
    uint64_t left = (period_end(now) - own->eligible_at) * scheduler->cores / 100;
    uint64_t since = max_u64(max_u64(demand.progressed_at, period_start), company.alone_since);
    if (since > now || now - since < min_u64(left, MAX_PEER_WAIT))
        return false;
    scheduler->fruitless_periods++;
    scheduler->gave_up_at = now;
    return true;
}

static void end_probe(struct scheduler *scheduler, struct demand demand, struct company company,
                      unsigned shares, uint64_t now) {
    uint64_t alone = now - min_u64(now, max_u64(company.alone_since, scheduler->probe_changed_at));
    uint64_t spacing =
        max_u64(min_u64(alone, SLOWED_PROBE_LENGTH), PROBE_LENGTH) * shares *
        (scheduler->own.contended_until > now || demand.unmeasured ? SLOWED_PROBE_SPACING
                                                                   : PROBE_SPACING);
    scheduler->probe_changed_at = now;
    /* The jitter keeps two jobs from probing different chips at the same moment again and again. */
    scheduler->next_probe_at = now + spacing * (96 + now / US % 64) / 128;
    set_flag(&scheduler->own, PROBING, false);
}

static unsigned recent_shares(const struct snapshot *snapshot, unsigned own_slot) {
    uint32_t slots = 1U << own_slot;
    for (unsigned i = 0; i < snapshot->count; i++)
        slots |= 1U << snapshot->peers[i].id.slot;
    return (unsigned)__builtin_popcount(slots);
}

static bool probe_is_over(const struct scheduler *scheduler, const struct view *view,
                          struct demand demand, struct company company, uint64_t now) {
    uint64_t since = max_u64(company.alone_since, scheduler->probe_changed_at);
    uint64_t length = scheduler->own.contended_until > now ? SLOWED_PROBE_LENGTH : PROBE_LENGTH;
    if (((demand.unmeasured && demand.backlogged) ||
         (demand.hard_to_estimate && view->contended)) &&
        !is_capped(&scheduler->own, now))
        length = LONG_PROBE_LENGTH;
    bool ranks = demand.collective || (view->collective && company.running_shares > 0);
    return (since <= now && now - since >= length && demand.sampled_at > since) ||
           now - scheduler->probe_changed_at >= (ranks ? PEER_PROBE_TIMEOUT : PROBE_TIMEOUT) ||
           (!demand.busy && !demand.wanted) || demand.stalled;
}

/* Under contention, work that is hard to estimate runs alone, where its charge is exact. */
static bool takes_turns(const struct scheduler *scheduler, const struct view *view,
                        struct demand demand, uint64_t now) {
    if (scheduler->starvation_factor) /* an estimate will not do at such a price */
        return true;
    return demand.hard_to_estimate && !demand.collective && !view->collective &&
           !scheduler->own.urgent && (view->contended || scheduler->own.contended_until > now);
}

/* Beside neighbours a charge is an estimate. It matters to a share that queues, or is held back. */
static bool needs_probe(const struct scheduler *scheduler, const struct view *view,
                        struct demand demand, struct company company, uint64_t now) {
    const struct record *own = &scheduler->own;
    bool near_cap = own->policy == FIXED_SHARE && own->eligible_at > now;
    return company.running_shares > 0 && now >= scheduler->next_probe_at &&
           (demand.unmeasured || now - demand.sampled_at >= PERIOD) &&
           (demand.backlogged || near_cap || view->contended) && !own->urgent;
}

/*
 * The factor at which a starved share is charged for overtaking a guarantee, or 0 if it may not.
 * Without a charge, a few starved shares with long launches could take the whole chip.
 */
static uint64_t starvation_factor(const struct scheduler *scheduler, const struct view *view,
                                  uint64_t now) {
    const struct record *own = &scheduler->own;
    if (view->obstacle != GUARANTEE || own->policy != BEST_EFFORT || own->activity != WAITING ||
        now - own->since < STARVED_AFTER || own->eligible_at > now)
        return 0;
    uint32_t slots = view->best_effort_slots | 1U << scheduler->id.slot;
    return (uint64_t)__builtin_popcount(slots) * 100 / STARVATION_CORES;
}

/* Whether a launch may start. If one is wanted, this also chooses how its work is charged. */
static bool admits(struct scheduler *scheduler, const struct view *view, struct demand demand,
                   uint64_t now) {
    const struct record *own = &scheduler->own;
    if ((own->flags & PROBING) && !takes_turns(scheduler, view, demand, now))
        return view->obstacle != URGENT_WORK;
    uint64_t factor = starvation_factor(scheduler, view, now);
    bool admitted = !is_capped(own, now) && (view->obstacle == NOTHING || factor);
    if (admitted && demand.wanted) {
        scheduler->guaranteed = is_eligible(own, now);
        scheduler->starvation_factor = factor;
    }
    /* Stalled work may be waiting for something that the host does only after this launch. */
    return admitted || demand.escape_due;
}

static void set_activity(struct scheduler *scheduler, enum activity activity, uint64_t now) {
    struct record *own = &scheduler->own;
    if (own->activity == activity)
        return;
    if (own->activity == IDLE)
        scheduler->brief_pauses = now - own->since < BRIEF_PAUSE;
    own->activity = (uint8_t)activity;
    own->since = now;
}

static void update_claim(struct scheduler *scheduler, const struct view *view, struct demand demand,
                         bool held_back, uint64_t now) {
    struct record *own = &scheduler->own;
    bool behind = is_eligible(own, now) && own->eligible_at + MAX_BURST + PERIOD < now;
    if (demand.slowed || (behind && view->other_shares))
        own->contended_until = now + RECENT;
    if (view->obstacle == BORROWER_RUNNING && demand.wanted)
        own->contended_until = max_u64(own->contended_until, now + LEASE);
    uint64_t saved = own->contended_until > now ? MAX_LAG : MAX_BURST;
    own->borrowed =
        max_u64(own->borrowed, view->most_borrowed - min_u64(view->most_borrowed, saved));
    if (own->activity != IDLE && (demand.backlogged || held_back))
        scheduler->backlogged_at = now;
    set_flag(own, BACKLOGGED,
             now - scheduler->backlogged_at < BRIEF_PAUSE &&
                 (own->activity != IDLE || scheduler->brief_pauses));
}

static enum sharing_mode mode_of(const struct scheduler *scheduler, const struct view *view,
                                 uint64_t now) {
    const struct record *own = &scheduler->own;
    if (scheduler->starvation_factor)
        return SINGLE_LAUNCH;
    if ((view->latency_sensitive && !own->urgent) ||
        (view->guarantee_paused && !scheduler->guaranteed && !(own->flags & COLLECTIVE)))
        return SHORT_BATCHES;
    if (own->policy == FIXED_SHARE || view->contended || own->contended_until > now)
        return CONTENDED;
    return view->other_shares ? CONCURRENT : ALONE;
}

struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now) {
    struct record *own = &scheduler->own;
    struct company company = scheduler_company(scheduler, snapshot, now);
    scheduler->alone_since = company.alone_since;
    scheduler->idle_at = own->activity == IDLE ? now : scheduler->idle_at;
    charge(scheduler, snapshot->totals[scheduler->id.slot], demand, now);
    set_flag(own, COLLECTIVE, demand.collective);
    own->urgent =
        (own->flags & LATENCY_SENSITIVE) && is_eligible(own, now) && (demand.wanted || demand.busy);
    struct view view = view_of(scheduler, snapshot, now);

    if (view.earlier_probe) /* both began at once; this one tries again afterwards */
        set_flag(own, PROBING, false);
    if ((own->flags & PROBING) && probe_is_over(scheduler, &view, demand, company, now))
        end_probe(scheduler, demand, company, recent_shares(snapshot, scheduler->id.slot), now);
    bool admitted = admits(scheduler, &view, demand, now);
    bool turns = takes_turns(scheduler, &view, demand, now) && !demand.escape_due;
    bool needs_turn = turns && (company.running_shares > 0 || view.guarantee_waiting);
    if (admitted && demand.wanted && !(own->flags & PROBING) &&
        (turns ? needs_turn && now - scheduler->probe_changed_at >= TURN_GAP
               : needs_probe(scheduler, &view, demand, company, now))) {
        set_flag(own, PROBING, true);
        scheduler->probe_changed_at = now;
    }
    if (!admitted && !demand.busy)
        set_flag(own, PROBING, false);
    /* Such work cannot be timed unless the neighbours have drained before it. */
    bool awaits_drain =
        (turns || (demand.hard_to_estimate && !demand.collective)) && company.running_shares > 0;
    bool may_launch = admitted && !(own->flags & PROBING ? awaits_drain : needs_turn);

    bool resumes =
        own->activity == WAITING || (own->activity == IDLE && own->contended_until > now);
    if (demand.busy)
        set_activity(scheduler,
                     waits_for_peer(scheduler, &view, demand, company, now) ? STALLED : RUNNING,
                     now);
    else
        set_activity(scheduler, !demand.wanted ? IDLE : may_launch ? RUNNING : WAITING, now);
    update_claim(scheduler, &view, demand, !may_launch || resumes, now);
    uint64_t until = is_capped(own, now) ? now + LONGEST_SLEEP
                     : admitted          ? now + TURN_GAP
                                         : view.until;
    return (struct decision){.may_launch = may_launch,
                             .probing = own->flags & PROBING,
                             .awaited = view.waiting,
                             .until = min_u64(until, period_end(now)),
                             .mode = mode_of(scheduler, &view, now)};
}
