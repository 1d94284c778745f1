#include "turns.h"

#define TURN (20 * MS)       /* a hand-over leaves the chip idle for about 1% of this */
#define WOKEN_TURN (5 * MS)  /* before one woken tenant gives way to another */
#define CREDIT (100 * MS)    /* how far a share may fall behind by idling, or get ahead in a turn */
#define MAX_LAG (1 * SECOND) /* how far it may fall behind by waiting */
#define STARVED_AFTER (800 * MS)
#define RESCUE_CORES 1 /* the most that all starved shares together take from the others */
#define LINGER (300 * US)
#define BRIEF_PAUSE (2 * MS)
#define HAND_OVER (1 * MS) /* the most that one is charged as */
#define LONGEST_SLEEP (25 * MS)

enum standing { STARVED, WOKEN, IN_CREDIT, BORROWER, CAPPED };

/* What the board says about the others. */
struct view {
    struct contender next; /* the waiter with the best claim, if `waiter` is set */
    const struct contender *waiter, *holder;
    bool company, contended, pausing;
    uint32_t best_effort_slots; /* a bit for each */
    uint64_t earliest_due, most_borrowed, last_change;
};

struct turn turn_new(struct seat seat, enum policy policy, uint64_t cores) {
    /* A cap of the whole chip is no cap. */
    policy = policy == FIXED_SHARE && cores >= 100 ? ELASTIC : policy;
    return (struct turn){.seat = seat, .cores = least(cores, 100), .own.policy = (uint8_t)policy};
}

static enum standing standing_of(const struct record *record, uint64_t now) {
    if (record->policy == BEST_EFFORT)
        return now - record->since >= STARVED_AFTER && record->due <= now ? STARVED : BORROWER;
    if (record->due <= now)
        return record->woken ? WOKEN : IN_CREDIT;
    return record->policy == ELASTIC ? BORROWER : CAPPED;
}

static uint64_t place_among_equals(const struct record *record, enum standing standing) {
    return standing <= WOKEN      ? record->since
           : standing == BORROWER ? record->borrowed
                                  : record->due;
}

static bool goes_before(const struct contender *one, const struct contender *other, uint64_t now) {
    enum standing standing = standing_of(&one->record, now);
    if (standing != standing_of(&other->record, now))
        return standing < standing_of(&other->record, now);
    uint64_t place = place_among_equals(&one->record, standing);
    if (place != place_among_equals(&other->record, standing))
        return place < place_among_equals(&other->record, standing);
    if (one->record.since != other->record.since)
        return one->record.since < other->record.since;
    return one->seat.slot * SLOT_RECORDS + one->seat.index <
           other->seat.slot * SLOT_RECORDS + other->seat.index;
}

static void consider(struct view *view, const struct turn *turn, const struct contender *entry,
                     uint64_t now) {
    struct contender other = *entry;
    if (other.seat.slot == turn->seat.slot) { /* our own figures are the share's latest */
        other.record.due = turn->own.due;
        other.record.borrowed = turn->own.borrowed;
    }
    const struct record *record = &other.record;
    view->company |= other.seat.slot != turn->seat.slot;
    view->contended |= record->contended_until > now;
    view->best_effort_slots |= (uint32_t)(record->policy == BEST_EFFORT) << other.seat.slot;
    view->last_change = most(view->last_change, record->since);
    if (now - record->stamp >= LEASE || record->activity == STALLED)
        return;
    if (record->activity == IDLE) {
        view->pausing |= record->policy != BEST_EFFORT && other.seat.slot != turn->seat.slot;
        return;
    }
    if (record->policy != BEST_EFFORT && other.seat.slot != turn->seat.slot)
        view->earliest_due = least(view->earliest_due, record->due);
    if (record->activity == HOLDING) {
        view->holder = entry;
    } else if (standing_of(record, now) != CAPPED &&
               (!view->waiter || goes_before(&other, &view->next, now))) {
        view->waiter = entry;
        view->next = other;
    }
}

static struct view view_of(const struct turn *turn, const struct board *board, uint64_t now) {
    struct view view = {.contended = turn->own.contended_until > now, .earliest_due = UINT64_MAX};
    for (const struct contender *entry = board->contenders;
         entry < board->contenders + board->count; entry++)
        if (entry->seat.slot != turn->seat.slot || entry->seat.index != turn->seat.index)
            consider(&view, turn, entry, now);
    /* Of absent shares too, or one that returns would rank last for as long as it once borrowed. */
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        view.most_borrowed = most(view.most_borrowed, board->balances[slot].borrowed);
    return view;
}

