/* Streams, events and launches. Nothing runs: each is only the time at which its work ends. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime.h"

#define NS_PER_SECOND UINT64_C(1000000000)

struct timeline {
    int logic_id;
    _Atomic uint64_t ends_ns;
};

/* With one queue per chip, the default stream is also as late as any other stream of its device. */
static struct timeline default_streams[MAX_DEVICES];

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static int wait_for(const struct timeline *timeline) {
    if (!timeline)
        return CANN_INVALID_PARAM;
    uint64_t end = timeline->ends_ns;
    struct timespec until = {(time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
    return CANN_OK;
}

static void extend(struct timeline *timeline, uint64_t end) {
    uint64_t known = timeline->ends_ns;
    while (known < end && !atomic_compare_exchange_weak(&timeline->ends_ns, &known, end))
        continue;
}

static int create(void **out) {
    int logic_id, code = out ? current_logic_id(&logic_id) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    struct timeline *timeline = *out = calloc(1, sizeof *timeline);
    if (!timeline)
        return CANN_NO_MEMORY;
    timeline->logic_id = logic_id;
    return CANN_OK;
}

/* A NULL stream is the current device's default one. */
static int resolve(void *stream, struct timeline **timeline, int *logic_id) {
    int code = current_logic_id(logic_id);
    if (code != CANN_OK)
        return code;
    *timeline = stream ? stream : &default_streams[*logic_id];
    return stream && (*timeline)->logic_id != *logic_id ? CANN_WRONG_CONTEXT : CANN_OK;
}

int rtStreamCreate(void **stream, int32_t priority) {
    (void)priority;
    return create(stream);
}

int rtStreamDestroy(void *stream) {
    int code = wait_for(stream);
    free(stream);
    return code;
}

int rtStreamSynchronize(void *stream) {
    struct timeline *timeline;
    int logic_id, code = resolve(stream, &timeline, &logic_id);
    return code == CANN_OK ? wait_for(timeline) : code;
}

int rtDeviceSynchronize(void) {
    int logic_id, code = current_logic_id(&logic_id);
    return code == CANN_OK ? wait_for(&default_streams[logic_id]) : code;
}

int rtEventCreate(void **event) {
    return create(event);
}

int rtEventDestroy(void *event) {
    int code = event ? CANN_OK : CANN_INVALID_PARAM;
    free(event);
    return code;
}

int rtEventRecord(void *event, void *stream) {
    struct timeline *timeline;
    int logic_id, code = event ? resolve(stream, &timeline, &logic_id) : CANN_INVALID_PARAM;
    if (code == CANN_OK)
        ((struct timeline *)event)->ends_ns = timeline->ends_ns;
    return code;
}

int rtEventSynchronize(void *event) {
    return wait_for(event);
}

/* The kernel's one argument is its length: a uint64_t of microseconds. */
int rtsLaunchKernelWithDevArgs(void *function, uint32_t blocks, void *stream, void *config,
                               const void *arguments, uint32_t size, void *reserved) {
    (void)config, (void)reserved;
    uint64_t length_us;
    if (!function || !blocks || !arguments || size != sizeof length_us)
        return CANN_INVALID_PARAM;
    memcpy(&length_us, arguments, sizeof length_us);
    struct timeline *timeline;
    int logic_id, code = resolve(stream, &timeline, &logic_id);
    if (code != CANN_OK)
        return code;
    uint64_t end = hal->enqueue(logic_id, now_ns(), length_us * 1000);
    extend(timeline, end);
    extend(&default_streams[logic_id], end);
    return CANN_OK;
}
