#include "lengths.h"

#define SAMPLE_MEMORY (400 * MS)
#define SETTLED_TIME (30 * MS)

enum { SETTLED_LAUNCHES = 24, MAX_SAMPLES = 512, GRAPH_PLACES = 8 };

/* A model has far more short kernels than long ones, so short ones must say more to count. */
enum { FAR_SHORTER = 16, SHORTER_LAUNCHES = 32, FAR_LONGER = 4 };
#define LONGER_TIME (10 * MS)
#define OUTLIER_WEIGHT 0.2
#define LONGEST_OUTLIER (4 * MS) /* a longer one costs the neighbours too much to be left out */

static struct samples plus(struct samples samples, uint64_t time, uint64_t launches) {
    return (struct samples){samples.time + (double)time, samples.launches + (double)launches,
                            samples.count + 1};
}

static struct samples faded(struct samples samples) {
    double by_count = MAX_SAMPLES / (samples.count + 1),
           by_time = SAMPLE_MEMORY / (samples.time + 1);
    double kept = by_count < by_time ? by_count : by_time;
    return kept < 1 ? (struct samples){samples.time * kept, samples.launches * kept,
                                       samples.count * kept}
                    : samples;
}

void kernels_learn(struct kernel_lengths *kernels, uint64_t time, uint64_t launches, bool alone) {
    static const struct samples none;
    uint64_t expected = kernels_mean(kernels) * launches;
    kernels->far_shorter =
        time * FAR_SHORTER < expected ? plus(kernels->far_shorter, time, launches) : none;
    if (alone) {
        kernels->far_longer = expected && time > expected * FAR_LONGER
                                  ? plus(kernels->far_longer, time, launches)
                                  : none;
        kernels->timed = plus(faded(kernels->timed), time, launches);
        if ((double)time > kernels->longest.time)
            kernels->longest = plus(none, time, launches);
    }
    /* The program has moved on to other kernels. */
    if (kernels->far_shorter.launches >= SHORTER_LAUNCHES && kernels->far_shorter.count > 1)
        *kernels = (struct kernel_lengths){0};
    else if (kernels->far_longer.time >= LONGER_TIME && kernels->far_longer.count > 1)
        *kernels = (struct kernel_lengths){.timed = kernels->far_longer};
}

/* Among few samples, one rare long kernel would multiply the mean until the next probes. */
static bool has_early_outlier(const struct kernel_lengths *kernels) {
    const struct samples *all = &kernels->timed, *longest = &kernels->longest;
    return 2 * longest->launches < all->launches && all->count < MAX_SAMPLES / 2 &&
           all->time < SETTLED_TIME && longest->time < LONGEST_OUTLIER &&
           longest->time > OUTLIER_WEIGHT * all->time &&
           longest->time / longest->launches >
               FAR_LONGER * (all->time - longest->time) / (all->launches - longest->launches);
}

uint64_t kernels_mean(const struct kernel_lengths *kernels) {
    struct samples timed = kernels->timed;
    if (has_early_outlier(kernels)) {
        timed.time -= kernels->longest.time;
        timed.launches -= kernels->longest.launches;
    }
    return timed.count > 0 ? max_u64((uint64_t)(timed.time / timed.launches), 1) : 0;
}

bool kernels_are_settled(const struct kernel_lengths *kernels) {
    return kernels->timed.launches >= SETTLED_LAUNCHES || kernels->timed.time >= SETTLED_TIME;
}

/* The graph's entry, or else a free one, or else one to replace. */
static unsigned place_of(const struct graph_lengths *graphs, const void *graph) {
    unsigned first = (uintptr_t)graph * UINT64_C(0x9E3779B97F4A7C15) >> (64 - GRAPH_BITS);
    for (unsigned i = 0; i < GRAPH_PLACES; i++) {
        unsigned place = (first + i) % (1 << GRAPH_BITS);
        if (graphs->entries[place].graph == graph || !graphs->entries[place].graph)
            return place;
    }
    return first;
}

/* Of upper bounds the lowest is kept, and may rise only slowly. */
void graphs_learn(struct graph_lengths *graphs, const void *graph, uint64_t time, bool alone,
                  bool waits) {
    struct graph_length *known = &graphs->entries[place_of(graphs, graph)];
    if (known->graph != graph)
        *known = (struct graph_length){graph, time, false};
    if (!alone && known->timed_alone)
        known->length = min_u64(time, known->length);
    else if (waits || !alone)
        known->length = min_u64(time, known->length + known->length / 64);
    else
        known->length = time;
    known->timed_alone |= alone;
}

struct graph_length graphs_find(const struct graph_lengths *graphs, const void *graph) {
    struct graph_length known = graphs->entries[place_of(graphs, graph)];
    return known.graph == graph ? known : (struct graph_length){0};
}
