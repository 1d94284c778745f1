/* The process lock guards the shim's state. It is never held across a call into CANN. */
#ifndef SHIM_PROCESS_H
#define SHIM_PROCESS_H

void process_lock(void);
void process_unlock(void);
/* Releases the lock, and those of the accounts, if this thread has left a call while holding it. */
void process_abandon(void);

/* Sets the one function that a forked child calls before it unlocks. The caller holds the lock. */
void process_set_fork_callback(void (*callback)(void));

#endif
