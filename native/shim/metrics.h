/* A share's chip time and refusals, which the plugin exports. Enforcement does not use them. */
#ifndef SHIM_METRICS_H
#define SHIM_METRICS_H

#include "container.h"
#include "record.h"

/* One process's time on one chip. The throttle's lock guards it. */
struct metrics {
    struct descriptor file; /* shared with the account; closing another would release its locks */
    int entry;
    bool waiting;
    uint64_t updated_at, saved_at;
    uint64_t used, waited; /* not yet saved */
};

struct metrics metrics_new(const struct account *account);

/* `waiting` holds until the next call. Saves the counters at most once in 100 ms. */
void metrics_add(struct metrics *metrics, uint64_t used, bool waiting, uint64_t now);
void metrics_save(struct metrics *metrics);

enum refused { REFUSED_MEMORY = 1, REFUSED_BY_SHARE_PROCESSES, REFUSED_BY_CHIP_PROCESSES };

/* Bytes for memory. For a process, `used` and `limit` count processes. */
struct refusal {
    uint64_t cause, requested, used, limit;
};

/* Counts it, and keeps it as the share's latest. With the account's lock held. */
void metrics_count_refusal(const struct share *share, struct refusal refusal);

#endif
