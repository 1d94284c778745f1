/* Turns each row of hooks.def into an exported function. */
#include "cann/acl.h"
#include "cann/rt.h"
#include "launches.h"
#include "runtime.h"
#include "step.h"

/* One request can pass several hooks, by a route that depends on the CANN version. The outermost
 * acts. */
static _Thread_local bool inside_a_hook __attribute__((tls_model("initial-exec")));

/* clang-format off */
#define HOOK(name, parameters, arguments, before)                       \
    __attribute__((flatten)) int name parameters {                                               \
        static void *_Atomic cache;                                     \
        int (*real) parameters = runtime_function(&cache, #name);       \
        if (!real)                                                      \
            return CANN_NOT_SUPPORTED;                                  \
        if (inside_a_hook)                                              \
            return real arguments;                                      \
        inside_a_hook = true;                                           \
        struct step step = before;                                      \
        int code = step.refusal;                                        \
        if (code == CANN_OK) {                                          \
            code = real arguments;                                      \
            if (step.finish)                                            \
                step.finish(&step, code == CANN_OK);                    \
        }                                                               \
        inside_a_hook = false;                                          \
        return code;                                                    \
    }
/* clang-format on */

#include "hooks.def"
