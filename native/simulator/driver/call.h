/*
 * What every DCMI function does around its own work: locking, injected faults, argument checks.
 * A function calls one of the call_begin forms, works if that returns true, and returns call_end.
 */
#ifndef SIM_CALL_H
#define SIM_CALL_H

#include "caller.h"
#include "dcmi.h"

struct call {
    int code;
    struct state *state;
    const struct model *model;
    int logic_id; /* this and `device` are set by call_begin_on */
    struct device device;
    struct injection injection;
    uint32_t sampling_ms; /* how long call_end blocks, without the lock */
    bool entered, locked, v2;
};

/* `valid` is the result of the function's own argument checks. */
bool call_begin_uninitialised(struct call *call, const char *name, bool valid);
bool call_begin(struct call *call, const char *name, bool valid);
bool call_begin_on(struct call *call, const char *name, bool valid, int card, int device);
/* Unlike call_begin_on, this accepts a chip that is booting. */
bool call_begin_on_booting(struct call *call, const char *name, bool valid, int card, int device);

/* The thread's next call counts as this dcmiv2_ function, and its `card` is a logic id. */
void call_next_is_v2(const char *name);

/* Fails the call with `code` unless the condition holds, which it returns. */
bool call_require(struct call *call, bool condition, int code);
bool call_supported(struct call *call, bool condition);
bool call_privileged(struct call *call);

int call_end(struct call *call);

/* The logic id of the card's n-th visible chip, or -1. */
int call_find(const struct call *call, int card, int n);

/* The percentage of its cores that were busy since it was last asked. */
unsigned utilisation_of(const struct call *call, struct device device);

#endif
