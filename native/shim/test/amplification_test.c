/* Chips whose shares have bought more than 100 cores, on a virtual clock. */
#include "test/harness.h"
#include "virtual_chip.h"

/* Long enough for a share that falls behind to reach the most that it may save up. */
static void check_lasting_proportions(struct virtual_process *all) {
    double sum = 0;
    for (const struct virtual_process *process = all; process->kernel; process++)
        sum += (double)process->cores;
    simulate(all, 6 * SECOND);
    simulate(all, 3 * SECOND);
    for (const struct virtual_process *process = all; process->kernel; process++)
        CHECK_NEAR(process->busy, 100 * (double)process->cores / sum, 2);
}

TEST(amplified_fixed_shares_shrink_in_proportion) {
    for (EACH_MODEL(model))
        check_lasting_proportions((struct virtual_process[]){PROCESS(FIXED_SHARE, 90, 200 * US),
                                                             PROCESS(FIXED_SHARE, 50, 2 * MS),
                                                             PROCESS(FIXED_SHARE, 10, 50 * US),
                                                             {0}});
}

TEST(amplified_shares_of_every_policy_shrink_in_proportion_up_to_400_cores) {
    for (EACH_MODEL(model))
        check_lasting_proportions((struct virtual_process[]){PROCESS(FIXED_SHARE, 20, 200 * US),
                                                             PROCESS(ELASTIC, 100, 20 * MS),
                                                             PROCESS(FIXED_SHARE, 80, 100 * US),
                                                             PROCESS(ELASTIC, 100, 500 * US),
                                                             PROCESS(ELASTIC, 100, 5 * MS),
                                                             PROCESS(BEST_EFFORT, 0, 500 * US),
                                                             {0}});
}

TEST(amplified_shares_lose_nothing_to_one_that_is_nearly_idle_or_has_stopped) {
    for (EACH_MODEL(model)) {
        struct virtual_process all[] = {
            PROCESS(FIXED_SHARE, 60, 200 * US),
            PROCESS(FIXED_SHARE, 30, 500 * US),
            PROCESS(ELASTIC, 100, 100 * US, .burst = 3, .pause = 50 * MS),
            PROCESS(ELASTIC, 100, MS),
            {0}};
        simulate(all, SECOND);
        all[3].frozen = true;
        warm_up_and_simulate(all);
        CHECK_NEAR(all[0].busy, 60, 2);
        CHECK_NEAR(all[1].busy, 30, 2);
    }
}
