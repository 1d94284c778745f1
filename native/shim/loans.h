/*
 * The list of a chip's loans, which the plugin writes, and the choice of those that are recalled.
 * A set of loans has a bit for the slot of each. This module does no I/O.
 */
#ifndef SHIM_LOANS_H
#define SHIM_LOANS_H

#include "quota.h"

struct loans {
    uint64_t memory; /* of the chip */
    uint64_t grace;  /* nanoseconds */
    uint32_t listed, recalled_by_plugin;
    unsigned count;
    struct loan {
        unsigned slot;
        uint64_t id, bytes;
    } list[CHIP_SLOTS]; /* in the order in which they are taken back */
};

/* Returns NULL, or what is wrong with the text. */
const char *loans_parse(const char *text, size_t length, struct loans *loans);

/* Whether the chip has room for the owners' charges and those loans. */
bool loans_fit(const struct loans *loans, uint32_t set, uint64_t charges);
/* The loans to recall, beyond `recalled`, so that the rest fit. All of them if that is impossible.
 */
uint32_t loans_to_recall(const struct loans *loans, uint32_t recalled, uint64_t charges);
/* The first of the set in the list, as a set; or 0. */
uint32_t loans_first_of(const struct loans *loans, uint32_t set);

#endif
