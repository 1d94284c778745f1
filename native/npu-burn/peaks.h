/* Allocates further memory for a while, at an interval and at each SIGUSR1. */
#ifndef BURN_PEAKS_H
#define BURN_PEAKS_H

/* Call before any thread starts. A SIGUSR1 then waits for peaks_run. */
void peaks_prepare(void);
/* The body of a thread. It never returns. */
void *peaks_run(void *unused);

#endif
