/*
 * Time slicing among the processes of a chip. Device time is not visible from user space, so one
 * process holds the chip at a time and its share is charged the wall time. There is no central
 * scheduler: every process applies these rules to the same records. This module reads no clock and
 * no file. docs/shim.md has a worked example.
 */
#ifndef SHIM_SCHEDULER_H
#define SHIM_SCHEDULER_H

#include "quota.h"
#include "record.h"

/* The scheduling state of one process. */
struct scheduler {
    struct record_id id;
    uint64_t cores;
    struct record own;
    bool acquiring;  /* it has published HOLDING, and must still check for another holder */
    bool guaranteed; /* the slice is charged to the share's `cores`, and is not borrowed */
    bool overlaps;   /* another process also held the chip at the last step */
    bool brief_pauses;
    uint64_t starvation_factor;      /* not 0 in a slice that overtook an eligible share */
    uint64_t charged_at, drained_at; /* the latter is 0 while work is in flight */
};

/* The process's demand for the chip. */
struct demand {
    bool wanted;    /* a launch is waiting */
    bool has_room;  /* another batch may be added */
    bool busy;      /* it has work on the chip */
    bool queued;    /* that work queued behind other work, its own or a neighbour's */
    bool stalled;   /* none of that work has finished within the stall timeout */
    bool probe_due; /* stalled, and no batch was opened within that timeout */
};

enum sharing_mode {
    ALONE,      /* no other share has used the chip lately */
    CONCURRENT, /* others have, but there is no contention */
    TIME_SLICED,
    SHORT_BATCHES, /* sliced, while a guaranteed share waits or may resume at any time */
};

struct decision {
    enum {
        LAUNCH,     /* a batch may start */
        HOLD,       /* keep the chip, and poll the work in flight */
        REEVALUATE, /* publish the record, take a new snapshot, and step again */
        SLEEP,      /* until woken, or `until` */
        STAY_IDLE,  /* until the next launch */
    } action;
    uint64_t until;
    const struct peer *wake; /* on SLEEP and STAY_IDLE: the next process, if the chip is free */
    enum sharing_mode mode;
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores);
struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now);

#endif
