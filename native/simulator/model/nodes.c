#include "nodes.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "store.h"

enum { DRIVER_USER = 1000, NODE_MODE = 0660 };

/* Spread out as on real servers, so that code which takes a card id for an index fails. */
int card_id_of(const struct state *state, int chip) {
    return 8 * (1 + chip / model_of(state)->chips_per_card);
}

/* Two endpoints to a root complex. The chips of a Duo card are one endpoint. */
struct pcie_location pcie_location_of(const struct state *state, int chip) {
    const struct model *model = model_of(state);
    unsigned chips_per_endpoint = model->family == FAMILY_310P ? model->chips_per_card : 1;
    unsigned endpoint = (unsigned)chip / chips_per_endpoint;
    unsigned roots = (state->chip_count / chips_per_endpoint + 1) / 2;
    unsigned root = endpoint / 2, port = endpoint % 2, root_bus = 0x10 * (root + 1);
    return (struct pcie_location){root_bus, port, root_bus + 1 + port, 2 * root / roots};
}

bool node_create(const char *path) {
    /* The numbers of /dev/null: a node that opens, and that container runtimes take as a device. */
    if (mknod(path, S_IFCHR | NODE_MODE, makedev(1, 3)) == 0)
        return chmod(path, NODE_MODE) == 0 && chown(path, DRIVER_USER, DRIVER_USER) == 0;
    if (errno == EPERM && mknod(path, S_IFREG | NODE_MODE, 0) == 0)
        return chmod(path, NODE_MODE) == 0;
    return errno == EEXIST;
}

static const char *host_path(char path[PATH_MAX], const char *root, struct device device) {
    return path_under(path, root, "dev/%sdavinci%u", device.slot == WHOLE_CHIP ? "" : "v",
                      device_number(device));
}

bool device_node_create(const char *root, struct device device) {
    char path[PATH_MAX];
    return node_create(host_path(path, root, device));
}

void device_node_remove(const char *root, struct device device) {
    char path[PATH_MAX];
    unlink(host_path(path, root, device));
}
