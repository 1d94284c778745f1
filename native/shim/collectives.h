/*
 * Recognises the calls at which a stream waits instead of computing: for a peer on another chip,
 * for another stream, or for an AI CPU. They are neither blocked nor charged.
 */
#ifndef SHIM_COLLECTIVES_H
#define SHIM_COLLECTIVES_H

#include "hook_action.h"

struct hook_action before_wait(void *stream);
struct hook_action before_peer_wait(void *stream);
struct hook_action before_event_creation(void **out, uint32_t flags);
struct hook_action before_event_destruction(void *event);
struct hook_action before_event_wait(void *stream, void *event);
struct hook_action before_fused(void *stream);
struct hook_action before_typed_cpu_launch(void *stream, uint32_t type);
/* A kernel, unless the function runs on an AI CPU or is one of HCCL's. */
struct hook_action before_function(void *stream, void *function);
/* `caller` is the address that the call returns to. */
struct hook_action before_ffts(void *stream, const void *caller);
struct hook_action before_general_ctrl(const uintptr_t *words, uint32_t count, uint32_t type,
                                       const void *caller);

#endif
