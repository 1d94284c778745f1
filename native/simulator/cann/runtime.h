/* What the files of the simulated libruntime.so share. */
#ifndef SIM_RUNTIME_H
#define SIM_RUNTIME_H

#include "cann/rt.h"
#include "simulator/driver/hal.h"

enum { MAX_DEVICES = 16 };

/* Set once a call has found the driver. */
extern const struct hal *hal;

/* Both give the driver's logic id. ASCEND_RT_VISIBLE_DEVICES maps device ids to logic ids. */
int logic_id_of(int32_t device, int *logic_id);
int current_logic_id(int *logic_id);

/* Starts at 1, and grows each time that this process closes the device. */
unsigned device_generation(int logic_id);

/* Returns the code. If it is an error, logs it and makes it the thread's last error. */
int report_error(const char *function, int code);

/* A piece of the card's memory, or of the host's if `logic_id` is negative. */
struct block {
    int logic_id;
    uint64_t bytes;
    int references;
    bool written;
    uint8_t value; /* of every byte, once it is written */
};

enum name_kind { ADDRESS, HANDLE, MAPPING, POOL, RESERVATION, QUEUE_ITEM };

/* Allocates a block, and stores its address or handle in *out. */
int block_create(enum name_kind kind, int logic_id, uint64_t bytes, void **out);
/* Each address or handle holds one reference, and the memory is freed with the last. */
int block_release(enum name_kind kind, void *name);
int block_map(void *address, size_t size, void *handle);
/* 0 if there is no such handle. */
uint64_t block_size(void *handle);
int block_retain(void *address, void **handle);
/* Only a whole block can be set. Both take the address at which a block starts. */
int block_set(void *address, uint8_t value, uint64_t count);
int block_read(const void *address, void *to, uint64_t count);

#endif
