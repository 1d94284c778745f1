/*
 * The rule that divides a chip's processes among its shares. The scheduler guarantees 40 of them,
 * which stay free because a share may be prepared at any time. The rest are spare, and go to the
 * shares that ask first. This module does no I/O.
 */
#ifndef SHIM_PROCESS_LIMIT_H
#define SHIM_PROCESS_LIMIT_H

#include "quota.h"

enum { CHIP_PROCESSES = 63 }; /* the most that the driver accepts on one chip */

struct slot_processes {
    unsigned running, guaranteed;
};

unsigned process_limit_guaranteed(const struct quota *quota);

/* Whether a new process of the quota's share may open the chip. `slots` does not include it. */
bool process_limit_admits(const struct quota *quota, const struct slot_processes slots[CHIP_SLOTS]);

#endif
