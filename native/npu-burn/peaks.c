#include "peaks.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "cann/acl.h"
#include "events.h"
#include "options.h"

static sigset_t trigger;

void peaks_prepare(void) {
    sigemptyset(&trigger);
    sigaddset(&trigger, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &trigger, NULL);
}

static void peak(void) {
    static unsigned failures;
    void *memory;
    double wall_start = wall_clock(), start = now();
    int error = aclrtMallocAlign32(&memory, options.peak_bytes, POLICY_HUGE_FIRST);
    double end = now();
    failures += error != 0;
    event_begin("peak", wall_start);
    printf(",\"bytes\":%" PRIu64 ",\"waitMs\":%.3f,\"error\":%d,\"failures\":%u",
           options.peak_bytes, (end - start) * 1e3, error, failures);
    event_end();
    if (error != 0)
        return;
    sleep_until(end + options.peak_seconds);
    aclrtFree(memory);
    event_begin("peakEnd", wall_clock());
    event_end();
}

void *peaks_run(void *unused) {
    aclrtSetDevice(0); /* if it fails, so does each peak */
    double interval = options.peak_every > 0 ? options.peak_every : HUGE_VAL;
    for (double next = now() + interval;;) {
        struct timespec timeout = timespec_of(fmin(fmax(next - now(), 0), 3600));
        bool asked = sigtimedwait(&trigger, NULL, &timeout) == SIGUSR1, due = now() >= next;
        if (due)
            next = now() + interval;
        if (asked || due)
            peak();
    }
    return unused;
}
