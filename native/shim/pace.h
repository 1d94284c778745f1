/*
 * How much work a process may have on the chip. Nothing takes back a launch, so neighbours wait for
 * all of it; too little, and the chip runs dry. Launches go in batches, whose length is estimated
 * from those before. Nothing here reads a clock or calls CANN.
 */
#ifndef SHIM_PACE_H
#define SHIM_PACE_H

#include "turns.h"

enum { MAX_BATCHES = 4 };

struct batch {
    uint64_t opened_at, closed_at, launches;
    bool graph; /* its last launch was one */
};

struct pace {
    uint64_t kernel_length, graph_length;
    unsigned oldest, next; /* batches are numbered, and kept at their number modulo MAX_BATCHES */
    struct batch batches[MAX_BATCHES];
    uint64_t progressed_at, seen_running_at, excused_at;
    bool queued;
};

struct pace pace_new(void);

uint64_t pace_batch_length(enum setting setting);
/* Opens a batch, and returns how many launches it may take. */
uint64_t pace_open(struct pace *pace, enum setting setting, uint64_t now);
void pace_close(struct pace *pace, struct batch batch);
/* The oldest `finished` batches are done, and any others are not. */
void pace_observe(struct pace *pace, unsigned finished, uint64_t now);
/* The oldest batch was running until now. */
void pace_awaited(struct pace *pace, uint64_t now);

static inline unsigned pace_in_flight(const struct pace *pace) {
    return pace->next - pace->oldest;
}

/* Whether no batch has ended for long. */
bool pace_is_stuck(const struct pace *pace, uint64_t now);
/* When the work in flight should end. */
uint64_t pace_expected_end(const struct pace *pace);
/* Fills in all but `wanted`. `launching` says that there is work outside the closed batches. */
struct demand pace_demand(struct pace *pace, bool launching, enum setting setting, uint64_t now);

#endif
