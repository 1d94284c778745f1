#include "bench.h"

static double worst_miss_of(const struct outcome *outcome, int tenants) {
    double worst = 0;
    for (int i = 0; i < tenants; i++) {
        const struct group *group = outcome->tenant[i].group;
        double miss = outcome->tenant[i].busy - (group->expected ? group->expected : group->cores);
        miss = miss < 0 ? -miss : miss;
        worst = miss > worst ? miss : worst;
    }
    return worst;
}

static double worst_miss(const struct outcome *outcome) {
    return worst_miss_of(outcome, outcome->tenants);
}

static double first_miss(const struct outcome *outcome) {
    return worst_miss_of(outcome, 1);
}

static double chip_busy(const struct outcome *outcome) {
    double busy = 0;
    for (int i = 0; i < outcome->tenants; i++)
        busy += outcome->tenant[i].busy;
    return busy;
}

static double first_busy(const struct outcome *outcome) {
    return outcome->tenant[0].busy;
}

static double least_busy(const struct outcome *outcome) {
    double least = outcome->tenant[0].busy;
    for (int i = 1; i < outcome->tenants; i++)
        least = outcome->tenant[i].busy < least ? outcome->tenant[i].busy : least;
    return least;
}

static double finished(const struct outcome *outcome) {
    return outcome->finished;
}

static double median_us(const struct outcome *outcome) {
    return outcome->median / 1e3;
}

static double first_cpu(const struct outcome *outcome) {
    return outcome->tenant[0].cpu;
}

static double median_ns(const struct outcome *outcome) {
    return outcome->median;
}

static double mean_ns(const struct outcome *outcome) {
    return outcome->mean;
}

static double p99_ms(const struct outcome *outcome) {
    return outcome->p99 / 1e6;
}

/* Between the most and the least that the tenants after the first got. */
static double spread_of_the_rest(const struct outcome *outcome) {
    double least = 100, most = 0;
    for (int i = 1; i < outcome->tenants; i++) {
        least = outcome->tenant[i].busy < least ? outcome->tenant[i].busy : least;
        most = outcome->tenant[i].busy > most ? outcome->tenant[i].busy : most;
    }
    return most > least ? most - least : 0;
}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/* clang-format off */
#define FIXED "fixed-share"
#define ELASTIC "elastic"
#define BEST_EFFORT "best-effort"
#define IDLE "burst=1 pause=60000000"
#define REQUESTS "kernel=100 longest=300 burst=3 period=15000"
#define LIGHT {ELASTIC, 10, REQUESTS}
#define DECODE "kernel=50 longest=500 burst=128 hccl=1"
#define EAGER "kernel=20 longest=100 host=180 burst=200 tail=3000"
#define TEN_GREEDY {BEST_EFFORT, 0, "kernel=200", .copies = 10}
#define SERVICE {ELASTIC, 40, "kernel=500 burst=20 period=33333"} /* 10 ms requests, 30% busy */
#define BORROWER(options) {BEST_EFFORT, 0, options, .loan = true}

#define CALL_TIME {{"median ns added", median_ns, ITSELF, AT_MOST, 50}, \
                   {"mean ns added", mean_ns, ITSELF, AT_MOST, 250}}
#define KEEPS(percent) {{"% busy, % kept", chip_busy, PERCENT_OF, AT_LEAST, percent}}
#define EACH_KEEPS(percent) {{"% busy of the slowest, % kept", least_busy, PERCENT_OF, AT_LEAST, percent}}
#define SHARES {{"worst miss, points", worst_miss, ITSELF, AT_MOST, 2}, {"% busy", chip_busy}}
#define GUARANTEE {{"its miss, points", first_miss, ITSELF, AT_MOST, 2}, {"% busy", chip_busy}}
#define OF_ALONE(cores) {{"% busy, % of alone", first_busy, PERCENT_OF, AT_LEAST, 0.95 * (cores)}}
#define BUSY {{"% busy", chip_busy, ITSELF, AT_LEAST, 95}}
#define WAIT(ms) {{"p99 wait, ms", p99_ms, ITSELF, AT_MOST, ms}}
/* The target is a tenth of a request, and one launch of the borrower. */
#define LENDING(launch_ms) {{"% busy", chip_busy, ITSELF, AT_LEAST, 85}, \
                            {"p99 wait, ms, ms added", p99_ms, DIFFERENCE, AT_MOST, 1 + (launch_ms)}}
