/* A POSIX lock on byte 0 guards the engine, and one on byte N shows that owner N is alive. */
#include "engine_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "store.h"

enum { SWEEP_EVERY_NS = 20 * 1000 * 1000 };

bool engine_open(struct engine_file *file, const char *root, unsigned number) {
    char path[PATH_MAX];
    path_under(path, root, STATE_FOLDER "/engine-v%d-%u", STATE_VERSION, number);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    fchmod(fd, 0666); /* succeeds only for the file's creator, which is enough */
    void *engine = MAP_FAILED;
    if (ftruncate(fd, sizeof(struct engine)) == 0)
        engine = mmap(NULL, sizeof(struct engine), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (engine == MAP_FAILED) {
        close(fd);
        return false;
    }
    madvise(engine, sizeof(struct engine),
            MADV_RANDOM); /* or each fault reads megabytes of holes */
    file->fd = fd;
    file->owner = 0;
    file->engine = engine;
    return true;
}

static struct flock byte_at(uint32_t offset, short type) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

static bool set_lock(int fd, int command, struct flock lock) {
    int result;
    do
        result = fcntl(fd, command, &lock);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

static void release_dead_owners(const struct engine_file *file) {
    for (uint32_t owner = 1; owner <= ENGINE_OWNERS; owner++) {
        struct flock probe = byte_at(owner, F_WRLCK);
        if (file->engine->owners[owner].pid && fcntl(file->fd, F_OFD_GETLK, &probe) == 0 &&
            probe.l_type == F_UNLCK)
            engine_free_owner(file->engine, owner);
    }
}

struct engine *engine_lock(const struct engine_file *file) {
    set_lock(file->fd, F_SETLKW, byte_at(0, F_WRLCK));
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    if (now - file->engine->swept_at > SWEEP_EVERY_NS) {
        file->engine->swept_at = now;
        release_dead_owners(file);
    }
    engine_advance(file->engine, now);
    return file->engine;
}

void engine_unlock(const struct engine_file *file) {
    set_lock(file->fd, F_SETLK, byte_at(0, F_UNLCK));
}

bool engine_join(struct engine_file *file) {
    release_dead_owners(file);
    for (uint32_t owner = 1; owner <= ENGINE_OWNERS; owner++) {
        if (!file->engine->owners[owner].pid &&
            set_lock(file->fd, F_SETLK, byte_at(owner, F_WRLCK))) {
            file->engine->owners[owner] = (struct owner){.pid = (uint64_t)getpid()};
            file->owner = owner;
            return true;
        }
    }
    return false;
}
