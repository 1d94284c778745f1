/*
 * Enforces the memory quota. The container's shares on one chip count as one sum. The caller holds
 * the process lock, and the chip has at least one share. Results are CANN codes.
 */
#ifndef SHIM_BUDGET_H
#define SHIM_BUDGET_H

#include "container.h"

/* On a process's first use of a chip, checks the process limits and charges processReserve. */
int budget_enter(struct chip *chip);
/* Undoes budget_enter. */
void budget_exit(struct chip *chip);

int budget_charge(struct chip *chip, uint64_t bytes);
void budget_refund(struct chip *chip, uint64_t bytes);

/* As exports_add and exports_import. */
struct hold *budget_export(struct chip *chip, uint64_t token, uint64_t bytes);
struct hold *budget_import(struct chip *chip, uint64_t token);

uint64_t budget_total(const struct chip *chip);
uint64_t budget_free(struct chip *chip);

#endif
