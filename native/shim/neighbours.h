/* What the records of a chip's other processes mean for one process. */
#ifndef SHIM_NEIGHBOURS_H
#define SHIM_NEIGHBOURS_H

#include "record.h"

/* Guarantees renew at multiples of this on the node's clock, so a job's ranks resume at once. */
#define PERIOD (100 * MS)
#define CLAIM_LEASE (12 * MS) /* how long a stopped process can hold its neighbours back */
#define BRIEF_PAUSE (2 * MS)  /* a claim outlasts a pause of this length */

/* What holds a process back, from the weakest to the strongest. */
enum obstacle {
    NOTHING,
    SPARE_USER_RUNNING,
    SPARE_USER_BEHIND,
    GUARANTEE,
    PROBE,
    URGENT_WORK,
    OWNER_WORK
};

struct neighbours {
    enum obstacle obstacle;
    uint64_t until; /* when the first obstacle lapses by itself */
    unsigned shares, running_shares, backlogged_siblings;
    uint64_t changed_at; /* none of them has had work running since, unless one has now */
    uint64_t any_flags, all_flags;
    bool contended; /* one is slowed */
    bool waiting;   /* one is held back by more than its cap */
    bool guarantee_waiting, guarantee_paused, latency_sensitive; /* one of the eligible ones is */
    bool next_is_waiting;       /* one is waiting whose turn comes before that of this process */
    bool earlier_probe;         /* one in a lower slot probes */
    uint32_t best_effort_slots; /* a bit for each */
    uint64_t most_borrowed;
    uint64_t wanted_cores; /* the sum over the shares; see record.h */
    /* To an owner, borrowers show only in these two and in `changed_at`. */
    bool loan_running, loan_active;
};

uint64_t period_end(uint64_t now);
/* Whether the share has guaranteed time left. */
bool is_eligible(const struct record *record, uint64_t now);
bool is_capped(const struct record *record, uint64_t now);
bool is_waiting(const struct record *record, uint64_t now);
/* Whether it is a best-effort process that may overtake a guarantee with one launch. */
bool is_starved(const struct record *record, uint64_t now);

struct neighbours neighbours_of(const struct peer *self, const struct snapshot *snapshot,
                                uint64_t now);

#endif
