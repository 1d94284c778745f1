/* How the 63 processes that a chip accepts are divided among its shares. */
#include <unistd.h>

#include "shares.h"

enum { DEFAULT_MAX_PROCESSES = 16, CHIP_LIMIT = 63 };

struct started {
    int count;
    struct worker running[CHIP_LIMIT], refused;
};

static const char *share_limited_to(int max_processes) {
    return share_with((struct share_spec){0, GIB, 0, "best-effort", 0, max_processes});
}

/* A container with a new share of chip 0, which takes the next slot. */
static struct environment new_tenant(void) {
    return tenant("0", share_limited_to(DEFAULT_MAX_PROCESSES));
}

/* The refusal must be the shim's. The driver's has another code. */
static struct started start_until_refused(struct environment container) {
    for (struct started started = {0};; started.count++) {
        started.refused = worker_in(container);
        int code = CALL(started.refused, "aclrtSetDevice", 0);
        if (code != CANN_OK) {
            CHECK_EQ(code, CANN_NO_MEMORY);
            return started;
        }
        started.running[started.count] = started.refused;
    }
}

TEST(neighbours_that_start_all_the_processes_they_can_do_not_lock_out_an_idle_share) {
    sharing_host();
    struct environment idle = tenant(
        "0", share_with((struct share_spec){0, GIB, 0, "fixed-share", 50, DEFAULT_MAX_PROCESSES}));
    for (int neighbour = 0; neighbour < 4; neighbour++) {
        struct environment container = new_tenant();
        for (int i = 0; i < DEFAULT_MAX_PROCESSES; i++) {
            struct worker process = worker_in(container);
            CALL(process, "aclrtSetDevice", 0);
        }
    }
    run_kernel(worker_on_device_0(idle), NULL, 10);
    CHECK_EQ(start_until_refused(idle).count, 1);
}

