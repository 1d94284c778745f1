/* Generates an exported function from each row of hooks.def. */
#include "cann/acl.h"
#include "cann/rt.h"
#include "hook_action.h"
#include "launches.h"
#include "runtime.h"

/* One call can pass several hooks, depending on the CANN version. Only the outermost acts. */
static _Thread_local bool in_hook __attribute__((tls_model("initial-exec")));

/* clang-format off */
#define HOOK(name, parameters, arguments, before)                       \
    __attribute__((flatten)) int name parameters {                                               \
        static void *_Atomic cache;                                     \
        int (*real) parameters = runtime_function(&cache, #name);       \
        if (!real)                                                      \
            return CANN_NOT_SUPPORTED;                                  \
        if (in_hook)                                              \
            return real arguments;                                      \
        in_hook = true;                                           \
        struct hook_action action = before;                                      \
        int code = action.refusal;                                        \
        if (code == CANN_OK) {                                          \
            code = real arguments;                                      \
            if (action.finish)                                            \
                action.finish(&action, code == CANN_OK);                    \
        }                                                               \
        in_hook = false;                                          \
        return code;                                                    \
    }
/* clang-format on */

#include "hooks.def"
