/*
 * The figures follow the account in its file, and only grow: a process adds to what the earlier
 * holders of its slot left there. A failed write loses a figure and nothing else.
 */
#include "tally.h"

#include <unistd.h>

#define SAVE_EVERY (100 * MS)

struct times {
    uint64_t held, waited;
};

enum { REFUSALS_AT = 528, TIMES_AT = 536 };

struct tally tally_new(const struct account *account) {
    return (struct tally){.file = account->file, .slot = account->slot};
}

void tally_note(struct tally *tally, enum activity activity, uint64_t now) {
    uint64_t passed = now - least(now, tally->noted_at);
    if (tally->activity == WAITING)
        tally->waited += passed;
    else if (tally->activity != IDLE)
        tally->held += passed;
    tally->activity = activity;
    tally->noted_at = now;
    if (now - tally->saved_at >= SAVE_EVERY)
        tally_save(tally);
}

void tally_save(struct tally *tally) {
    tally->saved_at = tally->noted_at;
    if ((tally->held == 0 && tally->waited == 0) || !descriptor_is_ours(&tally->file))
        return;
    off_t offset = TIMES_AT + tally->slot * (off_t)sizeof(struct times);
    struct times times = {0};
    if (pread(tally->file.fd, &times, sizeof times, offset) < 0)
        return;
    times.held += tally->held;
    times.waited += tally->waited;
    if (pwrite(tally->file.fd, &times, sizeof times, offset) == sizeof times)
        tally->held = tally->waited = 0;
}

void tally_refusal(const struct account *account) {
    uint64_t refusals = 0;
    if (pread(account->file.fd, &refusals, sizeof refusals, REFUSALS_AT) < 0)
        return;
    refusals++;
    ssize_t written = pwrite(account->file.fd, &refusals, sizeof refusals, REFUSALS_AT);
    (void)written;
}
