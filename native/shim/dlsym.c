/*
 * Hooks the rt functions that a program takes from a handle of libruntime.so, as DVM does. Every
 * other look-up goes to the real dlsym.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "hooks.h"
#include "loader.h"

static void *hook_in(void *library, const char *name) {
    if (library == RTLD_DEFAULT || library == RTLD_NEXT || name[0] != 'r' || name[1] != 't')
        return NULL;
    void *real = loader_symbol("libruntime.so", name);
    return real && real == loader_dlsym()(library, name) ? hook_for_handle(name, real) : NULL;
}

/* The real dlsym searches from its caller, so it must be reached by a tail call; see rules.mk. */
void *dlsym(void *library, const char *name) {
    dlsym_function *real = loader_dlsym();
    if (!real)
        return NULL;
    void *hook = hook_in(library, name);
    return hook ? hook : real(library, name);
}
