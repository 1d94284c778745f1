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

struct record record_sealed(struct record record, uint64_t now) {
    record.magic = RECORD_MAGIC;
    record.version = RECORD_VERSION;
    record.stamp = now;
    record.checksum = checksum_of(&record);
    return record;
}

/* A stamp in the future was written before a reboot. */
static bool makes_sense(const struct record *record, uint64_t now) {
    return record->activity <= STALLED && record->policy <= BEST_EFFORT && record->stamp <= now &&
           record->since <= record->stamp && record->contended_until <= record->stamp + RECENT &&
           record->due < INT64_MAX && record->borrowed < INT64_MAX;
}

bool board_add(struct board *board, unsigned slot, const void *file, size_t length, uint64_t now) {
    struct balance balance = {0};
    unsigned first = board->count;
    bool whole = true;
    for (size_t index = 0; index < least(length / sizeof(struct record), SLOT_RECORDS); index++) {
        struct record record;
        memcpy(&record, (const char *)file + index * sizeof record, sizeof record);
        if (record.magic != RECORD_MAGIC)
            continue;
        if (record.checksum != checksum_of(&record)) {
            whole = false;
        } else if (makes_sense(&record, now)) {
            balance.due = most(balance.due, record.due);
            balance.borrowed = most(balance.borrowed, record.borrowed);
            if (now - record.stamp < RECENT && board->count < BOARD_SIZE)
                board->contenders[board->count++] =
                    (struct contender){{(uint8_t)slot, (uint8_t)index}, record};
        }
    }
    for (unsigned i = first; i < board->count; i++) {
        board->contenders[i].record.due = balance.due;
        board->contenders[i].record.borrowed = balance.borrowed;
    }
    board->balances[slot] = balance;
    return whole;
}
