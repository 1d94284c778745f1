/* The benchmark of the shim: cases, and what one run of a case gives. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_TENANTS = 20, MAX_GROUPS = 6, MAX_SAMPLES = 80, CHIPS = 2 };

/* `copies` tenants that are alike, each with its own share and `processes` processes. */
struct group {
    const char *policy;
    int cores;
    const char *options; /* options of tenant.c */
    int copies, processes;
    int chip; /* a tenant with the option `hccl` has a rank on each chip */
    bool latency_sensitive;
    bool loan;
    const char *other_options;  /* of all processes but the first, if they differ */
    double expected;            /* percent of the chip, if not `cores` */
    double joins_at, leaves_at; /* seconds, if not from the start and to the end */
};

struct outcome {
    int tenants, samples;
    struct {
        const struct group *group;
        double busy;                 /* kernel time completed, in percent of the wall time */
        double history[MAX_SAMPLES]; /* the same for each sample */
        double cpu;                  /* percent of a core */
    } tenant[MAX_TENANTS];
    double median, mean, p99; /* of what the first tenant timed, in nanoseconds */
    double finished;          /* the kernels of its bursts, in percent of the wall time */
};

/* A figure of a run, and how that with the shim is set against that without. */
struct measure {
    const char *what;
    double (*of)(const struct outcome *outcome);
    enum { ITSELF, PERCENT_OF, DIFFERENCE } compared;
    enum { NO_TARGET, AT_MOST, AT_LEAST } bound;
    double target;
    enum { ALL_MODELS, ONLY_ONE_QUEUE, NOT_ONE_QUEUE } models; /* to which the target applies */
};

struct scenario {
    const char *name, *title;
    struct measure measures[2];
    struct group groups[MAX_GROUPS];
    double seconds;   /* 3 if not given */
    bool uses_cpu;    /* so its runs must not share the machine */
    bool needs_quiet; /* it has many processes or launches, so its runs with the shim must not */
    bool alone_in_baseline; /* the first tenant is, and not only without the shim */
    bool plotted;
};

extern const struct scenario scenarios[]; /* ends with a NULL name */

#define SAMPLE_SECONDS 0.25

/* Makes its files in the working folder. */
void run_scenario(const struct scenario *scenario, const char *model, bool with_shim,
                  struct outcome *outcome);
void plot(FILE *svg, const struct outcome *without, const struct outcome *with);

#endif
