#include "load.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cann/acl.h"
#include "events.h"
#include "options.h"

/* Two batches stay in flight: the device never idles, and the run ends soon after its time. */
enum { BATCH_US = 2000, BATCHES_IN_FLIGHT = 2 };
enum { BLOCKS = 64 }; /* enough to take every core of any chip */
enum { REQUESTS_PER_LINE = 1024 };

struct load {
    int32_t device;
    void *kernel, *stream;
    double end, reported_at;
    uint64_t launched_us, reported_us;
    unsigned requests;
    double latencies[REQUESTS_PER_LINE];
};

static int launch(struct load *load) {
    load->launched_us += options.kernel_us;
    return aclrtLaunchKernelV2(load->kernel, options.cores ? options.cores : BLOCKS,
                               &options.kernel_us, sizeof options.kernel_us, NULL, load->stream);
}

static void report(struct load *load) {
    double time = now();
    event_begin(options.duty > 0 ? "requests" : "progress", wall_clock());
    printf(",\"device\":%" PRId32 ",\"seconds\":%.6f,\"workUs\":%" PRIu64, load->device,
           time - load->reported_at, load->launched_us - load->reported_us);
    if (options.duty > 0) {
        fputs(",\"latenciesUs\":[", stdout);
        for (unsigned i = 0; i < load->requests; i++)
            printf("%s%.0f", i ? "," : "", load->latencies[i] * 1e6);
        putchar(']');
    }
    event_end();
    load->reported_at = time;
    load->reported_us = load->launched_us;
    load->requests = 0;
}

static int saturate(struct load *load) {
    void *batch_done[BATCHES_IN_FLIGHT];
    for (int i = 0; i < BATCHES_IN_FLIGHT; i++)
        TRY(aclrtCreateEvent(&batch_done[i]));
    for (unsigned batch = 0; now() < load->end; batch++) {
        for (uint64_t end = load->launched_us + BATCH_US; load->launched_us < end;)
            TRY(launch(load));
        TRY(aclrtRecordEvent(batch_done[batch % BATCHES_IN_FLIGHT], load->stream));
        TRY(aclrtSynchronizeEvent(batch_done[(batch + 1) % BATCHES_IN_FLIGHT]));
        if (options.progress && now() >= load->reported_at + 1)
            report(load);
    }
    TRY(aclrtSynchronizeStream(load->stream));
    for (int i = 0; i < BATCHES_IN_FLIGHT; i++)
        TRY(aclrtDestroyEvent(batch_done[i]));
    return 0;
}

/* Arrivals do not depend on the answers, so a latency includes the wait behind earlier requests. */
static int serve(struct load *load) {
    unsigned short state[3] = {0x330E, (unsigned short)options.seed,
                               (unsigned short)(options.seed >> 16)};
    double mean_gap = (double)(options.request_kernels * options.kernel_us) / 1e4 / options.duty;
    for (double arrival = now(); now() < load->end;) {
        arrival -= mean_gap * log(1 - erand48(state));
        while (load->reported_at + 1 < fmin(fmax(arrival, now()), load->end)) {
            sleep_until(load->reported_at + 1);
            report(load);
        }
        sleep_until(fmin(arrival, load->end));
        if (arrival >= load->end)
            break;
        for (uint64_t i = 0; i < options.request_kernels; i++)
            TRY(launch(load));
        TRY(aclrtSynchronizeStream(load->stream));
        load->latencies[load->requests++] = now() - arrival;
        if (load->requests == REQUESTS_PER_LINE)
            report(load);
    }
    return 0;
}

int load_run(int32_t device, double seconds, double *busy) {
    struct load load = {.device = device};
    TRY(aclrtBinaryGetFunction(NULL, "spin", &load.kernel));
    TRY(aclrtCreateStream(&load.stream));
    double start = load.reported_at = now();
    load.end = start + seconds;
    TRY(options.duty > 0 ? serve(&load) : saturate(&load));
    *busy = (double)load.launched_us / 1e6 / (now() - start);
    if (options.duty > 0 || options.progress)
        report(&load);
    return aclrtDestroyStream(load.stream);
}
