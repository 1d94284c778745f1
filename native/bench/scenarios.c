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

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/* clang-format off */
#define FIXED "fixed-share"
#define ELASTIC "elastic"
#define BEST_EFFORT "best-effort"
#define IDLE "burst=1 pause=60000000"
#define LIGHT {ELASTIC, 10, "kernel=1000 burst=1 period=50000"}
#define TEN_GREEDY {BEST_EFFORT, 0, "kernel=200", .copies = 10}

#define CALL_TIME {{"median ns added", median_ns, ITSELF, AT_MOST, 50}, \
                   {"mean ns added", mean_ns, ITSELF, AT_MOST, 250}}
#define KEEPS(percent) {{"% busy, % kept", chip_busy, PERCENT_OF, AT_LEAST, percent}}
#define SHARES {{"worst miss, points", worst_miss, ITSELF, AT_MOST, 2}, {"% busy", chip_busy}}
#define GUARANTEE {{"its miss, points", first_miss, ITSELF, AT_MOST, 2}, {"% busy", chip_busy}}
#define OF_ALONE(cores) {{"% busy, % of alone", first_busy, PERCENT_OF, AT_LEAST, 0.95 * (cores)}}
#define BUSY {{"% busy", chip_busy, ITSELF, AT_LEAST, 95}}
#define WAIT(ms) {{"p99 wait, ms", p99_ms, ITSELF, AT_MOST, ms}}
#define CPU {{"% of a core", first_cpu, ITSELF, AT_MOST, 1}}

