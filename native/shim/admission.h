/*
 * Admits a process to a chip under the rule of process_limit.h. The caller holds the process lock,
 * and the process has joined the account of the chip's first share. Results are CANN codes.
 */
#ifndef SHIM_ADMISSION_H
#define SHIM_ADMISSION_H

#include "container.h"

/* The most processes that one of the container's shares has requested. Each process counts in all.
 */
uint64_t admission_bought(const struct chip *chip);
/* Only before the first launch on the chip. After a refusal, the caller must release. */
int admission_request(struct chip *chip);
/* Counts an admitted process again, in case the program has closed the slot file. */
int admission_renew(struct chip *chip);
void admission_release(const struct chip *chip);

#endif
