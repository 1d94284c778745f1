/* Generates an exported function, and one for look-ups by handle, from each row of hooks.def. */
#include "hooks.h"

#include <string.h>

#include "cann/acl.h"
#include "cann/rt.h"
#include "collectives.h"
#include "hook_action.h"
#include "launches.h"
#include "outermost.h"
#include "runtime.h"

static int not_supported(const char *name) {
    return name[0] == 'd' ? DCMI_ERR_CODE_NOT_SUPPORT : CANN_NOT_SUPPORTED;
}

/* clang-format off */
#define AROUND_REAL(arguments, before)                 \
    if (outermost_call)                                \
        return real arguments;                         \
    struct _pthread_cleanup_buffer call;               \
    outermost_begin(&call);                            \
    struct hook_action action = before;                \
    int code = action.refusal;                         \
    if (code == CANN_OK) {                             \
        do                                             \
            code = real arguments;                     \
        while (code != CANN_OK && action.retry &&      \
               action.retry(&action, code));           \
        if (action.finish)                             \
            action.finish(&action, code == CANN_OK);   \
    }                                                  \
    outermost_end(&call);                              \
    return action.refusal ? action.refusal : code

#define HOOK(name, parameters, arguments, before)                 \
    __attribute__((flatten)) int name parameters {                \
        static void *_Atomic cache;                               \
        int (*real) parameters = runtime_function(&cache, #name); \
        if (!real)                                                \
            return not_supported(#name);                          \
        AROUND_REAL(arguments, before);                           \
    }                                                             \
    static void *_Atomic real_##name;                             \
    static int by_handle_##name parameters {                      \
        int (*real) parameters = real_##name;                     \
        AROUND_REAL(arguments, before);                           \
    }
#include "hooks.def"
#undef HOOK

static const struct {
    const char *name;
    void *hook, *_Atomic *real;
} by_handle[] = {
#define HOOK(name, parameters, arguments, before) {#name, by_handle_##name, &real_##name},
#include "hooks.def"
};
/* clang-format on */

void *hook_for_handle(const char *name, void *real) {
    for (size_t i = 0; i < sizeof by_handle / sizeof *by_handle; i++) {
        if (strcmp(by_handle[i].name, name) == 0) {
            *by_handle[i].real = real;
            return by_handle[i].hook;
        }
    }
    return NULL;
}
