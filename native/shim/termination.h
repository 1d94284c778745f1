/* Ends the process from one of the shim's threads, also if it is PID 1 of its container. */
#ifndef SHIM_TERMINATION_H
#define SHIM_TERMINATION_H

#include <stdbool.h>
#include <stdint.h>

/* Sends SIGTERM, once however many threads call it, and kills the process at the deadline. */
_Noreturn void termination_run(uint64_t deadline);

/* A thread that never ends would keep the process alive after the program's last pthread_exit. */
void termination_add_watcher(void);
void termination_remove_watcher(void);
bool termination_only_watchers_remain(void);

void termination_forget_parent(void);

#endif
