/* Which chips an in-band reset takes down, and what it does to them. The caller holds the lock. */
#ifndef SIM_RESET_H
#define SIM_RESET_H

#include <stdbool.h>

#include "state.h"

/* A chip of the A3 card four places away, or -1 if the server has no such card. */
int brother_of(const struct state *state, int chip);

/* False, with nothing changed, if a chip of the group is in use, split or still booting. */
bool reset_group(struct state *state, int chip);

/* Clears what a chip does not keep when it starts again. Its vNPUs are left to the caller. */
void restart_chip(struct chip *chip);

bool is_booting(const struct state *state, int chip);

/* Also shortens the boots that are under way. */
void set_boot_time(struct state *state, uint32_t ms);

#endif
