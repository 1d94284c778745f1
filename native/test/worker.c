#include "worker.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cann/types.h"

static uint64_t scratch_words[SCRATCH_WORDS];

void *scratch(size_t size) {
    static size_t used;
    uint64_t *start = scratch_words + used;
    used += (size + 7) / 8;
    CHECK(used <= SCRATCH_WORDS);
    return start;
}

struct worker worker_bound(struct environment environment, const char *binding) {
    static int count;
    const char *log = text("worker%d.log", count++);
    int to[2], from[2], errors = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    CHECK_EQ(pipe2(to, O_CLOEXEC), 0);
    CHECK_EQ(pipe2(from, O_CLOEXEC), 0);
    pid_t pid = start_in(environment, text("%s/test/worker", build), binding,
                         (int[]){to[0], from[1], errors});
    close(to[0]);
    close(from[1]);
    close(errors);
    return (struct worker){pid, to[1], from[0], log};
}

struct worker worker_in(struct environment environment) {
    return worker_bound(environment, "linked");
}

void worker_kill(struct worker worker) {
    CHECK_EQ(kill(worker.pid, SIGKILL), 0);
    CHECK_EQ(waitpid(worker.pid, NULL, 0), worker.pid);
}

const char *worker_log(struct worker worker) {
    return read_file(worker.log, NULL);
}

void worker_send(struct worker worker, const char *function, const uint64_t arguments[ARGUMENTS]) {
    struct message message = {.scratch_address = (uintptr_t)scratch_words};
    snprintf(message.function, sizeof message.function, "%s", function);
    memcpy(message.arguments, arguments, sizeof message.arguments);
    memcpy(message.scratch, scratch_words, sizeof message.scratch);
    CHECK_EQ(write(worker.to, &message, sizeof message), sizeof message);
}

int worker_receive(struct worker worker) {
    struct message message;
    bool answered = read(worker.from, &message, sizeof message) == sizeof message;
    if (!answered)
        fputs(worker_log(worker), stderr);
    CHECK(answered);
    move_scratch(&message, scratch_words);
    memcpy(scratch_words, message.scratch, sizeof scratch_words);
    return (int)message.result;
}

struct worker manager_of(struct environment host) {
    struct worker worker = worker_in(host);
    MUST(worker, "dcmi_init");
    return worker;
}

struct worker worker_on_device_0(struct environment environment) {
    struct worker worker = worker_in(environment);
    MUST(worker, "aclrtSetDevice", 0);
    return worker;
}

static int64_t *two_words(void) {
    static int64_t *words;
    return words ? words : (words = scratch(2 * sizeof *words));
}

int allocate(struct worker worker, int64_t bytes) {
    return CALL(worker, "aclrtMallocAlign32", two_words(), bytes, POLICY_HUGE_FIRST);
}

void *new_stream(struct worker worker) {
    MUST(worker, "aclrtCreateStream", two_words());
    return (void *)two_words()[0];
}

void send_kernel(struct worker worker, void *stream, uint64_t length_us) {
    two_words()[1] = (int64_t)length_us;
    SEND(worker, "aclrtLaunchKernelV2", two_words(), 1, two_words() + 1, 8, NULL, stream);
}

void run_kernel(struct worker worker, void *stream, uint64_t length_us) {
    send_kernel(worker, stream, length_us);
    CHECK_EQ(worker_receive(worker), 0);
}

int64_t free_memory(struct worker worker) {
    MUST(worker, "aclrtGetMemInfo", KIND_HBM, two_words(), two_words() + 1);
    return two_words()[0];
}

int64_t total_memory(struct worker worker) {
    free_memory(worker);
    return two_words()[1];
}
