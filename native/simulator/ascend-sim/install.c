#include "install.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "options.h"
#include "simulator/model/nodes.h"
#include "simulator/model/usage.h"

#define DRIVER "usr/local/Ascend/driver"

static const struct {
    const char *source, *folder;
    mode_t mode;
} driver_files[] = {
    {"lib64/common/libc_sec.so", DRIVER "/lib64/common", 0755},
    {"lib64/common/libmmpa.so", DRIVER "/lib64/common", 0755},
    {"lib64/driver/libascend_hal.so", DRIVER "/lib64/driver", 0755},
    {"lib64/driver/libdrvdsmi_host.so", DRIVER "/lib64/driver", 0755},
    {"lib64/driver/libdcmi.so", DRIVER "/lib64/driver", 0755},
    {"lib64/driver/libdcmi.so", "usr/local/dcmi", 0755},
    {"include/dcmi.h", DRIVER "/include", 0644},
    {"tools/hccn_tool", DRIVER "/tools", 0755},
    {"tools/npu-smi", "usr/local/bin", 0755},
};

static void parse_chips(const char *spec, struct state *state) {
    char *rest;
    long count = strtol(spec, &rest, 10);
    const struct model *model = *rest == 'x' ? model_named(rest + 1) : NULL;
    if (!model || count < 1 || count > MAX_CHIPS) {
        char names[256] = "";
        for (const struct model *known = models; known->name; known++)
            strcat(strcat(names, " "), known->name);
        die("--chips is '%s'; write COUNTxMODEL, such as 8x910B4, with 1 to %d chips of:%s", spec,
            MAX_CHIPS, names);
    }
    if (count % model->chips_per_card != 0)
        die("--chips is '%s', but such a card has two chips; give an even count", spec);
    state->model = (uint32_t)(model - models);
    state->chip_count = (uint32_t)count;
    state->board_id = option_given("--board-id") ? (uint32_t)option_number("--board-id", 1, 0xFFFF)
                                                 : model->board_id;
    if (option_given("--logic-shift") && model->family != FAMILY_950)
        die("--logic-shift is for the 950 models only; leave it out");
    if (option_given("--logic-shift"))
        state->logic_shift = (uint32_t)option_number("--logic-shift", 0, count - 1);
}

static void parse_version(const char *version, struct state *state) {
    unsigned major, minor = 0;
    if (strlen(version) >= sizeof state->driver_version ||
        sscanf(version, "%4u.%4u", &major, &minor) != 2 || minor > 99)
        die("--driver-version is '%s'; write it like 25.5.0 or 24.1.rc2", version);
    strcpy(state->driver_version, version);
    state->driver_release = 100 * major + minor;
}

struct pcie_paths {
    char target[64], link[PATH_MAX], numa_node[PATH_MAX];
};

static struct pcie_paths pcie_paths(const char *root, struct pcie_location location) {
    struct pcie_paths paths;
    snprintf(paths.target, sizeof paths.target,
             "../../../devices/pci0000:%02x/0000:%02x:%02x.0/0000:%02x:00.0",
             location.root_bus & 0xFF, location.root_bus & 0xFF, location.port & 0xFF,
             location.bus & 0xFF);
    path_under(paths.link, root, "sys/bus/pci/devices%s", strrchr(paths.target, '/'));
    path_under(paths.numa_node, root, "sys/%s/numa_node", strstr(paths.target, "devices"));
    return paths;
}

static void remove_chips(const struct store *store) {
    for (int chip = 0; chip < (int)store->state->chip_count; chip++) {
        for (int slot = WHOLE_CHIP; slot < VNPU_SLOTS; slot++)
            device_node_remove(store->root, (struct device){chip, slot});
        struct pcie_paths paths = pcie_paths(store->root, pcie_location_of(store->state, chip));
        unlink(paths.link);
        unlink(paths.numa_node);
    }
}

/* Leaves the store locked. */
static void install_state(struct store *store, const struct state *wanted) {
    if (store_lock(store)) {
        struct state *state = store->state;
        if (state->model == wanted->model && state->chip_count == wanted->chip_count &&
            state->board_id == wanted->board_id) {
            state->logic_shift = wanted->logic_shift;
            state->driver_release = wanted->driver_release;
            strcpy(state->driver_version, wanted->driver_version);
            return;
        }
        remove_chips(store);
        store_unlock(store);
    }
    char path[PATH_MAX];
    make_folder(path_under(path, store->root, STATE_FOLDER));
    /* Any user of a device may have to make the file of its engine. */
    if (chmod(path, 0777) != 0 || !store_replace(store, wanted) || !store_lock(store))
        die("cannot write the state in %s: %s; run as its owner", path, strerror(errno));
}

