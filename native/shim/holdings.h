/*
 * The names by which this process holds charged memory. A physical block can have several: its
 * handle, retained copies of that, and mappings. It is in use until the last one is gone.
 * The caller holds the process lock.
 */
#ifndef SHIM_HOLDINGS_H
#define SHIM_HOLDINGS_H

#include "container.h"

enum holding_kind { ADDRESS, HANDLE, MAPPING, POOL };

struct block {
    struct chip *chip;
    uint64_t bytes;
    unsigned holdings;
};

struct holding {
    struct holding *next;
    enum holding_kind kind;
    uintptr_t name, span;
    struct block *block;
};

/* Both return a holding that is not listed yet, or NULL for lack of host memory. */
struct holding *holding_of_new_block(enum holding_kind kind, struct chip *chip, uint64_t bytes);
struct holding *holding_of_same_block(enum holding_kind kind, const struct holding *other);
/* Ends an unlisted holding, and refunds the block if it was the last. */
void holding_drop(struct holding *holding);

void holdings_list(struct holding *holding);
/* These return NULL for a name that was never charged, such as an imported handle. */
struct holding *holdings_unlist(enum holding_kind kind, const void *name);
const struct holding *holdings_find(enum holding_kind kind, const void *name);
const struct holding *holdings_mapping_around(const void *address);

void holdings_forget_parent(void);

#endif
