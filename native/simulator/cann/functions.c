/* No device code is ever loaded. A few kernels are built in, and found without a binary. */
#include <stdio.h>
#include <string.h>

#include "runtime.h"

static struct function {
    const char *name;
    int64_t type;
} functions[] = {{"spin", 0}, {"aiv_all_reduce", 2}, {"RunAicpuKernel", FUNCTION_TYPE_AI_CPU}};

enum { FUNCTIONS = sizeof functions / sizeof *functions };

static const struct function *function_of(const void *handle) {
    for (unsigned i = 0; i < FUNCTIONS; i++)
        if (handle == &functions[i])
            return &functions[i];
    return NULL;
}

int rtsFuncGetByName(void *binary, const char *name, void **function) {
    for (unsigned i = 0; !binary && name && function && i < FUNCTIONS; i++) {
        if (strcmp(name, functions[i].name) == 0) {
            *function = &functions[i];
            return CANN_OK;
        }
    }
    return CANN_INVALID_PARAM;
}

int rtsFuncGetName(void *handle, uint32_t size, char *name) {
    const struct function *function = function_of(handle);
    return function && name && snprintf(name, size, "%s", function->name) < (int)size
               ? CANN_OK
               : CANN_INVALID_PARAM;
}

int rtFunctionGetAttribute(void *handle, uint32_t attribute, int64_t *value) {
    const struct function *function = function_of(handle);
    if (!function || attribute != FUNCTION_ATTRIBUTE_TYPE || !value)
        return CANN_INVALID_PARAM;
    *value = function->type;
    return CANN_OK;
}
