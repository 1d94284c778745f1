#include "neighbours.h"

#define SPARE_MARGIN (10 * MS) /* how far one user of spare time may get ahead of another */
#define STARVED_AFTER (800 * MS)

uint64_t period_end(uint64_t now) {
    return (now / PERIOD + 1) * PERIOD;
}

bool is_eligible(const struct record *record, uint64_t now) {
    return record->policy != BEST_EFFORT && record->eligible_at < period_end(now);
}

bool is_capped(const struct record *record, uint64_t now) {
    return record->policy == FIXED_SHARE && !is_eligible(record, now);
}

bool is_waiting(const struct record *record, uint64_t now) {
    return record->activity == WAITING && now - record->written_at < LEASE &&
           !is_capped(record, now);
}

bool is_starved(const struct record *record, uint64_t now) {
    return record->policy == BEST_EFFORT && !is_loan(record) && record->activity == WAITING &&
           now - record->since >= STARVED_AFTER && record->eligible_at <= now;
}

/* The time until which the record binds its neighbours. */
static uint64_t binds_until(const struct record *record) {
    if (record->activity == STALLED)
        return 0;
    return record->activity == IDLE ? record->since + BRIEF_PAUSE
                                    : record->written_at + CLAIM_LEASE;
}

static bool is_running(const struct record *record, uint64_t now) {
    return record->activity == RUNNING && now < binds_until(record);
}

/* Whether the process would get more done if its neighbours were held back. */
static bool claims(const struct record *record, uint64_t now) {
    return record->contended_until > now && (record->flags & BACKLOGGED);
}

/*
 * A share that is ahead of the clock may finish its guaranteed time side by side. A rank cannot
 * count on that, because it needs all its chips at once. Between two ranks, the margin keeps the
 * error of an estimate on one chip from stopping a job on all.
 */
static bool claims_guarantee(const struct record *own, const struct record *other, uint64_t now) {
    if (!is_eligible(other, now) || !claims(other, now))
        return false;
    if (!(other->flags & COLLECTIVE))
        return other->eligible_at < now + SPARE_MARGIN;
    return !(own->flags & COLLECTIVE) || other->eligible_at + PERIOD < now;
}

/*
 * Of two eligible shares, a saturating one yields to a light one that has used less of its
 * guarantee. Two saturating ones stay within a period of each other, and so share any shortfall.
 */
static bool yields_although_eligible(const struct record *own, const struct record *other,
                                     uint64_t now) {
    if (!(own->flags & SATURATING) || (other->flags & COLLECTIVE))
        return false;
    return other->flags & SATURATING ? other->eligible_at + PERIOD < min_u64(own->eligible_at, now)
                                     : other->eligible_at < own->eligible_at;
}

static enum obstacle obstacle_in_spare_time(const struct peer *self, const struct peer *peer,
                                            uint64_t now) {
    const struct record *own = &self->record, *other = &peer->record;
    /* Ranks claim no spare time: two jobs could each win one chip, and then neither would run. */
    if (other->policy == FIXED_SHARE || (other->flags & COLLECTIVE) || other->activity == IDLE)
        return NOTHING;
    if ((claims(other, now) || is_waiting(other, now)) &&
        other->borrowed + SPARE_MARGIN < own->borrowed)
        return SPARE_USER_BEHIND;
    bool goes_first = own->activity != RUNNING || peer->id.slot < self->id.slot;
    return other->activity == RUNNING && (other->flags & BACKLOGGED) && goes_first
               ? SPARE_USER_RUNNING
               : NOTHING;
}

/* An owner's request may have several steps, and would otherwise wait for a borrower at each. */
static bool keeps_borrowers_out(const struct record *owner, uint64_t now) {
    if (owner->activity == IDLE)
        return (owner->flags & PAUSES_BRIEFLY) && !is_capped(owner, now);
    return owner->activity == RUNNING || is_waiting(owner, now);
}

/*
 * Borrowers run one at a time, so that an owner finds one launch in flight. Ranks do not wait for
 * each other: two jobs could each win one chip, and then neither would run.
 */
static enum obstacle obstacle_of_borrower(const struct peer *self, const struct peer *peer,
                                          uint64_t now) {
    const struct record *own = &self->record, *other = &peer->record;
    if (!is_loan(other))
        return keeps_borrowers_out(other, now) ? OWNER_WORK : NOTHING;
    if (other->activity == IDLE || (own->flags & other->flags & COLLECTIVE))
        return NOTHING;
    bool runs = own->activity == RUNNING, lower_slot = peer->id.slot < self->id.slot;
    if (other->activity == RUNNING)
        return !runs || lower_slot ? SPARE_USER_RUNNING : NOTHING;
    bool behind = runs ? other->borrowed + SPARE_MARGIN < own->borrowed
                       : other->borrowed < own->borrowed + lower_slot;
    return behind ? SPARE_USER_BEHIND : NOTHING;
}

