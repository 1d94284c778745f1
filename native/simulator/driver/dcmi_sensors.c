/* DCMI: utilisation, temperature and power. The last two follow it on an arbitrary scale. */
#include "call.h"
#include "simulator/model/engine_file.h"
#include "simulator/model/usage.h"

enum { SHORTEST_WINDOW_NS = 200 * 1000 * 1000 };

/* The files stay open: closing one would drop the locks that this process's runtime has on it. */
static unsigned busy_percent(struct device device) {
    static struct engine_file files[MAX_CHIPS][1 + VNPU_SLOTS];
    struct engine_file *file = &files[device.chip][1 + device.slot];
    if (!file->engine && !engine_open(file, caller.store.root, device_number(device)))
        return 0;
    struct engine *engine = engine_lock(file);
    struct load *load = &engine->load;
    if (engine->clock - load->window_start >= SHORTEST_WINDOW_NS) {
        uint64_t percent = 100 * load->busy / (engine->clock - load->window_start);
        *load = (struct load){.window_start = engine->clock, .percent = percent};
    }
    unsigned percent = (unsigned)load->percent;
    engine_unlock(file);
    return percent;
}

unsigned utilisation_of(const struct call *call, struct device device) {
    float percent = (float)busy_percent(device);
    if (device.slot != WHOLE_CHIP)
        return (unsigned)percent;
    for (device.slot = 0; device.slot < VNPU_SLOTS; device.slot++) {
        const struct vnpu_template *template = template_of(call->state, device);
        if (template)
            percent +=
                (float)busy_percent(device) * template->units[CORES] / call->model->units[CORES];
    }
    return (unsigned)percent;
}

int dcmi_get_device_utilization_rate(int card, int device, int type, unsigned *percent) {
    struct call call;
    if (call_begin_on(&call, __func__, percent, card, device) &&
        call_supported(&call, type == DCMI_UTILIZATION_RATE_AICORE))
        *percent = utilisation_of(&call, call.device);
    return call_end(&call);
}

int dcmi_get_device_temperature(int card, int device, int *celsius) {
    struct call call;
    if (call_begin_on(&call, __func__, celsius, card, device))
        *celsius = 40 + (int)utilisation_of(&call, call.device) / 3;
    return call_end(&call);
}

int dcmi_get_device_power_info(int card, int device, int *deciwatts) {
    struct call call;
    if (call_begin_on(&call, __func__, deciwatts, card, device) &&
        call_supported(&call, call.model->family != FAMILY_310P))
        *deciwatts = 900 + 20 * (int)utilisation_of(&call, call.device);
    return call_end(&call);
}

int dcmi_mcu_get_power_info(int card, int *deciwatts) {
    struct call call;
    if (call_begin_on(&call, __func__, deciwatts, card, 0) &&
        call_supported(&call, call.model->family == FAMILY_310P))
        *deciwatts = 150 + 5 * (int)utilisation_of(&call, call.device);
    return call_end(&call);
}
