/* The rules of turns.c and pace.c, on a virtual clock. */
#include "test/harness.h"
#include "virtual_chip.h"

#define ACTOR(kind, percent, length, ...) \
    { .policy = kind, .cores = percent, .kernel = length, __VA_ARGS__ }
#define CHECK_NEAR(actual, expected, margin)                                                   \
    CHECK_EQ((actual) > (expected) - (margin) && (actual) < (expected) + (margin) ? (expected) \
                                                                                  : (actual),  \
             expected)

static void settle_and_play(struct actor *actors) {
    play(actors, SECOND);
    play(actors, 5 * SECOND);
}

TEST(saturating_tenants_get_what_they_bought_whatever_their_kernels) {
    struct actor actors[5] = {ACTOR(ELASTIC, 1, 20 * MS), ACTOR(FIXED_SHARE, 9, 2 * MS),
                              ACTOR(ELASTIC, 30, 200 * US), ACTOR(FIXED_SHARE, 60, 20 * US)};
    settle_and_play(actors);
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(actors[i].busy, (double)actors[i].cores, 1);
}

TEST(a_fixed_share_never_gets_more_although_the_chip_is_idle) {
    struct actor actors[2] = {ACTOR(FIXED_SHARE, 30, 200 * US)};
    settle_and_play(actors);
    CHECK_NEAR(actors[0].busy, 30, 0.5);
}

TEST(the_processes_of_a_share_divide_it) {
    struct actor actors[4] = {ACTOR(FIXED_SHARE, 30, 200 * US),
                              ACTOR(FIXED_SHARE, 30, 200 * US, .sibling = true),
                              ACTOR(FIXED_SHARE, 30, 200 * US, .sibling = true)};
    settle_and_play(actors);
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(actors[i].busy, 10, 1);
}

TEST(a_lone_elastic_tenant_has_the_whole_chip_and_never_lets_go) {
    struct actor actors[2] = {ACTOR(ELASTIC, 1, 20 * US)};
    settle_and_play(actors);
    CHECK(actors[0].busy > 99.8 && actors[0].turns == 0);
}

TEST(spare_time_is_divided_evenly_by_share_not_by_kernel_or_process) {
    struct actor actors[6] = {ACTOR(FIXED_SHARE, 10, 200 * US), ACTOR(ELASTIC, 30, 50 * US),
                              ACTOR(BEST_EFFORT, 0, 15 * MS), ACTOR(BEST_EFFORT, 0, 200 * US),
                              ACTOR(BEST_EFFORT, 0, 200 * US, .sibling = true)};
    settle_and_play(actors);
    CHECK_NEAR(actors[0].busy, 10, 1);
    CHECK_NEAR(actors[1].busy, 50, 1.5);
    CHECK_NEAR(actors[2].busy, 20, 1.5);
    CHECK_NEAR(actors[3].busy + actors[4].busy, 20, 1.5);
}

TEST(best_effort_gets_a_turn_each_second_on_a_chip_that_is_sold_out) {
    struct actor actors[4] = {ACTOR(ELASTIC, 50, 200 * US), ACTOR(ELASTIC, 50, 200 * US),
                              ACTOR(BEST_EFFORT, 0, 200 * US)};
    settle_and_play(actors);
    CHECK(actors[2].turns >= 5 && actors[2].longest_wait < SECOND && actors[2].busy < 1);
}

TEST(starved_tenants_take_little_from_a_guarantee_however_long_their_launches) {
    struct actor actors[12] = {ACTOR(ELASTIC, 95, 200 * US)};
    for (uint64_t kernel = 200 * US; kernel <= 200 * MS; kernel *= 10) {
        for (int i = 1; i <= 10; i++)
            actors[i].policy = BEST_EFFORT, actors[i].kernel = kernel;
        play(actors, 25 * kernel + SECOND);
        play(actors, 5 * SECOND);
        CHECK(actors[0].busy > 93);
        CHECK(kernel > 200 * US || actors[10].longest_wait < SECOND);
    }
}

TEST(a_borrower_that_returns_is_not_ranked_behind_one_that_came_meanwhile) {
    struct actor actors[3] = {ACTOR(BEST_EFFORT, 0, 200 * US),
                              ACTOR(BEST_EFFORT, 0, 200 * US, .frozen = true)};
    settle_and_play(actors);
    actors[0].frozen = true;
    play(actors, 2 * SECOND);
    actors[1].frozen = false;
    play(actors, SECOND);
    actors[0].frozen = false;
    play(actors, 3 * SECOND);
    CHECK(actors[0].busy > 30 && actors[1].busy > 30);
}

TEST(work_that_waits_for_a_slow_peer_costs_a_share_one_second_at_most) {
    struct actor actors[2] = {ACTOR(FIXED_SHARE, 10, 60 * SECOND, .burst = 1)};
    play(actors, 59 * SECOND);
    actors[0].kernel = 200 * US;
    play(actors, 5 * SECOND);
    CHECK(actors[0].turns > 0);
}

TEST(a_light_tenant_waits_for_little_more_than_its_neighbours_launch) {
    struct actor actors[4] = {ACTOR(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS),
                              ACTOR(ELASTIC, 45, 20 * US), ACTOR(ELASTIC, 45, 200 * US)};
    settle_and_play(actors);
    CHECK(actors[0].longest_wait < 7 * MS);
    actors[2].kernel = 20 * MS;
    settle_and_play(actors);
    CHECK(actors[0].longest_wait < 21 * MS);
}

