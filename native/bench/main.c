/* bench BUILD [PART_OF_A_NAME]: prints a Markdown table of figures and targets. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "shim/clock.h"
#include "simulator/model/engine.h"
#include "test/harness.h"

#ifndef ROUNDS
#define ROUNDS 3
#endif

/* By device model, without and with the shim, and round. The runs are child processes. */
static struct outcome (*outcomes)[2][ROUNDS];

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

/* The processor seconds that a hypervisor has kept from this machine. */
static double stolen_seconds(void) {
    double ticks;
    FILE *counters = fopen("/proc/stat", "r");
    CHECK(counters && fscanf(counters, "cpu %*s %*s %*s %*s %*s %*s %*s %lf", &ticks) == 1);
    fclose(counters);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/*
 * Returns the percent of the machine's time that was stolen meanwhile. A busy simulated chip takes
 * no CPU, so the runs of a round can mostly share the machine.
 */
static double run(const struct scenario *scenario) {
    double stolen = stolen_seconds();
    uint64_t start = clock_now();
    memset(outcomes, 0, MIXINGS * sizeof *outcomes);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2 * MIXINGS; i++) {
            start_run(scenario, i % MIXINGS, i >= MIXINGS, round);
            if (scenario->uses_cpu || (scenario->needs_quiet && i >= MIXINGS - 1))
                finish_runs();
        }
        finish_runs();
    }
    double offered = (double)(clock_now() - start) / 1e9 * sysconf(_SC_NPROCESSORS_ONLN);
    return 100 * (stolen_seconds() - stolen) / offered;
}

static int by_size(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static double result_of(const struct measure *measure, double without, double with) {
    return measure->compared == PERCENT_OF   ? 100 * with / without
           : measure->compared == DIFFERENCE ? with - without
                                             : with;
}

static const char *number(double value) {
    return text("%.*f", value >= 200 || value <= -200 ? 0 : value < 1 && value > -1 ? 2 : 1, value);
}

/* Each round is compared with its own baseline, and the median of the rounds meets the target. */
static bool print_cell(const struct measure *measure, int model) {
    double figures[3][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2; i++)
            figures[i][round] = measure->of(&outcomes[model][i][round]);
        figures[2][round] = result_of(measure, figures[0][round], figures[1][round]);
    }
    for (int i = 0; i < 3; i++)
        qsort(figures[i], ROUNDS, sizeof **figures, by_size);
    double median = figures[2][ROUNDS / 2];
    bool applies = measure->bound != NO_TARGET &&
                   measure->models != (model == ONE_QUEUE ? NOT_ONE_QUEUE : ONLY_ONE_QUEUE);
    bool met = !applies ||
               (measure->bound == AT_MOST ? median <= measure->target : median >= measure->target);
    printf(" %s → %s", number(figures[0][ROUNDS / 2]), number(figures[1][ROUNDS / 2]));
    if (measure->compared != ITSELF)
        printf(", %s", number(median));
    if (applies)
        printf(" (%s)", number(figures[2][measure->bound == AT_MOST ? ROUNDS - 1 : 0]));
    printf("%s |", met ? "" : " MISSED");
    return met;
}

static bool print_row(const struct scenario *scenario, const struct measure *measure,
                      double steal) {
    static const char *const bounds[] = {[AT_MOST] = "≤", [AT_LEAST] = "≥"};
    static const char *const models[] = {"", " in one-queue", " in the others"};
    bool met = true, first = measure == scenario->measures;
    printf("| %s | %s | %s |", first ? text("`%s`: %s", scenario->name, scenario->title) : "",
           measure->what,
           measure->bound
               ? text("%s %g%s", bounds[measure->bound], measure->target, models[measure->models])
               : "");
    for (int model = 0; model < MIXINGS; model++)
        met &= print_cell(measure, model);
    printf(" %s |\n", first ? text("%.0f%%", steal) : "");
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
    printf("On the simulator. Each cell: without the shim → with it, as medians of %d rounds, "
           "and in brackets the worst round.\n\n"
           "| Case | Measure | Target | %s | %s | %s | Steal |\n|---|---|---|---|---|---|---|\n",
           ROUNDS, mixing_names[0], mixing_names[1], mixing_names[2]);
    fflush(stdout);
    bool met = true;
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        if (!is_chosen(scenario, argv[2]))
            continue;
        double steal = run(scenario);
        for (size_t i = 0; i < COUNT(scenario->measures) && scenario->measures[i].of; i++)
            met &= print_row(scenario, &scenario->measures[i], steal);
        if (scenario->plotted)
            write_plot();
    }
    puts(met ? "\nEvery target was met." : "\nSome targets were MISSED.");
    return 0;
}
