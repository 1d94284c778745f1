/* The chips that are mounted in this container, and its shares on each. */
#ifndef SHIM_CONTAINER_H
#define SHIM_CONTAINER_H

#include "account.h"
#include "quota.h"
#include "registration.h"
#include "slots.h"

enum { MAX_CHIPS = 64 };

struct share {
    struct share *next; /* in the order of their paths, which is also the order of locking */
    const char *folder;
    struct quota quota;
    struct account account;
    uint64_t exported;           /* the result of exports_bytes, as of account_lock */
    struct descriptor loan_file; /* its slot file, if it is a loan; see borrower.h */
};

/* See published_charge.h. */
struct published_charge {
    uint64_t bytes;
    uint64_t granted; /* the part of `bytes` for which the loans are known to have left room */
    bool examined;    /* the loans have been, since the process opened the chip */
};

struct chip {
    uint64_t physical_id;             /* the N of /dev/davinciN; on a 950, the host's logic id */
    struct share *shares;             /* NULL for a whole card, which is not limited */
    uint64_t uses;                    /* by this process; the first is charged processReserve */
    struct slots slots;               /* of its first share; opened on first use */
    struct registration registration; /* in the slot of its first share, while `uses` is not 0 */
    struct published_charge charge;
    bool borrowed; /* one of its shares is a loan */
    bool watched;  /* a thread of this process looks for recalls */
};

/*
 * The chip that CANN calls `device`. Returns a CANN code: an internal error, after one log line,
 * if the quotas cannot be read. The caller holds the process lock.
 */
int container_chip(int32_t device, struct chip **chip);

/* The chips by physical id, one for each index; then NULL. NULL also if the quotas cannot be read.
 */
struct chip *container_chip_at(unsigned index);

/* NULL unless the container has a usable share of that chip. */
struct chip *container_shared_chip(uint64_t physical_id);

/* CANN reads ASCEND_RT_VISIBLE_DEVICES once, as it starts, and a forked child keeps that. */
void container_read_visible_devices(void);

void container_unlock_accounts(void);
void container_forget_parent(void);

#endif
