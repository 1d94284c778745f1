/* A device's engine, in a file that its processes map. The caller serialises its own threads. */
#ifndef SIM_ENGINE_FILE_H
#define SIM_ENGINE_FILE_H

#include "engine.h"

struct engine_file {
    int fd;
    uint32_t owner; /* 0 until the process has joined */
    struct engine *engine;
};

/* `number` is the N of /dev/davinciN. */
bool engine_open(struct engine_file *file, const char *root, unsigned number);

/* Locks the engine, drops the work of dead processes and advances it to the current time. */
struct engine *engine_lock(const struct engine_file *file);
void engine_unlock(const struct engine_file *file);

/* With the lock held. False if the engine has no free owner entry. */
bool engine_join(struct engine_file *file);

#endif
