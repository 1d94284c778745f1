/* The dynamic loader, behind the shim's own dlsym. Each result is NULL in a program without libdl.
 */
#ifndef SHIM_LOADER_H
#define SHIM_LOADER_H

typedef void *dlsym_function(void *library, const char *name);

dlsym_function *loader_dlsym(void);
/* The next definition after the shim's, in the global scope. */
void *loader_next(const char *name);
/* A symbol of a library that is already loaded. The library then stays loaded. */
void *loader_symbol(const char *file, const char *name);

#endif
