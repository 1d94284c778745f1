/*
 * Makes the processes of a chip countable across shares. Each holds a POSIX read lock at the start
 * of its record in its share's slot file, on one byte for each process that the share is
 * guaranteed. The kernel releases the lock on exit, kill -9 and exec, and a forked child does not
 * inherit it. The caller holds the process lock.
 */
#ifndef SHIM_REGISTRATION_H
#define SHIM_REGISTRATION_H

#include "process_limit.h"
#include "slots.h"

struct registration {
    struct descriptor file; /* not that of struct slots, which another thread may reopen */
    unsigned record;
};

/* Takes the lock, or takes it again: closing any descriptor of the file releases it. */
bool registration_hold(struct registration *registration, const char *folder, unsigned record,
                       unsigned guaranteed);
void registration_release(const struct registration *registration);

/* Counts the other registered processes of each slot. False if a file cannot be examined. */
bool registration_count(const struct slots *slots, struct slot_processes processes[CHIP_SLOTS]);

#endif