static enum obstacle obstacle_of(const struct peer *self, const struct peer *peer, uint64_t now) {
    const struct record *own = &self->record, *other = &peer->record;
    if (is_loan(own) && binds_until(other) > now)
        return obstacle_of_borrower(self, peer, now);
    if (binds_until(other) <= now || own->urgent > other->urgent)
        return NOTHING;
    if (other->urgent > own->urgent)
        return URGENT_WORK;
    if (other->flags & PROBING)
        return PROBE;
    if (is_eligible(own, now))
        return claims_guarantee(own, other, now) && yields_although_eligible(own, other, now)
                   ? GUARANTEE
                   : NOTHING;
    return claims_guarantee(own, other, now) ? GUARANTEE : obstacle_in_spare_time(self, peer, now);
}

/* The order of turns. */
static bool goes_before(const struct record *one, const struct record *other, uint64_t now) {
    if (is_starved(one, now) != is_starved(other, now))
        return is_starved(one, now);
    if (is_eligible(one, now) != is_eligible(other, now))
        return is_eligible(one, now);
    return is_eligible(one, now) ? one->eligible_at < other->eligible_at
                                 : one->borrowed < other->borrowed;
}

static void add_neighbour(struct neighbours *all, const struct peer *self, const struct peer *peer,
                          uint64_t now) {
    const struct record *other = &peer->record;
    enum obstacle obstacle = obstacle_of(self, peer, now);
    if (obstacle != NOTHING)
        all->until = min_u64(all->until, binds_until(other));
    all->obstacle = obstacle > all->obstacle ? obstacle : all->obstacle;
    all->earlier_probe |= obstacle == PROBE && peer->id.slot < self->id.slot;
    /* It may have run between two steps of this process. */
    all->changed_at = max_u64(all->changed_at, other->since);
    all->any_flags |= other->flags;
    all->all_flags &= other->flags;
    all->contended |= other->contended_until > now;
    all->waiting |= is_waiting(other, now);
    all->next_is_waiting |= is_waiting(other, now) && now < binds_until(other) &&
                            goes_before(other, &self->record, now);
    all->best_effort_slots |= (uint32_t)(other->policy == BEST_EFFORT) << peer->id.slot;
    if (is_eligible(other, now)) {
        all->guarantee_waiting |= is_waiting(other, now);
        all->latency_sensitive |= (other->flags & LATENCY_SENSITIVE) != 0;
        all->guarantee_paused |= other->contended_until > now && other->activity == IDLE &&
                                 now - other->written_at < LEASE;
    }
}

/* A borrower's kernel only keeps an owner's launches from being timed. */
static void add_borrower(struct neighbours *all, const struct record *other, uint64_t now) {
    all->changed_at = max_u64(all->changed_at, other->since);
    all->loan_running |= is_running(other, now);
    all->loan_active |= is_running(other, now) || is_waiting(other, now);
}

static uint64_t wanted_cores(const struct record *record, uint64_t now) {
    uint64_t cores = min_u64(record->flags >> WANTED_CORES_SHIFT & UINT8_MAX, 100);
    return now - record->written_at < LEASE ? cores : 0;
}

struct neighbours neighbours_of(const struct peer *self, const struct snapshot *snapshot,
                                uint64_t now) {
    struct neighbours all = {.until = UINT64_MAX, .all_flags = UINT64_MAX};
    uint32_t slots = 0, running_slots = 0;
    uint64_t cores[CHIP_SLOTS] = {0};
    bool loan = is_loan(&self->record);
    for (const struct peer *peer = snapshot->peers; peer < snapshot->peers + snapshot->count;
         peer++) {
        bool running = is_running(&peer->record, now);
        if (peer->id.slot != self->id.slot && !loan && is_loan(&peer->record)) {
            add_borrower(&all, &peer->record, now);
        } else if (peer->id.slot != self->id.slot) {
            add_neighbour(&all, self, peer, now);
            cores[peer->id.slot] = max_u64(cores[peer->id.slot], wanted_cores(&peer->record, now));
            slots |= 1U << peer->id.slot;
            running_slots |= (uint32_t)running << peer->id.slot;
        } else if (peer->id.index != self->id.index) {
            all.backlogged_siblings += running && (peer->record.flags & BACKLOGGED);
        }
    }
    all.shares = (unsigned)__builtin_popcount(slots);
    all.running_shares = (unsigned)__builtin_popcount(running_slots);
    /* Shares use spare time one at a time only so that a paused guarantee finds a short queue. */
    if (all.obstacle == SPARE_USER_RUNNING && !loan &&
        (!all.guarantee_paused || (self->record.flags & COLLECTIVE)))
        all.obstacle = NOTHING;
    /* Includes inactive shares, or one that returns would rank last until the others catch up. */
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++) {
        if (snapshot->totals[slot].loan == loan)
            all.most_borrowed = max_u64(all.most_borrowed, snapshot->totals[slot].borrowed);
        all.wanted_cores += cores[slot];
    }
    return all;
}
