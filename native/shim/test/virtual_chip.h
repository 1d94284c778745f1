/*
 * Tenants on a virtual clock, under the shim's real rules and record format. The chip runs one
 * kernel at a time, and a sleeping tenant wakes only at its own deadline or when it is woken.
 */
#ifndef SHIM_TEST_VIRTUAL_CHIP_H
#define SHIM_TEST_VIRTUAL_CHIP_H

#include "shim/batcher.h"

struct virtual_process {
    enum policy policy;
    uint64_t cores, kernel;
    uint64_t burst, pause; /* if not 0, it waits for that many kernels and then pauses */
    bool sibling;          /* another process of the share before it */
    bool frozen;           /* it does nothing, as if stopped or killed */

    /* Since the start of the last `play`: */
    double busy; /* percent */
    uint64_t longest_wait, slices;

    struct scheduler scheduler;
    struct batcher batcher;
    struct decision decision;
    uint64_t wakes_at, wants_at, launched, ends[MAX_BATCHES];
};

/* The actors end with one whose kernel is 0. Later calls go on from where the last stopped. */
void simulate(struct virtual_process *processes, uint64_t length);

#endif
