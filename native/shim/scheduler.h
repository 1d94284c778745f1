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
    uint64_t chip_cores; /* of which `cores` is a part: 100, or more if the busy shares have bought
                            more */
    struct record own;
    struct probe probe;
    bool guaranteed;            /* its work is charged to the share's `cores`, and not borrowed */
    uint64_t starvation_factor; /* not 0 while its work has overtaken a guarantee */
    uint8_t pauses;             /* a bit for each of the latest, set if it was brief */
    uint64_t backlogged_at, kept_up_at, serialised_at, alone_since;
    double pressure, usage; /* parts of the recent time: queueing or held back, and charged */
    uint64_t averaged_at;
    uint64_t backlog_work;                  /* charged since `kept_up_at` */
    uint64_t gave_up_at, fruitless_periods; /* of keeping the chip free while it waits for a peer */
};

struct scheduler scheduler_new(struct record_id id, enum policy policy, uint64_t cores,
                               bool latency_sensitive);
struct scheduler scheduler_of_borrower(struct record_id id);
struct company scheduler_company(const struct scheduler *scheduler, const struct snapshot *snapshot,
                                 uint64_t now);
struct decision scheduler_step(struct scheduler *scheduler, const struct snapshot *snapshot,
                               struct demand demand, uint64_t now);

#endif
