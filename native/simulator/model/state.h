/* The simulated hardware: one file, which every process of the node maps. */
#ifndef SIM_STATE_H
#define SIM_STATE_H

#include <stdint.h>

#include "catalogue.h"

#define STATE_FOLDER "var/lib/ascend-sim"
#define MIB (UINT64_C(1) << 20)

enum {
    STATE_VERSION = 2,
    MAX_CHIPS = 16,
    VNPU_SLOTS = 16,
    FIRST_VNPU_ID = 100,
    MAX_PROCESSES = 1024,
    MAX_INJECTIONS = 48,
    MAX_FAULT_EVENTS = 64,
    WHOLE_CHIP = -1, /* in place of a vNPU's slot */
};

struct vnpu {
    uint32_t exists;
    uint32_t template; /* index into the model's templates */
    uint32_t group;    /* all ones on a chip without vGroups */
};

struct chip {
    uint32_t share_flag, health, error_code;
    struct vnpu vnpus[VNPU_SLOTS];
};

/* One process's use of one chip. */
struct hold {
    uint8_t held;    /* bound to the process's container, or open on the host */
    uint8_t running; /* opened by the CANN runtime, so counted against the process limit */
    int16_t slot;
    uint32_t unused;
    uint64_t bytes;
};

struct process {
    uint64_t live;
    uint64_t container; /* 0 on the host */
    struct hold holds[MAX_CHIPS];
};

struct injection {
    char call[48];
    int32_t code;
    uint32_t skip, times, fail_after_effect;
    uint32_t delay_ms, delay_after_effect;
};

struct fault_event {
    uint32_t code;
    uint8_t chip, severity, assertion;
};

struct state {
    uint32_t version, model, chip_count;
    uint32_t multi_die_policy, vdevice_mode, work_mode;
    uint32_t mixing;
    char driver_version[32];
    struct chip chips[MAX_CHIPS];
    struct injection injections[MAX_INJECTIONS];
    uint32_t fault_event_count; /* total so far; subscribers wait on it without the lock */
    struct fault_event fault_events[MAX_FAULT_EVENTS];
    struct process processes[MAX_PROCESSES];
};

/* The chip or vNPU behind a /dev/davinciN. */
struct device {
    int chip;
    int slot;
};

static inline const struct model *model_of(const struct state *state) {
    return &models[state->model];
}

/* The N of /dev/davinciN. */
static inline unsigned device_number(struct device device) {
    int vnpu_id = FIRST_VNPU_ID + VNPU_SLOTS * device.chip + device.slot;
    return (unsigned)(device.slot == WHOLE_CHIP ? device.chip : vnpu_id);
}

/* The other chip of the card, or the same one on a card that has no other. */
static inline int sibling_of(const struct state *state, int chip) {
    return model_of(state)->chips_per_card == 2 ? chip ^ 1 : chip;
}

#endif
