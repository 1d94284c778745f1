#include "usage.h"

#include <stddef.h>

struct usage usage_of(const struct state *state, struct device device, uint64_t except) {
    struct usage usage = {0};
    for (int i = 0; i < MAX_PROCESSES; i++) {
        const struct process *process = &state->processes[i];
        const struct hold *hold = &process->holds[device.chip];
        if (!process->live || !hold->held || hold->slot != device.slot)
            continue;
        usage.held = true;
        usage.running += hold->running;
        usage.bytes += hold->bytes;
        if (process->container && process->container != except)
            usage.container = process->container;
    }
    return usage;
}

bool usable_whole(const struct state *state, int chip) {
    for (int slot = 0; slot < VNPU_SLOTS; slot++)
        if (state->chips[chip].vnpus[slot].exists ||
            state->chips[split_partner_of(state, chip)].vnpus[slot].exists)
            return false;
    return true;
}

const struct vnpu_template *template_of(const struct state *state, struct device device) {
    if (device.slot == WHOLE_CHIP)
        return NULL;
    const struct vnpu *vnpu = &state->chips[device.chip].vnpus[device.slot];
    return vnpu->exists ? &templates_of(state)[vnpu->template] : NULL;
}

uint32_t allocatable_mb(const struct state *state, struct device device) {
    const struct vnpu_template *template = template_of(state, device);
    const struct model *model = model_of(state);
    return template ? template_memory_mb(model, template) : model->memory->allocatable;
}
