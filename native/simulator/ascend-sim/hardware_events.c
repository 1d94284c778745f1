#include "hardware_events.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dcmi.h"
#include "options.h"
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
    publish_event(state, (struct fault_event){code, index, level, DCMI_EVENT_RAISED});
}

void reboot_host(struct store *store) {
    struct state *state = store->state;
    for (int i = 0; i < MAX_PROCESSES; i++)
        for (int chip = 0; chip < MAX_CHIPS; chip++)
            if (state->processes[i].holds[chip].held)
                die("a process still holds chip %d; end it first, as a reboot would", chip);
    for (int chip = 0; chip < (int)state->chip_count; chip++) {
        state->chips[chip].share_flag = 0;
        state->chips[chip].health = state->chips[chip].error_code = 0;
        if (!option_given("--keep-vnpus"))
            vnpu_destroy(store, chip, DCMI_VDEV_ALL);
    }
}
