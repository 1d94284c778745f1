/*
 * The rules by which the processes on a chip take turns. Device time cannot be seen from user
 * space, so one process holds the chip at a time and its share pays for the wall time. There is no
 * arbiter: each applies these rules to the same records. Nothing here reads a clock or a file.
 */
#ifndef SHIM_TURNS_H
#define SHIM_TURNS_H

#include "quota.h"
#include "record.h"

/* One process's part in them. */
struct turn {
    struct seat seat;
    uint64_t cores;
    struct record own;
    bool claiming; /* it has published HOLDING, but not yet seen that nobody else has */
    bool paid;     /* the turn comes out of the share, and is not borrowed */
    bool overlaps; /* another process held the chip too, when it last looked */
    bool brief_pauses;
    uint64_t rescue_price; /* not 0 in a turn that starving has taken from a guaranteed tenant */
    uint64_t charged_at, drained_at; /* the latter is 0 while the chip has its work */
};

/* What the process has for the chip. */
struct demand {
    bool wanted;  /* a launch is waiting */
    bool room;    /* for another batch */
    bool busy;    /* it has work on the chip */
    bool queued;  /* that work was kept waiting, by the process's own or a neighbour's */
    bool stalled; /* none of it has finished for long */
    bool overdue; /* nor has a batch been let through for that reason */
};

enum setting {
    ALONE,        /* no other share has used the chip lately */
    SIDE_BY_SIDE, /* others have, but all are light */
    IN_TURNS,
    STANDING_IN, /* for a guaranteed tenant, who waits or may be back at any moment */
};

struct verdict {
    enum {
        LAUNCH, /* a batch may start */
        HOLD,   /* watch the work */
        LOOK,   /* publish the record, read the others again, and ask again */
        SLEEP,  /* until woken, or `until` */
        REST,   /* until the next launch */
    } action;
    uint64_t until;
    const struct contender *wake; /* on SLEEP and REST: whose turn it is, if nobody has the chip */
    enum setting setting;
};

struct turn turn_new(struct seat seat, enum policy policy, uint64_t cores);
struct verdict turn_step(struct turn *turn, const struct board *board, struct demand demand,
                         uint64_t now);

#endif
