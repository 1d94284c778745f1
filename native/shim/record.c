#include "record.h"

#include <string.h>

static uint64_t checksum_of(const struct record *record) {
    uint64_t words[offsetof(struct record, checksum) / sizeof(uint64_t)], sum = 0;
    memcpy(words, record, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        sum = (sum ^ words[i]) * UINT64_C(0x9E3779B97F4A7C15);
        sum ^= sum >> 32;
    }
    return sum;
}

struct record record_finalized(struct record record, uint64_t now) {
    record.magic = RECORD_MAGIC;
    record.version = RECORD_VERSION;
    record.written_at = now;
    record.checksum = checksum_of(&record);
    return record;
}

/* A record with a time in the future was written before a reboot. */
static bool is_plausible(const struct record *record, uint64_t now) {
    return record->activity <= STALLED && record->policy <= BEST_EFFORT &&
           record->written_at <= now && record->since <= record->written_at &&
           record->contended_until <= record->written_at + RECENT &&
           record->eligible_at < INT64_MAX && record->borrowed < INT64_MAX;
}

bool snapshot_add(struct snapshot *snapshot, unsigned slot, const void *file, size_t length,
                  uint64_t now) {
    struct share_totals totals = {0};
    unsigned first = snapshot->count;
    uint64_t newest = 0;
    bool intact = true;
    for (size_t index = 0; index < min_u64(length / sizeof(struct record), SLOT_RECORDS); index++) {
        struct record record;
        memcpy(&record, (const char *)file + index * sizeof record, sizeof record);
        if (record.magic != RECORD_MAGIC)
            continue;
        if (record.checksum != checksum_of(&record)) {
            intact = false;
        } else if (is_plausible(&record, now)) {
            totals.eligible_at = max_u64(totals.eligible_at, record.eligible_at);
            totals.borrowed = max_u64(totals.borrowed, record.borrowed);
            totals.loan = record.written_at >= newest ? is_loan(&record) : totals.loan;
            newest = max_u64(newest, record.written_at);
            if (now - record.written_at < RECENT && snapshot->count < SNAPSHOT_SIZE)
                snapshot->peers[snapshot->count++] =
                    (struct peer){{(uint8_t)slot, (uint8_t)index}, record};
        }
    }
    for (unsigned i = first; i < snapshot->count; i++) {
        snapshot->peers[i].record.eligible_at = totals.eligible_at;
        snapshot->peers[i].record.borrowed = totals.borrowed;
    }
    snapshot->totals[slot] = totals;
    return intact;
}
