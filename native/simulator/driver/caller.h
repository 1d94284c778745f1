/* The calling process as the kernel driver sees it: where it runs and which devices it has. */
#ifndef SIM_CALLER_H
#define SIM_CALLER_H

#include "simulator/model/store.h"

/* A root that has this file counts as a container, so tests can simulate one unprivileged. */
#define CONTAINER_MARK ".ascend-sim-container"

struct caller {
    struct store store;
    uint64_t container;               /* 0 for the host or a privileged container */
    int device_count;                 /* 0 until attached */
    struct device devices[MAX_CHIPS]; /* by logic id */
};

/* Not exported, so each loaded copy of a library has its own. */
extern struct caller caller;

/* Finds the root above this library's file, then acts as store_lock. */
bool caller_lock(void);
void caller_unlock(void);

/* With the lock held: lists the caller's devices and, in a container, occupies them. */
int caller_attach(void);

#endif
