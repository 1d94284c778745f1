/* Counts the fcntl calls that the shim makes in a worker, from the first call of shim_fcntl_calls.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic bool counting;
static _Atomic int calls;

int fcntl(int fd, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    Dl_info caller;
    if (counting && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libascend_dra_shim"))
        calls++;
    return (int)syscall(SYS_fcntl, fd, command, argument);
}

int shim_fcntl_calls(void) {
    counting = true;
    return calls;
}
