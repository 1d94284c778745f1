/*
 * tenant NAME=NUMBER...: a CANN program with a configurable launch pattern. At `until` it prints
 * the median, mean and 99th percentile of what it has timed since `from`, in nanoseconds, and the
 * length of the kernels that its bursts have finished.
 */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cann/acl.h"
#include "rank.h"
#include "shim/clock.h"

enum { MAX_STREAMS = 8, MAX_SAMPLES = 1 << 20, STEP_US = 50 * 1000, LAYER_KERNELS = 4 };

static uint64_t kernel_us = 200, blocks = 64, stream_count = 1;
static uint64_t longest_us;    /* if not 0, kernel lengths are random, from kernel_us to this */
static uint64_t graph_kernels; /* if not 0, a launch is the replay of that many */
static uint64_t host_us;       /* of computing before each launch */
static uint64_t burst;         /* if not 0, it waits for its work after that many launches */
static uint64_t pause_us;      /* and then sleeps for this long, */
static uint64_t period_us;     /* or bursts arrive at random, this far apart on average */
static uint64_t tail_us;       /* if not 0, the length of the last kernel of a burst */
static uint64_t beside_us;     /* if not 0, another thread runs such kernels on its own stream */
static uint64_t expansion, job, rank; /* if the first is not 0, each layer ends in an all-reduce */
static uint64_t times_allocations;
static uint64_t spike_us;    /* if not 0, the length of 100 kernels in every 20000 */
static uint64_t times_calls; /* it times launch calls; otherwise, how late a burst ends */
static uint64_t from, until, launched_us, finished_us;

static void *kernel, *graph, *streams[MAX_STREAMS];
static struct series {
    uint32_t samples[MAX_SAMPLES];
    size_t count;
} timed, control;

static void set_option(const char *word) {
    static const struct {
        const char *prefix;
        uint64_t *value;
    } options[] = {{"kernel=", &kernel_us},
                   {"blocks=", &blocks},
                   {"streams=", &stream_count},
                   {"graph=", &graph_kernels},
                   {"host=", &host_us},
                   {"burst=", &burst},
                   {"pause=", &pause_us},
                   {"period=", &period_us},
                   {"calls=", &times_calls},
                   {"longest=", &longest_us},
                   {"tail=", &tail_us},
                   {"beside=", &beside_us},
                   {"hccl=", &expansion},
                   {"job=", &job},
                   {"rank=", &rank},
                   {"allocations=", &times_allocations},
                   {"spike=", &spike_us},
                   {"from=", &from},
                   {"until=", &until}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        if (strncmp(word, options[i].prefix, strlen(options[i].prefix)) == 0) {
            *options[i].value = strtoull(word + strlen(options[i].prefix), NULL, 10);
            return;
        }
    }
    fprintf(stderr, "tenant: '%s' is not an option\n", word);
    exit(2);
}

static void note(struct series *series, uint64_t start, uint64_t expected) {
    uint64_t took = clock_now() - start;
    if (start >= from && series->count < MAX_SAMPLES)
        series->samples[series->count++] =
            (uint32_t)min_u64(took - min_u64(took, expected), UINT32_MAX);
}

/*
 * A simulated launch varies from run to run by far more than the shim adds. So each timed launch
 * has a control beside it, taken from a handle, where no preloaded library is asked.
 */
static void time_a_launch(void *stream) {
    static __typeof__(aclrtLaunchKernelV2) *routes[2];
    static uint32_t coin = 1;
    if (!routes[0]) {
        routes[0] = dlsym(RTLD_DEFAULT, "aclrtLaunchKernelV2Impl");
        routes[1] = dlsym(dlopen("libacl_rt_impl.so", RTLD_LAZY), "aclrtLaunchKernelV2Impl");
    }
    coin = coin * 1664525 + 1013904223;
    __typeof__(aclrtLaunchKernelV2) *route = routes[coin >> 31];
    struct series *series = coin >> 31 ? &control : &timed;
    uint64_t start = clock_now();
    must(route(kernel, (uint32_t)blocks, &kernel_us, sizeof kernel_us, NULL, stream));
    note(series, start, 0);
}

static void time_an_allocation(void) {
    static __typeof__(aclrtMalloc) *allocate[2];
    static __typeof__(aclrtFree) *release[2];
    for (int i = 0; !allocate[1]; i++) {
        void *library = i ? dlopen("libacl_rt_impl.so", RTLD_LAZY) : RTLD_DEFAULT;
        allocate[i] = dlsym(library, "aclrtMallocImpl");
        release[i] = dlsym(library, "aclrtFreeImpl");
    }
    bool bypasses = drand48() < 0.5;
    void *address;
    uint64_t start = clock_now();
    must(allocate[bypasses](&address, 1 << 20, 0));
    must(release[bypasses](address));
    note(bypasses ? &control : &timed, start, 0);
}

static void launch_of_length(uint64_t length_us, void *stream) {
    must(aclrtLaunchKernelV2(kernel, (uint32_t)blocks, &length_us, sizeof length_us, NULL, stream));
}

