/*
 * fuzz RUNS, run from native/: feeds mutated quota, loans and slot files to their parsers, and the
 * accepted ones to the scheduler. The seed is fixed, so a failure is reproducible.
 */
#include <stdio.h>
#include <stdlib.h>

#include "shim/loans.h"
#include "shim/scheduler.h"
#include "test/harness.h"

enum { MAX_INPUT = 5000, NOW_SECONDS = 1000 };

static uint64_t random_below(uint64_t bound) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % bound;
}

static size_t mutate(char *bytes, size_t length) {
    static const char *const pieces[] = {
        "\n",        "=",     "0", "99999999999999999999", "\nend\n", "best-effort",
        "cores=0\n", "slot=", " ", "\nloan=3 7 1 0\n"};
    size_t at = random_below(length + 1), count = random_below(min_u64(length - at, 24) + 1);
    const char *piece = pieces[random_below(COUNT(pieces))];
    switch (random_below(4)) {
    case 0:
        bytes[at] = (char)random_below(256);
        return length;
    case 1:
        memmove(bytes + at, bytes + at + count, length - at - count);
        return length - count;
    case 2:
        memmove(bytes + at + count, bytes + at, length - at);
        return length + count;
    default:
        memmove(bytes + at + strlen(piece), bytes + at, length - at);
        memcpy(bytes + at, piece, strlen(piece));
        return length + strlen(piece);
    }
}

/* In a block of exactly its size, so that the sanitizer sees any read beyond it. */
static char *mutant_of(const void *whole, size_t *length) {
    static char bytes[MAX_INPUT];
    memcpy(bytes, whole, *length);
    for (uint64_t edits = random_below(4); edits > 0; edits--)
        *length = mutate(bytes, *length);
    char *copy = malloc(*length + !*length);
    CHECK(copy);
    return memcpy(copy, bytes, *length);
}

static bool try_a_quota(const char *sample) {
    size_t length = strlen(sample);
    char *input = mutant_of(sample, &length);
    struct quota quota;
    bool accepted = !quota_parse(input, length, &quota);
    free(input);
    if (accepted) {
        CHECK(quota.slot < CHIP_SLOTS && quota.memory > 0 && quota.max_processes > 0);
        CHECK(quota.cores <= 100 && (quota.cores == 0) == (quota.policy == BEST_EFFORT));
        CHECK(quota.loan == 0 || quota.policy == BEST_EFFORT);
    }
    return accepted;
}

/* The loans that stay must fit, and no recalled one would fit beside them. */
static bool try_loans(const char *sample) {
    size_t length = strlen(sample);
    char *input = mutant_of(sample, &length);
    struct loans loans;
    bool accepted = !loans_parse(input, length, &loans);
    free(input);
    if (!accepted)
        return false;
    CHECK(loans.listed < 1U << CHIP_SLOTS &&
          (unsigned)__builtin_popcount(loans.listed) == loans.count);
    uint64_t charges = random_below(20) ? random_below(32 * GIB) : UINT64_MAX;
    uint32_t recalled = loans.recalled_by_plugin & (uint32_t)random_below(1 << CHIP_SLOTS);
    uint32_t victims = loans_to_recall(&loans, recalled, charges);
    uint32_t staying = loans.listed & ~recalled & ~victims;
    CHECK(!(victims & (recalled | ~loans.listed)));
    CHECK(!staying || loans_fit(&loans, staying, charges));
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        CHECK(!(victims >> slot & 1) || !loans_fit(&loans, staying | 1U << slot, charges));
    return true;
}

static uint64_t some_time(uint64_t now) {
    const uint64_t times[] = {0,
                              now,
                              now - random_below(2 * LEASE),
                              now - random_below(2 * RECENT),
                              now + random_below(2 * RECENT),
                              INT64_MAX - 1,
                              UINT64_MAX};
    return times[random_below(COUNT(times))];
}

/* The checksums are valid, or the parser would reject the records before reading any field. */
static void add_a_slot(struct snapshot *snapshot, unsigned slot, uint64_t now) {
    struct record records[SLOT_RECORDS + 2] = {{0}};
    size_t count = random_below(random_below(50) ? 4 : COUNT(records) + 1);
    for (size_t i = 0; i < count; i++)
        records[i] = record_finalized((struct record){.activity = (uint8_t)random_below(5),
                                                      .policy = (uint8_t)random_below(4),
                                                      .urgent = (uint8_t)random_below(3),
                                                      .flags = random_below(1 << 16),
                                                      .since = some_time(now),
                                                      .eligible_at = some_time(now),
                                                      .borrowed = some_time(now),
                                                      .contended_until = some_time(now)},
                                      some_time(now));
    size_t length = count * sizeof *records;
    char *input = mutant_of(records, &length);
    snapshot_add(snapshot, slot, input, length, now);
    free(input);
}

static bool launches(struct scheduler *scheduler, const struct snapshot *snapshot, uint64_t now) {
    struct decision decision =
        scheduler_step(scheduler, snapshot, (struct demand){.wanted = true}, now);
    CHECK(decision.may_launch || (decision.until > now && decision.until <= now + LEASE));
    return decision.may_launch;
}

/* Whatever the neighbours have written once, it blocks a launch for one lease at most. */
static bool try_a_snapshot(void) {
    static struct snapshot snapshot;
    uint64_t now = NOW_SECONDS * SECOND;
    snapshot.count = 0;
    for (unsigned slot = 1; slot < CHIP_SLOTS; slot += 1 + (unsigned)random_below(8))
        add_a_slot(&snapshot, slot, now);
    struct scheduler scheduler =
        random_below(4) == 0
            ? scheduler_of_borrower((struct record_id){0, 0})
            : scheduler_new((struct record_id){0, 0}, (enum policy)random_below(3), 50, false);
    bool throttled = !launches(&scheduler, &snapshot, now);
    CHECK(!throttled || launches(&scheduler, &snapshot, now + LEASE));
    return throttled;
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    const char *quotas[] = {read_file("shim/test/samples/quota-v1", NULL),
                            read_file("shim/test/samples/quota-v1-loan", NULL)};
    const char *loans = read_file("shim/test/samples/loans-v1", NULL);
    long runs = atol(argv[1]), accepted = 0, lists = 0, throttled = 0;
    for (long run = 0; run < runs; run++) {
        accepted += try_a_quota(quotas[run % 2]);
        lists += try_loans(loans);
        throttled += try_a_snapshot();
    }
    printf(
        "%ld runs: %ld quotas and %ld lists of loans accepted, %ld snapshots throttled a launch\n",
        runs, accepted, lists, throttled);
    return accepted == 0 || lists == 0 ||
           throttled == 0; /* the runs must have covered both paths */
}
