/*
 * Tests of launches in real processes do not depend on speed: one that must not be held would hang
 * for good, and one that must be is seen to wait in its slot file. All is on chip 0.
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

/* As if another process of the share had run for very long, and ended. */
void use_up_chip_time(int slot);
/* The call that was last sent waits for that debt to be paid. */
void check_throttled(struct worker worker, int slot);

#endif
