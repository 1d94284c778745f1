#include "caller.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "dcmi.h"
#include "simulator/model/reset.h"
#include "simulator/model/usage.h"

struct caller caller;

static pthread_once_t root_search = PTHREAD_ONCE_INIT;
static bool root_found;
/* The store's lock would be enough, but the thread sanitizer cannot see it. */
static pthread_mutex_t threads = PTHREAD_MUTEX_INITIALIZER;

static bool exists_under(const char *root, const char *name) {
    char path[PATH_MAX];
    return access(path_under(path, root, "%s", name), F_OK) == 0;
}

static void find_root(void) {
    char *root = caller.store.root;
    Dl_info library;
    if (!dladdr(&root_found, &library) || !realpath(library.dli_fname, root))
        return;
    for (char *slash; !root_found && (slash = strrchr(root, '/'));) {
        *slash = '\0';
        root_found = exists_under(root, STATE_FOLDER);
    }
}

bool caller_lock(void) {
    pthread_once(&root_search, find_root);
    pthread_mutex_lock(&threads);
    bool locked = root_found && store_lock(&caller.store);
    if (!locked)
        pthread_mutex_unlock(&threads);
    return locked;
}

void caller_unlock(void) {
    store_unlock(&caller.store);
    pthread_mutex_unlock(&threads);
}

static bool has_sys_admin(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[0].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

/* The real driver identifies a container by its mount namespace. The fallback is its dev/. */
static uint64_t identify_container(const char *root) {
    bool at_top = root[0] == '\0';
    if (at_top ? has_sys_admin() : !exists_under(root, CONTAINER_MARK))
        return 0;
    char path[PATH_MAX];
    struct stat file = {0};
    if (!at_top || stat("/proc/self/ns/mnt", &file) != 0)
        stat(path_under(path, root, "dev"), &file);
    return UINT64_C(1) << 63 | ((uint64_t)file.st_dev << 32 ^ file.st_ino);
}

static bool can_open(const char *root, struct device device) {
    char path[PATH_MAX];
    path_under(path, root, "dev/davinci%u",
               device.slot == WHOLE_CHIP ? (unsigned)host_logic_id(caller.store.state, device.chip)
                                         : device_number(device));
    int fd = open(path, O_RDWR | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

/* Whole chips come before vNPUs, as their numbers do. Returns 0 if there is a second vNPU. */
static int list_devices(void) {
    const struct store *store = &caller.store;
    int chips = (int)store->state->chip_count, count = 0, vnpus = 0;
    for (int i = 0; i < chips; i++) {
        struct device whole = {(i + chips - (int)store->state->logic_shift) % chips, WHOLE_CHIP};
        if (!caller.container || can_open(store->root, whole))
            caller.devices[count++] = whole;
    }
    for (int i = 0; caller.container && i < chips * VNPU_SLOTS; i++) {
        struct device vnpu = {i / VNPU_SLOTS, i % VNPU_SLOTS};
        if (!template_of(store->state, vnpu) || !can_open(store->root, vnpu))
            continue;
        if (++vnpus > 1 || count == MAX_CHIPS)
            return 0;
        caller.devices[count++] = vnpu;
    }
    return count;
}

static int may_occupy(struct device device) {
    const struct state *state = caller.store.state;
    bool whole = device.slot == WHOLE_CHIP;
    if (is_booting(state, device.chip) || (whole && !usable_whole(state, device.chip)))
        return DCMI_ERR_CODE_INNER_ERR;
    struct device sibling = {sibling_of(state, device.chip), WHOLE_CHIP};
    if (whole && model_of(state)->family == FAMILY_A3 &&
        state->multi_die_policy == DCMI_MULTI_DIE_TOGETHER && !can_open(caller.store.root, sibling))
        return DCMI_ERR_CODE_INNER_ERR;
    bool shared = whole && state->chips[device.chip].share_flag;
    if (!shared && usage_of(state, device, caller.container).container)
        return DCMI_ERR_CODE_RESOURCE_OCCUPIED;
    return DCMI_OK;
}

static int occupy(int count) {
    for (int i = 0; i < count; i++) {
        int code = may_occupy(caller.devices[i]);
        if (code != DCMI_OK)
            return code;
    }
    struct process *self = store_self(&caller.store, caller.container);
    if (!self)
        return DCMI_ERR_CODE_INNER_ERR;
    for (int i = 0; i < count; i++) {
        struct hold *hold = &self->holds[caller.devices[i].chip];
        hold->slot = (int16_t)caller.devices[i].slot;
        hold->held = 1;
        if (hold->slot == WHOLE_CHIP)
            caller.store.state->chips[caller.devices[i].chip].in_a_record = 1;
    }
    return DCMI_OK;
}

static void drop_records_of_ended_containers(struct state *state) {
    for (struct device whole = {0, WHOLE_CHIP}; whole.chip < MAX_CHIPS; whole.chip++)
        if (state->chips[whole.chip].in_a_record && !usage_of(state, whole, 0).container)
            state->chips[whole.chip].in_a_record = 0;
}

int caller_attach(void) {
    if (caller.device_count == 0)
        drop_records_of_ended_containers(caller.store.state);
    caller.container = identify_container(caller.store.root);
    int count = list_devices();
    int code = count == 0 ? DCMI_ERR_CODE_INNER_ERR : DCMI_OK;
    if (code == DCMI_OK && caller.container)
        code = occupy(count);
    caller.device_count = code == DCMI_OK ? count : 0;
    return code;
}
