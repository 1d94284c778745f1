/* The three device models, on a virtual clock. */
#include <stdlib.h>

#include "simulator/model/engine.h"
#include "test/harness.h"

enum { CORES = 20 };

/* Queue N belongs to owner N + 1. */
static struct engine *engine_with(enum mixing mixing) {
    struct engine *engine = calloc(1, sizeof *engine);
    CHECK(engine);
    engine->mixing = mixing;
    engine->cores = CORES;
    for (uint32_t queue = 0; queue < 3; queue++)
        engine->queues[queue].owner = queue + 1;
    return engine;
}

static void submit(struct engine *engine, uint32_t queue, struct task task) {
    CHECK(engine_submit(engine, queue, task));
    engine_advance(engine, engine->clock);
}

static uint64_t end_of(struct engine *engine, uint32_t queue) {
    for (uint64_t wait; (wait = engine_time_until(engine, queue, engine->queues[queue].submitted));)
        engine_advance(engine, engine->clock + (wait > 1 ? wait - 1 : 1));
    return engine->clock;
}

/* Three kernels of 100 on one queue, then one on another. */
static uint64_t last_kernel_ends_at(enum mixing mixing, uint32_t blocks) {
    struct engine *engine = engine_with(mixing);
    for (int i = 0; i < 4; i++)
        submit(engine, i / 3, (struct task){KERNEL, blocks, 100});
    return end_of(engine, 1);
}

TEST(one_queue_runs_kernels_in_the_order_of_their_launches) {
    CHECK_EQ(last_kernel_ends_at(ONE_QUEUE, 1), 400);
}

TEST(interleaving_takes_a_kernel_from_each_stream_round_robin) {
    struct engine *engine = engine_with(INTERLEAVED);
    for (int i = 0; i < 3; i++)
        submit(engine, 0, (struct task){KERNEL, 1, 100});
    engine_advance(engine, 10);
    submit(engine, 1, (struct task){KERNEL, 1, 100});
    CHECK_EQ(end_of(engine, 1), 200);
    CHECK_EQ(end_of(engine, 0), 400);
}

TEST(overlapping_kernels_slow_each_other_only_when_cores_run_out) {
    CHECK_EQ(last_kernel_ends_at(OVERLAPPING, CORES / 2), 100);
    struct engine *engine = engine_with(OVERLAPPING);
    submit(engine, 0, (struct task){KERNEL, CORES, 100});
    submit(engine, 1, (struct task){KERNEL, 2 * CORES, 300});
    engine_advance(engine, 250);
    CHECK(engine->owners[1].served == 100 && engine->owners[2].served == 150);
}

TEST(a_queue_that_waits_takes_no_time_from_the_others) {
    for (enum mixing mixing = 0; mixing < MIXINGS; mixing++) {
        struct engine *engine = engine_with(mixing);
        submit(engine, 0, (struct task){AWAIT_FLAG, 7, 0});
        submit(engine, 0, (struct task){KERNEL, CORES, 50});
        submit(engine, 1, (struct task){AWAIT_QUEUE, 0, 2});
        submit(engine, 2, (struct task){KERNEL, CORES, 100});
        submit(engine, 2, (struct task){SET_FLAG, 7, 0});
        CHECK_EQ(end_of(engine, 1), 150);
    }
}

TEST(a_queue_is_bounded_and_its_work_ends_with_its_owner) {
    struct engine *engine = engine_with(ONE_QUEUE);
    for (int i = 0; i < QUEUE_DEPTH; i++)
        submit(engine, 0, (struct task){KERNEL, 1, 100});
    CHECK_EQ(engine_submit(engine, 0, (struct task){KERNEL, 1, 100}), 0);
    submit(engine, 1, (struct task){KERNEL, 1, 100});
    engine_advance(engine, 30);
    engine_free_owner(engine, 1);
    CHECK_EQ(end_of(engine, 1), 130);
}

TEST(a_wait_for_another_chip_ends_when_that_chip_signals_and_takes_no_core_time) {
    struct engine *chips[] = {engine_with(ONE_QUEUE), engine_with(OVERLAPPING)};
    chips[1]->number = 1;
    engine_submit(chips[0], 0, (struct task){KERNEL, CORES, 300});
    engine_submit(chips[0], 0, (struct task){SET_PEER_FLAG, 7, 1});
    for (int i = 0; i < 2; i++) { /* the first wait clears the flag, so the second never ends */
        engine_submit(chips[1], 0, (struct task){TAKE_FLAG, 7, 0});
        engine_submit(chips[1], 0, (struct task){KERNEL, CORES, 50});
        engine_submit(chips[1], 0, (struct task){MARK, 0, 0});
    }
    engines_advance(chips, 2, 1000);
    CHECK_EQ(engine_marked_at(chips[1], 0, 3), 350);
    CHECK_EQ(engine_marked_at(chips[1], 0, 6), 0);
    CHECK_EQ(chips[1]->load.busy, 50);
}

TEST(an_ai_cpu_kernel_runs_beside_the_cores) {
    struct engine *engine = engine_with(ONE_QUEUE);
    submit(engine, 0, (struct task){CPU_KERNEL, 0, 300});
    submit(engine, 1, (struct task){KERNEL, CORES, 100});
    CHECK_EQ(end_of(engine, 1), 100);
    CHECK_EQ(end_of(engine, 0), 300);
    CHECK_EQ(engine->owners[1].served, 0);
}
