#include "runtime.h"

#include <stdbool.h>

#include "loader.h"

/*
 * RTLD_NEXT is tried first, so that other preloaded libraries are still called. It finds nothing if
 * CANN was loaded with RTLD_LOCAL, as under Python. The handles are never closed, which keeps the
 * cached addresses valid.
 */
void *runtime_look_up(const char *name) {
    static const char *const libraries[] = {"libacl_rt_impl.so", "libruntime.so", "libdcmi.so"};
    void *function = loader_next(name);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        void *in_library = loader_symbol(libraries[i], name);
        function = function ? function : in_library;
    }
    return function;
}

/*
 * The first call looks up all of them, in a thread of the program that holds none of the shim's
 * locks. A later look-up could deadlock: it needs the loader's lock, which a library's constructor
 * holds while its launch waits for the shim.
 */
void *runtime_own_call(enum own_call call) {
#define OWN_CALL_NAME(name) #name,
    static const char *const names[] = {OWN_CALLS(OWN_CALL_NAME)};
    static void *_Atomic functions[OWN_CALL_COUNT];
    static _Atomic bool found;
    if (!found) {
        for (int i = 0; i < OWN_CALL_COUNT; i++)
            functions[i] = runtime_look_up(names[i]);
        found = functions[INDEX_OF_rtGetDevice] != NULL; /* or CANN is not loaded yet */
    }
    return functions[call];
}

void *runtime_current_context(void) {
    void *context = NULL;
    return CANN(rtCtxGetCurrent, &context) == CANN_OK ? context : NULL;
}

int runtime_current_device(int32_t *device) {
    return CANN(rtGetDevice, device);
}
