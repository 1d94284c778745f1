/* The counters that a share writes for the plugin's metrics. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "slot_files.h"

enum { REFUSALS = 66, HELD_BY_FIRST, WAITED_BY_FIRST };

static uint64_t word_of_account(size_t index) {
    size_t length;
    char *file = read_file("0-share0/account", &length);
    uint64_t word = 0;
    if (length >= (index + 1) * sizeof word)
        memcpy(&word, file + index * sizeof word, sizeof word);
    free(file);
    return word;
}

static void await_at_least(size_t index, uint64_t amount) {
    while (word_of_account(index) < amount)
        poll(NULL, 0, 2);
}

TEST(refused_allocations_are_counted_over_all_processes_of_a_share) {
    struct environment container = tenant_of_1_gib();
    struct worker first = worker_on_device_0(container), second = worker_on_device_0(container);
    CHECK_EQ(allocate(first, 2 * GIB), CANN_NO_MEMORY);
    CHECK_EQ(allocate(second, GIB), 0);
    CHECK_EQ(allocate(second, GIB), CANN_NO_MEMORY);
    CHECK_EQ(word_of_account(REFUSALS), 2);
}

/* A kernel is undercharged if its process gets no CPU time while it runs, so one may not do. */
static void run_until_held(struct worker worker, uint64_t length_us, uint64_t amount) {
    while (word_of_account(HELD_BY_FIRST) < amount) {
        run_kernel(worker, NULL, length_us);
        await_activity(0, IDLE);
    }
}

TEST(time_held_and_time_waited_are_counted_and_outlive_their_process) {
    struct environment container = tenant_with("fixed-share", 10);
    uint64_t start = clock_now();
    struct worker first = worker_on_device_0(container);
    run_until_held(first, 40 * 1000, 20 * MS);
    worker_kill(first);
    uint64_t held = word_of_account(HELD_BY_FIRST);
    run_kernel(worker_on_device_0(container), NULL, 1000);
    while (word_of_account(HELD_BY_FIRST) == held)
        poll(NULL, 0, 2);
    CHECK(word_of_account(HELD_BY_FIRST) > held);
    CHECK(word_of_account(HELD_BY_FIRST) + word_of_account(WAITED_BY_FIRST) < clock_now() - start);
}

TEST(a_process_is_still_charged_for_its_memory_after_it_has_saved_its_times) {
    struct environment container = tenant_with("elastic", 50);
    struct worker worker = worker_on_device_0(container), other = worker_on_device_0(container);
    CHECK_EQ(allocate(worker, 768 * MIB), 0);
    run_kernel(worker, NULL, 1000);
    await_at_least(HELD_BY_FIRST, 1);
    CHECK_EQ(free_memory(other), 256 * MIB);
}

TEST(a_throttled_share_counts_the_time_that_it_waits) {
    struct environment container = tenant_with("fixed-share", 5);
    use_up_chip_time(0);
    send_kernel(worker_on_device_0(container), NULL, 10);
    await_at_least(WAITED_BY_FIRST, 100 * MS);
    CHECK_EQ(word_of_account(HELD_BY_FIRST), 0);
}