#define CPU {{"% of a core", first_cpu, ITSELF, AT_MOST, 1}}

const struct scenario scenarios[] = {
    {"launch-alone", "empty kernels, back to back", CALL_TIME,
     {{ELASTIC, 50, "kernel=0 calls=1"}}, .seconds = 0.25, .uses_cpu = true},
    {"launch-company", "10 us kernels every 20 us, beside a light tenant", CALL_TIME,
     {{ELASTIC, 50, "kernel=10 host=20 calls=1"},
      {ELASTIC, 50, "kernel=20 burst=1 pause=50000"}}, .seconds = 0.5, .uses_cpu = true},
    {"launch-streams", "the same on 8 streams", CALL_TIME,
     {{ELASTIC, 50, "kernel=10 host=20 streams=8 calls=1"},
      {ELASTIC, 50, "kernel=20 burst=1 pause=50000"}}, .seconds = 0.5, .uses_cpu = true},

    {"allocation", "an allocation and its free, with 16 processes in the share",
     {{"median us added", median_us, ITSELF, AT_MOST, 5}},
     {{ELASTIC, 50, "allocations=1", .processes = 16, .other_options = IDLE}},
     .seconds = 0.25, .uses_cpu = true},

    {"ranks-elastic", "two tensor-parallel jobs, each elastic 50 of the same two chips",
     EACH_KEEPS(95), {{ELASTIC, 50, DECODE, 2}}, .needs_quiet = true},
    {"ranks-fixed", "the same with fixed-share", EACH_KEEPS(90), {{FIXED, 50, DECODE, 2}},
     .needs_quiet = true},
    {"ranks-ai-cpu", "the same with elastic, and HCCL's AI_CPU mode", EACH_KEEPS(95),
     {{ELASTIC, 50, DECODE " hccl=2", 2}}, .seconds = 2, .needs_quiet = true},
    {"ranks-unequal", "two jobs, elastic 70 and 20", {{"% busy of the 70", first_busy, ITSELF, AT_LEAST, 68}},
     {{ELASTIC, 70, DECODE}, {ELASTIC, 20, DECODE}}, .seconds = 2, .needs_quiet = true},
    {"ranks-neighbours", "one job at 50, beside a saturating 50 with 2 ms kernels on each chip",
     {{"its % busy", first_busy, ITSELF, AT_LEAST, 48}},
     {{ELASTIC, 50, DECODE}, {ELASTIC, 50, "kernel=2000"}, {ELASTIC, 50, "kernel=2000", .chip = 1}}, .seconds = 5,
     .needs_quiet = true},
    {"ranks-cap", "one job alone at fixed-share 30", GUARANTEE, {{FIXED, 30, DECODE}}, .seconds = 5},
    {"ranks-graph", "the same, replaying a graph for each token", GUARANTEE,
     {{FIXED, 30, DECODE " graph=32 burst=1"}}},

    {"narrow", "four elastic 25 whose kernels of 0.1 to 2 ms each need a quarter of the cores",
     EACH_KEEPS(95), {{ELASTIC, 25, "kernel=100 longest=2000 blocks=5", 4}}, .seconds = 5},
    {"host-elastic", "two elastic 50, kernels of 20 to 100 us after 180 us of host code, and a 3 ms one in 200",
     EACH_KEEPS(95), {{ELASTIC, 50, EAGER, 2}}, .seconds = 1.5, .uses_cpu = true},
    {"host-fixed", "the same with fixed-share", EACH_KEEPS(95), {{FIXED, 50, EAGER, 2}},
     .seconds = 1.5, .uses_cpu = true},
    {"two-streams", "kernels of 30 to 200 us beside the same process's 20 ms kernels",
     {{"% busy of the short, % kept", finished, PERCENT_OF, AT_LEAST, 98}},
     {{ELASTIC, 50, "kernel=30 longest=200 burst=50 blocks=5 beside=20000"}}, .seconds = 5},
    {"latency", "a light latency-sensitive 10 beside two saturating 45 with 8 ms queued",
     {{"p99 wait, ms, % of it", p99_ms, PERCENT_OF, AT_MOST, 50, ONLY_ONE_QUEUE},
      {"p99 wait, ms, ms added", p99_ms, DIFFERENCE, AT_MOST, 2, NOT_ONE_QUEUE}},
     {{ELASTIC, 10, REQUESTS, .latency_sensitive = true},
      {ELASTIC, 45, "kernel=100 longest=400 burst=32", 2}}, .seconds = 6},

    {"lone-fixed", "fixed-share 100, 20 us kernels", KEEPS(99),
     {{FIXED, 100, "kernel=20"}},
     .needs_quiet = true},
    {"lone-elastic", "elastic 10, 20 us kernels", KEEPS(99),
     {{ELASTIC, 10, "kernel=20"}},
     .needs_quiet = true},

    {"shares-100ms", "elastic 10/20/30/40 with kernels of 100 ms, 20 us, 5 ms, 200 us, over 20 s", SHARES,
     {{ELASTIC, 10, "kernel=100000"}, {ELASTIC, 20, "kernel=20"}, {ELASTIC, 30, "kernel=5000"},
      {ELASTIC, 40, "kernel=200"}}, .seconds = 20, .needs_quiet = true},
    {"shares-random", "fixed-share 15/25/60 with random kernels of up to 100 ms, 2 ms, 100 us, over 20 s",
     SHARES,
     {{FIXED, 15, "kernel=20 longest=100000"}, {FIXED, 25, "kernel=20 longest=2000"},
      {FIXED, 60, "kernel=20 longest=100"}}, .seconds = 20, .needs_quiet = true},
    {"shares-spikes", "elastic 30 whose 20 us kernels become 5 ms for 100 in 20000, beside 70, over 20 s",
     SHARES, {{ELASTIC, 30, "kernel=20 spike=5000"}, {ELASTIC, 70, "kernel=200"}}, .seconds = 20},
    {"shares-20us", "fixed-share 1/9/30/60, 20 us kernels", SHARES,
     {{FIXED, 1, "kernel=20"}, {FIXED, 9, "kernel=20"}, {FIXED, 30, "kernel=20"},
      {FIXED, 60, "kernel=20"}},
     .needs_quiet = true},
    {"shares-small-long", "elastic 1/9/30/60 with kernels of 20 ms, 2 ms, 200 us, 20 us", SHARES,
     {{ELASTIC, 1, "kernel=20000"}, {ELASTIC, 9, "kernel=2000"}, {ELASTIC, 30, "kernel=200"},
      {ELASTIC, 60, "kernel=20"}},
     .seconds = 6, .needs_quiet = true},
    {"shares-large-long", "fixed-share 1/9/30/60 with kernels of 20 us, 200 us, 5 ms, 20 ms", SHARES,
     {{FIXED, 1, "kernel=20"}, {FIXED, 9, "kernel=200"}, {FIXED, 30, "kernel=5000"},
      {FIXED, 60, "kernel=20000"}},
     .seconds = 6, .needs_quiet = true},
    {"shares-twenty", "20 x 5, both policies, kernels of 20 us to 20 ms", SHARES,
     {{FIXED, 5, "kernel=20", 5}, {ELASTIC, 5, "kernel=200", 5}, {FIXED, 5, "kernel=2000", 5},
      {ELASTIC, 5, "kernel=20000", 5}},
     .needs_quiet = true},
    {"shares-graphs", "elastic 20 and fixed-share 50 replay graphs of 10 ms and 1 ms; elastic 30",
     SHARES,
     {{ELASTIC, 20, "kernel=50 graph=200"}, {FIXED, 50, "kernel=50 graph=20"},
      {ELASTIC, 30, "kernel=200"}}},
    {"shares-streams", "elastic 20 with 8 streams, 20 with 4 processes, and 60", SHARES,
     {{ELASTIC, 20, "kernel=200 streams=8"}, {ELASTIC, 20, "kernel=200", .processes = 4},
      {ELASTIC, 60, "kernel=200"}},
     .needs_quiet = true},
    {"shares-cap", "fixed-share 30 with 4 processes, alone", SHARES,
     {{FIXED, 30, "kernel=200", .processes = 4}}},
    {"shares-mixed", "fixed-share 20, elastic 40 and best-effort, entitled to 20/60/20", SHARES,
     {{FIXED, 20, "kernel=200"}, {ELASTIC, 40, "kernel=50", .expected = 60},
      {BEST_EFFORT, 0, "kernel=5000", .expected = 20}}},

    {"idle-elastic", "elastic 10, 20 us kernels, beside an idle fixed-share 90", BUSY,
     {{ELASTIC, 10, "kernel=20"}, {FIXED, 90, IDLE}}, .seconds = 2,
     .needs_quiet = true},
    {"idle-best-effort", "best-effort beside an idle elastic 100", BUSY,
     {{BEST_EFFORT, 0, "kernel=2000"}, {ELASTIC, 100, IDLE}}, .seconds = 2},

    {"greedy-fixed", "fixed-share 50 beside ten best-effort", GUARANTEE,
     {{FIXED, 50, "kernel=200"}, TEN_GREEDY},
     .needs_quiet = true},
    {"greedy-elastic", "elastic 89 beside ten best-effort, entitled to 90", GUARANTEE,
     {{ELASTIC, 89, "kernel=200", .expected = 90}, TEN_GREEDY},
     .seconds = 8, .needs_quiet = true},
    {"greedy-long-kernels", "elastic 95 beside ten best-effort with 20 ms kernels",
     {{"its % busy", first_busy, ITSELF, AT_LEAST, 93}},
     {{ELASTIC, 95, "kernel=200"}, {BEST_EFFORT, 0, "kernel=20000", .copies = 10}},
     .needs_quiet = true},
    {"greedy-brief-pauses", "fixed-share 50, 2 ms bursts and 1 ms pauses, beside ten best-effort",
     OF_ALONE(50), {{FIXED, 50, "kernel=200 burst=10 pause=1000"}, TEN_GREEDY},
     .alone_in_baseline = true},
    {"greedy-long-pauses", "fixed-share 50, 5 ms bursts and 5 ms pauses, beside ten best-effort",
     OF_ALONE(50), {{FIXED, 50, "kernel=200 burst=25 pause=5000"}, TEN_GREEDY},
     .alone_in_baseline = true},
    {"greedy-large-share", "elastic 90, 5 ms bursts and 5 ms pauses, beside ten best-effort",
     OF_ALONE(90), {{ELASTIC, 90, "kernel=200 burst=25 pause=5000"}, TEN_GREEDY},
     .alone_in_baseline = true},

    {"wait-20us", "a light 10 beside a saturating 90 with 20 us kernels", WAIT(10.02),
     {LIGHT, {ELASTIC, 90, "kernel=20"}}, .seconds = 4},
    {"wait-2ms", "the same with 2 ms kernels", WAIT(12),
     {LIGHT, {ELASTIC, 90, "kernel=2000"}}, .seconds = 4},
    {"wait-20ms", "the same with 20 ms kernels", WAIT(30),
     {LIGHT, {ELASTIC, 90, "kernel=20000"}}, .seconds = 4},

    {"loan-50us", "a service of 10 ms requests that is 30% busy, alone → beside a borrower with 50 us kernels",
     LENDING(0.05), {SERVICE, BORROWER("kernel=50")}, .seconds = 8, .needs_quiet = true,
     .alone_in_baseline = true},
    {"loan-500us", "the same with 500 us kernels", LENDING(0.5), {SERVICE, BORROWER("kernel=500")},
     .seconds = 8, .needs_quiet = true, .alone_in_baseline = true},
    {"loan-5ms", "the same with 5 ms kernels", LENDING(5), {SERVICE, BORROWER("kernel=5000")},
     .seconds = 8, .alone_in_baseline = true},
    {"loan-three", "the same with three borrowers, whose kernels take 0.1, 0.5 and 2 ms",
     {{"spread of their % busy, points", spread_of_the_rest, ITSELF, AT_MOST, 2},
      {"p99 wait, ms, ms added", p99_ms, DIFFERENCE, AT_MOST, 3}},
     {SERVICE, BORROWER("kernel=100"), BORROWER("kernel=500"), BORROWER("kernel=2000")},
     .seconds = 8, .needs_quiet = true, .alone_in_baseline = true},

    {"amplified-150", "fixed-share 90 and 60, entitled to 60/40, over 10 s", SHARES,
     {{FIXED, 90, "kernel=200", .expected = 60}, {FIXED, 60, "kernel=2000", .expected = 40}},
     .seconds = 10},
    {"amplified-400", "elastic 100/100/100 and fixed-share 80/20, entitled to a quarter of that, over 10 s",
     SHARES,
     {{ELASTIC, 100, "kernel=500", 3, .expected = 25}, {FIXED, 80, "kernel=5000", .expected = 20},
      {FIXED, 20, "kernel=200", .expected = 5}}, .seconds = 10, .needs_quiet = true},

    {"cpu-idle", "an idle tenant beside a saturating one", CPU,
     {{ELASTIC, 50, IDLE}, {ELASTIC, 50, "kernel=200"}}, .seconds = 2},
    {"cpu-blocked", "a fixed-share 1 that has spent 10 s of its share, beside 19 others", CPU,
     {{FIXED, 1, "kernel=100000"}, {ELASTIC, 5, "kernel=2000", 19}}, .seconds = 2},

    {"cost-cpu", "a saturating tenant beside another, 200 us kernels", {{"% of a core", first_cpu}},
     {{ELASTIC, 50, "kernel=200", 2}}, .seconds = 2},
    {"cost-light-pair", "elastic 90 and 10, each waiting for every one of its 300 us kernels",
     {{"% busy of the 90", first_busy}},
     {{ELASTIC, 90, "kernel=300 burst=1"}, {ELASTIC, 10, "kernel=300 burst=1"}}},
    {"cost-long-graph", "a light 10 beside one that replays 200 ms graphs", {{"p99 wait, ms", p99_ms}},
     {LIGHT, {ELASTIC, 90, "kernel=2000 graph=100"}}},
    {"cost-lengthening", "a light 10 beside one whose 20 us kernels become 5 ms for 100 in 20000",
     {{"p99 wait, ms", p99_ms}}, {LIGHT, {ELASTIC, 90, "kernel=20 spike=5000"}}},

    {"plot", "the three policies come and go", {{"% busy", chip_busy}},
     {{FIXED, 20, "kernel=200"}, {ELASTIC, 50, "kernel=50", .joins_at = 2, .leaves_at = 8},
      {BEST_EFFORT, 0, "kernel=5000", .joins_at = 5, .leaves_at = 10}},
     .seconds = 12, .plotted = true},
    {0},
};
/* clang-format on */
