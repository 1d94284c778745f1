/* Owners and loans on chip 0, which has 28 GiB. No plugin runs: a test writes the list itself. */
#ifndef SHIM_TEST_LENT_CHIP_H
#define SHIM_TEST_LENT_CHIP_H

#include "shares.h"

enum { FIRST_LOAN_ID = 8811 }; /* a loan's id is this plus its slot */
enum { ENDLESS_GRACE = 3600 };

/* Both take the next slot, from 0. The first call makes the host. */
struct environment owner_of(int gib);
const char *loan_of(int gib);
/* Lists all the loans, in the order of their slots. `recalled` has a bit for each slot. */
void list_loans(int grace_seconds, uint32_t recalled);

/* A process that has allocated that much of the loan. */
struct worker borrower_in(const char *loan, int gib);
/* A process that holds memory of which the shim knows nothing. */
struct worker unlimited_process(int gib);

/* Whether any slot file marks the slot's loan as recalled. */
bool is_marked(int slot);
void await_mark(int slot);
/* The exit code, or the negated signal. */
int end_of(pid_t pid);
bool has_answered(struct worker worker);
void send_allocation(struct worker worker, int gib);

#endif
