/* Delays a thread's signals and its cancellation, either of which could end a call at any point. */
#ifndef SHIM_INTERRUPTIONS_H
#define SHIM_INTERRUPTIONS_H

/* The two nest. Only the outermost pair makes system calls. */
void interruptions_defer(void);
void interruptions_allow(void);

#endif
