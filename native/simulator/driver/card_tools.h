/* On PCIe cards the real library finds its cards with a shell pipeline, and ignores its failure. */
#ifndef SIM_CARD_TOOLS_H
#define SIM_CARD_TOOLS_H

#include <unistd.h>

#include "simulator/model/state.h"

static inline bool cards_can_be_found(const struct state *state) {
    return !model_of(state)->board->pcie_card ||
           (!state->missing_tools && access("/bin/sh", X_OK) == 0 &&
            access("/usr/bin/find", X_OK) == 0 &&
            (access("/usr/bin/grep", X_OK) == 0 || access("/bin/grep", X_OK) == 0));
}

#endif
