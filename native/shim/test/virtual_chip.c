#include "virtual_chip.h"

#define TICK (50 * US)

static uint64_t now = 100 * SECOND, chip_free_at;
static struct record files[CHIP_SLOTS][SLOT_RECORDS];
static size_t records_in[CHIP_SLOTS];

static void seat_all(struct actor *actors) {
    struct seat seat = {UINT8_MAX, 0};
    for (struct actor *actor = actors; actor->kernel; actor++) {
        seat = actor->sibling ? (struct seat){seat.slot, seat.index + 1}
                              : (struct seat){(uint8_t)(seat.slot + 1), 0};
        records_in[seat.slot] = seat.index + 1U;
        if (actor->pace.kernel_length == 0) {
            actor->turn = turn_new(seat, actor->policy, actor->cores);
            actor->pace = pace_new();
        }
        actor->busy = 0;
        actor->longest_wait = actor->turns = 0;
    }
}

static void launch(struct actor *actor, uint64_t end_of_play) {
    uint64_t count = pace_open(&actor->pace, actor->verdict.setting, now);
    if (actor->burst)
        count = least(count, actor->burst - actor->launched);
    uint64_t start = most(now, chip_free_at);
    if (actor->wants_at)
        actor->longest_wait = most(actor->longest_wait, start - actor->wants_at);
    chip_free_at = start + count * actor->kernel;
    actor->busy += (double)(least(chip_free_at, end_of_play) - least(start, end_of_play));
    actor->ends[actor->pace.next % MAX_BATCHES] = chip_free_at;
    pace_close(&actor->pace, (struct batch){now, now, count, false});
    actor->launched = actor->burst ? (actor->launched + count) % actor->burst : 0;
    actor->wants_at = actor->burst && actor->launched == 0 ? chip_free_at + actor->pause : now;
}

static void decide(struct actor *actor) {
    static struct board board;
    unsigned finished = 0;
    while (finished < pace_in_flight(&actor->pace) &&
           actor->ends[(actor->pace.oldest + finished) % MAX_BATCHES] <= now)
        finished++;
    pace_observe(&actor->pace, finished, now);
    board.count = 0;
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        board_add(&board, slot, files[slot], records_in[slot] * sizeof(struct record), now);
    struct demand demand = pace_demand(&actor->pace, false, actor->verdict.setting, now);
    demand.wanted = now >= actor->wants_at;
    bool held = actor->turn.own.activity == HOLDING;
    actor->verdict = turn_step(&actor->turn, &board, demand, now);
    actor->turns += !held && actor->turn.own.activity == HOLDING;
    files[actor->turn.seat.slot][actor->turn.seat.index] = record_sealed(actor->turn.own, now);
}

static void act(struct actor *actor, struct actor *all, uint64_t end_of_play) {
    do {
        decide(actor);
        if (actor->verdict.action == LAUNCH)
            launch(actor, end_of_play);
    } while (actor->verdict.action == LAUNCH || actor->verdict.action == LOOK);
    actor->wakes_at = actor->verdict.action == HOLD    ? now
                      : actor->verdict.action == SLEEP ? actor->verdict.until
                                                       : actor->wants_at;
    const struct contender *next = actor->verdict.wake;
    for (struct actor *other = all; next && other->kernel; other++)
        if (other->turn.seat.slot == next->seat.slot && other->turn.seat.index == next->seat.index)
            other->wakes_at = now + TICK;
}

void play(struct actor *actors, uint64_t length) {
    seat_all(actors);
    for (uint64_t end = now + length; now < end; now += TICK)
        for (struct actor *actor = actors; actor->kernel; actor++)
            if (!actor->frozen && now >= actor->wakes_at)
                act(actor, actors, end);
    for (struct actor *actor = actors; actor->kernel; actor++)
        actor->busy *= 100 / (double)length;
}
