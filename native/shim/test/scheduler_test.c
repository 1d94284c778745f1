/* The rules of scheduler.c, meter.c and batcher.c, on a virtual clock. */
#include "test/harness.h"
#include "virtual_chip.h"

TEST(saturating_tenants_get_their_requested_cores_whatever_their_kernels) {
    struct virtual_process processes[5] = {
        PROCESS(ELASTIC, 1, 20 * MS), PROCESS(FIXED_SHARE, 9, 2 * MS),
        PROCESS(ELASTIC, 30, 200 * US), PROCESS(FIXED_SHARE, 60, 20 * US)};
    simulate(processes, SECOND);
    simulate(processes, 10 * SECOND);
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(processes[i].busy, (double)processes[i].cores, 2);
}

TEST(a_fixed_share_never_gets_more_although_the_chip_is_idle) {
    struct virtual_process processes[2] = {PROCESS(FIXED_SHARE, 30, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy, 30, 0.5);
}

TEST(the_processes_of_a_share_have_one_cap) {
    struct virtual_process processes[4] = {PROCESS(FIXED_SHARE, 30, 200 * US),
                                           PROCESS(FIXED_SHARE, 30, 200 * US, .sibling = true),
                                           PROCESS(FIXED_SHARE, 30, 200 * US, .sibling = true)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy + processes[1].busy + processes[2].busy, 30, 1);
}

TEST(a_lone_elastic_tenant_has_the_whole_chip) {
    struct virtual_process processes[2] = {PROCESS(ELASTIC, 1, 20 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].busy > 99.8);
}

TEST(spare_time_is_divided_evenly_by_share_not_by_kernel_or_process) {
    struct virtual_process processes[6] = {
        PROCESS(FIXED_SHARE, 10, 200 * US), PROCESS(ELASTIC, 30, 50 * US),
        PROCESS(BEST_EFFORT, 0, 15 * MS), PROCESS(BEST_EFFORT, 0, 200 * US),
        PROCESS(BEST_EFFORT, 0, 200 * US, .sibling = true)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy, 10, 1);
    CHECK_NEAR(processes[1].busy, 50, 1.5);
    CHECK_NEAR(processes[2].busy, 20, 2);
    CHECK_NEAR(processes[3].busy + processes[4].busy, 20, 2);
}

TEST(best_effort_gets_to_launch_each_second_on_a_fully_allocated_chip) {
    struct virtual_process processes[4] = {PROCESS(ELASTIC, 50, 200 * US),
                                           PROCESS(ELASTIC, 50, 200 * US),
                                           PROCESS(BEST_EFFORT, 0, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[2].busy > 0 && processes[2].longest_wait < SECOND && processes[2].busy < 2);
}

TEST(starved_tenants_take_little_from_a_guarantee_however_long_their_launches) {
    for (uint64_t kernel = 200 * US; kernel <= 20 * MS; kernel *= 100) {
        struct virtual_process processes[12] = {PROCESS(ELASTIC, 95, 200 * US)};
        use_model(ONE_QUEUE);
        for (int i = 1; i <= 10; i++)
            processes[i].policy = BEST_EFFORT, processes[i].kernel = kernel;
        simulate(processes, 25 * kernel + SECOND);
        simulate(processes, 5 * SECOND);
        CHECK(processes[0].busy > 93);
        CHECK(kernel > 200 * US || processes[10].longest_wait < 1200 * MS);
    }
}

TEST(a_borrower_that_returns_is_not_ranked_behind_one_that_came_meanwhile) {
    struct virtual_process processes[3] = {PROCESS(BEST_EFFORT, 0, 200 * US),
                                           PROCESS(BEST_EFFORT, 0, 200 * US, .frozen = true)};
    warm_up_and_simulate(processes);
    processes[0].frozen = true;
    simulate(processes, 2 * SECOND);
    processes[1].frozen = false;
    simulate(processes, SECOND);
    processes[0].frozen = false;
    simulate(processes, 3 * SECOND);
    CHECK(processes[0].busy > 30 && processes[1].busy > 30);
}

TEST(a_launch_that_hides_a_wait_costs_a_share_one_second_at_most) {
    struct virtual_process processes[2] = {PROCESS(FIXED_SHARE, 10, 20 * SECOND, .burst = 1)};
    simulate(processes, 19 * SECOND);
    processes[0].kernel = 200 * US;
    simulate(processes, 5 * SECOND);
    CHECK(processes[0].busy > 0);
}

TEST(a_light_tenant_waits_only_for_the_queues_of_its_neighbours) {
    struct virtual_process processes[4] = {PROCESS(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS),
                                           PROCESS(ELASTIC, 45, 20 * US),
                                           PROCESS(ELASTIC, 45, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].longest_wait < 25 * MS);
}

TEST(a_latency_sensitive_tenant_goes_ahead_of_busy_neighbours) {
    struct virtual_process processes[4] = {
        PROCESS(ELASTIC, 10, 200 * US, .burst = 3, .pause = 17 * MS, .latency_sensitive = true),
        PROCESS(ELASTIC, 45, 20 * US), PROCESS(ELASTIC, 45, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].longest_wait < 3 * MS);
    CHECK(processes[1].busy > 44 && processes[2].busy > 44);
}

TEST(a_latency_sensitive_tenant_takes_no_more_than_its_guarantee_from_a_neighbour) {
    struct virtual_process processes[3] = {
        PROCESS(ELASTIC, 20, 20 * US, .host = 500 * US, .latency_sensitive = true),
        PROCESS(ELASTIC, 80, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[1].busy > 78);
}

TEST(two_busy_latency_sensitive_tenants_break_no_guarantee_and_no_cap) {
    for (EACH_MODEL(model)) {
        struct virtual_process processes[4] = {
            PROCESS(ELASTIC, 10, 200 * US, .latency_sensitive = true),
            PROCESS(FIXED_SHARE, 10, 200 * US, .latency_sensitive = true),
            PROCESS(ELASTIC, 80, 200 * US)};
        simulate(processes, SECOND);
        simulate(processes, 10 * SECOND);
        for (int i = 0; i < 3; i++)
            CHECK_NEAR(processes[i].busy, (double)processes[i].cores, 2);
    }
}

TEST(spare_time_that_comes_in_short_pieces_reaches_every_borrower) {
    struct virtual_process processes[12] = {PROCESS(ELASTIC, 89, 200 * US)};
    use_model(INTERLEAVED);
    for (int i = 1; i <= 10; i++)
        processes[i].policy = BEST_EFFORT, processes[i].kernel = 200 * US;
    simulate(processes, SECOND);
    simulate(processes, 10 * SECOND);
    for (int i = 1; i <= 10; i++)
        CHECK_NEAR(processes[i].busy, 1, 0.5);
}

TEST(a_light_tenant_is_not_throttled_for_queueing_behind_a_neighbour) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 90, 200 * MS),
                                           PROCESS(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS)};
    warm_up_and_simulate(processes);
    CHECK(processes[1].longest_wait < 450 * MS);
}

