/*
 * Limits the work that a process has in flight. A launch cannot be preempted, so too much work
 * delays the neighbours, and too little leaves the chip idle. Launches are grouped into batches,
 * whose length is estimated from earlier ones. This module reads no clock and does not call CANN.
 */
#ifndef SHIM_BATCHER_H
#define SHIM_BATCHER_H

#include "scheduler.h"

enum { MAX_BATCHES = 4 };

struct batch {
    uint64_t opened_at, closed_at, launches;
    bool graph; /* the last launch was a graph */
};

struct batcher {
    uint64_t kernel_length, graph_length;
    unsigned oldest, next; /* batches are numbered, and kept at their number modulo MAX_BATCHES */
    struct batch batches[MAX_BATCHES];
    uint64_t progressed_at, seen_running_at, last_opened_at;
    bool queued;
};

struct batcher batcher_new(void);

uint64_t batcher_batch_length(enum sharing_mode mode);
/* Opens a batch, and returns how many launches it may take. */
uint64_t batcher_open(struct batcher *batcher, enum sharing_mode mode, uint64_t now);
void batcher_close(struct batcher *batcher, struct batch batch);
/* The oldest `finished` batches are done, and any others are not. */
void batcher_observe(struct batcher *batcher, unsigned finished, uint64_t now);
/* The oldest batch was running until now. */
void batcher_awaited(struct batcher *batcher, uint64_t now);

static inline unsigned batcher_in_flight(const struct batcher *batcher) {
    return batcher->next - batcher->oldest;
}

/* Whether no batch has finished within the stall timeout. */
bool batcher_is_stuck(const struct batcher *batcher, uint64_t now);
/* When that many of the oldest batches in flight should end. */
uint64_t batcher_expected_end(const struct batcher *batcher, unsigned batches);
/* Fills in all but `wanted`. `launching` says that there is work outside the closed batches. */
struct demand batcher_demand(struct batcher *batcher, bool launching, enum sharing_mode mode,
                             uint64_t now);

#endif
