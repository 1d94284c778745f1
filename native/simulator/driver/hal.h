/*
 * What the simulated CANN runtime asks of the simulated libascend_hal.so. Only the file name is
 * the vendor's: the real interface is private to those two libraries, as this one is.
 */
#ifndef SIM_HAL_H
#define SIM_HAL_H

#include "simulator/model/engine.h"

#define HAL_LIBRARY "libascend_hal.so"
#define HAL_SYMBOL "hal_simulator_v2"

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
    /* The rest need an open device. Creating gives a number, or -1 if the device has no more. */
    int (*create_queue)(int device);
    void (*destroy_queue)(int device, uint32_t queue);
    int (*create_flag)(int device);
    void (*destroy_flag)(int device, uint32_t flag);
    /* Waits while the queue is full. Returns the position that it reaches after the tasks. */
    uint64_t (*submit)(int device, uint32_t queue, const struct task *tasks, unsigned count);
    /* False on timeout. A negative timeout never expires. */
    bool (*await)(int device, uint32_t queue, uint64_t position, int64_t timeout_ns);
    /* See engine_marked_at and engine_link. A chip's number is the same in every container. */
    uint64_t (*marked_at)(int device, uint32_t queue, uint64_t position);
    unsigned (*chip_number)(int device);
    bool (*link)(int device, unsigned chip_number);
    /* What new memory holds, which with `mode --stale-memory 1` is what was last written. */
    uint8_t (*unwritten_byte)(int device);
    void (*note_write)(int device, uint8_t value);
};

#endif
