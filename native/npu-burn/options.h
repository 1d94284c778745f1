#ifndef BURN_OPTIONS_H
#define BURN_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

extern struct options {
    uint64_t bytes, kernel_us;
    uint32_t cores; /* 0 for all */
    double seconds;
    bool hold, fill, forever, progress;
    double duty; /* percent; 0 saturates the device */
    uint64_t request_kernels, seed;
    uint64_t peak_bytes;
    double peak_seconds, peak_every;
    double save_seconds; /* negative if SIGTERM is not handled */
    bool ignore_term;
} options;

/* Exits with 2 after a mistake. */
void options_parse(char **words);

#endif
