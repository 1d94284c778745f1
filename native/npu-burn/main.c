/* npu-burn: allocates on every visible device, keeps each busy, and prints one JSON line. */
#include <inttypes.h>
#include <math.h>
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
/* For --fill. The smoke test's probe.py has the same figures. */
enum { LARGEST_PIECE = 256 << 20, SMALLEST_PIECE = 16 << 20, MAX_PIECES = 4096 };
enum { MARK = 0xC7, SAMPLE_BYTES = 4096 };

#define TRY(call)          \
    do {                   \
        int code = (call); \
        if (code != 0)     \
            return code;   \
    } while (0)

static struct {
    uint64_t bytes, kernel_us;
    uint32_t cores; /* 0 for all */
    double seconds;
    bool hold, fill, forever;
} options = {.kernel_us = 200, .seconds = 5};

struct run {
    pthread_t thread;
    int32_t device;
    int error;
    size_t total_bytes, free_bytes, usable_bytes, marked_bytes;
    double busy;
};

static _Noreturn void usage(const char *word, const char *problem) {
    fprintf(stderr, "npu-burn: '%s' %s\n", word, problem);
    fputs("usage: npu-burn [--alloc 6Gi] [--kernel-us 200] [--seconds 5] [--cores N]\n"
          "                [--fill] [--hold] [--forever]\n",
          stderr);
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
        else if (strcmp(*word, "--fill") == 0)
            options.fill = true;
        else if (strcmp(*word, "--forever") == 0)
            options.forever = true;
        else if (word[1] && strcmp(*word, "--cores") == 0)
            options.cores = (uint32_t)parse_number(*++word, 1, false);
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

    uint32_t blocks = options.cores ? options.cores : BLOCKS;
    uint64_t launched_us = 0;
    double start = now();
    for (unsigned batch = 0; now() - start < options.seconds; batch++) {
        for (uint64_t end = launched_us + BATCH_US; launched_us < end;
             launched_us += options.kernel_us)
            TRY(aclrtLaunchKernelV2(kernel, blocks, &options.kernel_us, sizeof options.kernel_us,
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

/* Adds the piece's size to *sum if it starts with the mark. */
static int count_marked(const void *piece, size_t size, size_t *sum) {
    uint8_t sample[SAMPLE_BYTES], marks[SAMPLE_BYTES];
    memset(marks, MARK, sizeof marks);
    TRY(aclrtMemcpy(sample, sizeof sample, piece, sizeof sample, COPY_DEVICE_TO_HOST));
    *sum += memcmp(sample, marks, sizeof marks) == 0 ? size : 0;
    return 0;
}

/* Takes all the memory, counts what an earlier run has marked, and leaves its own mark. */
static int fill(struct run *run) {
    void *pieces[MAX_PIECES];
    size_t sizes[MAX_PIECES], count = 0;
    for (size_t size = LARGEST_PIECE; size >= SMALLEST_PIECE && count < MAX_PIECES;) {
        int refusal = aclrtMallocAlign32(&pieces[count], size, POLICY_HUGE_FIRST);
        if (refusal == 0)
            sizes[count++] = size;
        else if (refusal == CANN_NO_MEMORY)
            size /= 2;
        else
            return refusal;
    }
    for (size_t i = 0; i < count; i++)
        TRY(count_marked(pieces[i], sizes[i], &run->marked_bytes));
    for (size_t i = 0; i < count; i++) {
        TRY(aclrtMemset(pieces[i], sizes[i], MARK, sizes[i]));
        TRY(count_marked(pieces[i], sizes[i], &run->usable_bytes));
    }
    return 0;
}

/* The device and its memory are kept until the process ends. */
static int use_device(struct run *run) {
    void *memory;
    TRY(aclrtSetDevice(run->device));
    TRY(aclrtGetMemInfo(KIND_HBM, &run->free_bytes, &run->total_bytes));
    if (options.bytes > 0)
        TRY(aclrtMallocAlign32(&memory, options.bytes, POLICY_HUGE_FIRST));
    if (options.fill)
        TRY(fill(run));
    if (options.seconds > 0)
        TRY(burn(run));
    return aclrtGetMemInfo(KIND_HBM, &run->free_bytes, &run->total_bytes);
}

/* Keeps device 0 busy until the process is killed. */
static int burn_forever(struct run *run) {
    TRY(aclrtSetDevice(run->device));
    options.seconds = HUGE_VAL;
    return burn(run);
}

static void print_result(const struct run *first, uint32_t devices, int error, double busy) {
    printf("{\"devices\":%" PRIu32 ",\"totalBytes\":%zu,\"error\":%d,\"freeBytes\":%zu,"
           "\"heldBytes\":%" PRIu64 ",\"usableBytes\":%zu,\"markedBytes\":%zu,"
           "\"cores\":%" PRIu32 ",\"busy\":%.4f}\n",
           devices, first->total_bytes, error, first->free_bytes,
           error ? 0 : options.bytes + first->usable_bytes, first->usable_bytes,
           first->marked_bytes, options.cores, busy);
    fflush(stdout);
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
    bool hold = options.hold && !options.forever && error == 0;
    if (hold)
        pthread_sigmask(SIG_BLOCK, &stop, NULL);
    print_result(&runs[0], devices, error, busy);
    if (options.forever && error == 0)
        error = burn_forever(&runs[0]);
    int received;
    if (hold)
        sigwait(&stop, &received);
    return error != 0;
}
