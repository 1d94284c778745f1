#include "vnpu.h"

#include "dcmi.h"
#include "nodes.h"
#include "usage.h"

enum { GROUPS = 4, SMALLEST_GROUP_CORES = 2, SLOTS_ON_310P = 8 };

static const struct vnpu_result done = {DCMI_OK, NULL};

static struct vnpu_result invalid(const char *reason) {
    return (struct vnpu_result){DCMI_ERR_CODE_INVALID_PARAMETER, reason};
}

static int slot_count(const struct state *state) {
    return model_of(state)->family == FAMILY_310P ? SLOTS_ON_310P : VNPU_SLOTS;
}

int vnpu_slot(const struct state *state, int chip, uint32_t id) {
    uint32_t slot = id - device_number((struct device){chip, 0});
    return slot < (uint32_t)slot_count(state) ? (int)slot : -1;
}

float units_left(const struct state *state, int chip, enum unit unit) {
    float left = model_of(state)->units[unit];
    for (int slot = 0; slot < VNPU_SLOTS; slot++) {
        const struct vnpu_template *template = template_of(state, (struct device){chip, slot});
        if (template)
            left -= template->units[unit];
    }
    return left;
}

static bool units_suffice(const struct state *state, int chip,
                          const struct vnpu_template *template) {
    /* 910A is split in software, where only the cores count. */
    enum unit last = model_of(state)->family == FAMILY_910A ? CORES : PNGD;
    for (enum unit unit = CORES; unit <= last; unit++)
        if (template->units[unit] > units_left(state, chip, unit))
            return false;
    return true;
}

static int group_cores(int member_cores) {
    return member_cores == 1 ? SMALLEST_GROUP_CORES : member_cores;
}

/*
 * Only two vir01 share a vGroup, and a group takes at least two cores. Left to choose, the driver
 * opens a new group while it can, which strands a core beside each lone vir01.
 */
static bool choose_group(const struct state *state, int chip, int cores, uint32_t *group) {
    int members[GROUPS] = {0};
    for (int slot = 0; slot < VNPU_SLOTS; slot++) {
        const struct vnpu_template *template = template_of(state, (struct device){chip, slot});
        if (template)
            members[state->chips[chip].vnpus[slot].group] += (int)template->units[CORES];
    }
    int ungrouped = (int)model_of(state)->units[CORES];
    for (int i = 0; i < GROUPS; i++)
        ungrouped -= group_cores(members[i]);

    int empty = -1, half_empty = -1;
    for (int i = GROUPS - 1; i >= 0; i--) {
        if (*group != DCMI_VDEV_CHOOSE && *group != (uint32_t)i)
            continue;
        if (members[i] == 0 && group_cores(cores) <= ungrouped)
            empty = i;
        if (members[i] == 1 && cores == 1)
            half_empty = i;
    }
    *group = (uint32_t)(empty >= 0 ? empty : half_empty);
    return empty >= 0 || half_empty >= 0;
}

static int choose_slot(const struct state *state, int chip, uint32_t id) {
    for (int slot = 0; slot < slot_count(state); slot++)
        if (!state->chips[chip].vnpus[slot].exists &&
            (id == DCMI_VDEV_CHOOSE || slot == vnpu_slot(state, chip, id)))
            return slot;
    return -1;
}

static bool held_whole(const struct state *state, int chip) {
    return usage_of(state, (struct device){chip, WHOLE_CHIP}, 0).held;
}

struct vnpu_result vnpu_create(struct store *store, int chip, struct vnpu_request *request) {
    struct state *state = store->state;
    const struct model *model = model_of(state);
    if (model->family == FAMILY_A3 && state->driver_release < 2600)
        return (struct vnpu_result){DCMI_ERR_CODE_NOT_SUPPORT, "this driver cannot split an A3"};
    if (model->family == FAMILY_950)
        return (struct vnpu_result){DCMI_ERR_CODE_NOT_SUPPORT, "a 950 has no vNPUs"};
    if (model->family == FAMILY_910A && state->work_mode != 0)
        return (struct vnpu_result){DCMI_ERR_CODE_NOT_SUPPORT, "a 910A splits in AMP mode only"};
    const struct vnpu_template *template =
        template_named(templates_of(state), request->template_name);
    if (!template)
        return invalid("the chip has no such template");
    if (held_whole(state, chip) || held_whole(state, split_partner_of(state, chip)))
        return (struct vnpu_result){DCMI_ERR_CODE_NOT_SUPPORT_IN_CONTAINER, "the card is in use"};
    if (!units_suffice(state, chip, template))
        return invalid("too few cores, AI CPUs or media units are left");
    struct device device = {chip, choose_slot(state, chip, request->id)};
    if (device.slot < 0)
        return invalid("the id is taken or belongs to another chip");
    if (model->family != FAMILY_310P)
        request->group = DCMI_VDEV_CHOOSE;
    else if (!choose_group(state, chip, (int)template->units[CORES], &request->group))
        return invalid("no vGroup has room");
    if (!device_node_create(store->root, device))
        return (struct vnpu_result){DCMI_ERR_CODE_FILE_OPERATE_FAIL, "dev/ is not writable"};

    struct vnpu *vnpu = &state->chips[chip].vnpus[device.slot];
    vnpu->template = (uint32_t)(template - templates_of(state));
    vnpu->group = request->group;
    vnpu->exists = 1;
    request->id = device_number(device);
    return done;
}

static struct vnpu_result destroy(struct store *store, struct device device) {
    if (usage_of(store->state, device, 0).held)
        return invalid("a container holds the vNPU");
    store->state->chips[device.chip].vnpus[device.slot].exists = 0;
    device_node_remove(store->root, device);
    return done;
}

struct vnpu_result vnpu_destroy(struct store *store, int chip, uint32_t id) {
    const struct vnpu *vnpus = store->state->chips[chip].vnpus;
    if (id == DCMI_VDEV_ALL) {
        struct vnpu_result result = done;
        for (int slot = 0; slot < VNPU_SLOTS && result.code == DCMI_OK; slot++)
            if (vnpus[slot].exists)
                result = destroy(store, (struct device){chip, slot});
        return result;
    }
    int slot = vnpu_slot(store->state, chip, id);
    if (slot < 0 || !vnpus[slot].exists)
        return (struct vnpu_result){DCMI_ERR_CODE_DEVICE_NOT_EXIST, "the chip has no such vNPU"};
    return destroy(store, (struct device){chip, slot});
}
