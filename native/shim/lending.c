#include "lending.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

#define USUAL_GRACE (5 * SECOND)

enum { CHARGES_AT = 4096, MARKS_AT = 4608, BORROWER_LOCK_AT = 4928, MAX_LIST_BYTES = 4096 };

static enum listing read_list(const char *path, struct loans *loans) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    char text[MAX_LIST_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? ABSENT : UNREADABLE;
    ssize_t length = read(fd, text, sizeof text);
    close(fd);
    if (length < 0)
        return UNREADABLE;
    const char *problem = loans_parse(text, (size_t)length, loans);
    if (problem && !atomic_flag_test_and_set(&reported))
        log_line(
            "%s %s, so every loan of the chip counts as recalled; check the kubelet plugin's log",
            path, problem);
    return problem ? DAMAGED : LISTED;
}

void lending_read_list(const struct slots *slots, struct lending *lending) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/slots/loans", slots->folder);
    lending->listing = read_list(path, &lending->loans);
    if (lending->listing != LISTED)
        lending->loans = (struct loans){.memory = UINT64_MAX, .grace = USUAL_GRACE};
}

static void read_padded(int fd, void *to, size_t size, off_t offset) {
    ssize_t length = pread(fd, to, size, offset);
    size_t filled = length > 0 ? (size_t)length : 0;
    memset((char *)to + filled, 0, size - filled);
}

uint64_t lending_marked_at(const struct lending *lending, unsigned slot, uint64_t id,
                           uint64_t now) {
    uint64_t first = UINT64_MAX;
    for (unsigned writer = 0; writer < CHIP_SLOTS; writer++)
        if (lending->marks[writer][slot].loan == id)
            first = min_u64(first, min_u64(lending->marks[writer][slot].at, now));
    return first == UINT64_MAX ? 0 : max_u64(first, 1);
}

void lending_read_marks(const struct slots *slots, struct lending *lending) {
    for (unsigned writer = 0; writer < CHIP_SLOTS; writer++)
        read_padded(slots->all[writer].fd, lending->marks[writer], sizeof *lending->marks,
                    MARKS_AT);
    uint64_t now = clock_now();
    lending->latest_recall = lending->marked = 0;
    for (unsigned writer = 0; writer < CHIP_SLOTS; writer++)
        for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
            if (lending->marks[writer][slot].at <= now)
                lending->latest_recall =
                    max_u64(lending->latest_recall, lending->marks[writer][slot].at);
    const struct loans *loans = &lending->loans;
    for (const struct loan *loan = loans->list; loan < loans->list + loans->count; loan++)
        if (lending_marked_at(lending, loan->slot, loan->id, now))
            lending->marked |= 1U << loan->slot;
    lending->recalled = lending->marked | loans->recalled_by_plugin;
}

/* Unlike F_GETLK, this command also sees the locks of this process. */
static bool is_locked(int fd, off_t offset) {
    struct flock probe = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    return fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

/* A charge is read again once its process is known to live: that may be a new one, which cleared
 * it. */
static uint64_t live_charges(int fd) {
    uint64_t charges[SLOT_RECORDS], live = 0, sum = 0;
    read_padded(fd, charges, sizeof charges, CHARGES_AT);
    for (unsigned record = 0; record < SLOT_RECORDS; record++)
        if (charges[record] > 0 && is_locked(fd, (off_t)(record * sizeof(struct record))))
            live |= UINT64_C(1) << record;
    if (live)
        read_padded(fd, charges, sizeof charges, CHARGES_AT);
    for (; live; live &= live - 1)
        sum = saturating_add(sum, charges[__builtin_ctzll(live)]);
    return sum;
}

void lending_read_use(const struct slots *slots, struct lending *lending) {
    lending->charges = lending->held = 0;
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++) {
        lending->charges = saturating_add(lending->charges, live_charges(slots->all[slot].fd));
        lending->held |= (uint32_t)is_locked(slots->all[slot].fd, BORROWER_LOCK_AT) << slot;
    }
}

/* If a write fails, the owner's allocation fails for real, and is retried as reclaim.h describes.
 */
static void write_word(int fd, uint64_t word, size_t offset) {
    ssize_t written = pwrite(fd, &word, sizeof word, (off_t)offset);
    (void)written;
    atomic_thread_fence(memory_order_seq_cst);
}

/* The time goes first, so that no reader pairs the id with the time of an earlier loan. */
void lending_mark(int fd, unsigned slot, struct recall_mark mark) {
    write_word(fd, mark.at, MARKS_AT + slot * sizeof mark + offsetof(struct recall_mark, at));
    write_word(fd, mark.loan, MARKS_AT + slot * sizeof mark);
}

void lending_recall(const struct slots *slots, struct lending *lending, uint32_t set) {
    const struct loans *loans = &lending->loans;
    for (const struct loan *loan = loans->list; loan < loans->list + loans->count; loan++) {
        if (set >> loan->slot & 1) {
            lending->latest_recall = clock_now();
            lending_mark(slots->own.fd, loan->slot,
                         (struct recall_mark){loan->id, lending->latest_recall});
        }
    }
    lending->marked |= set;
    lending->recalled |= set;
}

void lending_publish_charge(int fd, unsigned record, uint64_t bytes) {
    write_word(fd, bytes, CHARGES_AT + record * sizeof bytes);
}

bool lending_hold(int fd, bool held) {
    struct flock lock = {
        .l_type = held ? F_RDLCK : F_UNLCK, .l_start = BORROWER_LOCK_AT, .l_len = 1};
    bool done = fcntl(fd, F_SETLK, &lock) == 0;
    atomic_thread_fence(memory_order_seq_cst);
    return done;
}
