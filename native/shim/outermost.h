/*
 * Marks a thread as inside a hook. One call can pass several hooks, depending on the CANN version,
 * and only the outermost acts. The call may never return: the program can leave it by longjmp, an
 * exception or cancellation. The mark is then removed, and what the call held is released.
 */
#ifndef SHIM_OUTERMOST_H
#define SHIM_OUTERMOST_H

#include <pthread.h>

#include "thread_local.h"

/* Unlike pthread_cleanup_push, these register a handler that glibc also runs on longjmp. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

extern THREAD_LOCAL struct _pthread_cleanup_buffer *outermost_call; /* NULL outside a hook */

void outermost_abandon(void *unused);

/*
 * The directive makes the unwinder call outermost_unwind when an exception passes the hook. The
 * compiler's own cleanups would need libgcc_s, which an image may lack.
 */
static inline __attribute__((always_inline)) void
outermost_begin(struct _pthread_cleanup_buffer *call) {
    __asm__(".cfi_personality 0x1b, outermost_unwind");
    _pthread_cleanup_push(call, outermost_abandon, NULL);
    outermost_call = call;
}

static inline void outermost_end(struct _pthread_cleanup_buffer *call) {
    outermost_call = NULL;
    _pthread_cleanup_pop(call, 0);
}

#endif
