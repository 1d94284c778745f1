/*
 * The files are accessed only through system calls. Their owners can truncate them, which would
 * crash a process that reads a mapping. A futex call on the same address only fails.
 */
#include "slots.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EMPTY_CHECK_INTERVAL (10 * MS)
#define SLOT_BYTES (SLOT_RECORDS * sizeof(struct record))

bool slots_reopen(struct slots *slots) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/slot", slots->folder);
    if (!descriptor_is_ours(&slots->own))
        slots->own = descriptor_open(path, O_RDWR);
    bool opened = slots->own.fd >= 0;
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++) {
        snprintf(path, sizeof path, "%s/slots/%u", slots->folder, slot);
        if (!descriptor_is_ours(&slots->all[slot]))
            slots->all[slot] = descriptor_open(path, O_RDONLY);
        opened &= slots->all[slot].fd >= 0;
    }
    return opened;
}

bool slots_open(struct slots *slots, const char *folder, unsigned slot) {
    *slots = (struct slots){.folder = folder, .own.fd = -1, .own_slot = slot};
    for (unsigned i = 0; i < CHIP_SLOTS; i++)
        slots->all[i].fd = -1;
    if (!slots_reopen(slots) || slots->own.inode != slots->all[slot].inode)
        return false;
    for (unsigned i = 0; i < CHIP_SLOTS; i++) {
        slots->mapped[i] = mmap(NULL, SLOT_BYTES, PROT_READ, MAP_SHARED, slots->all[i].fd, 0);
        if (slots->mapped[i] == MAP_FAILED)
            return false;
    }
    return true;
}

/* If the write fails, neighbours do not see this process, but it still obeys its cap and yields. */
void slots_publish(struct slots *slots, struct record_id id, struct record record, uint64_t now) {
    if (!descriptor_is_ours(&slots->own))
        slots_reopen(slots);
    record = record_finalized(record, now);
    ssize_t written = pwrite(slots->own.fd, &record, sizeof record, id.index * sizeof record);
    (void)written;
    /* If two processes publish and then read, at least one must see the other. */
    atomic_thread_fence(memory_order_seq_cst);
}

static bool read_slot(struct slots *slots, unsigned slot, struct snapshot *snapshot) {
    char file[SLOT_BYTES];
    ssize_t length = pread(slots->all[slot].fd, file, sizeof file, 0);
    slots->empty |= (uint32_t)(length == 0 && slot != slots->own_slot) << slot;
    return length <= 0 || snapshot_add(snapshot, slot, file, (size_t)length, clock_now());
}

/* The share's own file comes last, so that its other processes rarely add a charge in between. */
void slots_read(struct slots *slots, struct snapshot *snapshot) {
    uint64_t now = clock_now();
    if (now - slots->checked_at >= EMPTY_CHECK_INTERVAL) {
        slots->checked_at = now;
        slots->empty = 0;
    }
    snapshot->count = 0;
    for (unsigned i = 1; i <= CHIP_SLOTS; i++) {
        unsigned slot = (slots->own_slot + i) % CHIP_SLOTS;
        if (slots->empty >> slot & 1)
            continue;
        unsigned before = snapshot->count;
        if (!read_slot(slots, slot, snapshot)) { /* a write is not atomic to a reader */
            snapshot->count = before;
            read_slot(slots, slot, snapshot);
        }
    }
}

static long futex(const struct slots *slots, struct record_id id, int operation, uint32_t value,
                  const struct timespec *timeout) {
    return syscall(SYS_futex, slots->mapped[id.slot] + id.index, operation, value, timeout);
}

void slots_sleep(const struct slots *slots, struct record_id id, uint64_t length) {
    struct timespec timeout = timespec_of(length), pause = timespec_of(min_u64(length, 2 * MS));
    if (futex(slots, id, FUTEX_WAIT, RECORD_MAGIC, &timeout) != 0 && errno != ETIMEDOUT &&
        errno != EINTR)
        nanosleep(&pause, NULL); /* the file is damaged, so no wake-up can arrive */
}

void slots_wake(const struct slots *slots, struct record_id id) {
    futex(slots, id, FUTEX_WAKE, INT32_MAX, NULL);
}
