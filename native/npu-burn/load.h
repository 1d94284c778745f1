/* Keeps the thread's device busy: without a pause, or with the requests of a service. */
#ifndef BURN_LOAD_H
#define BURN_LOAD_H

#include <stdint.h>

#define TRY(call)          \
    do {                   \
        int code = (call); \
        if (code != 0)     \
            return code;   \
    } while (0)

/* Returns a CANN code. `busy` is the part of the time that its kernels took. */
int load_run(int32_t device, double seconds, double *busy);

#endif
