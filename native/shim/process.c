#include "process.h"

#include <pthread.h>
#include <stdatomic.h>

#include "references.h"
#include "termination.h"
#include "thread_local.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_flag watching_forks = ATOMIC_FLAG_INIT;
static void (*fork_callback)(void);
static THREAD_LOCAL int cancel_state;
static THREAD_LOCAL volatile bool holding;

/*
 * A forked child starts with no charge. It must not refund its parent's memory or keep it charged.
 */
static void start_child(void) {
    references_forget_parent();
    container_forget_parent();
    termination_forget_parent();
    if (fork_callback)
        fork_callback();
    process_unlock();
}

void process_lock(void) {
    if (!atomic_flag_test_and_set(&watching_forks))
        pthread_atfork(process_lock, process_unlock, start_child);
    /* File calls are cancellation points, and a cancelled thread would keep the share locked. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    holding = true;
}

void process_set_fork_callback(void (*callback)(void)) {
    fork_callback = callback;
}

void process_unlock(void) {
    holding = false;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
}

/* Signals are not deferred under this lock, because waiting for an account has no time limit. */
void process_abandon(void) {
    if (!holding)
        return;
    container_unlock_accounts();
    process_unlock();
}
