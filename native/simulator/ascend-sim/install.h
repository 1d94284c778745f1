#ifndef SIM_INSTALL_H
#define SIM_INSTALL_H

#include "simulator/model/store.h"

/* Makes the store's root look like an Ascend host. */
void install(struct store *store);

#endif
