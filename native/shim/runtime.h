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

/* Calls a real function of rt.h, bypassing the shim's hook, and yields its result. */
#define CANN(name, ...)                                                   \
    __extension__({                                                       \
        static void *_Atomic cached_##name;                               \
        __typeof__(name) *real = runtime_function(&cached_##name, #name); \
        real ? real(__VA_ARGS__) : CANN_NOT_SUPPORTED;                    \
    })

/* NULL if the thread has none. */
void *runtime_current_context(void);

/* The device that a call without a device id acts on. Returns a CANN code. */
int runtime_current_device(int32_t *device);
void runtime_note_default_device(int32_t device);

#endif
