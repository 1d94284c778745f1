/*
 * The table of exported memory at the end of an account. Such memory lives until its exporter and
 * all its importers have let go. It is in its exporter's entry while that holds it; from then on
 * the table charges it to the share. Each holder has a POSIX read lock, so dead ones need no
 * cleanup. The caller holds the process lock and, except for exports_release, the account's lock.
 */
#ifndef SHIM_EXPORTS_H
#define SHIM_EXPORTS_H

#include <sys/types.h>

#include "account.h"

/* One of this process's holds on a row of the table. */
struct hold {
    struct hold *next_in_account, *next_in_block;
    struct account *account;
    off_t lock;
};

/* `token` identifies the shareable handle. NULL if the table is full or cannot be written. */
struct hold *exports_add(struct account *account, uint64_t token, uint64_t bytes);
/* NULL if the account has no such export. */
struct hold *exports_import(struct account *account, uint64_t token);
void exports_release(struct hold *hold);
/* Takes the locks again, after the program has closed the file. */
void exports_renew(const struct account *account);

/* The bytes that only importers hold, if `exact`. Otherwise a quick upper bound. */
uint64_t exports_bytes(const struct account *account, bool exact);

#endif
