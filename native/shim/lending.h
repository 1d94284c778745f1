/*
 * The files through which a chip's owners and borrowers agree on its memory: the list of loans, and
 * what follows the records in each slot file. There is no chip-wide lock, which a stopped process
 * could hold. Each side writes first and then reads, so of two that race, one sees the other.
 */
#ifndef SHIM_LENDING_H
#define SHIM_LENDING_H

#include "loans.h"
#include "slots.h"

/* Without a valid list no loan is listed, so the borrowers end, unless it is only UNREADABLE. */
enum listing { LISTED, ABSENT, DAMAGED, UNREADABLE };

struct lending {
    enum listing listing;
    struct loans loans;
    struct recall_mark {
        uint64_t loan, at;
    } marks[CHIP_SLOTS][CHIP_SLOTS]; /* by the slot that has recalled, and then that of the loan */
    uint32_t marked, recalled; /* of the listed loans; the second includes the plugin's recalls */
    uint64_t latest_recall;    /* of any loan, listed or not */
    uint64_t charges;          /* of the owners' live processes */
    uint32_t held;             /* the slots in which a borrower has the chip open */
};

/* The three fill in the fields above, in order. */
void lending_read_list(const struct slots *slots, struct lending *lending);
void lending_read_marks(const struct slots *slots, struct lending *lending);
void lending_read_use(const struct slots *slots, struct lending *lending);

/* When the loan was first marked as recalled, but no later than `now`; or 0. */
uint64_t lending_marked_at(const struct lending *lending, unsigned slot, uint64_t id, uint64_t now);
/* Marks those of the listed loans as recalled. */
void lending_recall(const struct slots *slots, struct lending *lending, uint32_t set);

/* These take the descriptor of a slot file that may be written. */
void lending_mark(int fd, unsigned slot, struct recall_mark mark);
void lending_publish_charge(int fd, unsigned record, uint64_t bytes);
/* Takes or releases a borrower's lock. */
bool lending_hold(int fd, bool held);

#endif