const struct scenario scenarios[] = {
    {"launch-alone", "empty kernels, back to back", CALL_TIME,
     {{ELASTIC, 50, "kernel=0 calls=1"}}, .seconds = 0.25, .rounds = 5},
    {"launch-company", "10 us kernels every 20 us, beside a light tenant", CALL_TIME,
     {{ELASTIC, 50, "kernel=10 host=20 calls=1"},
      {ELASTIC, 50, "kernel=20 burst=1 pause=50000"}}, .seconds = 0.5, .rounds = 5},
    {"launch-streams", "the same on 8 streams", CALL_TIME,
     {{ELASTIC, 50, "kernel=10 host=20 streams=8 calls=1"},
      {ELASTIC, 50, "kernel=20 burst=1 pause=50000"}}, .seconds = 0.5, .rounds = 5},

    {"lone-fixed", "fixed-share 100, 20 us kernels", KEEPS(99),
     {{FIXED, 100, "kernel=20"}}, .seconds = 3},
    {"lone-elastic", "elastic 10, 20 us kernels", KEEPS(99),
     {{ELASTIC, 10, "kernel=20"}}, .seconds = 3},

    {"shares-20us", "fixed-share 1/9/30/60, 20 us kernels", SHARES,
     {{FIXED, 1, "kernel=20"}, {FIXED, 9, "kernel=20"}, {FIXED, 30, "kernel=20"},
      {FIXED, 60, "kernel=20"}}},
    {"shares-small-long", "elastic 1/9/30/60 with kernels of 20 ms, 2 ms, 200 us, 20 us", SHARES,
     {{ELASTIC, 1, "kernel=20000"}, {ELASTIC, 9, "kernel=2000"}, {ELASTIC, 30, "kernel=200"},
      {ELASTIC, 60, "kernel=20"}}},
    {"shares-large-long", "fixed-share 1/9/30/60 with kernels of 20 us, 200 us, 5 ms, 20 ms", SHARES,
     {{FIXED, 1, "kernel=20"}, {FIXED, 9, "kernel=200"}, {FIXED, 30, "kernel=5000"},
      {FIXED, 60, "kernel=20000"}}},
    {"shares-twenty", "20 x 5, both policies, kernels of 20 us to 20 ms", SHARES,
     {{FIXED, 5, "kernel=20", 5}, {ELASTIC, 5, "kernel=200", 5}, {FIXED, 5, "kernel=2000", 5},
      {ELASTIC, 5, "kernel=20000", 5}}},
    {"shares-graphs", "elastic 20 and fixed-share 50 replay graphs of 10 ms and 1 ms; elastic 30",
     SHARES,
     {{ELASTIC, 20, "kernel=50 graph=200"}, {FIXED, 50, "kernel=50 graph=20"},
      {ELASTIC, 30, "kernel=200"}}},
    {"shares-streams", "elastic 20 with 8 streams, 20 with 4 processes, and 60", SHARES,
     {{ELASTIC, 20, "kernel=200 streams=8"}, {ELASTIC, 20, "kernel=200", .processes = 4},
      {ELASTIC, 60, "kernel=200"}}},
    {"shares-cap", "fixed-share 30 with 4 processes, alone", SHARES,
     {{FIXED, 30, "kernel=200", .processes = 4}}},
    {"shares-mixed", "fixed-share 20, elastic 40 and best-effort, entitled to 20/60/20", SHARES,
     {{FIXED, 20, "kernel=200"}, {ELASTIC, 40, "kernel=50", .expected = 60},
      {BEST_EFFORT, 0, "kernel=5000", .expected = 20}}},

    {"idle-elastic", "elastic 10, 20 us kernels, beside an idle fixed-share 90", BUSY,
     {{ELASTIC, 10, "kernel=20"}, {FIXED, 90, IDLE}}, .seconds = 2},
    {"idle-best-effort", "best-effort beside an idle elastic 100", BUSY,
     {{BEST_EFFORT, 0, "kernel=2000"}, {ELASTIC, 100, IDLE}}, .seconds = 2},

    {"greedy-fixed", "fixed-share 50 beside ten best-effort", GUARANTEE,
     {{FIXED, 50, "kernel=200"}, TEN_GREEDY}},
    {"greedy-elastic", "elastic 89 beside ten best-effort, entitled to 90", GUARANTEE,
     {{ELASTIC, 89, "kernel=200", .expected = 90}, TEN_GREEDY}},
    {"greedy-long-kernels", "elastic 95 beside ten best-effort with 20 ms kernels",
     {{"its % busy", first_busy, ITSELF, AT_LEAST, 93}},
     {{ELASTIC, 95, "kernel=200"}, {BEST_EFFORT, 0, "kernel=20000", .copies = 10}}},
    {"greedy-brief-pauses", "fixed-share 50, 2 ms bursts and 1 ms pauses, beside ten best-effort",
     OF_ALONE(50), {{FIXED, 50, "kernel=200 burst=10 pause=1000"}, TEN_GREEDY},
     .alone_in_baseline = true},
    {"greedy-long-pauses", "fixed-share 50, 5 ms bursts and 5 ms pauses, beside ten best-effort",
     OF_ALONE(50), {{FIXED, 50, "kernel=200 burst=25 pause=5000"}, TEN_GREEDY},
     .alone_in_baseline = true},
    {"greedy-large-share", "elastic 90, 5 ms bursts and 5 ms pauses, beside ten best-effort",
     OF_ALONE(90), {{ELASTIC, 90, "kernel=200 burst=25 pause=5000"}, TEN_GREEDY},
     .alone_in_baseline = true},

    {"host-bound", "two elastic 50, a 30 us kernel after each 100 us of computing", KEEPS(90),
     {{ELASTIC, 50, "kernel=30 host=100", 2}}, .seconds = 2, .rounds = 1},

    {"wait-20us", "a light 10 beside a saturating 90 with 20 us kernels", WAIT(10.02),
     {LIGHT, {ELASTIC, 90, "kernel=20"}}, .seconds = 6},
    {"wait-2ms", "the same with 2 ms kernels", WAIT(12),
     {LIGHT, {ELASTIC, 90, "kernel=2000"}}, .seconds = 6},
    {"wait-20ms", "the same with 20 ms kernels", WAIT(30),
     {LIGHT, {ELASTIC, 90, "kernel=20000"}}, .seconds = 6},

    {"cpu-idle", "an idle tenant beside a saturating one", CPU,
     {{ELASTIC, 50, IDLE}, {ELASTIC, 50, "kernel=200"}}, .seconds = 2},
    {"cpu-blocked", "a fixed-share 1 that has spent 10 s of its share, beside 19 others", CPU,
     {{FIXED, 1, "kernel=100000"}, {ELASTIC, 5, "kernel=2000", 19}}, .seconds = 2},

    {"cost-cpu", "a saturating tenant under time slicing, 200 us kernels", {{"% of a core", first_cpu}},
     {{ELASTIC, 50, "kernel=200", 2}}, .seconds = 2},
    {"cost-narrow", "four elastic 25 whose kernels each need a quarter of the cores",
     {{"% busy", chip_busy}}, {{ELASTIC, 25, "kernel=200 blocks=5", 4}}, .seconds = 2},
    {"cost-light-pair", "elastic 90 and 10, each waiting for every one of its 300 us kernels",
     {{"% busy of the 90", first_busy}},
     {{ELASTIC, 90, "kernel=300 burst=1"}, {ELASTIC, 10, "kernel=300 burst=1"}}, .seconds = 3},
    {"cost-long-graph", "a light 10 beside one that replays 200 ms graphs", {{"p99 wait, ms", p99_ms}},
     {LIGHT, {ELASTIC, 90, "kernel=2000 graph=100"}}, .seconds = 3},
    {"cost-lengthening", "a light 10 beside one whose 20 us kernels become 5 ms for 100 in 20000",
     {{"p99 wait, ms", p99_ms}}, {LIGHT, {ELASTIC, 90, "kernel=20 spike=5000"}}, .seconds = 3},

    {"plot", "the three policies come and go", {{"% busy", chip_busy}},
     {{FIXED, 20, "kernel=200"}, {ELASTIC, 50, "kernel=50", .joins_at = 2, .leaves_at = 8},
      {BEST_EFFORT, 0, "kernel=5000", .joins_at = 5, .leaves_at = 10}},
     .seconds = 12, .plotted = true},
    {0},
};
/* clang-format on */
