/* bench BUILD [PART_OF_A_NAME]: prints a Markdown table of figures and targets. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "shim/clock.h"
#include "simulator/model/engine.h"
#include "test/harness.h"

enum { MAX_ROUNDS = 5, MAX_TRIES = 5, MOST_STOLEN_PERCENT = 3 };

/* By device model, without and with the shim, and round. The runs are child processes. */
static struct outcome (*outcomes)[2][MAX_ROUNDS];

static void start_run(const struct scenario *scenario, int model, bool with_shim, int round) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child > 0)
        return;
    char *folder = text("%s/bench/run-XXXXXX", build);
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    run_scenario(scenario, mixing_names[model], with_shim, &outcomes[model][with_shim][round]);
    remove_tree(folder);
    _exit(0);
}

static void finish_runs(void) {
    for (int status; wait(&status) > 0;)
        CHECK_EQ(status, 0);
}

static int rounds_of(const struct scenario *scenario) {
    return scenario->rounds ? scenario->rounds : 1;
}

/* A busy simulated chip takes no CPU, so the three models can mostly run at once. */
static void run(const struct scenario *scenario) {
    memset(outcomes, 0, MIXINGS * sizeof *outcomes);
    for (int i = 0; i < 2 * rounds_of(scenario); i++) {
        for (int model = 0; model < MIXINGS; model++) {
            start_run(scenario, model, i % 2, i / 2);
            if (scenario->rounds)
                finish_runs();
        }
        finish_runs();
    }
}

/* The processor seconds that a hypervisor has kept from this machine. */
static double stolen_seconds(void) {
    double ticks;
    FILE *counters = fopen("/proc/stat", "r");
    CHECK(counters && fscanf(counters, "cpu %*s %*s %*s %*s %*s %*s %*s %lf", &ticks) == 1);
    fclose(counters);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/* The chip's clock runs on while the tenants are frozen. The figures have no say in a repeat. */
static void run_undisturbed(const struct scenario *scenario) {
    for (int try = 1; try <= MAX_TRIES; try++) {
        double stolen = stolen_seconds();
        uint64_t start = clock_now();
        run(scenario);
        double offered = (double)(clock_now() - start) / 1e9 * sysconf(_SC_NPROCESSORS_ONLN);
        double percent = 100 * (stolen_seconds() - stolen) / offered;
        if (percent <= MOST_STOLEN_PERCENT)
            return;
        fprintf(stderr, "bench: the hypervisor took %.0f%% of the time during %s; %s\n", percent,
                scenario->name, try < MAX_TRIES ? "repeating it" : "its figures are unreliable");
    }
}

static int by_size(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static double figure_of(const struct measure *measure, const struct outcome *rounds, int count) {
    double figures[MAX_ROUNDS] = {0};
    for (int round = 0; round < count; round++)
        figures[round] = measure->of(&rounds[round]);
    qsort(figures, (size_t)count, sizeof *figures, by_size);
    return figures[count / 2];
}

static const char *number(double value) {
    return text("%.*f", value >= 200 || value <= -200 ? 0 : value < 1 && value > -1 ? 2 : 1, value);
}

static bool print_cell(const struct measure *measure, int model, int rounds) {
    double without = figure_of(measure, outcomes[model][false], rounds);
    double with = figure_of(measure, outcomes[model][true], rounds);
    double result = measure->compared == PERCENT_OF ? 100 * with / without : with;
    bool met = measure->bound == NO_TARGET ||
               (measure->bound == AT_MOST ? result <= measure->target : result >= measure->target);
    printf(" %s → %s%s%s |", number(without), number(with),
           measure->compared == ITSELF ? "" : text(", %s", number(result)), met ? "" : " MISSED");
    return met;
}

static bool print_row(const struct scenario *scenario, const struct measure *measure) {
    static const char *const bounds[] = {[AT_MOST] = "≤", [AT_LEAST] = "≥"};
    bool met = true;
    printf("| %s | %s | %s |",
           measure == scenario->measures ? text("`%s`: %s", scenario->name, scenario->title) : "",
           measure->what,
           measure->bound ? text("%s %g", bounds[measure->bound], measure->target) : "");
    for (int model = 0; model < MIXINGS; model++)
        met &= print_cell(measure, model, rounds_of(scenario));
    puts("");
    fflush(stdout);
    return met;
}

static void write_plot(void) {
    const char *path = text("%s/bench/shares.svg", build);
    FILE *svg = fopen(path, "w");
    CHECK(svg);
    plot(svg, outcomes[INTERLEAVED][false], outcomes[INTERLEAVED][true]);
    CHECK_EQ(fclose(svg), 0);
    printf("\nThe plot is in %s\n", path);
}

static bool is_chosen(const struct scenario *scenario, const char *word) {
    return !word || strstr(scenario->name, word);
}

static void require_a_case(const char *word) {
    const char *names = "";
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (is_chosen(scenario, word))
            return;
        names = text("%s %s", names, scenario->name);
    }
    fprintf(stderr, "bench: no case has '%s' in its name; choose from:%s\n", word, names);
    exit(2);
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    require_a_case(argv[2]);
    build = realpath(argv[1], NULL);
    size_t size = MIXINGS * sizeof *outcomes;
    /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
    outcomes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(build && outcomes != MAP_FAILED);
    printf("On the simulator. Each cell: without the shim → with it.\n\n"
           "| Case | Measure | Target | %s | %s | %s |\n|---|---|---|---|---|---|\n",
           mixing_names[0], mixing_names[1], mixing_names[2]);
    fflush(stdout);
    bool met = true;
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (!is_chosen(scenario, argv[2]))
            continue;
        run_undisturbed(scenario);
        for (size_t i = 0; i < COUNT(scenario->measures) && scenario->measures[i].of; i++)
            met &= print_row(scenario, &scenario->measures[i]);
        if (scenario->plotted)
            write_plot();
    }
    puts(met ? "\nEvery target was met." : "\nSome targets were MISSED.");
    return 0;
}
