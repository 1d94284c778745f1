#include "process_limit.h"

#include "clock.h"

enum { DEFAULT_GUARANTEE = 2, GUARANTEED_PER_CHIP = CHIP_SLOTS * DEFAULT_GUARANTEE };

unsigned process_limit_guaranteed(const struct quota *quota) {
    return (unsigned)min_u64(max_u64(quota->processes, DEFAULT_GUARANTEE), GUARANTEED_PER_CHIP);
}

bool process_limit_admits(const struct quota *quota,
                          const struct slot_processes slots[CHIP_SLOTS]) {
    if (slots[quota->slot].running < process_limit_guaranteed(quota))
        return true;
    unsigned spare_in_use = 0;
    for (const struct slot_processes *slot = slots; slot < slots + CHIP_SLOTS; slot++)
        spare_in_use += slot->running > slot->guaranteed ? slot->running - slot->guaranteed : 0;
    return spare_in_use < CHIP_PROCESSES - GUARANTEED_PER_CHIP;
}
