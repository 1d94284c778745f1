/* Times are nanoseconds on the monotonic clock, which all containers of a node share. */
#ifndef SHIM_CLOCK_H
#define SHIM_CLOCK_H

#include <stdint.h>
#include <time.h>

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)

static inline uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t time) {
    return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

static inline uint64_t min_u64(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

static inline uint64_t max_u64(uint64_t one, uint64_t other) {
    return one > other ? one : other;
}

static inline uint64_t saturating_add(uint64_t one, uint64_t other) {
    return one + min_u64(other, UINT64_MAX - one);
}

#endif
