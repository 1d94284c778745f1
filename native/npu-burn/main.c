/* npu-burn: allocates on every visible device, keeps each busy, and prints one JSON line. */
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cann/acl.h"
#include "load.h"
#include "options.h"
#include "peaks.h"
#include "termination.h"

enum { MAX_DEVICES = 64 };
/* For --fill. The smoke test's probe.py has the same figures. */
enum { LARGEST_PIECE = 256 << 20, SMALLEST_PIECE = 16 << 20, MAX_PIECES = 4096 };
enum { MARK = 0xC7, SAMPLE_BYTES = 4096 };

struct run {
    pthread_t thread;
    int32_t device;
    int error;
    size_t total_bytes, free_bytes, usable_bytes, marked_bytes;
    double busy;
};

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
        TRY(load_run(run->device, options.seconds, &run->busy));
    return aclrtGetMemInfo(KIND_HBM, &run->free_bytes, &run->total_bytes);
}

/* Keeps device 0 busy until the process is killed. */
static int burn_forever(struct run *run) {
    TRY(aclrtSetDevice(run->device));
    return load_run(run->device, HUGE_VAL, &run->busy);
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

static pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument) != 0) {
        fputs("npu-burn: cannot start a thread; raise the process limit\n", stderr);
        _exit(1);
    }
    return thread;
}

int main(int argc, char **argv) {
    options_parse(argv + (argc > 0));
    if (options.peak_bytes > 0)
        peaks_prepare();
    /* Only this thread takes the signal that ends --hold. */
    sigset_t stop, usual;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    bool handles_term = termination_prepare();
    if (handles_term) {
        pthread_sigmask(SIG_BLOCK, &stop, &usual);
        pthread_detach(start_thread(termination_run, NULL));
        pthread_sigmask(SIG_SETMASK, &usual, NULL);
    } else {
        sigaddset(&stop, SIGTERM);
    }

    static struct run runs[MAX_DEVICES];
    uint32_t devices = 0;
    int error = aclInit(NULL);
    if (error == 0)
        error = aclrtGetDeviceCount(&devices);
    if (devices > MAX_DEVICES)
        devices = MAX_DEVICES;
    for (uint32_t i = 0; i < devices; i++) {
        runs[i].device = (int32_t)i;
        runs[i].thread = start_thread(device_thread, &runs[i]);
    }
    double busy = 0;
    for (uint32_t i = 0; i < devices; i++) {
        pthread_join(runs[i].thread, NULL);
        error = error ? error : runs[i].error;
        busy += runs[i].busy / devices;
    }

    /* Blocked before the line is printed, so that a signal sent in answer to it is not lost. */
    bool hold = options.hold && !options.forever && error == 0;
    if (hold)
        pthread_sigmask(SIG_BLOCK, &stop, NULL);
    print_result(&runs[0], devices, error, busy);
    if (options.peak_bytes > 0 && error == 0)
        pthread_detach(start_thread(peaks_run, NULL));
    if (options.forever && error == 0)
        error = burn_forever(&runs[0]);
    int received;
    if (hold)
        sigwait(&stop, &received);
    termination_await();
    return error != 0;
}
