/*
 * The rules by which the processes on a chip take turns. Device time cannot be seen from user
 * space, so one process holds the chip at a time and its share pays for the wall time. There is no
 * arbiter: each applies these rules to the same records. Nothing here reads a clock or a file.
 */
#ifndef SHIM_SCHEDULER_H
#define SHIM_SCHEDULER_H

#include "quota.h"
#include "record.h"

/* One process's part in them. */
struct scheduler {
    struct record_id id;
    uint64_t cores;
    struct record own;
    bool acquiring;  /* it has published HOLDING, but not yet seen that nobody else has */
    bool guaranteed; /* the turn comes out of the share, and is not borrowed */
    bool overlaps;   /* another process held the chip too, when it last looked */
    bool brief_pauses;
    uint64_t
        starvation_factor; /* not 0 in a turn that starving has taken from a guaranteed tenant */
    uint64_t charged_at, drained_at; /* the latter is 0 while the chip has its work */
};

/* What the process has for the chip. */
struct demand {
    bool wanted;    /* a launch is waiting */
    bool has_room;  /* for another batch */
    bool busy;      /* it has work on the chip */
    bool queued;    /* that work was kept waiting, by the process's own or a neighbour's */
    bool stalled;   /* none of it has finished for long */
    bool probe_due; /* nor has a batch been let through for that reason */
};

enum sharing_mode {
    ALONE,      /* no other share has used the chip lately */
    CONCURRENT, /* others have, but all are light */
    TIME_SLICED,
    SHORT_BATCHES, /* for a guaranteed tenant, who waits or may be back at any moment */
};

struct decision {
    enum {
        LAUNCH,     /* a batch may start */
        HOLD,       /* watch the work */
        REEVALUATE, /* publish the record, read the others again, and ask again */
        SLEEP,      /* until woken, or `until` */
        STAY_IDLE,  /* until the next launch */
    } action;
    uint64_t until;
    const struct peer *wake; /* on SLEEP and REST: whose turn it is, if nobody has the chip */
    enum sharing_mode mode;
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores);
struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now);

#endif