/* Light tenants run side by side: a turn would keep the chip idle while their host code runs. */
static bool taking_turns(const struct turn *turn, const struct view *view) {
    return turn->own.policy == FIXED_SHARE || (view->company && view->contended);
}

static bool holds(const struct turn *turn) {
    return turn->own.activity == HOLDING || turn->own.activity == STALLED;
}

static void settle_accounts(struct turn *turn, struct balance share, uint64_t now) {
    struct record *own = &turn->own;
    own->due = most(own->due, share.due);
    own->borrowed = most(own->borrowed, share.borrowed);
    if (own->due + MAX_LAG < now)
        own->due = now - MAX_LAG;
    /* Neither stalled work nor a process that was stopped beyond its lease kept anybody out. */
    uint64_t held = own->activity == HOLDING ? least(now - turn->charged_at, LEASE) : 0;
    uint64_t charge = turn->paid ? held * 100 / turn->cores : held * turn->rescue_price;
    /* Beside another holder the time may have gone on queueing, so it makes no debt. */
    own->due += turn->overlaps ? least(charge, most(own->due, now) - own->due) : charge;
    own->borrowed += turn->paid ? 0 : held;
    turn->charged_at = now;
}

static void become(struct turn *turn, enum activity activity, uint64_t now) {
    turn->own.activity = (uint8_t)activity;
    turn->own.since = now;
}

static bool in_credit(const struct turn *turn, uint64_t now) {
    return turn->own.policy != BEST_EFFORT && turn->own.due <= now;
}

static void begin_turn(struct turn *turn, uint64_t now) {
    turn->paid = in_credit(turn, now);
    turn->rescue_price = turn->drained_at = 0;
    become(turn, HOLDING, now);
}

/* Whether the process would be chosen if it were waiting, as `record` describes it. */
static bool is_next(const struct turn *turn, struct record record, const struct view *view,
                    uint64_t now) {
    if (standing_of(&record, now) == CAPPED)
        return false;
    return !taking_turns(turn, view) || !view->waiter ||
           goes_before(&(struct contender){turn->seat, record}, &view->next, now);
}

static bool must_give_way(const struct turn *turn, const struct view *view, uint64_t now) {
    if (!taking_turns(turn, view))
        return false;
    if (view->holder) /* they ran side by side until now */
        return true;
    enum standing standing = view->waiter ? standing_of(&view->next.record, now) : CAPPED;
    if (standing == WOKEN && turn->own.woken)
        return now - turn->own.since >= WOKEN_TURN;
    return standing <= WOKEN || (standing == IN_CREDIT && !turn->paid);
}

static bool turn_is_over(const struct turn *turn, uint64_t now) {
    return now - turn->own.since >= TURN || (turn->paid && turn->own.due > now + CREDIT);
}

/* A holder that would be chosen again starts its next turn without draining the chip. */
static bool carries_on(struct turn *turn, const struct view *view, uint64_t now) {
    if (must_give_way(turn, view, now))
        return false;
    if (!turn_is_over(turn, now))
        return true;
    struct record as_waiter = turn->own;
    as_waiter.woken = false;
    as_waiter.since = now;
    if (!is_next(turn, as_waiter, view, now))
        return false;
    turn->own.woken = false;
    begin_turn(turn, now);
    return true;
}

/* Whoever lets go between two bursts must then wait for a neighbour to drain the chip. */
static bool lingers(const struct turn *turn, const struct view *view, uint64_t now) {
    bool expects_more = turn->brief_pauses && turn->paid && !must_give_way(turn, view, now);
    return now - turn->drained_at < (expects_more ? BRIEF_PAUSE : LINGER);
}

static struct verdict claim(struct turn *turn, const struct view *view, uint64_t now) {
    turn->claiming = false;
    if (view->holder) { /* both may back off; the better one then claims again */
        turn->own.activity = WAITING;
        return (struct verdict){.action = LOOK};
    }
    turn->drained_at = 0;
    become(turn, HOLDING, now); /* still paid, although the hand-over may have used up the credit */
    return (struct verdict){.action = LAUNCH};
}

