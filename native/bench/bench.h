/* The benchmark of the shim: cases, and what one run of a case gives. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_TENANTS = 20, MAX_GROUPS = 6, MAX_SAMPLES = 64 };

/* `copies` tenants that are alike, each with its own share and `processes` processes. */
struct group {
    const char *policy;
    int cores;
    const char *options; /* options of tenant.c */
    int copies, processes;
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
};

/* A figure of a run, and how that with the shim is set against that without. */
struct measure {
    const char *what;
    double (*of)(const struct outcome *outcome);
    enum { ITSELF, PERCENT_OF } compared;
    enum { NO_TARGET, AT_MOST, AT_LEAST } bound;
    double target;
};

struct scenario {
    const char *name, *title;
    struct measure measures[2];
    struct group groups[MAX_GROUPS];
    double seconds; /* 5 if not given */
    int rounds;     /* if given, it needs the machine to itself, and the median round counts */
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
