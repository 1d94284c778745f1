/* The estimates of lengths.c, and the batches and charges that follow from them. */
#include "shim/meter.h"
#include "test/harness.h"

static struct kernel_lengths kernels_of(uint64_t length, int count) {
    struct kernel_lengths kernels = {0};
    for (int i = 0; i < count; i++)
        kernels_learn(&kernels, length, 1, true);
    return kernels;
}

TEST(only_kernels_that_ran_alone_give_a_length) {
    struct kernel_lengths kernels = {0};
    kernels_learn(&kernels, 9 * MS, 1, false);
    CHECK_EQ(kernels_mean(&kernels), 0);
    kernels_learn(&kernels, 100 * US, 1, true);
    kernels_learn(&kernels, 900 * US, 3, true);
    CHECK_EQ(kernels_mean(&kernels), 250 * US);
    CHECK(!kernels_are_settled(&kernels));
}

TEST(one_long_kernel_joins_the_mean_but_two_in_a_row_replace_it) {
    struct kernel_lengths kernels = kernels_of(100 * US, 99);
    kernels_learn(&kernels, 20100 * US, 1, true);
    CHECK_EQ(kernels_mean(&kernels), 300 * US);
    kernels_learn(&kernels, 20100 * US, 1, true);
    CHECK_EQ(kernels_mean(&kernels), 20100 * US);
}

TEST(a_rare_long_kernel_counts_once_there_are_enough_samples) {
    struct kernel_lengths kernels = kernels_of(50 * US, 9);
    kernels_learn(&kernels, 3050 * US, 1, true);
    CHECK_EQ(kernels_mean(&kernels), 50 * US);
    kernels_learn(&kernels, 290 * 50 * US, 290, true);
    CHECK_EQ(kernels_mean(&kernels), 60 * US);
}

TEST(a_batch_with_most_of_the_timed_launches_is_no_outlier) {
    struct kernel_lengths kernels = kernels_of(1 * US, 1);
    kernels_learn(&kernels, 32 * 100 * US, 32, true);
    CHECK_EQ(kernels_mean(&kernels), 97 * US);
}

TEST(a_long_mean_is_dropped_after_many_short_kernels_even_beside_neighbours) {
    struct kernel_lengths kernels = kernels_of(10 * MS, 5);
    for (int i = 0; i < 32; i++) {
        CHECK_EQ(kernels_mean(&kernels), 10 * MS);
        kernels_learn(&kernels, 50 * US, 1, false);
    }
    CHECK_EQ(kernels_mean(&kernels), 0);
}

TEST(each_of_a_thousand_graphs_keeps_its_own_length) {
    static struct graph_lengths graphs;
    static char handles[1000][208];
    for (size_t i = 0; i < COUNT(handles); i++)
        graphs_learn(&graphs, handles[i], (i + 1) * MS, true, false);
    for (size_t i = 0; i < COUNT(handles); i++)
        CHECK_EQ(graphs_find(&graphs, handles[i]).length, (i + 1) * MS);
}

TEST(a_wait_for_a_peer_barely_lengthens_a_graph) {
    static struct graph_lengths graphs;
    graphs_learn(&graphs, &graphs, 64 * MS, true, true);
    graphs_learn(&graphs, &graphs, 900 * MS, true, true);
    CHECK_EQ(graphs_find(&graphs, &graphs).length, 65 * MS);
}

TEST(a_batch_shrinks_at_once_and_grows_by_doubling) {
    struct batcher batcher = batcher_new();
    uint64_t now = SECOND, launches = 0;
    for (int i = 0; i < 12; i++) {
        uint64_t next = batcher_open(&batcher, CONTENDED, now);
        CHECK(next <= 2 * launches + 1);
        launches = next;
        batcher_close(&batcher, (struct batch){.opened_at = now, .launches = launches});
        batcher_retire(&batcher, false, now += launches * (i < 11 ? 20 * US : 5 * MS));
        batcher.finished = 1;
        batcher_retire(&batcher, false, now);
    }
    CHECK_EQ(launches, 32);
    CHECK_EQ(batcher_open(&batcher, CONTENDED, now), 1);
}

TEST(a_short_request_queues_whole_behind_long_kernels_of_a_neighbour) {
    struct batcher batcher = {.pace = 20 * MS, .kernels = kernels_of(100 * US, 1)};
    while (batcher_has_room(&batcher, CONCURRENT, 1))
        batcher_close(&batcher, (struct batch){.launches = 1, .work = 100 * US});
    CHECK_EQ(batcher_in_flight(&batcher), 6);
}

/* One launch of a rank that has the chip alone, from `start` on. Returns what it is charged. */
static uint64_t run_alone(struct meter *meter, struct batch batch, uint64_t start,
                          uint64_t length) {
    batch.opened_at = batch.closed_at = start;
    batch.waits = true;
    meter_observe(meter, (struct company){0}, false, start);
    batcher_open(meter->streams, CONTENDED, start);
    meter_close(meter, meter->streams, batch);
    meter->streams->finished = 1;
    return meter_observe(meter, (struct company){0}, false, start + length).used;
}

TEST(fused_kernels_of_mixed_lengths_are_charged_in_full_but_a_wait_for_the_next_period_is_not) {
    static struct batcher stream = {.pace = MS};
    static struct meter meter = {.streams = &stream, .collective = true};
    struct batch fused = {.launches = 1, .graph = &stream, .fused = true};
    uint64_t charged = 0, now = SECOND;
    for (int i = 0; i < 40; i++, now += 20 * MS) {
        fused.timed = i % 2 ? 10 * MS : 200 * US;
        charged += run_alone(&meter, fused, now, fused.timed);
    }
    CHECK(charged >= 204 * MS && charged <= 205 * MS);
    fused.timed = 150 * MS;
    CHECK(run_alone(&meter, fused, now, fused.timed) < 20 * MS);
}

TEST(a_long_kernel_behind_a_wait_shows_that_the_untimed_ones_before_it_were_no_wait) {
    static struct batcher stream = {.pace = MS};
    static struct meter meter = {.streams = &stream, .collective = true};
    stream.kernels = kernels_of(20 * US, 100);
    CHECK(run_alone(&meter, (struct batch){.launches = 10}, SECOND, 200 * MS) < MS);
    CHECK(run_alone(&meter, (struct batch){.launches = 1, .timed = 20 * MS}, 2 * SECOND, 20 * MS) >
          219 * MS);
}
