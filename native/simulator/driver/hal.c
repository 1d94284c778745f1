#include "hal.h"

#include <stdatomic.h>

#include "caller.h"
#include "dcmi.h"
#include "simulator/model/usage.h"

enum { PROCESSES_PER_DEVICE = 63 };

static int attach(void) {
    if (!caller_lock())
        return DCMI_ERR_CODE_INNER_ERR;
    int code = caller_attach();
    caller_unlock();
    return code == DCMI_OK ? caller.device_count : code;
}

/* Takes the lock and returns the caller's hold on the device; or NULL, with no lock held. */
static struct hold *lock_hold(int device) {
    if (!caller_lock())
        return NULL;
    struct process *self = store_self(&caller.store, caller.container);
    if (self)
        return &self->holds[caller.devices[device].chip];
    caller_unlock();
    return NULL;
}

static _Atomic uint64_t *queue_of(struct device device) {
    struct chip *chip = &caller.store.state->chips[device.chip];
    return device.slot == WHOLE_CHIP ? &chip->busy_until_ns
                                     : &chip->vnpus[device.slot].busy_until_ns;
}

static bool open_device(int logic_id) {
    struct hold *hold = lock_hold(logic_id);
    if (!hold)
        return false;
    struct device device = caller.devices[logic_id];
    int running = usage_of(caller.store.state, device, 0).running;
    bool usable = device.slot != WHOLE_CHIP || usable_whole(caller.store.state, device.chip);
    if (usable && running < PROCESSES_PER_DEVICE) {
        if (running == 0)
            *queue_of(device) = 0; /* drops what the dead left queued, even before a reboot */
        hold->slot = (int16_t)device.slot;
        hold->held = hold->running = 1;
    }
    bool opened = hold->running;
    caller_unlock();
    return opened;
}

static void close_device(int device) {
    struct hold *hold = lock_hold(device);
    if (!hold)
        return;
    hold->running = 0;
    hold->held = caller.container || hold->bytes;
    caller_unlock();
}

static struct hal_memory measure(int logic_id) {
    const struct state *state = caller.store.state;
    struct device device = caller.devices[logic_id];
    uint64_t total = allocatable_mb(state, device) * MIB;
    return (struct hal_memory){total, total - usage_of(state, device, 0).bytes,
                               model_of(state)->family != FAMILY_310P};
}

static struct hal_memory memory(int device) {
    if (!caller_lock())
        return (struct hal_memory){0};
    struct hal_memory figures = measure(device);
    caller_unlock();
    return figures;
}

static bool take_memory(int device, uint64_t bytes) {
    struct hold *hold = lock_hold(device);
    if (!hold)
        return false;
    bool fits = hold->running && bytes <= measure(device).free;
    if (fits)
        hold->bytes += bytes;
    caller_unlock();
    return fits;
}

static void return_memory(int device, uint64_t bytes) {
    struct hold *hold = lock_hold(device);
    if (!hold)
        return;
    hold->bytes -= bytes < hold->bytes ? bytes : hold->bytes; /* a forked child holds none */
    caller_unlock();
}

/* Nothing runs: the queue is only the time at which the device next falls idle. */
static uint64_t enqueue(int device, uint64_t earliest_ns, uint64_t length_ns) {
    _Atomic uint64_t *queue = queue_of(caller.devices[device]);
    uint64_t idle_at = atomic_load(queue), end;
    do
        end = (idle_at > earliest_ns ? idle_at : earliest_ns) + length_ns;
    while (!atomic_compare_exchange_weak(queue, &idle_at, end));
    return end;
}

const struct hal hal_simulator_v1 = {
    .attach = attach,
    .open = open_device,
    .close = close_device,
    .memory = memory,
    .take_memory = take_memory,
    .return_memory = return_memory,
    .enqueue = enqueue,
};
