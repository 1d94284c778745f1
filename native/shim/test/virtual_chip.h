/*
 * Tenants on a virtual clock, under the shim's real rules and record format, on the simulator's
 * engines. A sleeping tenant wakes only at its own deadline or when it is woken.
 */
#ifndef SHIM_TEST_VIRTUAL_CHIP_H
#define SHIM_TEST_VIRTUAL_CHIP_H

#include "shim/meter.h"
#include "shim/scheduler.h"
#include "simulator/model/engine.h"

struct virtual_process {
    enum policy policy;
    uint64_t cores, kernel;
    uint64_t longest;      /* if not 0, kernel lengths are random, from `kernel` to this */
    uint64_t burst, pause; /* if not 0, it waits for that many kernels and then pauses */
    uint64_t host;         /* the time between two launches */
    unsigned chip;         /* 0 or 1 */
    unsigned job;          /* if not 0, it meets the job's other rank after every four kernels */
    bool narrow;           /* a kernel takes a quarter of the cores */
    bool latency_sensitive;
    bool loan;
    bool sibling; /* belongs to the same share as the previous process */
    bool frozen;  /* it does nothing, as if stopped or killed */

    /* Since the start of the last `simulate`: */
    double busy;           /* percent */
    double charged;        /* percent */
    uint64_t longest_wait; /* for a burst to end, beyond its kernels; else for any work to end */

    struct scheduler scheduler;
    struct meter meter;
    struct batcher stream;
    struct decision decision;
    uint32_t queue;
    uint64_t wakes_at, wants_at, waits_since, launched, burst_work, random;
    struct batch open;
    uint64_t room, starts[MAX_BATCHES], ends[MAX_BATCHES];
};

/* Starts again with empty chips. Without this call the model is ONE_QUEUE. */
void use_model(enum mixing mixing);
/* The array ends with a process whose `kernel` is 0. Each call continues from the previous one. */
void simulate(struct virtual_process *processes, uint64_t length);

void warm_up_and_simulate(struct virtual_process *processes);

#define PROCESS(kind, percent, length, ...) \
    { .policy = kind, .cores = percent, .kernel = length, __VA_ARGS__ }
#define CHECK_NEAR(actual, expected, margin)                                                   \
    CHECK_EQ((actual) > (expected) - (margin) && (actual) < (expected) + (margin) ? (expected) \
                                                                                  : (actual),  \
             expected)

#define EACH_MODEL(model)                        \
    enum mixing model = 0;                       \
    model < MIXINGS && (use_model(model), true); \
    model++
#define RANK(kind, percent, id, on) \
    PROCESS(kind, percent, 50 * US, .longest = 500 * US, .burst = 128, .job = id, .chip = on)
#define JOB(kind, percent, id) RANK(kind, percent, id, 0), RANK(kind, percent, id, 1)

#endif
