/*
 * A borrower's side of lending. From its first open of the chip until it ends, the process holds a
 * lock for each loan, and has a thread that ends it after a recall. That thread takes none of the
 * shim's locks, so it works whatever the program is waiting for.
 */
#ifndef SHIM_BORROWER_H
#define SHIM_BORROWER_H

#include "container.h"

/* The caller of these two holds the process lock. A CANN code, which refuses a recalled loan. */
int borrower_enter(struct chip *chip);
/* Recalls the process's own loans of the chip. */
void borrower_give_up(struct chip *chip);

/* The slots of the container's loans. */
uint32_t borrower_slots(const struct chip *chip);

#endif
