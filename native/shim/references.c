#include "references.h"

#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "exports.h"

/* Expandable segments hold a few thousand handles, and as many mappings. */
enum { BUCKET_BITS = 12, BUCKETS = 1 << BUCKET_BITS };

static struct reference *buckets[BUCKETS]; /* each with its newest reference first */
static uint64_t insertions;

static struct reference **bucket_of(uintptr_t name) {
    return &buckets[name * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
}

static struct reference **link_to(enum reference_kind kind, uintptr_t name) {
    struct reference **link = bucket_of(name);
    while (*link && ((*link)->kind != kind || (*link)->name != name))
        link = &(*link)->next;
    return link;
}

static struct reference *new_reference(enum reference_kind kind, struct block *block) {
    struct reference *reference = malloc(sizeof *reference);
    if (reference) {
        *reference = (struct reference){.kind = kind, .block = block};
        block->references++;
    }
    return reference;
}

struct reference *reference_of_new_block(enum reference_kind kind, struct chip *chip,
                                         uint64_t bytes) {
    struct block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (struct block){chip, bytes, 0, NULL};
    struct reference *reference = new_reference(kind, block);
    if (!reference)
        free(block);
    return reference;
}

struct reference *reference_of_same_block(enum reference_kind kind, const struct reference *other) {
    return new_reference(kind, other->block);
}

void reference_drop(struct reference *reference) {
    struct block *block = reference->block;
    free(reference);
    if (--block->references == 0) {
        /* The holds go first, so exported memory is charged at every moment. */
        for (struct hold *hold; (hold = block->holds); exports_release(hold))
            block->holds = hold->next_in_block;
        budget_refund(block->chip, block->bytes);
        free(block);
    }
}

void references_insert(struct reference *reference) {
    struct reference **bucket = bucket_of(reference->name);
    reference->number = ++insertions;
    reference->next = *bucket;
    *bucket = reference;
}

struct reference *references_remove(enum reference_kind kind, const void *name) {
    struct reference **link = link_to(kind, (uintptr_t)name), *reference = *link;
    if (reference)
        *link = reference->next;
    return reference;
}

const struct reference *references_find(enum reference_kind kind, const void *name) {
    return *link_to(kind, (uintptr_t)name);
}

const struct reference *references_mapping_around(const void *address) {
    for (int i = 0; i < BUCKETS; i++)
        for (const struct reference *reference = buckets[i]; reference; reference = reference->next)
            if (reference->kind == MAPPING &&
                (uintptr_t)address - reference->name < reference->span)
                return reference;
    return NULL;
}

uint64_t references_latest(void) {
    return insertions;
}

void references_trim(enum reference_kind kind, uintptr_t name, uint64_t latest, unsigned keep) {
    unsigned seen = 0;
    for (struct reference **link = bucket_of(name), *reference; (reference = *link);) {
        if (reference->kind == kind && reference->name == name && reference->number <= latest &&
            ++seen > keep) {
            *link = reference->next;
            reference_drop(reference);
        } else {
            link = &reference->next;
        }
    }
}

/* The references are not freed, because that would make the child copy its parent's pages. */
void references_forget_parent(void) {
    memset(buckets, 0, sizeof buckets);
}
