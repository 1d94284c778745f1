/* The simulated hardware: one file, which every process of the node maps. */
#ifndef SIM_STATE_H
#define SIM_STATE_H

#include <stdbool.h>
#include <stdint.h>

#include "catalogue.h"

#define STATE_FOLDER "var/lib/ascend-sim"
#define NAMESPACE_FILE "proc/uda/namespace_node"
#define MIB (UINT64_C(1) << 20)

enum {
    STATE_VERSION = 3,
    MAX_CHIPS = 16,
    VNPU_SLOTS = 16,
    FIRST_VNPU_ID = 100,
    MAX_PROCESSES = 1024,
    MAX_INJECTIONS = 96,
    MAX_FAULT_EVENTS = 64,
    WHOLE_CHIP = -1, /* in place of a vNPU's slot */
};

struct vnpu {
    uint32_t exists;
    uint32_t template; /* index into the model's templates */
    uint32_t group;    /* all ones on a chip without vGroups */
};

enum link_kind { LINK_HCCS, LINK_ROCE, LINK_UB, LINK_KINDS };
enum link_state { LINK_UP, LINK_DEGRADED, LINK_DOWN };

struct link {
    uint32_t state, persists, mb_per_second;
};

enum counter {
    HCCS_SENT,
    HCCS_RECEIVED,
    HCCS_CRC_ERRORS,
    HCCS_RETRIES,
    ROCE_SENT,
    ROCE_RECEIVED,
    ROCE_FCS_ERRORS,
    ROCE_ERRORS,
    ROCE_RETRIES,
    ROCE_PAUSES,
    ROCE_CNPS,
    ECC_SINGLE,
    ECC_DOUBLE,
    COUNTERS
};

struct chip {
    uint32_t share_flag, health, error_code, fault_persists;
    uint32_t in_a_record;  /* of a container, which may have ended */
    uint32_t last_written; /* the byte to which a process last set its memory */
    uint32_t resets, earlier_single_bit_errors, earlier_double_bit_errors;
    uint64_t booted_at_ms;
    uint64_t counters[COUNTERS]; /* since the chip last started */
    struct link links[LINK_KINDS];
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
    uint32_t live, pid;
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

struct super_pod {
    uint32_t size; /* 0 for a server that is in none */
    uint32_t id, server_index;
};

/* The library detects a VM only if its caller has dmidecode or systemd-detect-virt. */
enum vm { VM_NONE, VM_UNDETECTED, VM_DETECTED };

struct state {
    uint32_t version, model, chip_count;
    uint32_t multi_die_policy, vdevice_mode, work_mode;
    uint32_t mixing, stale_memory;
    uint32_t board_id, logic_shift, vm, old_kernel, missing_tools, boot_ms;
    uint32_t driver_release; /* 2505 for 25.5 */
    struct super_pod super_pod;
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

static inline const struct vnpu_template *templates_of(const struct state *state) {
    return templates_on_board(model_of(state), state->board_id);
}

static inline bool has_link(const struct state *state, enum link_kind kind) {
    const struct model *model = model_of(state);
    if (model->board->linked_chips == 1)
        return false;
    return kind == LINK_UB ? model->family == FAMILY_950
                           : model->family == FAMILY_910B || model->family == FAMILY_A3;
}

/* The fault that is active while the link is not up. HCCS has none. */
static inline uint32_t link_fault(enum link_kind kind) {
    return kind == LINK_ROCE ? 0x81078603 : kind == LINK_UB ? 0x81B18603 : 0;
}

static inline bool has_super_pods(const struct state *state) {
    const struct model *model = model_of(state);
    return model->family == FAMILY_A3 || (model->family == FAMILY_950 && !model->board->pcie_card);
}

static inline int host_logic_id(const struct state *state, int chip) {
    return (chip + (int)state->logic_shift) % (int)state->chip_count;
}

/* The physical id of a chip, or the id of a vNPU. Except on a 950, the N of /dev/davinciN. */
static inline unsigned device_number(struct device device) {
    int vnpu_id = FIRST_VNPU_ID + VNPU_SLOTS * device.chip + device.slot;
    return (unsigned)(device.slot == WHOLE_CHIP ? device.chip : vnpu_id);
}

/* The other chip of the card, or the same one on a card that has no other. */
static inline int sibling_of(const struct state *state, int chip) {
    return model_of(state)->chips_per_card == 2 ? chip ^ 1 : chip;
}

/* The chip that must be split if this one is. Only on a Duo card is it another. */
static inline int split_partner_of(const struct state *state, int chip) {
    return model_of(state)->family == FAMILY_310P ? sibling_of(state, chip) : chip;
}

#endif
