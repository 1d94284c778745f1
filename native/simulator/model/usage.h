/* Queries of which processes use a device. The caller holds the store's lock. */
#ifndef SIM_USAGE_H
#define SIM_USAGE_H

#include <stdbool.h>

#include "state.h"

struct usage {
    bool held;          /* by any process, the host's included */
    uint64_t container; /* one that holds the device, other than `except`; or 0 */
    int running;
    uint64_t bytes;
};

struct usage usage_of(const struct state *state, struct device device, uint64_t except);

/* A Duo card's chips are both split or both whole, so one vNPU on the card rules out both. */
bool usable_whole(const struct state *state, int chip);

uint32_t allocatable_mb(const struct state *state, struct device device);

/* NULL for a whole chip or an empty slot. */
const struct vnpu_template *template_of(const struct state *state, struct device device);

#endif
