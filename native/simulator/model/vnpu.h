/* Creating and destroying vNPUs, with the hardware's limits. The caller holds the store's lock. */
#ifndef SIM_VNPU_H
#define SIM_VNPU_H

#include "store.h"

struct vnpu_request {
    const char *template_name;
    uint32_t id, group; /* each may be DCMI_VDEV_CHOOSE; a create fills in what it chose */
};

/* A DCMI code, and a reason for ascend-sim to print. The real driver gives only the code. */
struct vnpu_result {
    int code;
    const char *reason;
};

struct vnpu_result vnpu_create(struct store *store, int chip, struct vnpu_request *request);
struct vnpu_result vnpu_destroy(struct store *store, int chip, uint32_t id);

/* The slot that the id names on this chip, taken or not; or -1. */
int vnpu_slot(const struct state *state, int chip, uint32_t id);

/* How much of a unit the chip's vNPUs leave. Negative where the chip lets it be oversold. */
float units_left(const struct state *state, int chip, enum unit unit);

#endif
