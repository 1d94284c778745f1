#include "hal.h"

#include "caller.h"
#include "dcmi.h"
#include "queues.h"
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

static bool open_device(int logic_id) {
    struct hold *hold = lock_hold(logic_id);
    if (!hold)
        return false;
    struct device device = caller.devices[logic_id];
    int running = usage_of(caller.store.state, device, 0).running;
    bool usable = device.slot != WHOLE_CHIP || usable_whole(caller.store.state, device.chip);
    if (usable && running < PROCESSES_PER_DEVICE && queues_open(logic_id)) {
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
    queues_close(device);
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

static uint8_t unwritten_byte(int device) {
    if (!caller_lock())
        return 0;
    const struct state *state = caller.store.state;
    uint32_t value =
        state->stale_memory ? state->chips[caller.devices[device].chip].last_written : 0;
    caller_unlock();
    return (uint8_t)value;
}

static void note_write(int device, uint8_t value) {
    if (!caller_lock())
        return;
    caller.store.state->chips[caller.devices[device].chip].last_written = value;
    caller_unlock();
}

const struct hal hal_simulator_v2 = {
    .attach = attach,
    .open = open_device,
    .close = close_device,
    .memory = memory,
    .take_memory = take_memory,
    .return_memory = return_memory,
    .create_queue = queue_create,
    .destroy_queue = queue_destroy,
    .create_flag = flag_create,
    .destroy_flag = flag_destroy,
    .submit = queue_submit,
    .await = queue_await,
    .marked_at = queue_marked_at,
    .chip_number = queues_chip_number,
    .link = queues_link,
    .unwritten_byte = unwritten_byte,
    .note_write = note_write,
};
