/* What a share has used and been denied, for the plugin's metrics. Nothing is decided by it. */
#ifndef SHIM_TALLY_H
#define SHIM_TALLY_H

#include "account.h"
#include "record.h"

/* One process's time on one chip. The gate's lock guards it. */
struct tally {
    struct descriptor file; /* the account's own: opening another would drop its locks */
    int slot;
    enum activity activity;
    uint64_t noted_at, saved_at;
    uint64_t held, waited; /* not yet saved */
};

struct tally tally_new(const struct account *account);

/* The process is in this state from now on. Saves only now and then. */
void tally_note(struct tally *tally, enum activity activity, uint64_t now);
void tally_save(struct tally *tally);

/* With the account's lock held. */
void tally_refusal(const struct account *account);

#endif
