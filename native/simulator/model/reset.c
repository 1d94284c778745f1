#include "reset.h"

#include <string.h>
#include <time.h>

#include "usage.h"

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now); /* the state outlives the machine's monotonic clock */
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

int brother_of(const struct state *state, int chip) {
    int brother = chip ^ 8;
    return brother < (int)state->chip_count ? brother : -1;
}

static bool goes_down_with(const struct state *state, int chip, int other) {
    switch (model_of(state)->family) {
    case FAMILY_910A:
        return chip / 4 == other / 4;
    case FAMILY_910B:
        return chip == other || has_link(state, LINK_HCCS);
    case FAMILY_A3:
        return chip / 2 == other / 2 || (chip ^ 8) / 2 == other / 2;
    default:
        return chip == other || sibling_of(state, chip) == other;
    }
}

static bool is_busy(const struct state *state, int chip) {
    return is_booting(state, chip) || !usable_whole(state, chip) ||
           usage_of(state, (struct device){chip, WHOLE_CHIP}, 0).held;
}

void restart_chip(struct chip *chip) {
    chip->share_flag = chip->in_a_record = 0;
    if (!chip->fault_persists)
        chip->health = chip->error_code = 0;
    for (int kind = 0; kind < LINK_KINDS; kind++)
        if (!chip->links[kind].persists)
            chip->links[kind].state = LINK_UP;
    chip->earlier_single_bit_errors += (uint32_t)chip->counters[ECC_SINGLE];
    chip->earlier_double_bit_errors += (uint32_t)chip->counters[ECC_DOUBLE];
    memset(chip->counters, 0, sizeof chip->counters);
    chip->booted_at_ms = 0;
}

bool reset_group(struct state *state, int chip) {
    for (int other = 0; other < (int)state->chip_count; other++)
        if (goes_down_with(state, chip, other) && is_busy(state, other))
            return false;
    for (int other = 0; other < (int)state->chip_count; other++) {
        if (!goes_down_with(state, chip, other))
            continue;
        restart_chip(&state->chips[other]);
        state->chips[other].booted_at_ms = now_ms() + state->boot_ms;
        state->chips[other].resets++;
    }
    return true;
}

bool is_booting(const struct state *state, int chip) {
    return now_ms() < state->chips[chip].booted_at_ms;
}

void set_boot_time(struct state *state, uint32_t ms) {
    uint64_t latest = now_ms() + ms;
    state->boot_ms = ms;
    for (int chip = 0; chip < MAX_CHIPS; chip++)
        if (state->chips[chip].booted_at_ms > latest)
            state->chips[chip].booted_at_ms = latest;
}
