#include "registration.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static struct flock lock_on(unsigned record, short type, off_t length) {
    off_t offset = (off_t)(record * sizeof(struct record));
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = length};
}

void registration_release(const struct registration *registration) {
    struct flock lock = lock_on(registration->record, F_UNLCK, sizeof(struct record));
    if (descriptor_is_ours(&registration->file))
        fcntl(registration->file.fd, F_SETLK, &lock);
}

bool registration_hold(struct registration *registration, const char *folder, unsigned record,
                       unsigned guaranteed) {
    if (record != registration->record)
        registration_release(registration);
    if (!descriptor_is_ours(&registration->file)) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/slot", folder);
        registration->file = descriptor_open(path, O_RDWR);
    }
    registration->record = record;
    struct flock lock = lock_on(record, F_RDLCK, guaranteed);
    return fcntl(registration->file.fd, F_SETLK, &lock) == 0;
}

bool registration_count(const struct slots *slots, struct slot_processes processes[CHIP_SLOTS]) {
    /* If two processes register and then count, at least one must see the other. */
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++) {
        processes[slot] = (struct slot_processes){0};
        for (unsigned record = 0; record < SLOT_RECORDS; record++) {
            struct flock probe = lock_on(record, F_WRLCK, 1);
            if (fcntl(slots->all[slot].fd, F_GETLK, &probe) != 0)
                return false;
            if (probe.l_type != F_UNLCK) {
                processes[slot].running++;
                processes[slot].guaranteed = (unsigned)probe.l_len;
            }
        }
    }
    return true;
}
