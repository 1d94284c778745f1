/* libacl_rt_impl.so from CANN 9.2 on. It calls the bodies by handle, which bypasses all hooks. */
#include <dlfcn.h>

#include "cann/acl.h"

static void *runtime;

__attribute__((constructor)) static void open_runtime(void) {
    runtime = dlopen("libruntime.so", RTLD_LAZY);
}

/* clang-format off */
#define ACL(name, parameters, arguments)                      \
    int name##Impl parameters {                               \
        int (*body) parameters = dlsym(runtime, __func__);    \
        return body ? body arguments : CANN_NOT_SUPPORTED;    \
    }
/* clang-format on */
#include "cann/acl.def"