static void launch_kernel(void *stream) {
    static uint64_t kernels;
    uint64_t length_us =
        kernel_us + (longest_us ? (uint64_t)lrand48() % (longest_us - kernel_us) : 0);
    kernels++;
    if (spike_us && kernels % 20000 >= 19900)
        length_us = spike_us;
    if (tail_us && kernels % burst == 0)
        length_us = tail_us;
    launch_of_length(length_us, stream);
    launched_us += length_us;
    if (expansion && kernels % LAYER_KERNELS == 0)
        rank_all_reduce(stream, (enum expansion)expansion);
}

static void *run_beside(void *stream) {
    must(aclrtSetDevice(0));
    must(aclrtCreateStream(&stream));
    while (clock_now() < until) {
        launch_of_length(beside_us, stream);
        must(aclrtSynchronizeStream(stream));
    }
    return NULL;
}

static void launch(void) {
    static uint64_t launches;
    void *stream = streams[launches++ % stream_count];
    for (uint64_t ready = clock_now() + host_us * US; clock_now() < ready;)
        continue;
    if (times_calls)
        time_a_launch(stream);
    else if (graph)
        must(aclmdlRIExecuteAsync(graph, stream));
    else
        launch_kernel(stream);
}

/* Like a training loop, it keeps two steps queued. */
static void saturate(void) {
    void *step_done[2][MAX_STREAMS];
    for (uint64_t i = 0; i < 2 * stream_count; i++)
        must(aclrtCreateEvent(&step_done[i % 2][i / 2]));
    uint64_t launch_us = max_u64(
        (longest_us ? (kernel_us + longest_us) / 2 : kernel_us) * max_u64(graph_kernels, 1), 1);
    for (unsigned action = 0; clock_now() < until; action++) {
        for (uint64_t queued_us = 0; queued_us < STEP_US; queued_us += launch_us)
            launch();
        for (uint64_t i = 0; i < stream_count; i++)
            must(aclrtRecordEvent(step_done[action % 2][i], streams[i]));
        for (uint64_t i = 0; i < stream_count; i++)
            must(aclrtSynchronizeEvent(step_done[(action + 1) % 2][i]));
    }
}

static void serve_bursts(void) {
    for (uint64_t start, arrival = clock_now(); (start = clock_now()) < until;) {
        launched_us = 0;
        for (uint64_t i = 0; i < burst; i++)
            launch();
        for (uint64_t i = 0; i < stream_count; i++)
            must(aclrtSynchronizeStream(streams[i]));
        finished_us += start >= from ? launched_us : 0;
        if (!times_calls)
            note(&timed, start, launched_us * US);
        arrival += (uint64_t)(-log(1 - drand48()) * (double)(period_us * US));
        struct timespec next = timespec_of(max_u64(arrival, clock_now() + pause_us * US));
        if (period_us || pause_us)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
}

static int by_size(const void *one, const void *other) {
    return (*(const uint32_t *)one > *(const uint32_t *)other) -
           (*(const uint32_t *)one < *(const uint32_t *)other);
}

static double mean_of(const struct series *series) {
    double sum = 0;
    for (size_t i = 0; i < series->count; i++)
        sum += series->samples[i];
    return sum / (double)max_u64(series->count, 1);
}

static double excess_at(size_t percentile) {
    return (double)timed.samples[timed.count * percentile / 100] -
           control.samples[control.count * percentile / 100];
}

static void report(void) {
    qsort(timed.samples, timed.count, sizeof *timed.samples, by_size);
    qsort(control.samples, control.count, sizeof *control.samples, by_size);
    printf("%.0f %.1f %.0f %.0f\n", excess_at(50), mean_of(&timed) - mean_of(&control),
           excess_at(99), (double)(finished_us * US));
    fflush(stdout);
}

int main(int argc, char **argv) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 1; i < argc; i++)
        set_option(argv[i]);
    stream_count = max_u64(1, min_u64(stream_count, MAX_STREAMS));
    srand48((long)job);                   /* the ranks of a job run the same kernels */
    if (times_calls || times_allocations) /* or page faults would be timed */
        memset(&timed, 0, sizeof timed), memset(&control, 0, sizeof control);
    must(aclrtSetDevice(0));
    must(aclrtBinaryGetFunction(NULL, "spin", &kernel));
    for (uint64_t i = 0; i < stream_count; i++)
        must(aclrtCreateStream(&streams[i]));
    if (expansion)
        rank_join(job, rank);
    pthread_t other;
    if (beside_us)
        must(pthread_create(&other, NULL, run_beside, NULL));
    while (times_allocations && clock_now() < until)
        time_an_allocation();
    if (graph_kernels) {
        must(aclmdlRICaptureBegin(streams[0], 0));
        for (uint64_t i = 0; i < graph_kernels; i++)
            launch_kernel(streams[0]);
        must(aclmdlRICaptureEnd(streams[0], &graph));
    }
    (burst ? serve_bursts : saturate)();
    report();
    pause(); /* the benchmark still reads its CPU time */
}
