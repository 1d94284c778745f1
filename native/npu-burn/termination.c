#include "termination.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "events.h"
#include "options.h"

static sem_t signals;
static _Atomic bool received;

static void note_signal(int number) {
    (void)number;
    received = true;
    sem_post(&signals);
}

bool termination_prepare(void) {
    if (!options.ignore_term && options.save_seconds < 0)
        return false;
    sem_init(&signals, 0, 0);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              NULL);
    return true;
}

static void print(const char *event) {
    event_begin(event, wall_clock());
    event_end();
}

void *termination_run(void *unused) {
    (void)unused;
    for (bool saving = false; !saving;) {
        if (sem_wait(&signals) == 0) {
            print("sigterm");
            saving = !options.ignore_term;
        }
    }
    struct timespec saved_at = timespec_of(wall_clock() + options.save_seconds);
    for (int result; (result = sem_timedwait(&signals, &saved_at)) == 0 || errno == EINTR;)
        if (result == 0)
            print("sigterm");
    print("exit");
    _exit(128 + SIGTERM);
}

void termination_await(void) {
    while (received && !options.ignore_term)
        pause();
}
