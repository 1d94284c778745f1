/* A share's account file: how much memory each of its processes holds, in any container. */
#ifndef SHIM_ACCOUNT_H
#define SHIM_ACCOUNT_H

#include "descriptor.h"

enum { ACCOUNT_ENTRIES = 64, NO_ENTRY = -1, ACCOUNT_EXPORTS_AT = 1560 };

/*
 * This process's view of the file. POSIX locks are per process, so only one thread may use it at a
 * time.
 */
struct account {
    char *path;
    struct descriptor file;
    int entry;
    uint64_t own_bytes;
    struct hold *holds; /* see exports.h */
    struct account_layout *mapped;
    int pid;                    /* under which it locked its entry */
    bool reopened, has_exports; /* as of account_lock */
};

struct account account_at(char *path);

/* Returns NULL on success; otherwise a description of the problem, with no lock held. */
const char *account_lock(struct account *account);
void account_unlock(struct account *account);

/* Whether the process may change its entry without the lock: it has one, and nothing is exported.
 */
bool account_needs_no_lock(const struct account *account);

/* These need the lock, or account_needs_no_lock. The sum includes stale entries. */
uint64_t account_sum(const struct account *account);
void account_save(struct account *account);

/* These need the lock. Joining fails if every entry is taken. */
bool account_join(struct account *account);
/* These two also make a system call for each entry that they examine. */
unsigned account_count_others(const struct account *account);
void account_drop_stale(struct account *account);

void account_leave(struct account *account);

/* For a forked child, which has none of its parent's locks and must not write its entry. */
void account_forget(struct account *account);

#endif
