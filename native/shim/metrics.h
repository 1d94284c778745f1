/* What a share has used and been denied, for the plugin's metrics. Nothing is decided by it. */
#ifndef SHIM_METRICS_H
#define SHIM_METRICS_H

#include "account.h"
#include "record.h"

/* One process's time on one chip. The gate's lock guards it. */
struct metrics {
    struct descriptor file; /* the account's own: opening another would drop its locks */
    int entry;
    enum activity activity;
    uint64_t updated_at, saved_at;
    uint64_t held, waited; /* not yet saved */
};

struct metrics metrics_new(const struct account *account);

/* The process is in this state from now on. Saves only now and then. */
void metrics_set_activity(struct metrics *metrics, enum activity activity, uint64_t now);
void metrics_save(struct metrics *metrics);

/* With the account's lock held. */
void metrics_count_refusal(const struct account *account);

#endif
