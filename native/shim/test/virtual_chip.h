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
    bool sibling;          /* belongs to the same share as the previous process */
    bool frozen;           /* it does nothing, as if stopped or killed */

    /* Since the start of the last `simulate`: */
    double busy; /* percent */
    uint64_t longest_wait, slices;

    struct scheduler scheduler;
    struct batcher batcher;
    struct decision decision;
    uint64_t wakes_at, wants_at, launched, ends[MAX_BATCHES];
};

/* The array ends with a process whose `kernel` is 0. Each call continues from the previous one. */
void simulate(struct virtual_process *processes, uint64_t length);

#endif
