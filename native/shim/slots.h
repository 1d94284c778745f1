/* The slot files of a chip, through which its tenants see and wake each other. */
#ifndef SHIM_SLOTS_H
#define SHIM_SLOTS_H

#include "descriptor.h"
#include "record.h"

struct slots {
    const char *folder; /* of the share */
    struct descriptor own, all[CHIP_SLOTS];
    uint32_t empty; /* a bit for each file that was empty at `checked_at` */
    uint64_t checked_at;
    unsigned own_slot;
    const struct record *mapped[CHIP_SLOTS]; /* only ever passed to the kernel */
};

/* False if a file is missing, or `slot` is not the one that may be written. */
bool slots_open(struct slots *slots, const char *folder, unsigned slot);
/* Opens again each file that the program has closed. False if one cannot be opened. */
bool slots_reopen(struct slots *slots);

void slots_publish(struct slots *slots, struct record_id id, struct record record, uint64_t now);
/* A share that has never launched before may be missing for its first 10 ms. */
void slots_read(struct slots *slots, struct snapshot *snapshot);

void slots_sleep(const struct slots *slots, struct record_id id, uint64_t length);
/* The file is read-only here, so the wake-up is lost if the process is only about to sleep. */
void slots_wake(const struct slots *slots, struct record_id id);

#endif