TEST(shares_prepared_after_the_spare_processes_are_taken_get_their_guarantee_and_fill_the_chip) {
    static const int expected[20] = {16, 11, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
    struct environment host = sharing_host();
    for (size_t slot = 0; slot < COUNT(expected); slot++) {
        now_testing(text("slot %zu", slot));
        CHECK_EQ(start_until_refused(new_tenant()).count, expected[slot]);
    }
    struct worker on_the_host = worker_in(host);
    CHECK_EQ(CALL(on_the_host, "aclrtSetDevice", 0), CANN_INTERNAL_ERROR);
}

TEST(the_share_in_the_last_slot_runs_16_processes_while_all_others_use_at_least_their_guarantee) {
    sharing_host();
    for (int slot = 0; slot < 19; slot++) {
        struct environment container = new_tenant();
        for (int i = 0; i < (slot < 9 ? 3 : 2); i++)
            worker_on_device_0(container);
    }
    CHECK_EQ(start_until_refused(new_tenant()).count, 16);
}

TEST(a_process_refused_for_lack_of_spare_processes_is_told_the_cause_and_the_remedy) {
    sharing_host();
    start_until_refused(new_tenant());
    const char *log = worker_log(start_until_refused(new_tenant()).refused);
    CHECK_HAS(log, "chip 0 has no room for another process of this share, which runs 11 and is "
                   "guaranteed 2");
    CHECK_HAS(log, "stop a process");
    CHECK_EQ(occurrences(log, "\n"), 1);
    CHECK_EQ(((uint64_t *)read_file("0-share1/account", NULL))[66], 1); /* the refusal counter */
}

TEST(a_killed_process_frees_a_spare_process_for_any_share_but_a_guaranteed_one_for_its_own) {
    sharing_host();
    struct environment containers[] = {new_tenant(), new_tenant(), new_tenant()};
    struct started large = start_until_refused(containers[0]);
    struct started greedy = start_until_refused(containers[1]);
    struct started small = start_until_refused(containers[2]);

    for (int i = 0; i < small.count; i++)
        worker_kill(small.running[i]);
    CHECK_EQ(CALL(greedy.refused, "aclrtSetDevice", 0), CANN_NO_MEMORY);
    CHECK_EQ(start_until_refused(containers[2]).count, 2);

    MUST(large.running[0], "fork_an_idler"); /* a surviving child must not stay counted */
    worker_kill(large.running[0]);
    MUST(greedy.refused, "aclrtSetDevice", 0);
    CHECK_EQ(CALL(small.refused, "aclrtSetDevice", 0), CANN_NO_MEMORY);
}

TEST(processes_that_start_at_once_never_take_what_is_guaranteed_to_other_slots) {
    enum { SHARES = 4, EACH = 10 };
    struct worker racers[SHARES * EACH];
    struct environment containers[SHARES];
    sharing_host();
    for (int i = 0; i < SHARES; i++)
        containers[i] = new_tenant();
    for (size_t i = 0; i < COUNT(racers); i++) {
        racers[i] = worker_in(containers[i % SHARES]);
        MUST(racers[i], "aclInit", NULL);
    }
    for (size_t i = 0; i < COUNT(racers); i++)
        SEND(racers[i], "aclrtSetDevice", 0);
    int running[SHARES] = {0}, total = 0;
    for (size_t i = 0; i < COUNT(racers); i++)
        running[i % SHARES] += worker_receive(racers[i]) == CANN_OK;
    for (int i = 0; i < SHARES; i++) {
        CHECK(running[i] >= 2);
        total += running[i] + start_until_refused(containers[i]).count;
    }
    CHECK_EQ(total, SHARES * 2 + 23);
}

TEST(a_process_that_closes_its_slot_file_counts_against_the_chip_again_at_its_next_memory_call) {
    sharing_host();
    struct worker closer = start_until_refused(new_tenant()).running[0];
    MUST(closer, "close_the_rest");
    CHECK_EQ(allocate(closer, 2 * GIB), CANN_NO_MEMORY);
    CHECK_EQ(start_until_refused(new_tenant()).count, 11);
}

TEST(a_process_that_is_refused_its_memory_reserve_does_not_count_against_the_chip) {
    sharing_host();
    struct environment too_small = tenant(
        "0",
        share_with((struct share_spec){0, GIB, GIB / 3, "best-effort", 0, DEFAULT_MAX_PROCESSES}));
    struct started started = start_until_refused(too_small);
    CHECK_EQ(started.count, 3);
    CHECK_HAS(worker_log(started.refused), "request more memory");
    CHECK_EQ(start_until_refused(new_tenant()).count, 16);
    CHECK_EQ(start_until_refused(new_tenant()).count, 10);
}

TEST(a_process_that_cannot_count_the_others_is_refused) {
    sharing_host();
    struct worker process = worker_in(new_tenant());
    MUST(process, "aclrtGetDeviceInfo", 0, DEVICE_ATTRIBUTE_TOTAL_MEMORY, SCRATCH(int64_t));
    MUST(process, "close_the_rest");
    CHECK_EQ(unlink(slot_file(0, 19)), 0);
    CHECK_EQ(CALL(process, "aclrtSetDevice", 0), CANN_INTERNAL_ERROR);
    CHECK_HAS(worker_log(process), "the processes of the chip cannot be counted");
}

TEST(a_forked_child_that_opens_the_chip_counts_as_another_process) {
    sharing_host();
    struct worker parent = worker_on_device_0(new_tenant());
    struct environment neighbour = new_tenant();
    start_until_refused(neighbour);
    start_until_refused(new_tenant());
    for (int generation = 2; generation <= 3; generation++) {
        MUST(parent, "fork_and_wait");
        CHECK_EQ(CALL(parent, "aclrtSetDevice", 0), generation <= 2 ? CANN_OK : CANN_NO_MEMORY);
    }
}

TEST(a_process_with_two_shares_of_a_chip_counts_once) {
    sharing_host();
    struct environment both = new_tenant();
    give_share(both, share_limited_to(DEFAULT_MAX_PROCESSES));
    CHECK_EQ(start_until_refused(both).count, 16);
    CHECK_EQ(start_until_refused(new_tenant()).count, 11);
}

TEST(the_highest_max_processes_still_leaves_two_processes_for_every_other_slot) {
    sharing_host();
    CHECK_EQ(start_until_refused(tenant("0", share_limited_to(63))).count, 25);
    for (int slot = 1; slot < 20; slot++)
        CHECK_EQ(start_until_refused(tenant("0", share_limited_to(63))).count, 2);
}

TEST(a_share_gets_the_processes_that_it_bought_after_its_neighbours_have_taken_all_they_can) {
    sharing_host();
    for (int slot = 0; slot < 8; slot++) /* 16 of the 40 that the plugin sells */
        start_until_refused(new_tenant());
    const char *share = share_limited_to(DEFAULT_MAX_PROCESSES);
    add_to_quota(share, "processes=24");
    CHECK_EQ(start_until_refused(tenant("0", share)).count, 24);
}

TEST(processes_that_a_neighbour_bought_leave_the_spare_ones_free) {
    sharing_host();
    const char *share = share_limited_to(DEFAULT_MAX_PROCESSES);
    add_to_quota(share, "processes=30");
    CHECK_EQ(start_until_refused(tenant("0", share)).count, 30);
    CHECK_EQ(start_until_refused(new_tenant()).count, 16);
}

TEST(a_share_runs_no_more_than_max_processes) {
    sharing_host();
    struct started started = start_until_refused(tenant("0", share_limited_to(3)));
    CHECK_EQ(started.count, 3);
    CHECK_HAS(worker_log(started.refused), "3 processes already use this share");
}

TEST(a_container_gets_the_processes_that_its_second_share_of_a_chip_bought) {
    sharing_host();
    for (int slot = 0; slot < 7; slot++)
        start_until_refused(new_tenant());
    struct environment both = new_tenant();
    const char *share = share_limited_to(DEFAULT_MAX_PROCESSES);
    add_to_quota(share, "processes=24");
    give_share(both, share);
    CHECK_EQ(start_until_refused(both).count, 24);
}
