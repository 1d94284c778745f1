/* A POSIX lock on byte 0 guards the engine, and one on byte N shows that owner N is alive. */
#include "engine_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "store.h"

enum { ENGINE_VERSION = 3, SWEEP_EVERY_NS = 20 * 1000 * 1000 };

bool engine_open(struct engine_file *file, const char *root, unsigned number) {
    char path[PATH_MAX];
    path_under(path, root, STATE_FOLDER "/engine-v%d-%u", ENGINE_VERSION, number);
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
    *file = (struct engine_file){.fd = fd, .engine = engine, .root = root};
    file->engine->number = number;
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

static struct engine_file *file_of(struct engine_file *file, unsigned number) {
    if (number == file->engine->number)
        return file;
    file->peers = file->peers ? file->peers : calloc(LINKABLE_CHIPS, sizeof *file->peers);
    if (!file->peers ||
        (!file->peers[number].engine && !engine_open(&file->peers[number], file->root, number)))
        abort(); /* the chips of a group cannot advance without each other */
    return &file->peers[number];
}

/* The files of the chips in `locked`, in the order of locking; or only this one. */
static unsigned locked_files(struct engine_file *file, struct engine_file *files[LINKABLE_CHIPS]) {
    unsigned count = 0;
    files[0] = file;
    for (uint32_t rest = file->locked; rest; rest &= rest - 1)
        files[count++] = file_of(file, (unsigned)__builtin_ctz(rest));
    return count ? count : 1;
}

void engine_unlock(struct engine_file *file) {
    struct engine_file *files[LINKABLE_CHIPS];
    for (unsigned i = locked_files(file, files); i-- > 0;)
        set_lock(files[i]->fd, F_SETLK, byte_at(0, F_UNLCK));
}

/* Locks those chips and all that are linked to them, which only the locks can show. */
static unsigned lock_group(struct engine_file *file, uint32_t chips,
                           struct engine_file *files[LINKABLE_CHIPS]) {
    for (;; engine_unlock(file)) {
        file->locked = chips;
        unsigned count = locked_files(file, files);
        for (unsigned i = 0; i < count; i++) {
            set_lock(files[i]->fd, F_SETLKW, byte_at(0, F_WRLCK));
            chips |= files[i]->engine->linked;
        }
        if (chips == file->locked)
            return count;
    }
}

static uint64_t current_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct engine *engine_lock(struct engine_file *file) {
    struct engine_file *files[LINKABLE_CHIPS];
    struct engine *engines[LINKABLE_CHIPS];
    unsigned count = lock_group(file, file->locked, files);
    uint64_t now = current_time();
    for (unsigned i = 0; i < count; i++) {
        engines[i] = files[i]->engine;
        if (now - engines[i]->swept_at > SWEEP_EVERY_NS) {
            engines[i]->swept_at = now;
            release_dead_owners(files[i]);
        }
    }
    engines_advance(engines, count, now);
    return file->engine;
}

bool engine_link(struct engine_file *file, unsigned number) {
    if (number == file->engine->number)
        return true;
    if (number >= LINKABLE_CHIPS || file->engine->number >= LINKABLE_CHIPS)
        return false;
    struct engine_file *files[LINKABLE_CHIPS];
    engine_lock(file_of(file, number)); /* both clocks are then current, and may be taken as one */
    engine_unlock(file_of(file, number));
    engine_lock(file);
    engine_unlock(file);
    unsigned count = lock_group(file, 1U << number | 1U << file->engine->number, files);
    for (unsigned i = 0; i < count; i++)
        files[i]->engine->linked = file->locked;
    engine_unlock(file);
    return true;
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
