#include "slot_files.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static struct environment host;

struct environment tenant_with(const char *policy, int cores) {
    if (!host.root)
        host = sharing_host();
    return tenant("0", share_with((struct share_spec){0, GIB, 0, policy, cores, MAX_PROCESSES}));
}

struct record record_of(int slot) {
    static struct snapshot snapshot;
    size_t length;
    char *file = read_file(slot_file(0, slot), &length);
    snapshot.count = 0;
    snapshot_add(&snapshot, 0, file, min_u64(length, sizeof(struct record)),
                 ((struct record *)file)->written_at);
    free(file);
    return snapshot.count ? snapshot.peers[0].record : (struct record){0};
}

void await_activity(int slot, enum activity activity) {
    for (struct record record;
         !(record = record_of(slot)).written_at || record.activity != activity;)
        poll(NULL, 0, 2);
}

void use_up_chip_time(int slot) {
    struct record record =
        record_finalized((struct record){.eligible_at = clock_now() + AN_HOUR}, clock_now());
    int fd = open(slot_file(0, slot), O_WRONLY | O_CLOEXEC);
    CHECK_EQ(pwrite(fd, &record, sizeof record, 9 * sizeof record), sizeof record);
    close(fd);
}

void check_throttled(struct worker worker, int slot) {
    struct pollfd answer = {.fd = worker.from, .events = POLLIN};
    for (struct record record; (record = record_of(slot)).activity != WAITING ||
                               record.eligible_at < clock_now() + AN_HOUR / 2;)
        CHECK_EQ(poll(&answer, 1, 1), 0);
    CHECK_EQ(poll(&answer, 1, 0), 0);
}

void check_charged_for_long_kernel(int slot, uint64_t start) {
    await_activity(slot, IDLE);
    CHECK(record_of(slot).eligible_at >= start + 100 * LONG_KERNEL_US * US * 3 / 4);
}
