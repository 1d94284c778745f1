/* A share's chip time and refusals, which the plugin exports. Enforcement does not use them. */
#ifndef SHIM_METRICS_H
#define SHIM_METRICS_H

#include "account.h"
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

/* With the account's lock held. */
void metrics_count_refusal(const struct account *account);

#endif
