/*
 * Limits the work that one stream has in flight. A launch cannot be preempted, so too much work
 * delays the neighbours, and too little leaves the chip idle. Launches are grouped into batches,
 * whose length is estimated from earlier ones. This module reads no clock and does not call CANN.
 */
#ifndef SHIM_BATCHER_H
#define SHIM_BATCHER_H

#include "demand.h"
#include "lengths.h"

#define STALL_TIMEOUT (1 * SECOND)

enum { MAX_BATCHES = 16 };

struct batch {
    uint64_t opened_at, closed_at, launches;
    const void *graph; /* that its one launch replays, or NULL */
    bool fused;    /* that launch is a kernel that waits for its peers; `graph` only tells it from
                      others */
    bool waits;    /* the stream may wait for a peer or an AI CPU before it ends */
    bool in_call;  /* the call of its one launch has not returned */
    bool queued;   /* it was closed while the batch before it still ran, so it has no gaps */
    uint64_t work; /* the chip time that it is expected to take */
    uint64_t not_before, seen_running; /* when it started at the earliest; for how long it ran */
    uint64_t timed;                    /* its length by the device's clock; 0 unless it was timed */
    uint64_t latency;                  /* of the call of its one launch */
};

struct batcher {
    struct batcher *next_stream;
    uint64_t pace;         /* the wall time of a launch, which includes the neighbours' turns */
    unsigned oldest, next; /* batches are numbered, and kept at their number modulo MAX_BATCHES */
    unsigned finished;     /* how many of the oldest are known to be done, but not yet retired */
    struct batch batches[MAX_BATCHES];
    uint64_t progressed_at, seen_running_at, last_opened_at;
    uint64_t behind_at; /* when another stream of the process last had older work in flight */
    bool ran_long; /* the latest launch that ran alone was long, or none has yet and the pace is */
    uint64_t last_launch; /* the chip time that the latest launch is expected to take */
    struct kernel_lengths kernels, fused;
    uint64_t launches_to_sample;
    uint64_t untimed; /* the launches that have finished since the last one that was timed */
};

struct batcher batcher_new(void);

static inline unsigned batcher_in_flight(const struct batcher *batcher) {
    return batcher->next - batcher->oldest;
}

/* The oldest batch in flight has index 0. */
static inline struct batch *batcher_at(struct batcher *batcher, unsigned index) {
    return &batcher->batches[(batcher->oldest + index) % MAX_BATCHES];
}

uint64_t batcher_batch_length(enum sharing_mode mode);
/* Whether another batch may be added. `streams` of the process have work in flight. */
bool batcher_has_room(const struct batcher *batcher, enum sharing_mode mode, unsigned streams);
/* Opens a batch, and returns how many launches it may take. */
uint64_t batcher_open(struct batcher *batcher, enum sharing_mode mode, uint64_t now);
void batcher_close(struct batcher *batcher, struct batch batch);
/*
 * Removes the finished batches; the others are still running. `behind` says that another stream of
 * the process has older work, which may be what this one waits for.
 */
void batcher_retire(struct batcher *batcher, bool behind, uint64_t now);

/* How many batches in flight are `in_call`. */
unsigned batcher_calls(const struct batcher *batcher);
/* The wall time that that many of the oldest batches in flight should take. */
uint64_t batcher_length(const struct batcher *batcher, unsigned batches);
uint64_t batcher_expected_end(const struct batcher *batcher, unsigned batches);
/* Whether the oldest batch has taken longer than its launches can explain. */
bool batcher_is_stalled(const struct batcher *batcher, uint64_t now);

#endif
