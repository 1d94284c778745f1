/*
 * What the simulated CANN runtime asks of the simulated libascend_hal.so. Only the file name is
 * the vendor's: the real interface is private to those two libraries, as this one is.
 */
#ifndef SIM_HAL_H
#define SIM_HAL_H

#include <stdbool.h>
#include <stdint.h>

#define HAL_LIBRARY "libascend_hal.so"
#define HAL_SYMBOL "hal_simulator_v1"

struct hal_memory {
    uint64_t total, free;
    bool hbm;
};

/* Devices are logic ids. */
struct hal {
    /* Occupies the caller's devices. Returns their count, or a negative DCMI code. */
    int (*attach)(void);
    bool (*open)(int device);
    void (*close)(int device);
    struct hal_memory (*memory)(int device);
    bool (*take_memory)(int device, uint64_t bytes);
    void (*return_memory)(int device, uint64_t bytes);
    /* Queues work on an open device, and returns when it will end on the monotonic clock. */
    uint64_t (*enqueue)(int device, uint64_t earliest_ns, uint64_t length_ns);
};

#endif
