#include "queues.h"

#include <pthread.h>
#include <time.h>

#include "caller.h"
#include "simulator/model/engine_file.h"

/* Bounds of the polling interval. Other processes can make the work end earlier or later. */
enum { MIN_SLEEP_NS = 5 * 1000, MAX_SLEEP_NS = 20 * 1000 * 1000 };

static pthread_mutex_t threads = PTHREAD_MUTEX_INITIALIZER;
static struct engine_file files[MAX_CHIPS];

static struct engine *lock(int device) {
    pthread_mutex_lock(&threads);
    return engine_lock(&files[device]);
}

static void unlock(int device) {
    engine_unlock(&files[device]);
    pthread_mutex_unlock(&threads);
}

bool queues_open(int device) {
    struct engine_file *file = &files[device];
    if (!file->engine &&
        !engine_open(file, caller.store.root, device_number(caller.devices[device])))
        return false;
    struct engine *engine = lock(device);
    engine->cores = (uint32_t)model_of(caller.store.state)->units[CORES];
    engine->mixing = caller.store.state->mixing;
    bool joined = engine_join(file);
    unlock(device);
    return joined;
}

void queues_close(int device) {
    engine_free_owner(lock(device), files[device].owner);
    unlock(device);
}

int queue_create(int device) {
    struct engine *engine = lock(device);
    int queue = 0;
    while (queue < ENGINE_QUEUES && engine->queues[queue].owner)
        queue++;
    if (queue < ENGINE_QUEUES)
        engine->queues[queue].owner = files[device].owner;
    unlock(device);
    return queue < ENGINE_QUEUES ? queue : -1;
}

void queue_destroy(int device, uint32_t queue) {
    engine_free_queue(lock(device), queue);
    unlock(device);
}

int flag_create(int device) {
    struct engine *engine = lock(device);
    int flag = 0;
    while (flag < ENGINE_FLAGS && engine->flags[flag].owner)
        flag++;
    if (flag < ENGINE_FLAGS)
        engine->flags[flag] = (struct flag){.owner = (uint8_t)files[device].owner};
    unlock(device);
    return flag < ENGINE_FLAGS ? flag : -1;
}

void flag_destroy(int device, uint32_t flag) {
    lock(device)->flags[flag].owner = 0;
    unlock(device);
}

uint64_t queue_submit(int device, uint32_t queue, const struct task *tasks, unsigned count) {
    struct engine *engine = lock(device);
    for (unsigned i = 0; i < count; i++) {
        while (!engine_submit(engine, queue, tasks[i])) {
            uint64_t with_room = engine->queues[queue].done + QUEUE_DEPTH / 16;
            unlock(device);
            queue_await(device, queue, with_room, -1);
            lock(device);
        }
    }
    uint64_t position = engine->queues[queue].submitted;
    unlock(device);
    return position;
}

static uint64_t min_u64(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

bool queue_await(int device, uint32_t queue, uint64_t position, int64_t timeout_ns) {
    for (uint64_t start = 0;;) {
        const struct engine *engine = lock(device);
        uint64_t now = engine->clock, sleep_ns = engine_time_until(engine, queue, position);
        unlock(device);
        start = start ? start : now;
        if (sleep_ns == 0 || now - start >= (uint64_t)timeout_ns)
            return sleep_ns == 0;
        sleep_ns = min_u64(min_u64(sleep_ns, MAX_SLEEP_NS), (uint64_t)timeout_ns - (now - start));
        nanosleep(&(struct timespec){0, sleep_ns < MIN_SLEEP_NS ? MIN_SLEEP_NS : (long)sleep_ns},
                  NULL);
    }
}

uint64_t queue_marked_at(int device, uint32_t queue, uint64_t position) {
    uint64_t time = engine_marked_at(lock(device), queue, position);
    unlock(device);
    return time;
}

unsigned queues_chip_number(int device) {
    return files[device].engine->number;
}

bool queues_link(int device, unsigned chip_number) {
    pthread_mutex_lock(&threads);
    bool linked = engine_link(&files[device], chip_number);
    pthread_mutex_unlock(&threads);
    return linked;
}
