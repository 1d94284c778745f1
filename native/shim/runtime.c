#include "runtime.h"

#include <dlfcn.h>

static _Atomic int32_t default_device = -1;

/*
 * RTLD_NEXT is tried first, so that other preloaded libraries are still called. It finds nothing if
 * CANN was loaded with RTLD_LOCAL, as under Python. The handles are never closed, which keeps the
 * cached addresses valid.
 */
void *runtime_look_up(const char *name) {
    static const char *const libraries[] = {"libacl_rt_impl.so", "libruntime.so"};
    void *function = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library && !function)
            function = dlsym(library, name);
    }
    return function;
}

void *runtime_current_context(void) {
    void *context = NULL;
    return CANN(rtCtxGetCurrent, &context) == CANN_OK ? context : NULL;
}

int runtime_current_device(int32_t *device) {
    int code = CANN(rtGetDevice, device);
    if (code == CANN_NO_CONTEXT && default_device >= 0) {
        *device = default_device; /* the runtime will open it implicitly */
        return CANN_OK;
    }
    return code;
}

void runtime_note_default_device(int32_t device) {
    default_device = device;
}
