#include "events.h"

#include <errno.h>
#include <stdio.h>

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double wall_clock(void) {
    return read_clock(CLOCK_REALTIME);
}

struct timespec timespec_of(double seconds) {
    return (struct timespec){(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
}

void sleep_until(double time) {
    struct timespec end = timespec_of(time);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

void event_begin(const char *name, double wall_time) {
    flockfile(stdout);
    printf("{\"event\":\"%s\",\"time\":%.6f", name, wall_time);
}

void event_end(void) {
    puts("}");
    fflush(stdout);
    funlockfile(stdout);
}
