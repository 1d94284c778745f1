#include "termination.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"
#include "key_values.h"

#define POLL (20 * MS)

enum { STATUS_BYTES = 8192, KILLED_BY = 128 };

static _Atomic bool signalled;
static _Atomic unsigned watchers;

/* The files describe the main thread. The text is empty if one cannot be read. */
static const char *read_proc(const char *path, char *text, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

static const char *field_of(const char *status, const char *name) {
    const char *field = strstr(status, name);
    return field ? field + strlen(name) : "";
}

static bool starts_with_number(const char *text, uint64_t expected) {
    uint64_t number;
    return read_number(&text, strchr(text, '\0'), &number) && number == expected;
}

static bool blocks_sigterm(void) {
    enum { DIGITS = 16, DIGIT = DIGITS - 1 - (SIGTERM - 1) / 4, BIT = (SIGTERM - 1) % 4 };
    char status[STATUS_BYTES];
    const char *mask =
        field_of(read_proc("/proc/self/status", status, sizeof status), "\nSigBlk:\t");
    if (strlen(mask) < DIGITS)
        return false;
    unsigned digit = (unsigned char)mask[DIGIT];
    return (digit <= '9' ? digit - '0' : digit - 'a' + 10) >> BIT & 1;
}

static bool has_no_handler(void) {
    struct sigaction action;
    return sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

/* A program may take the signal by sigwait or signalfd. Inside sigwait it does not show as blocked.
 */
static bool would_miss_sigterm(void) {
    char call[32];
    return has_no_handler() && !blocks_sigterm() &&
           !starts_with_number(read_proc("/proc/self/syscall", call, sizeof call),
                               SYS_rt_sigtimedwait) &&
           !blocks_sigterm();
}

/*
 * The kernel drops a signal that PID 1 does not handle, even its own SIGKILL. The check is
 * repeated, because the main thread may have blocked signals only for a moment.
 */
void termination_run(uint64_t deadline) {
    bool first = !atomic_exchange(&signalled, true);
    bool unhandled = first && getpid() == 1 && has_no_handler();
    if (unhandled && would_miss_sigterm())
        _exit(KILLED_BY + SIGTERM);
    if (first)
        kill(getpid(), SIGTERM);
    for (uint64_t now; (now = clock_now()) < deadline;) {
        struct timespec pause = timespec_of(min_u64(deadline - now, POLL));
        nanosleep(&pause, NULL);
        if (unhandled && would_miss_sigterm())
            _exit(KILLED_BY + SIGTERM);
    }
    kill(getpid(), SIGKILL);
    _exit(KILLED_BY + SIGKILL);
}

void termination_add_watcher(void) {
    watchers++;
}

void termination_remove_watcher(void) {
    watchers--;
}

/* A main thread that has ended stays in the count. */
bool termination_only_watchers_remain(void) {
    char status[STATUS_BYTES];
    read_proc("/proc/self/status", status, sizeof status);
    return *field_of(status, "\nState:\t") == 'Z' &&
           starts_with_number(field_of(status, "\nThreads:\t"), watchers + 1);
}

void termination_forget_parent(void) {
    signalled = false;
    watchers = 0;
}
