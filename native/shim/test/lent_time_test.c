/* The chip time of borrowers, on a virtual clock. */
#include "test/harness.h"
#include "virtual_chip.h"

#define BORROWER(length) PROCESS(BEST_EFFORT, 0, length, .loan = true)
#define SERVICE(kind, percent) PROCESS(kind, percent, 500 * US, .burst = 20, .pause = 23 * MS)

TEST(lent_time_fills_the_pauses_of_a_service_and_delays_a_request_by_one_launch) {
    static const uint64_t kernels[] = {20 * US, 500 * US, 5 * MS};
    for (size_t i = 0; i < COUNT(kernels); i++) {
        for (EACH_MODEL(model)) {
            struct virtual_process all[] = {SERVICE(FIXED_SHARE, 35), BORROWER(kernels[i]), {0}};
            warm_up_and_simulate(all);
            CHECK(all[0].busy + all[1].busy > 95);
            CHECK(all[0].longest_wait <= kernels[i] + 500 * US);
        }
    }
}

TEST(lent_time_is_not_charged_to_an_owner_that_waits_behind_it) {
    for (EACH_MODEL(model)) {
        struct virtual_process all[] = {
            PROCESS(FIXED_SHARE, 5, 100 * US, .burst = 3, .pause = 7 * MS), BORROWER(20 * MS), {0}};
        warm_up_and_simulate(all);
        CHECK(all[0].busy > 1 && all[0].charged < all[0].busy + 0.2);
    }
}

TEST(lent_time_is_none_beside_a_busy_best_effort_owner_however_long_the_borrower_waits) {
    struct virtual_process all[] = {PROCESS(BEST_EFFORT, 0, 200 * US), BORROWER(2 * MS), {0}};
    warm_up_and_simulate(all);
    CHECK(all[0].busy > 99.5 && all[1].busy == 0);
}

TEST(lent_time_includes_what_an_owner_at_its_cap_may_not_use) {
    for (EACH_MODEL(model)) {
        struct virtual_process all[] = {PROCESS(FIXED_SHARE, 30, 200 * US), BORROWER(2 * MS), {0}};
        warm_up_and_simulate(all);
        CHECK_NEAR(all[0].busy, 30, 1);
        CHECK_NEAR(all[1].busy, 70, 2);
    }
}

TEST(lent_time_does_not_come_between_the_steps_of_a_request) {
    struct virtual_process all[] = {
        PROCESS(ELASTIC, 40, 300 * US, .burst = 3, .pause = 500 * US), BORROWER(2 * MS), {0}};
    warm_up_and_simulate(all);
    CHECK(all[0].longest_wait < 200 * US);
}

TEST(lent_time_is_divided_evenly_among_borrowers_that_run_one_at_a_time) {
    for (EACH_MODEL(model)) {
        struct virtual_process all[] = {
            SERVICE(BEST_EFFORT, 0), BORROWER(500 * US), BORROWER(2 * MS), BORROWER(50 * US), {0}};
        warm_up_and_simulate(all);
        CHECK(all[0].longest_wait <= 2 * MS + 200 * US);
        for (int i = 1; i <= 3; i++)
            CHECK_NEAR(all[i].busy, 23.3, 2.5);
    }
}

TEST(lent_time_goes_on_beside_a_stopped_owner_and_a_stopped_borrower) {
    struct virtual_process all[] = {
        PROCESS(ELASTIC, 50, 200 * US), BORROWER(MS), BORROWER(MS), {0}};
    simulate(all, SECOND);
    all[0].frozen = all[1].frozen = true;
    simulate(all, SECOND);
    CHECK(all[2].busy > 95);
}
