/*
 * Carries out what turns.c and pace.c decide. A launch that has to wait does that itself, so a
 * hand-over wakes one thread. At other times a watcher thread renews the lease and notices when the
 * work has ended.
 */
#include "gate.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define BOARD_LIFE (300 * US)
#define RENEWAL (LEASE / 5)
#define CLOSE_WATCH (100 * US)
#define LOOSE_WATCH (1 * MS)
#define FIRST_WAKE_RETRY (100 * US)

/* The launches that have taken a number below `end` become a batch. */
static void cut_batch(struct gate *gate, uint64_t end, bool graph) {
    uint64_t launches = most(end, gate->first_number) - gate->first_number;
    gate->first_number += launches;
    if (lanes_mark(gate->lanes, gate->pace.next))
        pace_close(&gate->pace, (struct batch){gate->opened_at, clock_now(), launches, graph});
}

void gate_end_batch(struct gate *gate, bool graph) {
    uint64_t limit = atomic_exchange(&gate->limit, 0);
    cut_batch(gate, least(gate->begun, limit), graph);
}

void gate_flush(struct gate *gate, bool graph) {
    pthread_mutex_lock(&gate->lock);
    gate_end_batch(gate, graph);
    pthread_mutex_unlock(&gate->lock);
}

static void open_batch(struct gate *gate, uint64_t first_number) {
    gate->opened_at = clock_now();
    gate->first_number = first_number;
    gate->limit = first_number + pace_open(&gate->pace, gate->verdict.setting, gate->opened_at);
}

static void observe_work(struct gate *gate) {
    /* A stream that waits for the host must not hold back the others, on which the host works. */
    if (pace_in_flight(&gate->pace) > 1 && pace_is_stuck(&gate->pace, clock_now()) &&
        !lanes_running(gate->lanes, gate->pace.next - 1, true))
        lanes_give_up(gate->lanes);
    unsigned finished = 0;
    while (finished < pace_in_flight(&gate->pace) &&
           !lanes_running(gate->lanes, gate->pace.oldest + finished, true))
        finished++;
    pace_observe(&gate->pace, finished, clock_now());
}

static void publish(struct gate *gate, uint64_t now) {
    const struct record *own = &gate->turn.own, *last = &gate->published;
    bool renewal = own->activity != IDLE && now - last->stamp >= RENEWAL;
    if (renewal || own->activity != last->activity ||
        own->contended_until > last->contended_until + RECENT / 2) {
        slots_publish(gate->slots, gate->turn.seat, *own, now);
        gate->published = *own;
        gate->published.stamp = now;
    }
}

/* A launch that is waiting has given its number back, so `launching` is about other threads. */
static void decide(struct gate *gate, bool wanted) {
    observe_work(gate);
    bool may_reuse_board = gate->turn.own.activity == HOLDING;
    do {
        uint64_t now = clock_now();
        if (!may_reuse_board || now - gate->read_at >= BOARD_LIFE) {
            slots_read(gate->slots, &gate->board);
            now = gate->read_at = clock_now();
        }
        may_reuse_board = false;
        uint64_t ended = gate->ended;
        bool launching = gate->limit || gate->begun != ended || lanes_unmarked(gate->lanes);
        struct demand demand = pace_demand(&gate->pace, launching, gate->verdict.setting, now);
        demand.wanted = wanted;
        gate->verdict = turn_step(&gate->turn, &gate->board, demand, now);
        publish(gate, now);
        tally_note(&gate->tally, gate->turn.own.activity, now);
    } while (gate->verdict.action == LOOK);
}

/*
 * Wakes whoever is next. We cannot write to its file, so nothing stops it from falling asleep just
 * afterwards: if it was awake, this returns how soon to look again, and otherwise UINT64_MAX.
 */
static uint64_t pass_the_turn(struct gate *gate) {
    if (!gate->verdict.wake || slots_wake(gate->slots, gate->verdict.wake->seat)) {
        gate->wake_again_after = 0;
        return UINT64_MAX;
    }
    gate->wake_again_after = least(most(2 * gate->wake_again_after, FIRST_WAKE_RETRY), RENEWAL);
    return gate->wake_again_after;
}

static void pause_unlocked(struct gate *gate, uint64_t length) {
    struct timespec pause = timespec_of(length);
    pthread_mutex_unlock(&gate->lock);
    nanosleep(&pause, NULL);
    pthread_mutex_lock(&gate->lock);
}

static void await_work(struct gate *gate) {
    struct pace *pace = &gate->pace;
    const struct lane *lane =
        pace_in_flight(pace) ? lanes_running(gate->lanes, pace->oldest, false) : NULL;
    if (!lane) { /* another thread is in the middle of a launch, which may be a blocking one */
        pause_unlocked(gate,
                       least(CLOSE_WATCH + (clock_now() - gate->opened_at) / 16, LOOSE_WATCH));
        return;
    }
    void *event = gate->awaited = lane->events[pace->oldest % MAX_BATCHES];
    void *context = lane->context;
    pthread_mutex_unlock(&gate->lock);
    event_await(event, context);
    pthread_mutex_lock(&gate->lock);
    gate->awaited = NULL;
    pace_awaited(pace, clock_now());
}

void gate_outwait(struct gate *gate, const void *event) {
    while (gate->awaited == event)
        pause_unlocked(gate, CLOSE_WATCH);
}

static void await_turn(struct gate *gate) {
    uint64_t retry = pass_the_turn(gate), now = clock_now();
    uint64_t length = least(retry, most(gate->verdict.until, now) - now);
    pthread_mutex_unlock(&gate->lock);
    slots_sleep(gate->slots, gate->turn.seat, length);
    pthread_mutex_lock(&gate->lock);
}

