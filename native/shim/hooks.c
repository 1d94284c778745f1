/* Generates an exported function from each row of hooks.def. */
#include "cann/acl.h"
#include "cann/rt.h"
#include "hook_action.h"
#include "launches.h"
#include "outermost.h"
#include "runtime.h"

/* clang-format off */
#define HOOK(name, parameters, arguments, before)                 \
    __attribute__((flatten)) int name parameters {                \
        static void *_Atomic cache;                               \
        int (*real) parameters = runtime_function(&cache, #name); \
        if (!real)                                                \
            return CANN_NOT_SUPPORTED;                            \
        if (outermost_call)                                       \
            return real arguments;                                \
        struct _pthread_cleanup_buffer call;                      \
        outermost_begin(&call);                                   \
        struct hook_action action = before;                       \
        int code = action.refusal;                                \
        if (code == CANN_OK) {                                    \
            code = real arguments;                                \
            if (action.finish)                                    \
                action.finish(&action, code == CANN_OK);          \
        }                                                         \
        outermost_end(&call);                                     \
        return action.refusal ? action.refusal : code;            \
    }
/* clang-format on */

#include "hooks.def"
