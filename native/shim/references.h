/*
 * The references through which this process holds charged memory, indexed by address or handle. A
 * physical block can have several: its handle, retained copies of the handle, and mappings. It
 * stays charged until the last is dropped. The caller holds the process lock.
 */
#ifndef SHIM_REFERENCES_H
#define SHIM_REFERENCES_H

#include "container.h"

enum reference_kind { ADDRESS, HANDLE, MAPPING, POOL, QUEUE_ITEM };

struct block {
    struct chip *chip;
    uint64_t bytes;
    unsigned references;
    struct hold *holds; /* if it is exported or imported */
};

struct reference {
    struct reference *next;
    enum reference_kind kind;
    uintptr_t name, span;
    uint64_t number; /* counts the insertions into the index */
    struct block *block;
};

/* Both return a reference that is not in the index yet, or NULL for lack of host memory. */
struct reference *reference_of_new_block(enum reference_kind kind, struct chip *chip,
                                         uint64_t bytes);
struct reference *reference_of_same_block(enum reference_kind kind, const struct reference *other);
/* Frees a reference that is not in the index, and refunds the block if it was the last. */
void reference_drop(struct reference *reference);

void references_insert(struct reference *reference);
/* These return NULL for a name that was never charged, such as a handle of host memory. */
struct reference *references_remove(enum reference_kind kind, const void *name);
const struct reference *references_find(enum reference_kind kind, const void *name);
const struct reference *references_mapping_around(const void *address);

/* The number of the latest insertion. */
uint64_t references_latest(void);
/* Of the references with that name and a number up to `latest`, drops all but the newest `keep`. */
void references_trim(enum reference_kind kind, uintptr_t name, uint64_t latest, unsigned keep);

void references_forget_parent(void);

#endif
