/*
 * Helpers that make launch tests independent of speed. A launch that is wrongly throttled hangs,
 * and one that is rightly throttled shows as WAITING in its slot file. All use chip 0.
 */
#ifndef SHIM_TEST_SLOT_FILES_H
#define SHIM_TEST_SLOT_FILES_H

#include "shares.h"

#define AN_HOUR (3600 * SECOND)

/* A container with a new share, which takes the next slot. The first call makes the host. */
struct environment tenant_with(const char *policy, int cores);

/* Of the slot's first process; all zero while it is being written. */
struct record record_of(int slot);
void await_activity(int slot, enum activity activity);

/* Makes the share ineligible for an hour, as if another of its processes had overrun. */
void use_up_chip_time(int slot);
/* Checks that the last call sent is blocked until the share is eligible again. */
void check_throttled(struct worker worker, int slot);

/* For a share of 1 core that has launched such a kernel since `start`. */
enum { LONG_KERNEL_US = 200 * 1000 };
void check_charged_for_long_kernel(int slot, uint64_t start);

#endif
