#include "batcher.h"

enum { LAUNCH_BATCHES = 4, REQUEST_LAUNCHES = 6, MOST_STALL_TIMEOUTS = 8 };

/*
 * `launches` bounds the overrun when kernels suddenly get longer: no batch is added once
 * LAUNCH_BATCHES times as many are in flight.
 */
static const struct limits {
    uint64_t length, launches, max_in_flight;
} limits[] = {
    [ALONE] = {4 * MS, 128, 13 * MS},           [CONCURRENT] = {4 * MS, 128, 5 * MS},
    [CONTENDED] = {2 * MS, 32, 7 * MS},         [SHORT_BATCHES] = {500 * US, 32, 1 * MS},
    [BESIDE_OWNERS] = {200 * US, 16, 300 * US}, [SINGLE_LAUNCH] = {0, 1, 0},
};

/* Launches are assumed to be long until one has been measured. */
struct batcher batcher_new(void) {
    return (struct batcher){.pace = 5 * MS};
}

static const struct batch *batch_at(const struct batcher *batcher, unsigned index) {
    return &batcher->batches[(batcher->oldest + index) % MAX_BATCHES];
}

static uint64_t oldest_started_at(const struct batcher *batcher) {
    return max_u64(batcher->progressed_at, batch_at(batcher, 0)->opened_at);
}

uint64_t batcher_batch_length(enum sharing_mode mode) {
    return limits[mode].length;
}

uint64_t batcher_open(struct batcher *batcher, enum sharing_mode mode, uint64_t now) {
    batcher->last_opened_at = now;
    if (batcher_in_flight(batcher) == 0)
        batcher->progressed_at = now;
    return max_u64(1, min_u64(limits[mode].length / batcher->pace, limits[mode].launches));
}

void batcher_close(struct batcher *batcher, struct batch batch) {
    /* Only stalled work fills the ring. The newer batches will show when it has finished. */
    if (batcher_in_flight(batcher) == MAX_BATCHES) {
        batcher->oldest++;
        batcher->finished -= batcher->finished > 0;
        batcher_at(batcher, 0)->waits = true;
    }
    batch.launches = max_u64(batch.launches, 1);
    batch.not_before = batch.opened_at;
    batcher->batches[batcher->next++ % MAX_BATCHES] = batch;
}

/*
 * The work finished between the last two observations, which bounds its length. The pace moves only
 * into those bounds, and falls by half at most: a high one costs only extra events, but a low one
 * delays neighbours. Time behind a wait or behind another stream does not raise it.
 */
static void update_pace(struct batcher *batcher, bool behind, uint64_t now) {
    uint64_t start = oldest_started_at(batcher), launches = 0;
    bool waits = behind;
    start = behind ? start : max_u64(start, batcher->behind_at);
    for (unsigned i = 0; i < max_u64(batcher->finished, 1); i++) {
        if (batch_at(batcher, i)->graph)
            return;
        launches += batch_at(batcher, i)->launches;
        waits |= batch_at(batcher, i)->waits;
    }
    uint64_t running_at = batcher->finished ? batcher->seen_running_at : now;
    uint64_t at_least = waits ? 0 : (max_u64(running_at, start) - start) / launches;
    uint64_t at_most = batcher->finished ? (max_u64(now, start) - start) / launches : UINT64_MAX;
    batcher->pace =
        max_u64(max_u64(at_least, 1), min_u64(batcher->pace, max_u64(at_most, batcher->pace / 2)));
}

void batcher_retire(struct batcher *batcher, bool behind, uint64_t now) {
    if (batcher_in_flight(batcher) == 0)
        return;
    update_pace(batcher, behind, now);
    if (behind)
        batcher->behind_at = now;
    if (batcher->finished > 0)
        batcher->progressed_at = now;
    batcher->oldest += batcher->finished;
    batcher->finished = 0;
    batcher->seen_running_at = now;
    for (unsigned i = 1; i < batcher_in_flight(batcher); i++) {
        batcher_at(batcher, i)->not_before = now;
        batcher_at(batcher, i)->queued = !batcher_at(batcher, i)->in_call;
    }
}

unsigned batcher_calls(const struct batcher *batcher) {
    unsigned calls = 0;
    for (unsigned i = 0; i < batcher_in_flight(batcher); i++)
        calls += batch_at(batcher, i)->in_call;
    return calls;
}

uint64_t batcher_length(const struct batcher *batcher, unsigned batches) {
    uint64_t length = 0;
    for (unsigned i = 0; i < batches; i++) {
        const struct batch *batch = batch_at(batcher, i);
        length += batch->graph ? batch->work : batch->launches * batcher->pace;
    }
    return length;
}

uint64_t batcher_expected_end(const struct batcher *batcher, unsigned batches) {
    return oldest_started_at(batcher) + batcher_length(batcher, batches);
}

bool batcher_is_stalled(const struct batcher *batcher, uint64_t now) {
    const struct batch *oldest = batch_at(batcher, 0);
    uint64_t timeouts = oldest->waits ? 1 : min_u64(oldest->launches, MOST_STALL_TIMEOUTS);
    return batcher_in_flight(batcher) > 0 &&
           now - batcher->progressed_at >= timeouts * STALL_TIMEOUT;
}

/* A second batch hides the host's wake-up latency, but doubles a neighbour's wait if it is long. */
bool batcher_has_room(const struct batcher *batcher, enum sharing_mode mode, unsigned streams) {
    unsigned batches = batcher_in_flight(batcher);
    if (batches < (mode == ALONE ? 2 : 1))
        return true;
    uint64_t launches = 0, work = 0, parts = mode == ALONE ? 1 : max_u64(streams / 2, 1);
    for (unsigned i = 0; i < batches; i++) {
        launches += batch_at(batcher, i)->launches;
        work += batch_at(batcher, i)->work;
    }
    /* Behind a neighbour's long kernels the pace is long, but a short request must queue whole. */
    if (launches < REQUEST_LAUNCHES && kernels_mean(&batcher->kernels) &&
        work < limits[mode].max_in_flight / REQUEST_LAUNCHES)
        return true;
    return batches < MAX_BATCHES && launches < LAUNCH_BATCHES * limits[mode].launches &&
           batcher_length(batcher, batches) < limits[mode].max_in_flight / parts;
}
