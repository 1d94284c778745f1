/* The commands that stand for what befalls the hardware. */
#ifndef SIM_HARDWARE_EVENTS_H
#define SIM_HARDWARE_EVENTS_H

#include "simulator/model/store.h"

void set_health(struct store *store);
void reboot_host(struct store *store);

#endif
