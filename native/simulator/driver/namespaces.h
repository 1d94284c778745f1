/*
 * The kernel driver's records of which container has which chip. From Linux 5.17 a record outlives
 * its container, until /proc/uda/namespace_node is read or a new process opens the driver.
 */
#ifndef SIM_NAMESPACES_H
#define SIM_NAMESPACES_H

#include "simulator/model/store.h"

/*
 * With the lock held. If a record names the chip, this also writes the root's namespace_node and
 * watches it. A read of that file then drops the records of containers that had ended by now.
 */
bool namespace_names_chip(const struct store *store, int chip);

#endif
