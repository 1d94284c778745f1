/*
 * Estimates the chip time of launches from those that were timed by the device's clock. A time is
 * exact only if it was taken `alone`, while no neighbour ran; otherwise it is an upper bound.
 */
#ifndef SHIM_LENGTHS_H
#define SHIM_LENGTHS_H

#include <stdbool.h>

#include "clock.h"

enum { GRAPH_BITS = 12 };

/* The kernels of one stream. Old samples fade. */
struct kernel_lengths {
    struct samples {
        double time, launches, count;
    } timed, far_shorter, far_longer; /* the last two are the latest samples, in a row */
    struct samples longest;
};

/* `time` is that of all the launches together. */
void kernels_learn(struct kernel_lengths *kernels, uint64_t time, uint64_t launches, bool alone);
/* 0 until a kernel has been timed alone. */
uint64_t kernels_mean(const struct kernel_lengths *kernels);
/* Whether there are enough samples to rely on the mean. */
bool kernels_are_settled(const struct kernel_lengths *kernels);

struct graph_lengths {
    struct graph_length {
        const void *graph;
        uint64_t length;
        bool timed_alone;
    } entries[1 << GRAPH_BITS];
};

/* `waits` says that the time may include waits for peers. */
void graphs_learn(struct graph_lengths *graphs, const void *graph, uint64_t time, bool alone,
                  bool waits);
/* All zero for a graph that has not been timed. */
struct graph_length graphs_find(const struct graph_lengths *graphs, const void *graph);

#endif