TEST(a_light_tenant_owes_nothing_for_queueing_behind_a_neighbour_before_turns_began) {
    struct actor actors[3] = {ACTOR(ELASTIC, 90, 200 * MS),
                              ACTOR(ELASTIC, 10, MS, .burst = 1, .pause = 47 * MS)};
    play(actors, 4 * SECOND);
    CHECK(actors[1].longest_wait < 500 * MS);
}

TEST(a_tenant_in_credit_keeps_the_chip_through_brief_pauses) {
    struct actor actors[3] = {ACTOR(ELASTIC, 90, 200 * US, .burst = 10, .pause = MS),
                              ACTOR(BEST_EFFORT, 0, 200 * US)};
    settle_and_play(actors);
    CHECK(actors[0].busy > 0.95 * 90 * 2 / 3);
}

TEST(a_borrower_is_quick_to_give_back_the_pause_of_a_guaranteed_tenant) {
    struct actor actors[3] = {ACTOR(ELASTIC, 90, 200 * US, .burst = 25, .pause = 5 * MS),
                              ACTOR(BEST_EFFORT, 0, 200 * US)};
    settle_and_play(actors);
    CHECK(actors[0].busy > 0.95 * 90 / 2 && actors[1].busy > 40);
}

TEST(light_tenants_run_side_by_side) {
    struct actor actors[3] = {ACTOR(ELASTIC, 50, 30 * US, .burst = 1, .pause = 100 * US),
                              ACTOR(ELASTIC, 50, 30 * US, .burst = 1, .pause = 100 * US)};
    settle_and_play(actors);
    CHECK(actors[0].longest_wait < 200 * US && actors[1].longest_wait < 200 * US);
}

TEST(idle_time_is_not_saved_up) {
    struct actor actors[4] = {ACTOR(FIXED_SHARE, 20, 200 * US, .frozen = true),
                              ACTOR(BEST_EFFORT, 0, 200 * US, .frozen = true),
                              ACTOR(BEST_EFFORT, 0, 200 * US)};
    settle_and_play(actors);
    actors[0].frozen = actors[1].frozen = false;
    play(actors, SECOND);
    CHECK(actors[0].busy < 24 && actors[2].busy > 30);
}

TEST(a_frozen_holder_or_waiter_keeps_a_neighbour_out_for_one_lease_at_most) {
    struct actor actors[3] = {ACTOR(ELASTIC, 50, 200 * US), ACTOR(ELASTIC, 50, 200 * US)};
    for (enum activity activity = WAITING; activity <= HOLDING; activity++) {
        actors[0].frozen = false;
        play(actors, 2 * SECOND);
        while (actors[0].turn.own.activity != activity)
            play(actors, MS);
        actors[0].frozen = true;
        play(actors, SECOND);
        CHECK(actors[1].longest_wait > LEASE / 2 && actors[1].longest_wait <= LEASE + 25 * MS);
        CHECK(actors[1].busy >= 89);
    }
}

TEST(of_two_that_claim_the_chip_at_once_only_one_launches) {
    static struct board boards[2];
    struct turn turns[] = {turn_new((struct seat){0, 0}, FIXED_SHARE, 50),
                           turn_new((struct seat){1, 0}, FIXED_SHARE, 50)};
    struct demand demand = {.wanted = true, .room = true};
    int launches = 0;
    for (int round = 0; round < 4; round++) { /* in step, so each sees the other's last record */
        for (int i = 0; i < 2; i++)
            launches += turn_step(&turns[i], &boards[i], demand, 9 * SECOND).action == LAUNCH;
        for (int i = 0; i < 2; i++) {
            struct record record = record_sealed(turns[i].own, 9 * SECOND);
            boards[1 - i].count = 0;
            board_add(&boards[1 - i], (unsigned)i, &record, sizeof record, 9 * SECOND);
        }
    }
    CHECK_EQ(launches, 1);
}

TEST(a_batch_shrinks_at_once_and_grows_by_doubling) {
    struct pace pace = pace_new();
    uint64_t now = SECOND, launches = 0;
    for (int i = 0; i < 12; i++) {
        uint64_t next = pace_open(&pace, IN_TURNS, now);
        CHECK(next <= 2 * launches + 1);
        launches = next;
        pace_close(&pace, (struct batch){now, now, launches, false});
        pace_awaited(&pace, now += launches * (i < 11 ? 20 * US : 5 * MS));
        pace_observe(&pace, 1, now);
    }
    CHECK_EQ(launches, 32);
    CHECK_EQ(pace_open(&pace, IN_TURNS, now), 1);
}

TEST(a_tenant_whose_kernels_get_far_longer_is_brought_back_to_its_share) {
    struct actor actors[3] = {ACTOR(ELASTIC, 50, 20 * US), ACTOR(ELASTIC, 50, 200 * US)};
    play(actors, SECOND);
    actors[0].kernel = 50 * MS;
    play(actors, 20 * SECOND);
    play(actors, 5 * SECOND);
    CHECK(actors[1].busy > 48);
}
