/* The real CANN runtime, behind the hooks. */
#ifndef SHIM_RUNTIME_H
#define SHIM_RUNTIME_H

#include <stdatomic.h>

#include "cann/rt.h"

void *runtime_look_up(const char *name);

/* The real function behind a hook, or NULL if this CANN version has none. */
static inline void *runtime_function(void *_Atomic *cache, const char *name) {
    void *function = atomic_load_explicit(cache, memory_order_acquire);
    if (!function) {
        function = runtime_look_up(name);
        atomic_store_explicit(cache, function, memory_order_release);
    }
    return function;
}

/* The functions of rt.h that the shim itself calls. */
/* clang-format off */
#define OWN_CALLS(X)                                                                      \
    X(rtGetDevice) X(rtSetDevice) X(rtCtxGetCurrent) X(rtCtxSetCurrent)                   \
    X(rtStreamGetFlags) X(rtStreamGetCaptureInfo) X(rtMemQueueQueryInfo)                  \
    X(rtEventCreateExWithFlag) X(rtEventRecord) X(rtEventQueryStatus) X(rtEventDestroy)   \
    X(rtEventElapsedTime) X(rtFunctionGetAttribute) X(rtsFuncGetName)
/* clang-format on */

#define OWN_CALL_INDEX(name) INDEX_OF_##name,
enum own_call { OWN_CALLS(OWN_CALL_INDEX) OWN_CALL_COUNT };

void *runtime_own_call(enum own_call call);

/* Calls a real function, bypassing the shim's hook, and yields its result. */
#define CANN(name, ...)                                             \
    __extension__({                                                 \
        __typeof__(name) *real = runtime_own_call(INDEX_OF_##name); \
        real ? real(__VA_ARGS__) : CANN_NOT_SUPPORTED;              \
    })

/* NULL if the thread has none. */
void *runtime_current_context(void);

/* The device that a call without a device id acts on, which may be the default device. Returns a
 * CANN code. */
int runtime_current_device(int32_t *device);

#endif
