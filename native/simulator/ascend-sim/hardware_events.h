/* The commands that simulate hardware faults and reboots. */
#ifndef SIM_HARDWARE_EVENTS_H
#define SIM_HARDWARE_EVENTS_H

#include "simulator/model/store.h"

void set_health(struct store *store);
void set_link(struct store *store);
void add_to_counter(struct store *store);
void reboot_host(struct store *store);

#endif
