/* The scheduling state that each process publishes as one record in its share's slot file. */
#ifndef SHIM_RECORD_H
#define SHIM_RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include "clock.h"
#include "quota.h"

#define LEASE (100 * MS)    /* an older record counts as neither running nor waiting */
#define RECENT (1 * SECOND) /* an older record is left out of the snapshot */

enum { RECORD_MAGIC = 0x4E525554 /* "TURN" */, RECORD_VERSION = 2 };
enum { SLOT_RECORDS = 64, SNAPSHOT_SIZE = 128 };

enum activity { IDLE, WAITING, RUNNING, STALLED };

enum record_flag {
    BACKLOGGED = 1, /* its work queues on the chip, or its launches are held back */
    PROBING = 2,
    COLLECTIVE = 4,
    LATENCY_SENSITIVE = 8,
    SATURATING = 16,      /* it has been backlogged without a pause, and waits for no peers */
    SERIALISED = 32,      /* it has lately been as slow as if no kernels overlapped */
    LOAN = 64,            /* the process is a borrower; its policy is best-effort */
    PAUSES_BRIEFLY = 128, /* most of its recent pauses were brief, so the next probably is too */
};

/* Shims ignore flags that they do not know. The second byte is how many of its `cores` it wants. */
enum { FLAG_BITS = 0xFF, WANTED_CORES_SHIFT = 8 };

/* The plugin keeps the shims of different versions on different chips. */
struct record {
    uint32_t magic; /* also the futex word on which the process sleeps */
    uint8_t version, activity, policy;
    uint8_t urgent;           /* latency-sensitive, active and within its guarantee */
    uint64_t written_at;      /* renewed while the process is active */
    uint64_t since;           /* when the activity began */
    uint64_t eligible_at;     /* the time up to which the share has used its `cores` */
    uint64_t borrowed;        /* the total spare chip time that the share has used */
    uint64_t contended_until; /* until then it counts as slowed by its neighbours */
    uint64_t flags, checksum;
};
_Static_assert(sizeof(struct record) == 64, "docs/concepts/shim.md gives this layout");

struct record_id {
    uint8_t slot, index;
};

struct peer {
    struct record_id id;
    struct record record;
};

/* The recent records of a chip, each with its share's highest `eligible_at` and `borrowed`. */
struct snapshot {
    unsigned count;
    struct peer peers[SNAPSHOT_SIZE];
    struct share_totals {
        uint64_t eligible_at, borrowed;
        bool loan;        /* according to the newest record */
    } totals[CHIP_SLOTS]; /* old records count too, so a restart resets nothing */
};

static inline bool is_loan(const struct record *record) {
    return record->flags & LOAN;
}

struct record record_finalized(struct record record, uint64_t now);

/*
 * Adds the records of a slot file, whose content is untrusted. Returns false if a checksum is
 * wrong, which also happens when a read overlaps a write.
 */
bool snapshot_add(struct snapshot *snapshot, unsigned slot, const void *file, size_t length,
                  uint64_t now);

#endif
