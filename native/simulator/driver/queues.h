/* The part of the simulated libascend_hal.so that feeds the engines; see struct hal. */
#ifndef SIM_QUEUES_H
#define SIM_QUEUES_H

#include "simulator/model/engine.h"

/* The caller holds the store's lock. */
bool queues_open(int device);
void queues_close(int device);

int queue_create(int device);
void queue_destroy(int device, uint32_t queue);
int flag_create(int device);
void flag_destroy(int device, uint32_t flag);
uint64_t queue_submit(int device, uint32_t queue, const struct task *tasks, unsigned count);
bool queue_await(int device, uint32_t queue, uint64_t position, int64_t timeout_ns);
uint64_t queue_marked_at(int device, uint32_t queue, uint64_t position);
unsigned queues_chip_number(int device);
bool queues_link(int device, unsigned chip_number);

#endif
