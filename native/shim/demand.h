/* What meter.h and scheduler.h tell each other. */
#ifndef SHIM_DEMAND_H
#define SHIM_DEMAND_H

#include <stdbool.h>
#include <stdint.h>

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
    bool serialised;       /* and as much as if no kernels overlapped */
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
    BESIDE_OWNERS, /* it is a borrower, and an owner may launch at any time */
    SINGLE_LAUNCH, /* it has overtaken a guarantee */
};

struct decision {
    bool may_launch;
    bool probing;   /* neighbours are held back, so that launches can be timed */
    bool awaited;   /* a neighbour is held back, perhaps by this process */
    bool contended; /* a process of the chip is slowed */
    uint64_t until; /* if it may not launch: when to step again, unless it is woken */
    enum sharing_mode mode;
};

#endif
