/*
 * Decides whether a process may launch. Shares run side by side, and each is charged the chip time
 * that meter.h finds. A process is held back only by its own cap, or by a neighbour that needs the
 * chip. There is no central scheduler: every process applies these rules to the same records. This
 * module reads no clock and no file. docs/concepts/shim.md has a worked example.
 */
#ifndef SHIM_SCHEDULER_H
#define SHIM_SCHEDULER_H

#include "probe.h"

/* The scheduling state of one process. */
struct scheduler {
    struct record_id id;
    uint64_t cores;
    struct record own;
    struct probe probe;
    bool guaranteed;            /* its work is charged to the share's `cores`, and not borrowed */
    uint64_t starvation_factor; /* not 0 while its work has overtaken a guarantee */
    bool brief_pauses;
    uint64_t backlogged_at, kept_up_at, serialised_at, alone_since;
    uint64_t backlog_work;                  /* charged since `kept_up_at` */
    uint64_t gave_up_at, fruitless_periods; /* of keeping the chip free while it waits for a peer */
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores,
                               bool latency_sensitive);
struct company scheduler_company(const struct scheduler *scheduler, const struct snapshot *snapshot,
                                 uint64_t now);
struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now);

#endif
