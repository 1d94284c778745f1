/*
 * Two kinds of lock, both of which work across PID namespaces and end with their process. A flock
 * on the folder guards the state. A POSIX lock on byte N of the file shows that process record N
 * is alive; a forked child does not inherit it.
 */
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_under(char path[PATH_MAX], const char *root, const char *format, ...) {
    int length = snprintf(path, PATH_MAX, "%s/", root);
    va_list rest;
    va_start(rest, format);
    if (length < PATH_MAX)
        length += vsnprintf(path + length, PATH_MAX - (size_t)length, format, rest);
    va_end(rest);
    if (length >= PATH_MAX)
        path[0] = '\0'; /* names no file, where a shortened path might name the wrong one */
    return path;
}

static struct flock liveness_lock(long record) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = record, .l_len = 1};
}

/*
 * The descriptor is never closed: that would drop the POSIX lock of another simulated library in
 * this process. Nor is a replaced state unmapped: a launch reaches its queue without the lock.
 */
static bool map_current_state(struct store *store) {
    char path[PATH_MAX];
    struct stat file;
    if (stat(path_under(path, store->root, STATE_FOLDER "/state"), &file) != 0 ||
        file.st_size != sizeof(struct state))
        return false;
    if (!store->state || store->inode != file.st_ino) {
        int fd = open(path, O_RDWR | O_CLOEXEC);
        if (fd < 0)
            return false;
        void *state = mmap(NULL, sizeof(struct state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (state == MAP_FAILED) {
            close(fd);
            return false;
        }
        store->state = state;
        store->state_fd = fd;
        store->inode = file.st_ino;
        store->self = NULL;
    }
    return store->state->version == STATE_VERSION;
}

static void release_dead_processes(struct store *store) {
    for (int i = 0; i < MAX_PROCESSES; i++) {
        struct process *process = &store->state->processes[i];
        struct flock probe = liveness_lock(i);
        /* Unlike F_GETLK, this also sees the locks of the calling process. */
        if (process->live && fcntl(store->state_fd, F_OFD_GETLK, &probe) == 0 &&
            probe.l_type == F_UNLCK)
            *process = (struct process){0};
    }
}

pid_t store_pid_of(const struct store *store, const struct process *process) {
    struct flock probe = liveness_lock(process - store->state->processes);
    bool visible = fcntl(store->state_fd, F_OFD_GETLK, &probe) == 0 && probe.l_pid > 0;
    return visible ? probe.l_pid : (pid_t)process->pid;
}

bool store_lock(struct store *store) {
    char path[PATH_MAX];
    int fd = open(path_under(path, store->root, STATE_FOLDER), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    int result;
    do
        result = flock(fd, LOCK_EX);
    while (result != 0 && errno == EINTR);
    if (result != 0 || !map_current_state(store)) {
        close(fd);
        return false;
    }
    store->lock_fd = fd;
    release_dead_processes(store);
    return true;
}

void store_unlock(struct store *store) {
    int fd = store->lock_fd;
    flock(fd, LOCK_UN); /* closing is not enough if another thread has forked meanwhile */
    close(fd);
}

bool store_replace(const struct store *store, const struct state *state) {
    char temporary[PATH_MAX], path[PATH_MAX];
    path_under(temporary, store->root, STATE_FOLDER "/state.%d", getpid());
    int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool written = write(fd, state, sizeof *state) == sizeof *state && fchmod(fd, 0666) == 0;
    close(fd);
    return written && rename(temporary, path_under(path, store->root, STATE_FOLDER "/state")) == 0;
}

struct process *store_self(struct store *store, uint64_t container) {
    if (store->self && store->self_pid == getpid())
        return store->self;
    for (int i = 0; i < MAX_PROCESSES; i++) {
        struct process *process = &store->state->processes[i];
        struct flock lock = liveness_lock(i);
        if (!process->live && fcntl(store->state_fd, F_SETLK, &lock) == 0) {
            *process =
                (struct process){.live = 1, .pid = (uint32_t)getpid(), .container = container};
            store->self_pid = getpid();
            return store->self = process;
        }
    }
    return NULL;
}
