#include "slot_files.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static struct place host;

struct place tenant_with(const char *policy, int cores) {
    if (!host.root)
        host = sharing_host();
    return tenant("0", share_with((struct terms){0, GIB, 0, policy, cores, MAX_PROCESSES}));
}

struct record record_of(int slot) {
    static struct board board;
    size_t length;
    char *file = read_file(slot_file(0, slot), &length);
    board.count = 0;
    board_add(&board, 0, file, least(length, sizeof(struct record)),
              ((struct record *)file)->stamp);
    free(file);
    return board.count ? board.contenders[0].record : (struct record){0};
}

void await_activity(int slot, enum activity activity) {
    for (struct record record; !(record = record_of(slot)).stamp || record.activity != activity;)
        poll(NULL, 0, 2);
}

void put_in_debt(int slot) {
    struct record record =
        record_sealed((struct record){.due = clock_now() + AN_HOUR}, clock_now());
    int fd = open(slot_file(0, slot), O_WRONLY | O_CLOEXEC);
    CHECK_EQ(pwrite(fd, &record, sizeof record, 9 * sizeof record), sizeof record);
    close(fd);
}

void check_held(struct puppet puppet, int slot) {
    struct pollfd answer = {.fd = puppet.from, .events = POLLIN};
    for (struct record record;
         (record = record_of(slot)).activity != WAITING || record.due < clock_now() + AN_HOUR / 2;)
        CHECK_EQ(poll(&answer, 1, 1), 0);
    CHECK_EQ(poll(&answer, 1, 0), 0);
}
