#ifndef SHIM_THREAD_LOCAL_H
#define SHIM_THREAD_LOCAL_H

/* The shim is loaded at start-up, so a thread can reach its data without calling the loader. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
