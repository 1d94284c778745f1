/* A share's chip time and refusals, which the plugin exports. Enforcement does not use them. */
#ifndef SHIM_METRICS_H
#define SHIM_METRICS_H

#include "account.h"
#include "record.h"

/* One process's time on one chip. The throttle's lock guards it. */
struct metrics {
    struct descriptor file; /* shared with the account; closing another would release its locks */
    int entry;
    enum activity activity;
    uint64_t updated_at, saved_at;
    uint64_t held, waited; /* not yet saved */
};

struct metrics metrics_new(const struct account *account);

/* Records a change of state. Saves the counters at most once in 100 ms. */
void metrics_set_activity(struct metrics *metrics, enum activity activity, uint64_t now);
void metrics_save(struct metrics *metrics);

/* With the account's lock held. */
void metrics_count_refusal(const struct account *account);

#endif