static void attend(struct gate *gate) {
    gate->attended = true;
    while (!gate->closed) {
        gate_end_batch(gate, false);
        decide(gate, true);
        if (gate->verdict.action == LAUNCH)
            break;
        (gate->verdict.action == HOLD ? await_work : await_turn)(gate);
    }
    gate->attended = false;
    open_batch(gate, atomic_fetch_add(&gate->begun, 1));
    if (gate->parked)
        pthread_cond_signal(&gate->watch);
}

/* The thread that was ahead of us may have opened a batch with room to spare. */
static bool joins_open_batch(struct gate *gate) {
    uint64_t number = atomic_fetch_add(&gate->begun, 1);
    if (number < gate->limit)
        return true;
    gate->ended++;
    return false;
}

void gate_wait(struct gate *gate) {
    int cancel_state;
    gate->ended++;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&gate->entrance);
    if (!joins_open_batch(gate)) {
        pthread_mutex_lock(&gate->lock);
        attend(gate);
        pthread_mutex_unlock(&gate->lock);
    }
    pthread_mutex_unlock(&gate->entrance);
    pthread_setcancelstate(cancel_state, NULL);
}

/* The watcher looks often only when the work is about to end and that moment matters. */
static uint64_t watch_interval(const struct gate *gate) {
    if (gate->verdict.setting < IN_TURNS)
        return LOOSE_WATCH;
    uint64_t now = clock_now(), end = pace_expected_end(&gate->pace);
    if (pace_in_flight(&gate->pace) == 0)
        return CLOSE_WATCH;
    return most(CLOSE_WATCH, least((end > now ? end - now : now - end) / 4, LOOSE_WATCH));
}

static bool batch_is_half_spent(const struct gate *gate) {
    return clock_now() - gate->opened_at >= pace_batch_length(gate->verdict.setting) / 2 ||
           2 * (gate->begun - gate->first_number) >= gate->limit - gate->first_number;
}

/* Starts the next batch while launches keep passing, so that none of them pays for it. */
static bool renew_batch(struct gate *gate) {
    cut_batch(gate, least(gate->begun, gate->limit), false);
    decide(gate, true);
    if (gate->verdict.action == LAUNCH)
        open_batch(gate, gate->first_number);
    return gate->verdict.action == LAUNCH;
}

/* Returns when to look again, or UINT64_MAX if not before the next launch. */
static uint64_t look(struct gate *gate, bool quiet) {
    bool flowing = !quiet && gate->begun < gate->limit;
    if (flowing && (!batch_is_half_spent(gate) || renew_batch(gate)))
        return watch_interval(gate);
    gate_end_batch(gate, false);
    decide(gate, false);
    return gate->verdict.action == HOLD ? watch_interval(gate) : pass_the_turn(gate);
}

static void *watch(void *argument) {
    struct gate *gate = argument;
    prctl(PR_SET_NAME, "ascend-dra");
    pthread_mutex_lock(&gate->lock);
    for (uint64_t interval = CLOSE_WATCH; !gate->closed;) {
        uint64_t begun = gate->begun;
        pause_unlocked(gate, interval);
        interval = gate->attended || gate->closed ? UINT64_MAX : look(gate, gate->begun == begun);
        if (interval == UINT64_MAX) {
            if (!gate->attended)
                tally_save(&gate->tally);
            gate->parked = true;
            pthread_cond_wait(&gate->watch, &gate->lock);
            gate->parked = false;
            interval = watch_interval(gate);
        }
    }
    pthread_mutex_unlock(&gate->lock);
    return NULL;
}

/* The program's signals must go to threads that it knows of. */
static bool start_watcher(struct gate *gate) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, watch, gate) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

/* Several shares of one chip act as one, in the slot of the first. */
static struct turn turn_on(const struct chip *chip) {
    uint64_t cores = 0;
    enum policy policy = chip->shares->quota.policy;
    for (const struct share *share = chip->shares; share; share = share->next) {
        cores += share->quota.cores;
        policy = share->quota.policy == policy ? policy : ELASTIC;
    }
    struct seat seat = {(uint8_t)chip->shares->quota.slot, (uint8_t)chip->shares->account.slot};
    return turn_new(seat, policy, cores);
}

struct gate *gate_new(struct chip *chip) {
    struct gate *gate = calloc(1, sizeof *gate);
    if (!gate)
        return NULL;
    pthread_mutex_init(&gate->entrance, NULL);
    pthread_mutex_init(&gate->lock, NULL);
    gate->watch = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    gate->whole_card = !chip->shares;
    if (gate->whole_card)
        return gate;
    gate->slots = &chip->slots;
    gate->pace = pace_new();
    gate->turn = turn_on(chip);
    gate->tally = tally_new(&chip->shares->account);
    if (start_watcher(gate))
        return gate;
    free(gate);
    return NULL;
}

/* A signal handler that exits may have interrupted the lock's holder. The lease then runs out. */
void gate_close(struct gate *gate) {
    for (uint64_t limit = clock_now() + SECOND; pthread_mutex_trylock(&gate->lock) != 0;) {
        struct timespec pause = timespec_of(CLOSE_WATCH);
        if (clock_now() > limit)
            return;
        nanosleep(&pause, NULL);
    }
    gate->closed = true;
    if (gate->turn.own.activity != IDLE) {
        gate->turn.own.activity = IDLE;
        slots_read(gate->slots, &gate->board);
        uint64_t now = clock_now();
        gate->verdict = turn_step(&gate->turn, &gate->board, (struct demand){0}, now);
        publish(gate, now);
        pass_the_turn(gate);
    }
    tally_note(&gate->tally, IDLE, clock_now());
    tally_save(&gate->tally);
    pthread_mutex_unlock(&gate->lock);
}
