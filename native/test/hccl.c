/* Stands for HCCL, whose task graphs the shim tells from others by the library that launches them.
 */
#include "cann/rt.h"

#include <dlfcn.h>

int aclLaunchAsHccl(void *stream);

int aclLaunchAsHccl(void *stream) {
    __typeof__(rtFftsPlusTaskLaunch) *launch = dlsym(RTLD_DEFAULT, "rtFftsPlusTaskLaunch");
    volatile int code = launch(NULL, stream); /* a tail call would hide the caller */
    return code;
}
