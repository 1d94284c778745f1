/*
 * Finds the chip time that a process uses, although it shares the chip. Some launches are timed by
 * the device's clock while no neighbour runs, and all are charged at the mean of those. Host code
 * and waits for peers lie between launches, so they cost nothing. What is observed bounds the
 * charge: it is at most the time with work in flight, and at least the time in which that work
 * certainly had the chip to itself. This module reads no clock and does not call CANN.
 */
#ifndef SHIM_METER_H
#define SHIM_METER_H

#include "batcher.h"

struct meter {
    struct batcher *streams;
    bool collective; /* the process has waited for a peer */
    bool busy;
    unsigned busy_streams, recent_streams, running_shares, backlogged_siblings;
    int64_t balance;    /* the expected work of all launches, less what has been charged */
    uint64_t uncharged; /* the recent time with work in flight that counted as waiting */
    uint64_t observed_at, backlogged_at, sampled_at, random;
    uint64_t delay, serial_delay; /* see falls_behind */
    uint64_t crowded_until;       /* the share's own streams or processes queue behind each other */
    struct graph_lengths graphs;
};

/* Opens a batch. Returns how many launches it may take, or 0 for a single one that is timed. */
uint64_t meter_open(struct meter *meter, struct batcher *stream, struct decision decision,
                    uint64_t now);
void meter_close(struct meter *meter, struct batcher *stream, struct batch batch);
/*
 * Retires the batches that each stream has as `finished`, and fills in all but `wanted`.
 * `launching` says that there is work outside the closed batches.
 */
struct demand meter_observe(struct meter *meter, struct company company, bool launching,
                            uint64_t now);

#endif
