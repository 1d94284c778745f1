/* Access to the state file. Each library has its own store, so one process can serve many roots. */
#ifndef SIM_STORE_H
#define SIM_STORE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "state.h"

struct store {
    char root[PATH_MAX]; /* with no trailing slash: empty for "/" */
    struct state *state; /* NULL while there is no usable state */
    ino_t inode;
    int state_fd, lock_fd;
    struct process *self;
    pid_t self_pid;
};

/*
 * Takes the node-wide lock, maps the current state and frees what dead processes held. Returns
 * false, with no lock held, if the root has no state that this build can use.
 */
bool store_lock(struct store *store);
void store_unlock(struct store *store);

/* Atomically replaces the state. The state folder must exist. */
bool store_replace(const struct store *store, const struct state *state);

/* The calling process's record, made on first use. NULL if the table is full. */
struct process *store_self(struct store *store, uint64_t container);

/*
 * The process's id in the caller's PID namespace, which for a hostPID container is the node's. If
 * it is not visible there, the id that it has in its own.
 */
pid_t store_pid_of(const struct store *store, const struct process *process);

/* Writes the root, a slash and the formatted rest to `path`, and returns it. */
const char *path_under(char path[PATH_MAX], const char *root, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
