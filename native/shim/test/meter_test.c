/* What meter.c charges a process whose share has others that queue. */
#include "shim/meter.h"
#include "test/harness.h"

#define START (10 * SECOND)

static const struct company beside_a_sibling = {.backlogged_siblings = 1};
static struct batcher stream;
static struct meter meter;

/* A batch that is expected to be short has queued until `now`, beside a sibling's. */
static void queue_until(uint64_t now, bool waits) {
    stream = batcher_new();
    kernels_learn(&stream.kernels, 1 * US, 1, true);
    meter = (struct meter){.streams = &stream, .observed_at = START};
    batcher_open(&stream, CONTENDED, START);
    meter_close(
        &meter, &stream,
        (struct batch){.launches = 10, .opened_at = START, .closed_at = START, .waits = waits});
    meter_observe(&meter, beside_a_sibling, false, now);
}

TEST(a_process_that_drains_beside_a_sibling_pays_half_of_that_time) {
    queue_until(START + 1 * MS, false);
    stream.finished = 1;
    CHECK_EQ(meter_observe(&meter, beside_a_sibling, false, START + 2 * MS).used, 500 * US);
}

TEST(a_process_that_was_stopped_beside_a_sibling_does_not_pay_for_the_stop) {
    queue_until(START + 1 * MS, false);
    stream.finished = 1;
    CHECK_EQ(meter_observe(&meter, beside_a_sibling, false, START + 500 * MS).used, 1500 * US);
}

TEST(stalled_work_beside_a_sibling_is_not_charged) {
    queue_until(START + 2 * SECOND, true);
    CHECK_EQ(meter_observe(&meter, beside_a_sibling, false, START + 2 * SECOND + 1 * MS).used, 0);
}
