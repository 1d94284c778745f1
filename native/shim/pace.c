#include "pace.h"

#define QUEUE (1 * MS)
#define PATIENCE (1 * SECOND)

/*
 * `launches` bounds the harm when kernels suddenly get longer. No batch is added to `ahead` of
 * work, nor a third to half of that.
 */
static const struct limits {
    uint64_t length, launches, ahead;
} limits[] = {
    [ALONE] = {4 * MS, 128, 13 * MS},
    [SIDE_BY_SIDE] = {4 * MS, 128, 5 * MS},
    [IN_TURNS] = {2 * MS, 32, 5 * MS},
    [STANDING_IN] = {500 * US, 32, 1500 * US},
};

/* Until one has been seen to end, a launch counts as long. */
struct pace pace_new(void) {
    return (struct pace){.kernel_length = 5 * MS, .graph_length = 5 * MS};
}

static const struct batch *batch_at(const struct pace *pace, unsigned number) {
    return &pace->batches[number % MAX_BATCHES];
}

static uint64_t oldest_started_at(const struct pace *pace) {
    return most(pace->progressed_at, batch_at(pace, pace->oldest)->opened_at);
}

uint64_t pace_batch_length(enum setting setting) {
    return limits[setting].length;
}

uint64_t pace_open(struct pace *pace, enum setting setting, uint64_t now) {
    pace->excused_at = now;
    if (pace_in_flight(pace) == 0)
        pace->progressed_at = now;
    uint64_t fitting = limits[setting].length / pace->kernel_length;
    return most(1, least(fitting, limits[setting].launches));
}

void pace_close(struct pace *pace, struct batch batch) {
    /* Only stalled work fills the ring, and the newer batches will show when it has ended. */
    if (pace_in_flight(pace) == MAX_BATCHES)
        pace->oldest++;
    batch.launches = most(batch.launches, 1);
    pace->batches[pace->next++ % MAX_BATCHES] = batch;
}

void pace_awaited(struct pace *pace, uint64_t now) {
    const struct batch *oldest = batch_at(pace, pace->oldest);
    pace->seen_running_at = now;
    pace->queued |= now - oldest->closed_at > QUEUE;
    /* At once, or a batch that takes seconds would be followed by another as large. */
    uint64_t so_far = (now - oldest_started_at(pace)) / oldest->launches;
    if (!oldest->graph)
        pace->kernel_length = most(pace->kernel_length, so_far);
}

/*
 * The work ended at some time since it was last seen running. An estimate moves only as far as that
 * proves it wrong, and falls by half at most: too high costs an event, too low a neighbour's time.
 */
static void learn(struct pace *pace, unsigned finished, uint64_t now) {
    uint64_t start = oldest_started_at(pace), kernels = 0, graphs = 0;
    for (unsigned i = 0; i < finished; i++) {
        kernels += batch_at(pace, pace->oldest + i)->launches;
        graphs += batch_at(pace, pace->oldest + i)->graph;
    }
    uint64_t *length = graphs ? &pace->graph_length : &pace->kernel_length;
    uint64_t count = most(graphs ? graphs : kernels, 1);
    uint64_t at_least = (most(pace->seen_running_at, start) - start) / count;
    uint64_t at_most = (now - start) / count;
    *length = most(most(at_least, 1), least(*length, most(at_most, *length / 2)));
}

void pace_observe(struct pace *pace, unsigned finished, uint64_t now) {
    if (finished > 0) {
        learn(pace, finished, now);
        pace->oldest += finished;
        pace->progressed_at = now;
    }
    if (pace_in_flight(pace) > 0)
        pace_awaited(pace, now);
}

static uint64_t work_in_flight(const struct pace *pace) {
    uint64_t work = 0;
    for (unsigned number = pace->oldest; number != pace->next; number++) {
        const struct batch *batch = batch_at(pace, number);
        work += batch->graph ? pace->graph_length : batch->launches * pace->kernel_length;
    }
    return work;
}

bool pace_is_stuck(const struct pace *pace, uint64_t now) {
    return now - pace->progressed_at >= PATIENCE;
}

uint64_t pace_expected_end(const struct pace *pace) {
    return oldest_started_at(pace) + work_in_flight(pace);
}

/*
 * A second batch hides the host's wake-up, but behind a long one it would double a neighbour's
 * wait. Batches of tiny kernels end too soon for that, so a few more may follow.
 */
static bool has_room(const struct pace *pace, enum setting setting) {
    unsigned batches = pace_in_flight(pace);
    if (batches < (setting == ALONE ? 2 : 1))
        return true;
    return batches < MAX_BATCHES &&
           work_in_flight(pace) < limits[setting].ahead / (batches < 2 ? 1 : 2);
}

struct demand pace_demand(struct pace *pace, bool launching, enum setting setting, uint64_t now) {
    struct demand demand = {.room = has_room(pace, setting), .queued = pace->queued};
    pace->queued = false;
    demand.busy = launching || pace_in_flight(pace) > 0;
    demand.stalled = demand.busy && pace_is_stuck(pace, now);
    demand.overdue = demand.stalled && now - pace->excused_at >= PATIENCE;
    return demand;
}
