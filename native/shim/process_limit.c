#include "process_limit.h"

enum { OTHER_SLOTS = CHIP_SLOTS - 1, LEAST_PER_SLOT = 2 };

/*
 * The largest guarantees that still let any one share reach maxProcesses, and never less than 2.
 * The remainder of the division goes to the lowest slots, which the plugin assigns first.
 */
static unsigned reserved_for(const struct quota *quota, unsigned slot) {
    if (quota->max_processes >= CHIP_PROCESSES - OTHER_SLOTS * LEAST_PER_SLOT)
        return LEAST_PER_SLOT;
    unsigned max_processes = (unsigned)quota->max_processes;
    unsigned for_others = CHIP_PROCESSES - max_processes;
    unsigned guaranteed = for_others / OTHER_SLOTS + (slot < for_others % OTHER_SLOTS);
    return guaranteed < max_processes ? guaranteed : max_processes;
}

/* A share that bought more runs them in the reserves of slots that the plugin leaves empty. */
unsigned process_limit_guaranteed(const struct quota *quota) {
    unsigned reserved = reserved_for(quota, (unsigned)quota->slot);
    return quota->processes > reserved && quota->processes < CHIP_PROCESSES
               ? (unsigned)quota->processes
               : reserved;
}

bool process_limit_admits(const struct quota *quota, const unsigned running[CHIP_SLOTS]) {
    if (running[quota->slot] < process_limit_guaranteed(quota))
        return true;
    unsigned committed = 0;
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++) {
        unsigned guaranteed = reserved_for(quota, slot);
        committed += running[slot] > guaranteed ? running[slot] : guaranteed;
    }
    return committed < CHIP_PROCESSES;
}
