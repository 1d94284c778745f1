/* The clock, and the JSON lines that say what happens during a run. */
#ifndef BURN_EVENTS_H
#define BURN_EVENTS_H

#include <time.h>

/* Seconds on the monotonic clock. */
double now(void);
struct timespec timespec_of(double seconds);
void sleep_until(double time);

/* Seconds since 1970. */
double wall_clock(void);

/* Between the two, the caller may print further fields, each after a comma. */
void event_begin(const char *name, double wall_time);
void event_end(void);

#endif
