/* One run of a case. Device time is read from the simulator, which the tenants cannot influence. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "shim/test/shares.h"
#include "simulator/model/engine_file.h"

enum { MAX_RUNNERS = 32 };

static struct runner {
    int tenant, chip;
    const char *options;
    struct environment environment;
    pid_t pid;
    bool ended;
    uint64_t served;
} runners[MAX_RUNNERS];
static int runner_count;

static int ranks_of(const struct group *group) {
    return strstr(group->options, "hccl=") ? CHIPS : 1;
}

static void lend(const char *share, int chip, int slot) {
    static const char *lines[CHIPS] = {"", ""};
    add_to_quota(share, text("loan=%d", slot + 1));
    lines[chip] = text("%sloan=%d %d %" PRId64 " 0\n", lines[chip], slot, slot + 1, GIB);
    write_file(
        text("slots%d/loans", chip),
        text("version=1\nmemory=%" PRId64 "\ngraceSeconds=5\n%send\n", 28 * GIB, lines[chip]));
}

static struct environment container_for(const struct group *group, int chip, bool with_shim) {
    if (!with_shim)
        return container_with(text("%d", chip));
    static int slots_taken[CHIPS];
    int slot = slots_taken[chip]++;
    const char *share =
        share_with((struct share_spec){chip, GIB, 0, group->policy, group->cores, 16});
    if (group->latency_sensitive)
        add_to_quota(share, "latencySensitive=1");
    if (group->loan)
        lend(share, chip, slot);
    return tenant(text("%d", chip), share);
}

static void add_tenant(const struct group *group, bool with_shim, struct outcome *outcome) {
    for (int rank = 0; rank < ranks_of(group); rank++) {
        struct environment environment = container_for(group, group->chip + rank, with_shim);
        for (int i = 0; i == 0 || i < group->processes; i++)
            runners[runner_count++] = (struct runner){
                .tenant = outcome->tenants,
                .chip = group->chip + rank,
                .options = text("%s job=%d rank=%d",
                                i && group->other_options ? group->other_options : group->options,
                                outcome->tenants, rank),
                .environment = environment};
    }
    outcome->tenant[outcome->tenants++].group = group;
}

static void sleep_until(uint64_t time) {
    struct timespec until = timespec_of(time);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void end(struct runner *runner) {
    int status;
    if (!runner->pid || runner->ended)
        return;
    kill(runner->pid, SIGKILL);
    CHECK(waitpid(runner->pid, &status, 0) > 0 && WIFSIGNALED(status));
    CHECK_EQ(WTERMSIG(status), SIGKILL);
    runner->ended = true;
}

static void start_and_end(const struct outcome *outcome, double seconds, const char *window,
                          int report) {
    for (struct runner *runner = runners; runner < runners + runner_count; runner++) {
        const struct group *group = outcome->tenant[runner->tenant].group;
        int output = runner == runners ? report : open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (!runner->pid && (group->joins_at == 0 || seconds >= group->joins_at))
            runner->pid = start_in(runner->environment, text("%s/bench/tenant", build),
                                   text("%s %s", runner->options, window), (int[]){0, output, 2});
        if (output != report)
            close(output);
        if (group->leaves_at && seconds >= group->leaves_at)
            end(runner);
    }
}

/* Adds what each tenant was served since the last call, and returns the time. */
static uint64_t meter_chip(struct engine_file *file, int chip, double served[MAX_TENANTS]) {
    const struct engine *engine = engine_lock(file);
    for (struct runner *runner = runners; runner < runners + runner_count; runner++) {
        for (int owner = 1; runner->pid && runner->chip == chip && owner <= ENGINE_OWNERS;
             owner++) {
            if (engine->owners[owner].pid == (uint64_t)runner->pid) {
                served[runner->tenant] += (double)(engine->owners[owner].served - runner->served);
                runner->served = engine->owners[owner].served;
            }
        }
    }
    uint64_t now = engine->clock;
    engine_unlock(file);
    return now;
}