static void install_nodes(const struct store *store) {
    static const struct {
        const char *name;
        bool on_950, on_others;
    } common[] = {{"davinci_manager", true, true}, {"hisi_hdc", true, true},
                  {"devmm_svm", false, true},      {"uburma/udma0", true, false},
                  {"uburma/udma1", true, false},   {"ummu/tid", true, false}};
    bool is_950 = model_of(store->state)->family == FAMILY_950;
    char path[PATH_MAX];
    bool made = true;
    for (size_t i = 0; i < sizeof common / sizeof *common; i++) {
        path_under(path, store->root, "dev/%s", common[i].name);
        if (is_950 ? common[i].on_950 : common[i].on_others) {
            make_parents(path);
            made = made && node_create(path);
        } else {
            unlink(path);
        }
    }
    for (int chip = 0; chip < (int)store->state->chip_count; chip++)
        for (struct device device = {chip, WHOLE_CHIP}; device.slot < VNPU_SLOTS; device.slot++)
            if (device.slot == WHOLE_CHIP || template_of(store->state, device))
                made = made && device_node_create(store->root, device);
    if (!made)
        die("cannot make device nodes in %s/dev: %s; run as its owner", store->root,
            strerror(errno));
}

static void install_sysfs(const struct store *store) {
    for (int chip = 0; chip < (int)store->state->chip_count; chip++) {
        struct pcie_location location = pcie_location_of(store->state, chip);
        struct pcie_paths paths = pcie_paths(store->root, location);
        write_text(paths.numa_node, "%u\n", location.numa_node);
        write_link(paths.link, paths.target);
    }
}

static void install_settings(const struct store *store) {
    char path[PATH_MAX], addresses[MAX_CHIPS * 64] = "";
    for (unsigned chip = 0; chip < store->state->chip_count; chip++)
        sprintf(strchr(addresses, '\0'), "address_%u=192.0.2.%u\nnetmask_%u=255.255.255.0\n", chip,
                100 + chip, chip);
    write_text(path_under(path, store->root, "etc/hccn.conf"), "%s", addresses);
    write_text(path_under(path, store->root, "etc/ascend_install.info"),
               "UserName=HwHiAiUser\nUserGroup=HwHiAiUser\nDriver_Install_Type=full\n"
               "Driver_Install_Path_Param=/usr/local/Ascend\nDriver_Install_Status=complete\n");
    write_text(path_under(path, store->root, DRIVER "/version.info"), "Version=%s\n",
               store->state->driver_version);
}

/* Only their names are like the real ones. */
static void install_ub_files(const struct store *store) {
    static const char *const files[] = {
        "etc/hccl_rootinfo.json",   DRIVER "/topo/950/topology.json",
        "usr/lib64/libummu.so.1",   "usr/lib64/liburma.so.0",
        "usr/lib64/libnl-3.so.200", "usr/lib64/urma/liburma-udma.so",
        "usr/bin/urma_admin",       "usr/bin/urma_perftest",
        "usr/bin/urma_ping"};
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (access(path_under(path, store->root, "%s", files[i]), F_OK) != 0)
            write_text(path, "%s", strstr(files[i], ".json") ? "{}\n" : "");
}

static void install_driver(const char *root) {
    char bin[PATH_MAX], from[PATH_MAX], to[PATH_MAX];
    if (!realpath("/proc/self/exe", bin))
        die("cannot find the ascend-sim executable: %s; mount /proc", strerror(errno));
    *strrchr(bin, '/') = '\0';
    for (size_t i = 0; i < sizeof driver_files / sizeof *driver_files; i++) {
        const char *source = driver_files[i].source;
        copy_file(path_under(from, bin, "../driver/%s", source),
                  path_under(to, root, "%s%s", driver_files[i].folder, strrchr(source, '/')),
                  driver_files[i].mode);
    }
}

static void refuse_a_real_host(const char *root) {
    char driver[PATH_MAX], state[PATH_MAX];
    if (access(path_under(driver, root, DRIVER "/version.info"), F_OK) == 0 &&
        access(path_under(state, root, STATE_FOLDER), F_OK) != 0)
        die("%s belongs to a real driver, which this would overwrite; use another --root", driver);
}

void install(struct store *store) {
    static struct state wanted = {.version = STATE_VERSION, .boot_ms = 1000};
    parse_chips(option_text("--chips"), &wanted);
    parse_version(option_given("--driver-version") ? option_text("--driver-version") : "25.5.0",
                  &wanted);
    refuse_a_real_host(store->root);

    umask(022); /* containers of any uid read these files */
    install_state(store, &wanted);
    install_nodes(store);
    install_sysfs(store);
    install_settings(store);
    if (model_of(store->state)->family == FAMILY_950)
        install_ub_files(store);
    char path[PATH_MAX];
    if (strcmp(store->root, "/") != 0) /* a real /proc takes no files */
        write_text(path_under(path, store->root, NAMESPACE_FILE), "\n");
    install_driver(store->root);
    store_unlock(store);
}
