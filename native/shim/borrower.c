#include "borrower.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cann/types.h"
#include "interruptions.h"
#include "lending.h"
#include "log.h"
#include "termination.h"

#define POLL (20 * MS)

enum { POLLS_PER_THREAD_COUNT = 50 };

struct watch {
    struct chip *chip;
    struct slots slots; /* a copy, because other threads reopen the chip's */
    uint64_t grace;
};

uint32_t borrower_slots(const struct chip *chip) {
    uint32_t slots = 0;
    for (const struct share *share = chip->shares; share; share = share->next)
        slots |= (uint32_t)(share->quota.loan != 0) << share->quota.slot;
    return slots;
}

/* Taken again at each poll, because closing any descriptor of a file releases its locks. */
static bool hold_loans(const struct chip *chip, bool held) {
    bool done = true;
    for (struct share *share = chip->shares; share; share = share->next) {
        if (!share->quota.loan)
            continue;
        if (!descriptor_is_ours(&share->loan_file)) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/slot", share->folder);
            share->loan_file = descriptor_open(path, O_RDWR);
        }
        done &= lending_hold(share->loan_file.fd, held);
    }
    return done;
}

static bool is_in_force(const struct lending *lending, const struct quota *quota) {
    const struct loans *loans = &lending->loans;
    for (const struct loan *loan = loans->list; loan < loans->list + loans->count; loan++)
        if (loan->slot == quota->slot && loan->id == quota->loan)
            return !(lending->recalled >> loan->slot & 1);
    return lending->listing == UNREADABLE; /* as when the process is out of descriptors */
}

/*
 * When the first of the container's loans was recalled, or 0. The mark is copied, because the slot
 * file of the share that wrote it may go to another share.
 */
static uint64_t note_recalls(const struct chip *chip, const struct lending *lending) {
    uint64_t now = clock_now(), first = 0;
    for (const struct share *share = chip->shares; share; share = share->next) {
        const struct quota *quota = &share->quota;
        if (!quota->loan)
            continue;
        uint64_t at = lending_marked_at(lending, (unsigned)quota->slot, quota->loan, now);
        if (!at && is_in_force(lending, quota))
            continue;
        at = at ? at : now;
        lending_mark(share->loan_file.fd, (unsigned)quota->slot,
                     (struct recall_mark){quota->loan, at});
        first = first ? min_u64(first, at) : at;
    }
    return first;
}

static uint64_t poll_recalls(struct watch *watch) {
    struct lending lending;
    slots_reopen(&watch->slots);
    hold_loans(watch->chip, true);
    lending_read_list(&watch->slots, &lending);
    lending_read_marks(&watch->slots, &lending);
    if (lending.listing == LISTED)
        watch->grace = lending.loans.grace;
    return note_recalls(watch->chip, &lending);
}

/* A write to a pipe that nobody reads would block the thread, and the process would never end. */
static void report_recall(const struct watch *watch) {
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0)
        log_line("the spare memory of chip %" PRIu64 " is being taken back, so this process gets "
                 "SIGTERM, and is ended %" PRIu64 " s after the recall",
                 watch->chip->physical_id, watch->grace / SECOND);
}

static void *watch_loans(void *argument) {
    struct watch *watch = argument;
    prctl(PR_SET_NAME, "ascend-dra-loan");
    termination_add_watcher();
    for (unsigned polls = 1; polls % POLLS_PER_THREAD_COUNT || !termination_only_watchers_remain();
         polls++) {
        struct timespec pause = timespec_of(POLL);
        nanosleep(&pause, NULL);
        uint64_t recalled_at = poll_recalls(watch);
        if (recalled_at) {
            report_recall(watch);
            termination_run(recalled_at + watch->grace);
        }
    }
    termination_remove_watcher();
    free(watch);
    return NULL;
}

/* The thread inherits blocked signals, so they reach only the program's threads. */
static bool start_watching(struct chip *chip, uint64_t grace) {
    pthread_t thread;
    struct watch *watch = malloc(sizeof *watch);
    if (!watch)
        return false;
    *watch = (struct watch){chip, chip->slots, grace};
    interruptions_defer();
    chip->watched = pthread_create(&thread, NULL, watch_loans, watch) == 0;
    if (chip->watched)
        pthread_detach(thread);
    else
        free(watch);
    interruptions_allow();
    return chip->watched;
}

static int report_unwatched(const struct chip *chip) {
    log_line("the loans of chip %" PRIu64 " cannot be watched, so it may not be used; raise the "
             "container's limits on open files, processes and memory",
             chip->physical_id);
    return CANN_INTERNAL_ERROR;
}

/* The owners may have grown since the loan was offered, so the process applies their rule too. */
static int check_loans(struct chip *chip, struct lending *lending) {
    lending_read_list(&chip->slots, lending);
    if (lending->listing == UNREADABLE)
        return report_unwatched(chip);
    lending_read_marks(&chip->slots, lending);
    if (!note_recalls(chip, lending)) {
        lending_read_use(&chip->slots, lending);
        lending_recall(&chip->slots, lending,
                       loans_to_recall(&lending->loans, lending->recalled, lending->charges));
        if (!note_recalls(chip, lending))
            return CANN_OK;
    }
    log_line("the spare memory of chip %" PRIu64 " has been taken back, so this container may not "
             "open the chip; its pod is being evicted, and a new pod gets a new loan",
             chip->physical_id);
    return CANN_NO_MEMORY;
}

int borrower_enter(struct chip *chip) {
    if (chip->watched) /* since an open that failed */
        return CANN_OK;
    struct lending lending;
    int code = hold_loans(chip, true) ? check_loans(chip, &lending) : report_unwatched(chip);
    if (code == CANN_OK && !start_watching(chip, lending.loans.grace))
        code = report_unwatched(chip);
    if (code != CANN_OK)
        hold_loans(chip, false);
    return code;
}

void borrower_give_up(struct chip *chip) {
    struct lending lending;
    slots_reopen(&chip->slots);
    lending_read_list(&chip->slots, &lending);
    lending_read_marks(&chip->slots, &lending);
    lending_recall(&chip->slots, &lending, borrower_slots(chip) & ~lending.marked);
}
