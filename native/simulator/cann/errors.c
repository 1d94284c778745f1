/* The thread's last error, which frameworks report in place of the code that a call returned. */
#include <stdio.h>

#include "runtime.h"

static _Thread_local int last_error;

int report_error(const char *function, int code) {
    if (code != CANN_OK) {
        fprintf(stderr, "[ERROR] RUNTIME: %s failed with %d\n", function, code);
        last_error = code;
    }
    return code;
}

int rtPeekAtLastError(uint32_t level) {
    return level == 0 ? last_error : CANN_INVALID_PARAM;
}

int rtGetLastError(uint32_t level) {
    int code = rtPeekAtLastError(level);
    if (level == 0)
        last_error = CANN_OK;
    return code;
}
