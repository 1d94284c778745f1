/* Finding the driver, numbering the devices, and each thread's current one. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"

enum { NO_DEVICE = -1 };

struct context {
    int logic_id;
    int opens;
};

const struct hal *hal;

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int device_count;
static struct context contexts[MAX_DEVICES];
static _Atomic unsigned resets[MAX_DEVICES]; /* by logic id */
static _Atomic int default_device = NO_DEVICE;
static _Thread_local int current_device = NO_DEVICE;

/* The list ends at its first entry that names no device, or one already named. */
static void number_devices(int count) {
    const char *list = getenv("ASCEND_RT_VISIBLE_DEVICES");
    for (; (!list || !*list) && device_count < count; device_count++)
        contexts[device_count].logic_id = device_count;
    for (unsigned seen = 0; list && *list;) {
        char *end;
        long id = strtol(list, &end, 10);
        if (end == list || id < 0 || id >= count || seen >> id & 1 || (*end && *end != ','))
            return;
        seen |= 1U << id;
        contexts[device_count++].logic_id = (int)id;
        list = end + (*end == ',');
    }
}

static void start(void) {
    void *library = dlopen(HAL_LIBRARY, RTLD_NOW);
    hal = library ? dlsym(library, HAL_SYMBOL) : NULL;
    int count = hal ? hal->attach() : 0;
    if (!hal)
        fprintf(stderr, "CANN: no driver: %s\n", dlerror());
    else if (count < 0)
        fprintf(stderr, "CANN: no usable device: the driver answers %d\n", count);
    number_devices(count);
}

int rtGetDeviceCount(int32_t *count) {
    if (!count)
        return CANN_INVALID_PARAM;
    pthread_once(&started, start);
    *count = device_count;
    return device_count > 0 ? CANN_OK : CANN_INTERNAL_ERROR;
}

int logic_id_of(int32_t device, int *logic_id) {
    pthread_once(&started, start);
    if (device < 0 || device >= device_count)
        return device_count > 0 ? CANN_INVALID_DEVICE : CANN_INTERNAL_ERROR;
    *logic_id = contexts[device].logic_id;
    return CANN_OK;
}

static int open_device(int32_t device) {
    int logic_id, code = logic_id_of(device, &logic_id);
    if (code != CANN_OK)
        return code;
    pthread_mutex_lock(&lock);
    bool opened = contexts[device].opens > 0 || hal->open(logic_id);
    contexts[device].opens += opened;
    pthread_mutex_unlock(&lock);
    if (opened)
        current_device = device;
    return opened ? CANN_OK : CANN_INTERNAL_ERROR;
}

int current_logic_id(int *logic_id) {
    if (current_device == NO_DEVICE && default_device != NO_DEVICE)
        open_device(default_device);
    return current_device == NO_DEVICE ? CANN_NO_CONTEXT : logic_id_of(current_device, logic_id);
}

int rtGetDevice(int32_t *device) {
    if (!device)
        return CANN_INVALID_PARAM;
    *device = current_device != NO_DEVICE ? current_device : default_device;
    return *device == NO_DEVICE ? CANN_NO_CONTEXT : CANN_OK;
}

int rtSetDevice(int32_t device) {
    return open_device(device);
}

int rtSetDeviceEx(int32_t device) {
    return open_device(device);
}

int rtSetDeviceWithFlags(int32_t device, uint64_t flags) {
    (void)flags;
    return open_device(device);
}

int rtSetDeviceWithoutTsd(int32_t device) {
    return open_device(device);
}

int rtsSetDevice(int32_t device) {
    return rtSetDevice(device);
}

int rtSetDefaultDeviceId(int32_t device) {
    int logic_id, code = logic_id_of(device, &logic_id);
    if (code == CANN_OK)
        default_device = device;
    return code;
}

int rtsSetDefaultDeviceId(int32_t device) {
    return rtSetDefaultDeviceId(device);
}

static int create_context(void **context, uint64_t flags, int32_t device) {
    (void)flags;
    int code = context ? open_device(device) : CANN_INVALID_PARAM;
    if (code == CANN_OK)
        *context = &contexts[device];
    return code;
}

int rtCtxCreate(void **context, uint32_t flags, int32_t device) {
    return create_context(context, flags, device);
}

int rtCtxCreateEx(void **context, uint32_t flags, int32_t device) {
    return create_context(context, flags, device);
}

int rtsCtxCreate(void **context, uint64_t flags, int32_t device) {
    return create_context(context, flags, device);
}

int rtCtxSetCurrent(void *context) {
    if (!context)
        return CANN_INVALID_PARAM;
    current_device = (int)((struct context *)context - contexts);
    return CANN_OK;
}

int rtCtxGetCurrent(void **context) {
    if (!context)
        return CANN_INVALID_PARAM;
    if (current_device == NO_DEVICE)
        return CANN_NO_CONTEXT;
    *context = &contexts[current_device];
    return CANN_OK;
}

unsigned device_generation(int logic_id) {
    return resets[logic_id] + 1;
}

static int close_device(int32_t device, bool forced) {
    int logic_id, code = logic_id_of(device, &logic_id);
    if (code != CANN_OK)
        return code;
    pthread_mutex_lock(&lock);
    if (contexts[device].opens > 0 && (--contexts[device].opens == 0 || forced)) {
        contexts[device].opens = 0;
        resets[logic_id]++;
        hal->close(logic_id);
    }
    pthread_mutex_unlock(&lock);
    if (current_device == device)
        current_device = NO_DEVICE;
    return CANN_OK;
}

int rtDeviceReset(int32_t device) {
    return close_device(device, false);
}

int rtDeviceResetForce(int32_t device) {
    return close_device(device, true);
}

int rtsDeviceResetForce(int32_t device) {
    return rtDeviceResetForce(device);
}

int rtDeviceResetEx(int32_t device) {
    return close_device(device, false);
}

int rtDeviceResetWithoutTsd(int32_t device) {
    return close_device(device, false);
}

int rtsResetDevice(int32_t device) {
    return close_device(device, false);
}

static int destroy_context(void *context) {
    return context ? close_device((int32_t)((struct context *)context - contexts), false)
                   : CANN_INVALID_PARAM;
}

int rtCtxDestroy(void *context) {
    return destroy_context(context);
}

int rtCtxDestroyEx(void *context) {
    return destroy_context(context);
}

int rtsCtxDestroy(void *context) {
    return rtCtxDestroyEx(context);
}
