/* The rules of scheduler.c and batcher.c, on a virtual clock. */
#include "test/harness.h"
#include "virtual_chip.h"

#define PROCESS(kind, percent, length, ...) \
    { .policy = kind, .cores = percent, .kernel = length, __VA_ARGS__ }
#define CHECK_NEAR(actual, expected, margin)                                                   \
    CHECK_EQ((actual) > (expected) - (margin) && (actual) < (expected) + (margin) ? (expected) \
                                                                                  : (actual),  \
             expected)

static void warm_up_and_simulate(struct virtual_process *processes) {
    simulate(processes, SECOND);
    simulate(processes, 5 * SECOND);
}

TEST(saturating_tenants_get_their_requested_cores_whatever_their_kernels) {
    struct virtual_process processes[5] = {
        PROCESS(ELASTIC, 1, 20 * MS), PROCESS(FIXED_SHARE, 9, 2 * MS),
        PROCESS(ELASTIC, 30, 200 * US), PROCESS(FIXED_SHARE, 60, 20 * US)};
    warm_up_and_simulate(processes);
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(processes[i].busy, (double)processes[i].cores, 1);
}

TEST(a_fixed_share_never_gets_more_although_the_chip_is_idle) {
    struct virtual_process processes[2] = {PROCESS(FIXED_SHARE, 30, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy, 30, 0.5);
}

TEST(the_processes_of_a_share_divide_it) {
    struct virtual_process processes[4] = {PROCESS(FIXED_SHARE, 30, 200 * US),
                                           PROCESS(FIXED_SHARE, 30, 200 * US, .sibling = true),
                                           PROCESS(FIXED_SHARE, 30, 200 * US, .sibling = true)};
    warm_up_and_simulate(processes);
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(processes[i].busy, 10, 1);
}

TEST(a_lone_elastic_tenant_has_the_whole_chip_and_never_releases_it) {
    struct virtual_process processes[2] = {PROCESS(ELASTIC, 1, 20 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].busy > 99.8 && processes[0].slices == 0);
}

TEST(spare_time_is_divided_evenly_by_share_not_by_kernel_or_process) {
    struct virtual_process processes[6] = {
        PROCESS(FIXED_SHARE, 10, 200 * US), PROCESS(ELASTIC, 30, 50 * US),
        PROCESS(BEST_EFFORT, 0, 15 * MS), PROCESS(BEST_EFFORT, 0, 200 * US),
        PROCESS(BEST_EFFORT, 0, 200 * US, .sibling = true)};
    warm_up_and_simulate(processes);
    CHECK_NEAR(processes[0].busy, 10, 1);
    CHECK_NEAR(processes[1].busy, 50, 1.5);
    CHECK_NEAR(processes[2].busy, 20, 1.5);
    CHECK_NEAR(processes[3].busy + processes[4].busy, 20, 1.5);
}

TEST(best_effort_gets_a_slice_each_second_on_a_fully_allocated_chip) {
    struct virtual_process processes[4] = {PROCESS(ELASTIC, 50, 200 * US),
                                           PROCESS(ELASTIC, 50, 200 * US),
                                           PROCESS(BEST_EFFORT, 0, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[2].slices >= 5 && processes[2].longest_wait < SECOND && processes[2].busy < 1);
}

TEST(starved_tenants_take_little_from_a_guarantee_however_long_their_launches) {
    struct virtual_process processes[12] = {PROCESS(ELASTIC, 95, 200 * US)};
    for (uint64_t kernel = 200 * US; kernel <= 200 * MS; kernel *= 10) {
        for (int i = 1; i <= 10; i++)
            processes[i].policy = BEST_EFFORT, processes[i].kernel = kernel;
        simulate(processes, 25 * kernel + SECOND);
        simulate(processes, 5 * SECOND);
        CHECK(processes[0].busy > 93);
        CHECK(kernel > 200 * US || processes[10].longest_wait < SECOND);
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

TEST(work_that_waits_for_a_slow_peer_costs_a_share_one_second_at_most) {
    struct virtual_process processes[2] = {PROCESS(FIXED_SHARE, 10, 60 * SECOND, .burst = 1)};
    simulate(processes, 59 * SECOND);
    processes[0].kernel = 200 * US;
    simulate(processes, 5 * SECOND);
    CHECK(processes[0].slices > 0);
}

TEST(a_light_tenant_waits_for_little_more_than_its_neighbours_launch) {
    struct virtual_process processes[4] = {PROCESS(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS),
                                           PROCESS(ELASTIC, 45, 20 * US),
                                           PROCESS(ELASTIC, 45, 200 * US)};
    warm_up_and_simulate(processes);
    CHECK(processes[0].longest_wait < 7 * MS);
    processes[2].kernel = 20 * MS;
    warm_up_and_simulate(processes);
    CHECK(processes[0].longest_wait < 21 * MS);
}

TEST(a_light_tenant_is_not_throttled_for_queueing_behind_a_neighbour_before_slicing_began) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 90, 200 * MS),
                                           PROCESS(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS)};
    simulate(processes, 4 * SECOND);
    CHECK(processes[1].longest_wait < 500 * MS);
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
    CHECK(processes[0].longest_wait < 200 * US && processes[1].longest_wait < 200 * US);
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

TEST(a_frozen_holder_or_waiter_blocks_a_neighbour_for_one_lease_at_most) {
    struct virtual_process processes[3] = {PROCESS(ELASTIC, 50, 200 * US),
                                           PROCESS(ELASTIC, 50, 200 * US)};
    for (enum activity activity = WAITING; activity <= HOLDING; activity++) {
        processes[0].frozen = false;
        simulate(processes, 2 * SECOND);
        while (processes[0].scheduler.own.activity != activity)
            simulate(processes, MS);
        processes[0].frozen = true;
        simulate(processes, SECOND);
        CHECK(processes[1].longest_wait > LEASE / 2 &&
              processes[1].longest_wait <= LEASE + 25 * MS);
        CHECK(processes[1].busy >= 89);
    }
}

TEST(of_two_processes_that_acquire_the_chip_at_once_only_one_launches) {
    static struct snapshot snapshots[2];
    struct scheduler schedulers[] = {scheduler_new((struct record_id){0, 0}, FIXED_SHARE, 50),
                                     scheduler_new((struct record_id){1, 0}, FIXED_SHARE, 50)};
    struct demand demand = {.wanted = true, .has_room = true};
    int launches = 0;
    for (int round = 0; round < 4; round++) { /* in lockstep: each sees the other's last record */
        for (int i = 0; i < 2; i++)
            launches +=
                scheduler_step(&schedulers[i], &snapshots[i], demand, 9 * SECOND).action == LAUNCH;
        for (int i = 0; i < 2; i++) {
            struct record record = record_finalized(schedulers[i].own, 9 * SECOND);
            snapshots[1 - i].count = 0;
            snapshot_add(&snapshots[1 - i], (unsigned)i, &record, sizeof record, 9 * SECOND);
        }
    }
    CHECK_EQ(launches, 1);
}

TEST(a_batch_shrinks_at_once_and_grows_by_doubling) {
    struct batcher batcher = batcher_new();
    uint64_t now = SECOND, launches = 0;
    for (int i = 0; i < 12; i++) {
        uint64_t next = batcher_open(&batcher, TIME_SLICED, now);
        CHECK(next <= 2 * launches + 1);
        launches = next;
        batcher_close(&batcher, (struct batch){now, now, launches, false});
        batcher_awaited(&batcher, now += launches * (i < 11 ? 20 * US : 5 * MS));
        batcher_observe(&batcher, 1, now);
    }
    CHECK_EQ(launches, 32);
    CHECK_EQ(batcher_open(&batcher, TIME_SLICED, now), 1);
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
