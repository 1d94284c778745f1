#include "loader.h"

#include <dlfcn.h>
#include <stddef.h>

/* A program that has loaded CANN has these, and any other must start without them. */
#pragma weak dlopen
#pragma weak dlvsym

#ifdef __aarch64__
#define FIRST_GLIBC "GLIBC_2.17"
#else
#define FIRST_GLIBC "GLIBC_2.2.5"
#endif

dlsym_function *loader_dlsym(void) {
    static dlsym_function *_Atomic real;
    if (!real && dlvsym)
        real = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return real;
}

void *loader_next(const char *name) {
    dlsym_function *real = loader_dlsym();
    void *volatile symbol = real ? real(RTLD_NEXT, name) : NULL; /* not a tail call */
    return symbol;
}

void *loader_symbol(const char *file, const char *name) {
    void *library = dlopen ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? loader_dlsym()(library, name) : NULL;
}
