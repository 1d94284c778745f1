/* Where the simulated chips appear on their host: device nodes, card ids and PCIe addresses. */
#ifndef SIM_NODES_H
#define SIM_NODES_H

#include <stdbool.h>

#include "state.h"

struct pcie_location {
    unsigned root_bus, port, bus, numa_node;
};

int card_id_of(const struct state *state, int chip);
struct pcie_location pcie_location_of(const struct state *state, int chip);

/* Both are idempotent. On false, errno says why. */
bool node_create(const char *path);
bool device_node_create(const char *root, struct device device);

void device_node_remove(const char *root, struct device device);

#endif
