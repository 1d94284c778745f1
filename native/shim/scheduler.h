/*
 * Decides whether a process may launch. Shares run side by side, and each is charged the chip time
 * that meter.h finds. A process is held back only by its own cap, or by a neighbour that needs the
 * chip. There is no central scheduler: every process applies these rules to the same records. This
 * module reads no clock and no file. docs/shim.md has a worked example.
 */
#ifndef SHIM_SCHEDULER_H
#define SHIM_SCHEDULER_H

#include "quota.h"
#include "record.h"

/* Guarantees renew at multiples of this on the node's clock, so all ranks of a job resume at once.
 */
#define PERIOD (100 * MS)

/* The scheduling state of one process. */
struct scheduler {
    struct record_id id;
    uint64_t cores;
    struct record own;
    bool guaranteed;            /* its work is charged to the share's `cores`, and not borrowed */
    uint64_t starvation_factor; /* not 0 while its work has overtaken a guarantee */
    bool brief_pauses;
    uint64_t backlogged_at, idle_at, alone_since;
    uint64_t probe_changed_at, next_probe_at;
    uint64_t gave_up_at, fruitless_periods; /* of keeping the chip free while it waits for a peer */
};

/* The other processes of the chip, as far as they affect what a process is charged. */
struct company {
    uint64_t alone_since; /* from then on no neighbour had work running; UINT64_MAX if one has */
    unsigned running_shares, backlogged_siblings;
    bool keeps_out; /* a neighbour waits even while this process leaves the chip idle */
};

/* The process's use of the chip, and its demand. */
struct demand {
    uint64_t used;         /* the chip time since the last step */
    bool wanted;           /* a launch is waiting */
    bool busy;             /* it has work on the chip */
    bool backlogged;       /* that work has been queueing */
    bool slowed;           /* neighbours have delayed it */
    bool collective;       /* the process waits for peers on other chips */
    bool unmeasured;       /* a busy stream's kernel length is only a guess */
    bool hard_to_estimate; /* its launches are long, or queue behind its share's others */
    bool overdue;          /* all its work is behind waits, and late */
    bool stalled;          /* none of its work has finished within the stall timeout */
    bool escape_due;       /* stalled, and no batch was opened within that timeout */
    uint64_t progressed_at, sampled_at; /* when work last finished, and was last timed alone */
};

enum sharing_mode {
    ALONE,         /* no other share has used the chip lately, and there is no cap */
    CONCURRENT,    /* others have, but nobody is slowed */
    CONTENDED,     /* somebody is, or there is a cap */
    SHORT_BATCHES, /* a share that goes ahead of this one may resume at any time */
    SINGLE_LAUNCH, /* it has overtaken a guarantee */
};

struct decision {
    bool may_launch;
    bool probing;   /* neighbours are held back, so that launches can be timed */
    bool awaited;   /* a neighbour is held back, perhaps by this process */
    uint64_t until; /* if it may not launch: when to step again, unless it is woken */
    enum sharing_mode mode;
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores,
                               bool latency_sensitive);
struct company scheduler_company(const struct scheduler *scheduler, const struct snapshot *snapshot,
                                 uint64_t now);
struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now);

#endif
