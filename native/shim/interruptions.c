#include "interruptions.h"

#include <pthread.h>
#include <signal.h>

#include "thread_local.h"

static THREAD_LOCAL unsigned depth;
static THREAD_LOCAL sigset_t mask;
static THREAD_LOCAL int cancel_state;

void interruptions_defer(void) {
    /* A blocked fault would kill the process without running the program's handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
    if (depth == 0) {
        sigset_t deferred;
        sigfillset(&deferred);
        for (unsigned i = 0; i < sizeof faults / sizeof *faults; i++)
            sigdelset(&deferred, faults[i]);
        pthread_sigmask(SIG_BLOCK, &deferred, &mask);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    }
    depth++;
}

void interruptions_allow(void) {
    if (--depth == 0) {
        pthread_setcancelstate(cancel_state, NULL);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
}
