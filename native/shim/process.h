/* The one lock over this process's state. It is never held across a call into CANN. */
#ifndef SHIM_PROCESS_H
#define SHIM_PROCESS_H

void process_lock(void);
void process_unlock(void);

#endif
