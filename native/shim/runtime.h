/* The real CANN runtime, behind the hooks. */
#ifndef SHIM_RUNTIME_H
#define SHIM_RUNTIME_H

#include <stdint.h>

/* The function that a hook stands in for, or NULL if this CANN has none. */
void *runtime_function(void *_Atomic *cache, const char *name);

/* The device that a call without a device id acts on. Returns a CANN code. */
int runtime_current_device(int32_t *device);
void runtime_note_default_device(int32_t device);

#endif
