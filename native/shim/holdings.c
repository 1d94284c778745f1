#include "holdings.h"

#include <stdlib.h>
#include <string.h>

#include "budget.h"

/* Expandable segments hold a few thousand handles, and as many mappings. */
enum { BUCKET_BITS = 12, BUCKETS = 1 << BUCKET_BITS };

static struct holding *buckets[BUCKETS];

static struct holding **bucket_of(uintptr_t name) {
    return &buckets[name * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
}

static struct holding **link_to(enum holding_kind kind, uintptr_t name) {
    struct holding **link = bucket_of(name);
    while (*link && ((*link)->kind != kind || (*link)->name != name))
        link = &(*link)->next;
    return link;
}

static struct holding *hold(enum holding_kind kind, struct block *block) {
    struct holding *holding = malloc(sizeof *holding);
    if (holding) {
        *holding = (struct holding){.kind = kind, .block = block};
        block->holdings++;
    }
    return holding;
}

struct holding *holding_of_new_block(enum holding_kind kind, struct chip *chip, uint64_t bytes) {
    struct block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (struct block){chip, bytes, 0};
    struct holding *holding = hold(kind, block);
    if (!holding)
        free(block);
    return holding;
}

struct holding *holding_of_same_block(enum holding_kind kind, const struct holding *other) {
    return hold(kind, other->block);
}

void holding_drop(struct holding *holding) {
    struct block *block = holding->block;
    free(holding);
    if (--block->holdings == 0) {
        budget_refund(block->chip, block->bytes);
        free(block);
    }
}

void holdings_list(struct holding *holding) {
    struct holding **bucket = bucket_of(holding->name);
    holding->next = *bucket;
    *bucket = holding;
}

struct holding *holdings_unlist(enum holding_kind kind, const void *name) {
    struct holding **link = link_to(kind, (uintptr_t)name), *holding = *link;
    if (holding)
        *link = holding->next;
    return holding;
}

const struct holding *holdings_find(enum holding_kind kind, const void *name) {
    return *link_to(kind, (uintptr_t)name);
}

const struct holding *holdings_mapping_around(const void *address) {
    for (int i = 0; i < BUCKETS; i++)
        for (const struct holding *holding = buckets[i]; holding; holding = holding->next)
            if (holding->kind == MAPPING && (uintptr_t)address - holding->name < holding->span)
                return holding;
    return NULL;
}

/* Not freed: that would only make the child copy its parent's pages. */
void holdings_forget_parent(void) {
    memset(buckets, 0, sizeof buckets);
}
