/*
 * Shows the chip's other shares how much memory an owner's process is charged, which they cannot
 * read in its account. The figure moves in steps, so most small allocations make no system call for
 * it. A borrower publishes 0. The caller holds the process lock, and has joined the accounts.
 */
#ifndef SHIM_PUBLISHED_CHARGE_H
#define SHIM_PUBLISHED_CHARGE_H

#include "container.h"

/* Overwrites the figure of the record's last process. Call it before the record's lock is taken. */
void published_charge_begin(struct chip *chip);
void published_charge_update(struct chip *chip);

/* Whether the process may use what it is charged without another look at the loans. */
bool published_charge_is_granted(const struct chip *chip);
void published_charge_grant(struct chip *chip);

#endif