static uint64_t meter(struct engine_file files[CHIPS], double served[MAX_TENANTS]) {
    uint64_t now = 0;
    for (int chip = 0; chip < CHIPS; chip++)
        now = meter_chip(&files[chip], chip, served);
    return now;
}

static void add_cpu(struct outcome *outcome, double weight) {
    for (const struct runner *runner = runners; runner < runners + runner_count; runner++) {
        clockid_t clock;
        struct timespec used;
        if (runner->pid && !runner->ended && clock_getcpuclockid(runner->pid, &clock) == 0 &&
            clock_gettime(clock, &used) == 0)
            outcome->tenant[runner->tenant].cpu += weight * (used.tv_sec + used.tv_nsec / 1e9);
    }
}

static void read_report(int report, struct outcome *outcome) {
    FILE *lines = fdopen(report, "r");
    CHECK(lines);
    CHECK_EQ(fscanf(lines, "%lf %lf %lf %lf", &outcome->median, &outcome->mean, &outcome->p99,
                    &outcome->finished),
             4);
    fclose(lines);
}

static bool times_something(const struct group *group) {
    return strstr(group->options, "calls=") || strstr(group->options, "period=") ||
           strstr(group->options, "beside=") || strstr(group->options, "allocations=");
}

void run_scenario(const struct scenario *scenario, const char *model, bool with_shim,
                  struct outcome *outcome) {
    struct environment host = host_with("2x910B4");
    struct worker manager = manager_of(host);
    for (int chip = 0; chip < CHIPS; chip++)
        MUST(manager, "dcmi_set_device_share_enable", CARD(chip), 0, 1);
    worker_kill(manager);
    CHECK_EQ(ascend_sim("mixing", text("--model %s", model)).status, 0);
    int groups = scenario->alone_in_baseline && !with_shim ? 1 : MAX_GROUPS, report[2];
    for (const struct group *group = scenario->groups;
         group < scenario->groups + groups && group->policy; group++)
        for (int i = 0; i == 0 || i < group->copies; i++)
            add_tenant(group, with_shim, outcome);

    struct engine_file engines[CHIPS];
    for (unsigned chip = 0; chip < CHIPS; chip++)
        CHECK(engine_open(&engines[chip], host.root, chip));
    CHECK_EQ(pipe2(report, O_CLOEXEC), 0);
    double seconds = scenario->seconds ? scenario->seconds : 3;
    uint64_t from = clock_now() + (scenario->uses_cpu ? SECOND / 5 : SECOND);
    const char *window =
        text("from=%" PRIu64 " until=%" PRIu64, from, from + (uint64_t)(seconds * 1e9));
    start_and_end(outcome, 0, window, report[1]);
    close(report[1]);

    sleep_until(from);
    uint64_t first = meter(engines, (double[MAX_TENANTS]){0}), last = first;
    add_cpu(outcome, -100 / seconds);
    for (int sample = 0; sample < seconds / SAMPLE_SECONDS; outcome->samples = ++sample) {
        double served[MAX_TENANTS] = {0};
        start_and_end(outcome, sample * SAMPLE_SECONDS, window, STDOUT_FILENO);
        sleep_until(from + (uint64_t)((sample + 1) * SAMPLE_SECONDS * 1e9));
        uint64_t now = meter(engines, served);
        for (int i = 0; i < outcome->tenants; i++) {
            served[i] /= ranks_of(outcome->tenant[i].group);
            outcome->tenant[i].history[sample] = 100 * served[i] / (double)(now - last);
            outcome->tenant[i].busy += served[i];
        }
        last = now;
    }
    add_cpu(outcome, 100 / seconds);
    for (int i = 0; i < outcome->tenants; i++)
        outcome->tenant[i].busy *= 100 / (double)(last - first);
    if (times_something(scenario->groups))
        read_report(report[0], outcome);
    outcome->finished *= 100 / (seconds * 1e9);
    for (int i = 0; i < runner_count; i++)
        end(&runners[i]);
}
