#ifndef SHIM_HOOKS_H
#define SHIM_HOOKS_H

/*
 * A hook that calls `real`, for a program that asked a library's handle for `name`; or NULL if the
 * name has no hook. The exported hook will not do: it calls the next preloaded library, which may
 * be the very one that asks.
 */
void *hook_for_handle(const char *name, void *real);

#endif