static struct verdict hold(struct turn *turn, const struct view *view, struct demand demand,
                           uint64_t now) {
    turn->own.activity = demand.stalled ? STALLED : HOLDING;
    if (demand.busy)
        turn->drained_at = 0;
    else if (turn->drained_at == 0)
        turn->drained_at = now;
    /* Stalled work may be waiting for something that the host does only after this launch. */
    if (demand.wanted && (demand.overdue || (demand.room && carries_on(turn, view, now))))
        return (struct verdict){.action = LAUNCH};
    if (demand.busy || (!demand.wanted && lingers(turn, view, now)))
        return (struct verdict){.action = HOLD};
    turn->own.woken = false;
    become(turn, demand.wanted ? WAITING : IDLE, now);
    return (struct verdict){.action = LOOK};
}

static void wake_up(struct turn *turn, const struct view *view, uint64_t now) {
    struct record *own = &turn->own;
    turn->brief_pauses = now - turn->drained_at < BRIEF_PAUSE;
    own->woken = !turn->brief_pauses;
    /* If the others have fallen further behind, it joins them, or it would wait for them all. */
    own->due = most(own->due, least(now - least(now, CREDIT), view->earliest_due));
    if (own->borrowed + CREDIT < view->most_borrowed)
        own->borrowed = view->most_borrowed - CREDIT;
    become(turn, WAITING, now);
}

/* Unpaid, the turns of a few starved tenants with long launches would add up to the whole chip. */
static uint64_t rescue_price(const struct turn *turn, const struct view *view, uint64_t now) {
    if (standing_of(&turn->own, now) != STARVED || view->earliest_due > now)
        return 0;
    uint32_t slots = view->best_effort_slots | 1U << turn->seat.slot;
    return (uint64_t)__builtin_popcount(slots) * 100 / RESCUE_CORES;
}

static struct verdict wait_in_line(struct turn *turn, const struct view *view, uint64_t now) {
    struct record *own = &turn->own;
    if (!taking_turns(turn, view)) {
        begin_turn(turn, now);
        return (struct verdict){.action = LAUNCH};
    }
    if (!view->holder && is_next(turn, *own, view, now)) {
        /* Somebody must pay for the hand-over, or more time would be sold than there is. */
        uint64_t free_since = most(most(view->last_change, own->since), least(own->due, now));
        turn->charged_at = now - least(now - free_since, HAND_OVER);
        turn->paid = in_credit(turn, now);
        turn->rescue_price = rescue_price(turn, view, now);
        turn->claiming = true;
        own->activity = HOLDING;
        return (struct verdict){.action = LOOK};
    }
    struct verdict verdict = {.action = SLEEP, .until = now + LONGEST_SLEEP};
    const struct contender *ahead = view->holder ? view->holder : view->waiter;
    if (ahead)
        verdict.until = least(verdict.until, ahead->record.stamp + LEASE);
    if (own->policy == FIXED_SHARE && own->due > now)
        verdict.until = least(verdict.until, own->due);
    return verdict;
}

static struct verdict decide(struct turn *turn, const struct view *view, struct demand demand,
                             uint64_t now) {
    if (turn->claiming)
        return claim(turn, view, now);
    if (holds(turn))
        return hold(turn, view, demand, now);
    if (!demand.wanted)
        return (struct verdict){.action = REST};
    if (turn->own.activity == WAITING)
        return wait_in_line(turn, view, now);
    wake_up(turn, view, now);
    /* It may sleep only once it has been seen to wait: a holder might leave without waking it. */
    struct verdict verdict = wait_in_line(turn, view, now);
    if (verdict.action == SLEEP)
        verdict.action = LOOK;
    return verdict;
}

static enum setting setting_of(const struct turn *turn, const struct view *view) {
    if (!taking_turns(turn, view))
        return view->company ? SIDE_BY_SIDE : ALONE;
    return (view->pausing && !turn->paid) || turn->rescue_price ? STANDING_IN : IN_TURNS;
}

struct verdict turn_step(struct turn *turn, const struct board *board, struct demand demand,
                         uint64_t now) {
    settle_accounts(turn, board->balances[turn->seat.slot], now);
    /* Wall time measures a cap only while nobody else runs. */
    if (demand.queued || (demand.wanted && turn->own.policy == FIXED_SHARE))
        turn->own.contended_until = now + RECENT;
    struct view view = view_of(turn, board, now);
    turn->overlaps = view.holder != NULL;
    struct verdict verdict = decide(turn, &view, demand, now);
    if ((verdict.action == SLEEP || verdict.action == REST) && !view.holder)
        verdict.wake = view.waiter;
    verdict.setting = setting_of(turn, &view);
    return verdict;
}
