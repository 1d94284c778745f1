#include "runtime.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "cann/types.h"

static _Atomic int32_t default_device = -1;

/*
 * RTLD_NEXT comes first, so that another preloaded library keeps its turn. It finds nothing when
 * CANN came in by a local dlopen, as it does under Python. The handles are never closed, which
 * keeps the cached addresses valid.
 */
static void *look_up(const char *name) {
    static const char *const libraries[] = {"libacl_rt_impl.so", "libruntime.so"};
    void *function = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library && !function)
            function = dlsym(library, name);
    }
    return function;
}

void *runtime_function(void *_Atomic *cache, const char *name) {
    void *function = atomic_load_explicit(cache, memory_order_acquire);
    if (!function) {
        function = look_up(name);
        atomic_store_explicit(cache, function, memory_order_release);
    }
    return function;
}

int runtime_current_device(int32_t *device) {
    static void *_Atomic cache;
    int (*get_device)(int32_t *) = runtime_function(&cache, "rtGetDevice");
    int code = get_device ? get_device(device) : CANN_NOT_SUPPORTED;
    if (code == CANN_NO_CONTEXT && default_device >= 0) {
        *device = default_device; /* which the runtime is about to open by itself */
        return CANN_OK;
    }
    return code;
}

void runtime_note_default_device(int32_t device) {
    default_device = device;
}