TEST(an_eligible_tenant_keeps_the_chip_through_brief_pauses) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 90, 200 * US, .burst = 10, .pause = MS),
                                           PROCESS(BEST_EFFORT, 0, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].busy > 0.95 * 90 * 2 / 3);
}

TEST(a_borrower_yields_quickly_when_a_guaranteed_tenant_resumes) {
    struct virtual_process processes[3] = {
        PROCESS(ELASTIC, 90, 200 * US, .burst = 25, .pause = 5 * MS),
        PROCESS(BEST_EFFORT, 0, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].busy > 0.95 * 90 / 2 && processes[1].busy > 40);
}

TEST(light_tenants_run_concurrently) {
    struct virtual_process processes[3] = {
        PROCESS(ELASTIC, 50, 30 * US, .burst = 1, .pause = 100 * US),
        PROCESS(ELASTIC, 50, 30 * US, .burst = 1, .pause = 100 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].longest_wait < 300 * US && processes[1].longest_wait < 300 * US);
}

TEST(idle_time_is_not_saved_up) {
    struct virtual_process processes[4] = {PROCESS(FIXED_SHARE, 20, 200 * US, .frozen = true),
                                           PROCESS(BEST_EFFORT, 0, 200 * US, .frozen = true),
                                           PROCESS(BEST_EFFORT, 0, 200 * US)};
    warm_up_and_simulate(processes);
    processes[0].frozen = processes[1].frozen = false;
    simulate(processes, SECOND);
    CHECK(processes[0].busy < 24 && processes[2].busy > 30);
}

TEST(a_neighbour_that_is_stopped_again_and_again_leaves_the_chip_busy) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 90, 200 * US),
                                           PROCESS(ELASTIC, 10, 200 * US)};
    double busy = 0;
    simulate(processes, SECOND);
    for (int i = 0; i < 20; i++) { /* as under a CPU limit of a fifth */
        processes[0].frozen = i % 2;
        simulate(processes, i % 2 ? 80 * MS : 20 * MS);
        busy += (processes[0].busy + processes[1].busy) * (i % 2 ? 0.08 : 0.02);
    }
    CHECK(busy > 80);
}

