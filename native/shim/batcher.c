#include "batcher.h"

#define QUEUEING_THRESHOLD (1 * MS)
#define STALL_TIMEOUT (1 * SECOND)

/*
 * `launches` bounds the overrun when kernels suddenly get longer. A second batch needs less than
 * `max_in_flight` of work in flight, and a third or fourth less than half of that.
 */
static const struct limits {
    uint64_t length, launches, max_in_flight;
} limits[] = {
    [ALONE] = {4 * MS, 128, 13 * MS},
    [CONCURRENT] = {4 * MS, 128, 5 * MS},
    [TIME_SLICED] = {2 * MS, 32, 5 * MS},
    [SHORT_BATCHES] = {500 * US, 32, 1500 * US},
};

/* Launches are assumed to be long until one has been measured. */
struct batcher batcher_new(void) {
    return (struct batcher){.kernel_length = 5 * MS, .graph_length = 5 * MS};
}

static const struct batch *batch_at(const struct batcher *batcher, unsigned number) {
    return &batcher->batches[number % MAX_BATCHES];
}

static uint64_t oldest_started_at(const struct batcher *batcher) {
    return max_u64(batcher->progressed_at, batch_at(batcher, batcher->oldest)->opened_at);
}

uint64_t batcher_batch_length(enum sharing_mode mode) {
    return limits[mode].length;
}

uint64_t batcher_open(struct batcher *batcher, enum sharing_mode mode, uint64_t now) {
    batcher->last_opened_at = now;
    if (batcher_in_flight(batcher) == 0)
        batcher->progressed_at = now;
    uint64_t fitting = limits[mode].length / batcher->kernel_length;
    return max_u64(1, min_u64(fitting, limits[mode].launches));
}

void batcher_close(struct batcher *batcher, struct batch batch) {
    /* Only stalled work fills the ring. The newer batches will show when it has finished. */
    if (batcher_in_flight(batcher) == MAX_BATCHES)
        batcher->oldest++;
    batch.launches = max_u64(batch.launches, 1);
    batcher->batches[batcher->next++ % MAX_BATCHES] = batch;
}

void batcher_awaited(struct batcher *batcher, uint64_t now) {
    const struct batch *oldest = batch_at(batcher, batcher->oldest);
    batcher->seen_running_at = now;
    batcher->queued |= now - oldest->closed_at > QUEUEING_THRESHOLD;
    /* Raise the estimate now, or a batch that takes seconds is followed by another as large. */
    uint64_t so_far = (now - oldest_started_at(batcher)) / oldest->launches;
    if (!oldest->graph)
        batcher->kernel_length = max_u64(batcher->kernel_length, so_far);
}

/*
 * The work finished between the last two observations, which bounds its length. The estimate moves
 * only into those bounds, and falls by half at most: a high estimate costs only extra events, but a
 * low one delays neighbours.
 */
static void update_estimate(struct batcher *batcher, unsigned finished, uint64_t now) {
    uint64_t start = oldest_started_at(batcher), kernels = 0, graphs = 0;
    for (unsigned i = 0; i < finished; i++) {
        kernels += batch_at(batcher, batcher->oldest + i)->launches;
        graphs += batch_at(batcher, batcher->oldest + i)->graph;
    }
    uint64_t *length = graphs ? &batcher->graph_length : &batcher->kernel_length;
    uint64_t count = max_u64(graphs ? graphs : kernels, 1);
    uint64_t at_least = (max_u64(batcher->seen_running_at, start) - start) / count;
    uint64_t at_most = (now - start) / count;
    *length = max_u64(max_u64(at_least, 1), min_u64(*length, max_u64(at_most, *length / 2)));
}

void batcher_observe(struct batcher *batcher, unsigned finished, uint64_t now) {
    if (finished > 0) {
        update_estimate(batcher, finished, now);
        batcher->oldest += finished;
        batcher->progressed_at = now;
    }
    if (batcher_in_flight(batcher) > 0)
        batcher_awaited(batcher, now);
}

static uint64_t work_of_oldest(const struct batcher *batcher, unsigned batches) {
    uint64_t work = 0;
    for (unsigned number = batcher->oldest; number != batcher->oldest + batches; number++) {
        const struct batch *batch = batch_at(batcher, number);
        work += batch->graph ? batcher->graph_length : batch->launches * batcher->kernel_length;
    }
    return work;
}

bool batcher_is_stuck(const struct batcher *batcher, uint64_t now) {
    return now - batcher->progressed_at >= STALL_TIMEOUT;
}

uint64_t batcher_expected_end(const struct batcher *batcher, unsigned batches) {
    return oldest_started_at(batcher) + work_of_oldest(batcher, batches);
}

/*
 * A second batch hides the host's wake-up latency, but behind a long batch it would double a
 * neighbour's wait. Batches of very short kernels finish too soon to hide it, so more may follow.
 */
static bool has_room(const struct batcher *batcher, enum sharing_mode mode) {
    unsigned batches = batcher_in_flight(batcher);
    if (batches < (mode == ALONE ? 2 : 1))
        return true;
    return batches < MAX_BATCHES &&
           work_of_oldest(batcher, batches) < limits[mode].max_in_flight / (batches < 2 ? 1 : 2);
}

struct demand batcher_demand(struct batcher *batcher, bool launching, enum sharing_mode mode,
                             uint64_t now) {
    struct demand demand = {.has_room = has_room(batcher, mode), .queued = batcher->queued};
    batcher->queued = false;
    demand.busy = launching || batcher_in_flight(batcher) > 0;
    demand.stalled = demand.busy && batcher_is_stuck(batcher, now);
    demand.probe_due = demand.stalled && now - batcher->last_opened_at >= STALL_TIMEOUT;
    return demand;
}
