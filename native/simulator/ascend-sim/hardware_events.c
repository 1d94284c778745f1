#include "hardware_events.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dcmi.h"
#include "options.h"
#include "simulator/model/reset.h"
#include "simulator/model/vnpu.h"

static void publish_event(struct state *state, struct fault_event fault_event) {
    if (fault_event.code == 0 || option_given("--no-event"))
        return;
    state->fault_events[state->fault_event_count % MAX_FAULT_EVENTS] = fault_event;
    __atomic_fetch_add(&state->fault_event_count, 1, __ATOMIC_RELEASE);
    syscall(SYS_futex, &state->fault_event_count, FUTEX_WAKE, INT_MAX);
}

void set_health(struct store *store) {
    /* By level: none; no effect on work; restart the workload; isolate the chip. */
    static const uint32_t typical_codes[] = {0, 0x80E21007, 0x8C204E00, 0x80E3A201};
    struct state *state = store->state;
    uint8_t index = (uint8_t)option_number("--chip", 0, (long)state->chip_count - 1);
    uint8_t level = (uint8_t)option_number("--level", 0, 3);
    uint32_t code = option_given("--code") ? (uint32_t)option_number("--code", 0, UINT32_MAX)
                                           : typical_codes[level];
    struct chip *chip = &state->chips[index];
    if (option_given("--one-off")) {
        publish_event(state, (struct fault_event){code, index, level, DCMI_EVENT_ONE_OFF});
        return;
    }
    publish_event(state, (struct fault_event){chip->error_code, index, (uint8_t)chip->health,
                                              DCMI_EVENT_RECOVERED});
    chip->error_code = code;
    chip->health = level;
    chip->fault_persists = option_given("--persistent");
    publish_event(state, (struct fault_event){code, index, level, DCMI_EVENT_RAISED});
}

void set_link(struct store *store) {
    static const char *const kinds[] = {"hccs", "roce", "ub", NULL};
    static const char *const states[] = {"up", "degraded", "down", NULL};
    struct state *state = store->state;
    uint8_t index = (uint8_t)option_number("--chip", 0, (long)state->chip_count - 1);
    enum link_kind kind = option_choice("--kind", kinds);
    if (!has_link(state, kind))
        die("a simulated %s has no %s link; use hccs or roce on a 910B server or an A3, and ub on "
            "linked 950s",
            model_of(state)->name, kinds[kind]);
    enum link_state wanted = option_choice("--state", states);
    if (wanted == LINK_DEGRADED && kind != LINK_UB)
        die("only a ub link can be degraded; use up or down");
    struct link *link = &state->chips[index].links[kind];
    bool changes = (link->state == LINK_UP) != (wanted == LINK_UP);
    *link = (struct link){wanted, option_given("--persistent"),
                          option_given("--mb-per-second")
                              ? (uint32_t)option_number("--mb-per-second", 0, INT32_MAX)
                              : 0};
    if (changes)
        publish_event(state, (struct fault_event){link_fault(kind), index, 2,
                                                  wanted == LINK_UP ? DCMI_EVENT_RECOVERED
                                                                    : DCMI_EVENT_RAISED});
}

void add_to_counter(struct store *store) {
    static const char *const names[COUNTERS + 1] = {
        "hccs-sent",     "hccs-received",   "hccs-crc-errors", "hccs-retries", "roce-sent",
        "roce-received", "roce-fcs-errors", "roce-errors",     "roce-retries", "roce-pauses",
        "roce-cnps",     "ecc-single",      "ecc-double"};
    long index = option_number("--chip", 0, (long)store->state->chip_count - 1);
    unsigned counter = option_choice("--counter", names);
    store->state->chips[index].counters[counter] += (uint64_t)option_number("--add", 1, LONG_MAX);
}

void reboot_host(struct store *store) {
    struct state *state = store->state;
    for (int i = 0; i < MAX_PROCESSES; i++)
        for (int chip = 0; chip < MAX_CHIPS; chip++)
            if (state->processes[i].holds[chip].held)
                die("a process still holds chip %d; end it first, as a reboot would", chip);
    for (int chip = 0; chip < (int)state->chip_count; chip++) {
        restart_chip(&state->chips[chip]);
        if (!option_given("--keep-vnpus"))
            vnpu_destroy(store, chip, DCMI_VDEV_ALL);
    }
}
