#include "reclaim.h"

#include <inttypes.h>

#include "borrower.h"
#include "cann/types.h"
#include "lending.h"
#include "log.h"
#include "process.h"
#include "published_charge.h"

#define POLL (5 * MS)
#define RETRY_INTERVAL (50 * MS) /* CANN logs each failure */
#define HELD_RETRY_INTERVAL (1 * SECOND)
#define OVERDUE (1 * SECOND) /* after the grace */
#define SETTLING \
    (2 * SECOND) /* that the driver gets to free one loan before the next is recalled */
#define PATIENCE (5 * SECOND) /* and to free the last */

static void pause_for(uint64_t length) {
    struct timespec pause = timespec_of(length);
    nanosleep(&pause, NULL);
}

static void read_slot_files(struct chip *chip, struct lending *lending) {
    slots_reopen(&chip->slots);
    lending_read_marks(&chip->slots, lending);
    lending_read_use(&chip->slots, lending);
}

/* The borrowers that must end and have not. One that is not listed is recalled. */
static uint32_t leaving(const struct lending *lending) {
    return lending->listing == UNREADABLE
               ? 0
               : lending->held & (lending->recalled | ~lending->loans.listed);
}

static void report_if_overdue(const struct chip *chip, const struct lending *lending,
                              struct reclaim *reclaim) {
    if (reclaim->reported || clock_now() < lending->latest_recall + lending->loans.grace + OVERDUE)
        return;
    reclaim->reported = true;
    log_line("waiting for memory of chip %" PRIu64 " that a borrower has not returned within its "
             "grace period; it is probably stopped, and the kubelet plugin ends it: if this lasts, "
             "check that the plugin runs on this node",
             chip->physical_id);
}

/* The plugin's recalls are marked too, which gives them a time. */
static void recall(struct chip *chip, struct lending *lending, uint32_t set) {
    lending_recall(&chip->slots, lending, set | (lending->recalled & ~lending->marked));
}

static bool has_room(struct chip *chip, struct lending *lending, struct reclaim *reclaim) {
    read_slot_files(chip, lending);
    const struct loans *loans = &lending->loans;
    uint32_t victims = loans_to_recall(loans, lending->recalled, lending->charges);
    recall(chip, lending, victims);
    if (victims) /* one that opens the chip now either sees the mark, or is seen here */
        lending_read_use(&chip->slots, lending);
    if (!(lending->held & lending->recalled) ||
        loans_fit(loans, ~lending->recalled | lending->held, lending->charges))
        return true;
    reclaim->pending_at = clock_now();
    report_if_overdue(chip, lending, reclaim);
    return false;
}

int reclaim_room(struct chip *chip, struct reclaim *reclaim) {
    for (;; pause_for(POLL)) {
        struct lending lending;
        process_lock();
        lending_read_list(&chip->slots, &lending);
        bool listed = lending.listing == LISTED,
             room = !listed || has_room(chip, &lending, reclaim);
        bool recalled = listed && (lending.recalled & borrower_slots(chip));
        if (room && !recalled)
            published_charge_grant(chip);
        process_unlock();
        if (room || recalled)
            return recalled ? CANN_NO_MEMORY : CANN_OK;
    }
}

/* A loan whose chip is open comes first. Any other holds memory only if it has gone around the
 * shim. */
static uint32_t next_victim(const struct lending *lending) {
    uint32_t open = loans_first_of(&lending->loans, lending->held & ~lending->recalled);
    return open ? open : loans_first_of(&lending->loans, ~lending->recalled);
}

static uint32_t in_force(const struct lending *lending) {
    return lending->loans.listed & ~lending->recalled;
}

static void note_first_failure(const struct lending *lending, struct reclaim *reclaim) {
    reclaim->failed = true;
    reclaim->candidates = in_force(lending);
    if (lending->latest_recall)
        reclaim->hopeful_until = lending->latest_recall + lending->loans.grace + PATIENCE;
    /* A borrower that was stopped ends long after its recall, and is listed until it is gone. */
    if (lending->recalled || clock_now() < reclaim->hopeful_until)
        reclaim->pending_at = clock_now();
}

/*
 * Whether more memory may still come back. A loan that is made meanwhile is recalled before it can
 * take any, and adds no time, or a queue of borrowers would keep the call from ever returning.
 */
static bool take_back_more(struct chip *chip, struct lending *lending, struct reclaim *reclaim) {
    lending_read_list(&chip->slots, lending);
    read_slot_files(chip, lending);
    recall(chip, lending, reclaim->failed ? in_force(lending) & ~reclaim->candidates : 0);
    if (!reclaim->failed)
        note_first_failure(lending, reclaim);
    uint64_t now = clock_now();
    if (leaving(lending))
        reclaim->pending_at = now;
    uint32_t victim = next_victim(lending);
    if (victim && now - reclaim->pending_at >= SETTLING) {
        recall(chip, lending, victim);
        reclaim->pending_at = now;
    }
    if (reclaim->candidates & ~in_force(lending))
        reclaim->hopeful_until = now + lending->loans.grace + PATIENCE;
    reclaim->candidates &= in_force(lending);
    return victim || now < reclaim->hopeful_until ||
           (reclaim->pending_at && now - reclaim->pending_at < PATIENCE);
}

bool reclaim_after_failure(struct chip *chip, struct reclaim *reclaim) {
    if (chip->borrowed) {
        process_lock();
        borrower_give_up(chip);
        process_unlock();
        return false;
    }
    uint32_t awaited = 0;
    for (uint64_t start = clock_now();; pause_for(POLL)) {
        struct lending lending;
        process_lock();
        bool hopeful = take_back_more(chip, &lending, reclaim);
        process_unlock();
        uint64_t interval = leaving(&lending) ? HELD_RETRY_INTERVAL : RETRY_INTERVAL;
        bool was_hopeful = reclaim->hopeful;
        reclaim->hopeful = hopeful;
        if (!hopeful) /* the last call may be long ago, if this process was stopped */
            return was_hopeful;
        if (leaving(&lending) && clock_now() - start >= interval)
            report_if_overdue(chip, &lending, reclaim);
        if ((awaited & ~leaving(&lending)) || clock_now() - start >= interval)
            return true;
        awaited = leaving(&lending);
    }
}
