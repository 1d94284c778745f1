#include "probe.h"

/* A probe wastes cores only if kernels could have overlapped, so a slowed process probes longer. */
#define PROBE_LENGTH (4 * MS)
#define SLOWED_PROBE_LENGTH (12 * MS)
#define LONG_PROBE_LENGTH (20 * MS)
#define PROBE_TIMEOUT (500 * MS)
#define PEER_PROBE_TIMEOUT (40 * MS) /* a held rank may never drain */

/* All the probes of a chip take one part in so many of its time. */
enum { USUAL_SPACING = 100, SLOWED_SPACING = 12 };

static bool is_slowed(const struct situation *at) {
    return at->own->contended_until > at->now;
}

static bool has_ranks(const struct situation *at) {
    return (at->own->flags | at->neighbours.any_flags) & COLLECTIVE;
}

/* If every process can fill the chip and their kernels do not overlap, turns waste nothing. */
static bool gains_nothing_side_by_side(const struct situation *at) {
    return (at->own->flags & at->neighbours.all_flags & SATURATING) &&
           ((at->own->flags | at->neighbours.any_flags) & SERIALISED);
}

bool takes_turns(const struct situation *at) {
    return (at->demand.hard_to_estimate || gains_nothing_side_by_side(at)) && !has_ranks(at) &&
           !at->own->urgent && (at->neighbours.contended || is_slowed(at));
}

static uint64_t length_of(const struct situation *at) {
    const struct demand *demand = &at->demand;
    if (!is_capped(at->own, at->now) &&
        ((demand->unmeasured && demand->backlogged) || takes_turns(at)))
        return LONG_PROBE_LENGTH;
    return is_slowed(at) ? SLOWED_PROBE_LENGTH : PROBE_LENGTH;
}

static uint64_t time_alone(const struct probe *probe, const struct situation *at) {
    return at->now - min_u64(at->now, max_u64(at->company.alone_since, probe->changed_at));
}

static bool is_over(const struct probe *probe, const struct situation *at) {
    const struct demand *demand = &at->demand;
    uint64_t alone = time_alone(probe, at);
    /* A turn need not give a sample, because its charge does not depend on one. */
    bool served = demand->sampled_at > at->now - alone || !demand->backlogged ||
                  (!demand->busy && takes_turns(at));
    bool ranks = demand->collective || (has_ranks(at) && at->company.running_shares > 0);
    /* An overdue rank may be waiting for a peer that another job's probe holds back. */
    return (alone >= length_of(at) && served) ||
           at->now - probe->changed_at >= (ranks ? PEER_PROBE_TIMEOUT : PROBE_TIMEOUT) ||
           (!demand->busy && !demand->wanted) || demand->stalled || (demand->overdue && alone > 0);
}

/* A job stops on all its chips if it is held on one, so its neighbours all probe at one moment. */
static bool is_beside_ranks(const struct situation *at) {
    return has_ranks(at) && !at->demand.collective;
}

static uint64_t next_probe_at(const struct probe *probe, const struct situation *at) {
    if (probe->length == 0)
        return 0;
    if (is_beside_ranks(at)) {
        uint64_t interval = (at->demand.unmeasured ? 2 : 8) * PERIOD;
        return (probe->changed_at / interval + 1) * interval;
    }
    bool often = is_slowed(at) || at->demand.unmeasured;
    uint64_t pause =
        probe->length * (at->neighbours.shares + 1) * (often ? SLOWED_SPACING : USUAL_SPACING);
    /* The jitter keeps two jobs from probing different chips at the same moment again and again. */
    return probe->changed_at + pause * (96 + probe->changed_at / US % 64) / 128;
}

void probe_continue(struct probe *probe, const struct situation *at) {
    if (at->neighbours.earlier_probe) /* both began at once; this one tries again afterwards */
        probe->active = false;
    if (probe->active && is_over(probe, at))
        *probe = (struct probe){
            .changed_at = at->now,
            .length = max_u64(min_u64(time_alone(probe, at), SLOWED_PROBE_LENGTH), PROBE_LENGTH)};
}

/* Beside neighbours a charge is an estimate. It matters to a share that queues, or is held back. */
static bool is_due(const struct probe *probe, const struct situation *at) {
    const struct record *own = at->own;
    bool near_cap = own->policy == FIXED_SHARE && own->eligible_at > at->now;
    bool matters = own->urgent ? near_cap || (own->flags & SATURATING)
                               : near_cap || at->demand.backlogged || at->neighbours.contended;
    return matters && at->company.running_shares > 0 && at->now >= next_probe_at(probe, at) &&
           (at->demand.unmeasured || at->now - at->demand.sampled_at >= PERIOD);
}

bool probe_admits(struct probe *probe, const struct situation *at, bool turns, bool exact) {
    bool crowded = at->company.running_shares > 0;
    bool needs_turn =
        turns && (crowded || at->neighbours.guarantee_waiting || at->neighbours.next_is_waiting);
    if (at->demand.wanted && !probe->active &&
        (turns ? needs_turn && !at->neighbours.next_is_waiting &&
                     at->now - probe->changed_at >= TURN_GAP
               : is_due(probe, at)))
        *probe = (struct probe){.active = true, .changed_at = at->now};
    if (!probe->active)
        return !needs_turn;
    /*
     * A long launch can be timed only if the neighbours have drained, and a rank drains slowly. The
     * turn before may have ended with long kernels, which are charged only while they run alone.
     */
    return !crowded || !(exact || turns || is_beside_ranks(at) ||
                         (at->demand.hard_to_estimate && !at->demand.collective));
}
