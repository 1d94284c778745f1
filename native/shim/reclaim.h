/*
 * Takes lent memory back before it is needed, and waits for it. The caller holds no lock, and none
 * is held during a wait, so the process's other threads can free memory and launch.
 */
#ifndef SHIM_RECLAIM_H
#define SHIM_RECLAIM_H

#include "container.h"

/* The state of one call, which starts as zero. */
struct reclaim {
    uint64_t pending_at; /* when memory was last known to be on its way back */
    uint64_t hopeful_until;
    uint32_t candidates; /* the loans that have been in force since the first failure */
    bool failed, hopeful, reported;
};

/* Returns once the loans leave room for the published charges. A CANN code; an owner gets CANN_OK.
 */
int reclaim_room(struct chip *chip, struct reclaim *reclaim);

/*
 * For a real call that has failed for lack of memory, although the charges fit: the driver frees a
 * dead process's memory late, and a borrower may have gone around the shim. Recalls a further loan
 * if none is on its way back, waits, and says whether to make the call again.
 */
bool reclaim_after_failure(struct chip *chip, struct reclaim *reclaim);

#endif
