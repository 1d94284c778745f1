/*
 * Decides when a process probes: it holds its neighbours back for some milliseconds, because only
 * a launch that has the chip alone shows its true length.
 */
#ifndef SHIM_PROBE_H
#define SHIM_PROBE_H

#include "demand.h"
#include "neighbours.h"

#define TURN_GAP (500 * US) /* lets the neighbours launch between two turns */

/* All that one step of the scheduler knows. */
struct situation {
    const struct record *own;
    struct neighbours neighbours;
    struct company company;
    struct demand demand;
    uint64_t now;
};

struct probe {
    bool active;
    uint64_t changed_at;
    uint64_t length; /* of the last one; 0 if that was given up */
};

/*
 * Whether the process launches only in probes, where its charge is exact. Under contention it does
 * if its work is hard to estimate, or if no kernels of the chip overlap anyway.
 */
bool takes_turns(const struct situation *at);

/* Ends the probe if it has served its purpose. */
void probe_continue(struct probe *probe, const struct situation *at);
/*
 * For a process that the other rules admit: begins a probe if one is due. Returns false while the
 * launch must wait for its turn, or for the neighbours' work to drain. `turns` says that it
 * launches only in probes, and `exact` that it waits for the drain however short its launches are.
 */
bool probe_admits(struct probe *probe, const struct situation *at, bool turns, bool exact);

#endif