TEST(narrow_kernels_overlap) {
    struct virtual_process processes[5] = {{0}};
    for (int i = 0; i < 4; i++)
        processes[i] = (struct virtual_process)PROCESS(ELASTIC, 10 * (uint64_t)(i + 1), 100 * US,
                                                       .longest = 2 * MS, .narrow = true);
    use_model(OVERLAPPING);
    simulate(processes, 2 * SECOND);
    simulate(processes, 3 * SECOND);
    for (int i = 0; i < 4; i++)
        CHECK(processes[i].busy > 95);
}

TEST(host_bound_tenants_do_not_pay_for_their_host_code) {
    struct virtual_process processes[3] = {PROCESS(FIXED_SHARE, 35, 60 * US, .host = 200 * US),
                                           PROCESS(FIXED_SHARE, 35, 60 * US, .host = 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].busy > 29 && processes[1].busy > 29);
}

TEST(two_jobs_on_the_same_chips_each_get_half_under_both_policies) {
    for (EACH_MODEL(model)) {
        enum policy policy = model == INTERLEAVED ? FIXED_SHARE : ELASTIC;
        struct virtual_process processes[5] = {JOB(policy, 50, 1), JOB(policy, 50, 2)};
        warm_up_and_simulate(processes);
        for (int i = 0; i < 4; i++)
            CHECK(processes[i].busy > 47.5);
    }
}

TEST(a_job_gets_its_share_beside_busy_neighbours_on_every_chip) {
    for (EACH_MODEL(model)) {
        struct virtual_process processes[5] = {JOB(ELASTIC, 50, 1), PROCESS(ELASTIC, 50, 2 * MS),
                                               PROCESS(ELASTIC, 50, 2 * MS, .chip = 1)};
        warm_up_and_simulate(processes);
        for (int i = 0; i < 4; i++)
            CHECK(processes[i].busy > 47);
    }
}

TEST(a_capped_job_is_not_charged_for_waiting_for_its_own_ranks) {
    struct virtual_process processes[3] = {JOB(FIXED_SHARE, 30, 1)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy, 30, 2);
}

TEST(a_rank_whose_peer_has_stopped_keeps_nobody_out) {
    struct virtual_process processes[4] = {JOB(ELASTIC, 90, 1), PROCESS(BEST_EFFORT, 0, 2 * MS)};
    simulate(processes, SECOND);
    processes[1].frozen = true;
    simulate(processes, 3 * PERIOD);
    simulate(processes, 5 * PERIOD);
    CHECK(processes[2].busy > 95);
}

TEST(a_cap_holds_when_tiny_kernels_are_followed_by_long_ones) {
    struct virtual_process processes[2] = {PROCESS(FIXED_SHARE, 50, 20 * US)};
    simulate(processes, SECOND);
    processes[0].kernel = 100 * MS;
    simulate(processes, 30 * SECOND);
    CHECK_NEAR(processes[0].busy, 50, 2);
}

TEST(a_tenant_whose_kernels_get_far_longer_is_brought_back_to_its_share) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 50, 20 * US),
                                           PROCESS(ELASTIC, 50, 200 * US)};
    simulate(processes, SECOND);
    processes[0].kernel = 50 * MS;
    simulate(processes, 20 * SECOND);
    simulate(processes, 5 * SECOND);
    CHECK(processes[1].busy > 48);
}

TEST(kernels_that_get_long_within_one_turn_are_charged_to_their_own_share) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 30, 20 * US),
                                           PROCESS(ELASTIC, 70, 200 * US)};
    uint64_t served = 0, length = 0;
    use_model(INTERLEAVED);
    simulate(processes, SECOND);
    for (int i = 0; i < 20; i++) {
        uint64_t part = i % 2 ? 2 * SECOND : 60 * MS;
        processes[0].kernel = i % 2 ? 20 * US : 5 * MS;
        simulate(processes, part);
        served += (uint64_t)(processes[0].busy * (double)part);
        length += part;
    }
    CHECK_NEAR((double)served / (double)length, 30, 3);
}

TEST(a_starved_share_takes_the_turn_that_a_borrower_behind_it_leaves_to_it) {
    static struct snapshot snapshot = {.count = 1};
    uint64_t now = 10 * SECOND;
    struct scheduler starved = scheduler_new((struct record_id){1, 0}, BEST_EFFORT, 0, false);
    starved.own = (struct record){
        .policy = BEST_EFFORT, .activity = WAITING, .since = now - SECOND, .borrowed = 50 * MS};
    snapshot.peers[0].record = (struct record){
        .policy = BEST_EFFORT, .activity = WAITING, .since = now, .written_at = now};
    CHECK(scheduler_step(&starved, &snapshot, (struct demand){.wanted = true}, now).may_launch);
}
