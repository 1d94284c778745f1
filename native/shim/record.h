/* What a process tells its neighbours. A share's slot file holds one record for each process. */
#ifndef SHIM_RECORD_H
#define SHIM_RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include "clock.h"
#include "quota.h"

#define LEASE (100 * MS)    /* a record that is older neither holds the chip nor waits for it */
#define RECENT (1 * SECOND) /* and one that is older than this is not a neighbour any more */

enum { RECORD_MAGIC = 0x4E525554 /* "TURN" */, RECORD_VERSION = 1 };
enum { SLOT_RECORDS = 64, SNAPSHOT_SIZE = 128 };

enum activity { IDLE, WAITING, HOLDING, STALLED };

/* Old and new shims share a chip, so a later version may only give a meaning to `unused`. */
struct record {
    uint32_t magic; /* also the word on which the process sleeps */
    uint8_t version, activity, policy, woken;
    uint64_t written_at;  /* when it was written */
    uint64_t since;       /* when the activity began */
    uint64_t eligible_at; /* when the share will have earned the time that it has paid for */
    uint64_t borrowed;    /* the time that the share has held for free */
    uint64_t contended_until;
    uint64_t unused, checksum;
};
_Static_assert(sizeof(struct record) == 64, "old and new shims share this layout");

struct record_id {
    uint8_t slot, index;
};

struct peer {
    struct record_id id;
    struct record record;
};

/* The recent records of a chip. Each bears the highest `due` and `borrowed` of its share. */
struct snapshot {
    unsigned count;
    struct peer peers[SNAPSHOT_SIZE];
    struct share_totals {
        uint64_t eligible_at, borrowed;
    } totals[CHIP_SLOTS]; /* of old records too, or a restart would cancel a debt */
};

struct record record_finalized(struct record record, uint64_t now);

/*
 * Adds the records in a slot file, which its owner may have filled with anything. Returns false if
 * one was damaged; it may only have been read while it was being written.
 */
bool snapshot_add(struct snapshot *snapshot, unsigned slot, const void *file, size_t length,
                  uint64_t now);

#endif
