/* Treats SIGTERM as a program does that saves its work first, or as one that ignores it. */
#ifndef BURN_TERMINATION_H
#define BURN_TERMINATION_H

#include <stdbool.h>

/* Installs the handler, if the options ask for one. termination_run must then be started. */
bool termination_prepare(void);
/* The body of a thread. It may end the process. */
void *termination_run(void *unused);
/* Does not return if the work is being saved. */
void termination_await(void);

#endif
