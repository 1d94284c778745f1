/* npu-burn: allocates on every visible device, keeps each busy, and prints one JSON line. */
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cann/acl.h"

/* Two batches stay in flight: the device never idles, and the run ends soon after its time. */
enum { MAX_DEVICES = 64, BATCH_US = 2000, BATCHES_IN_FLIGHT = 2 };
enum { BLOCKS = 64 }; /* enough to take every core of any chip */

#define TRY(call)          \
    do {                   \
        int code = (call); \
        if (code != 0)     \
            return code;   \
    } while (0)

static struct {
    uint64_t bytes, kernel_us;
    double seconds;
    bool hold;
} options = {.kernel_us = 200, .seconds = 5};

struct run {
    pthread_t thread;
    int32_t device;
    int error;
    size_t total_bytes;
    double busy;
};

static _Noreturn void usage(const char *word, const char *problem) {
    fprintf(stderr, "npu-burn: '%s' %s\n", word, problem);
    fputs("usage: npu-burn [--alloc 6Gi] [--kernel-us 200] [--seconds 5] [--hold]\n", stderr);
    exit(2);
}

static double parse_number(const char *text, double least, bool sized) {
    static const char *const suffixes[] = {"", "Ki", "Mi", "Gi", "Ti"};
    char *suffix;
    double number = strtod(text, &suffix);
    for (int i = 0; suffix != text && i < (sized ? 5 : 1); i++, number *= 1024)
        if (strcmp(suffix, suffixes[i]) == 0 && number >= least && number < (sized ? 1e18 : 1e9))
            return number;
    usage(text, sized ? "is not a size; use bytes, Ki, Mi, Gi or Ti" : "is not a usable number");
}

static void parse_options(char **word) {
    for (; *word; word++) {
        if (strcmp(*word, "--hold") == 0)
            options.hold = true;
        else if (word[1] && strcmp(*word, "--alloc") == 0)
            options.bytes = (uint64_t)parse_number(*++word, 0, true);
        else if (word[1] && strcmp(*word, "--kernel-us") == 0)
            options.kernel_us = (uint64_t)parse_number(*++word, 1, false);
        else if (word[1] && strcmp(*word, "--seconds") == 0)
            options.seconds = parse_number(*++word, 0, false);
        else
            usage(*word, "is not an option, or lacks its value");
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int burn(struct run *run) {
    void *kernel, *stream, *batch_done[BATCHES_IN_FLIGHT];
    TRY(aclrtBinaryGetFunction(NULL, "spin", &kernel));
    TRY(aclrtCreateStream(&stream));
    for (int i = 0; i < BATCHES_IN_FLIGHT; i++)
        TRY(aclrtCreateEvent(&batch_done[i]));

    uint64_t launched_us = 0;
    double start = now();
    for (unsigned batch = 0; now() - start < options.seconds; batch++) {
        for (uint64_t end = launched_us + BATCH_US; launched_us < end;
             launched_us += options.kernel_us)
            TRY(aclrtLaunchKernelV2(kernel, BLOCKS, &options.kernel_us, sizeof options.kernel_us,
                                    NULL, stream));
        TRY(aclrtRecordEvent(batch_done[batch % BATCHES_IN_FLIGHT], stream));
        TRY(aclrtSynchronizeEvent(batch_done[(batch + 1) % BATCHES_IN_FLIGHT]));
    }
    TRY(aclrtSynchronizeStream(stream));
    run->busy = (double)launched_us / 1e6 / (now() - start);

    for (int i = 0; i < BATCHES_IN_FLIGHT; i++)
        TRY(aclrtDestroyEvent(batch_done[i]));
    return aclrtDestroyStream(stream);
}

/* The device and its memory are kept until the process ends. */
static int use_device(struct run *run) {
    size_t free_bytes;
    void *memory;
    TRY(aclrtSetDevice(run->device));
    TRY(aclrtGetMemInfo(KIND_HBM, &free_bytes, &run->total_bytes));
    if (options.bytes > 0)
        TRY(aclrtMallocAlign32(&memory, options.bytes, POLICY_HUGE_FIRST));
    return options.seconds > 0 ? burn(run) : 0;
}

static void *device_thread(void *argument) {
    struct run *run = argument;
    run->error = use_device(run);
    return NULL;
}

int main(int argc, char **argv) {
    parse_options(argv + (argc > 0));

    static struct run runs[MAX_DEVICES];
    uint32_t devices = 0;
    int error = aclInit(NULL);
    if (error == 0)
        error = aclrtGetDeviceCount(&devices);
    if (devices > MAX_DEVICES)
        devices = MAX_DEVICES;
    for (uint32_t i = 0; i < devices; i++) {
        runs[i].device = (int32_t)i;
        if (pthread_create(&runs[i].thread, NULL, device_thread, &runs[i]) != 0) {
            fputs("npu-burn: cannot start a thread; raise the process limit\n", stderr);
            return 1;
        }
    }
    double busy = 0;
    for (uint32_t i = 0; i < devices; i++) {
        pthread_join(runs[i].thread, NULL);
        error = error ? error : runs[i].error;
        busy += runs[i].busy / devices;
    }

    /* Blocked before the line is printed, so that a signal sent in answer to it is not lost. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    bool hold = options.hold && error == 0;
    if (hold)
        pthread_sigmask(SIG_BLOCK, &stop, NULL);
    printf("{\"devices\":%" PRIu32 ",\"totalBytes\":%zu,\"error\":%d,\"busy\":%.4f}\n", devices,
           runs[0].total_bytes, error, busy);
    fflush(stdout);
    int received;
    if (hold)
        sigwait(&stop, &received);
    return error != 0;
}
