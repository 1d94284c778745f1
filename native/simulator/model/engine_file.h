/* A device's engine, in a file that its processes map. The caller serialises its own threads. */
#ifndef SIM_ENGINE_FILE_H
#define SIM_ENGINE_FILE_H

#include "engine.h"

struct engine_file {
    int fd;
    uint32_t owner; /* 0 until the process has joined */
    struct engine *engine;
    const char *root;
    struct engine_file *peers; /* by chip, each opened when it is first linked */
    uint32_t locked;           /* a bit for each chip of the group that is locked */
};

/* `number` is the N of /dev/davinciN. `root` must outlive the file. */
bool engine_open(struct engine_file *file, const char *root, unsigned number);

/*
 * Locks the engine and those linked to it, drops the work of dead processes and advances them to
 * the current time.
 */
struct engine *engine_lock(struct engine_file *file);
void engine_unlock(struct engine_file *file);

/* Without the lock. Lets tasks of either chip set flags of the other. False if one is a vNPU. */
bool engine_link(struct engine_file *file, unsigned number);

/* With the lock held. False if the engine has no free owner entry. */
bool engine_join(struct engine_file *file);

#endif
