#include "puppet.h"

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

struct puppet puppet_bound(struct place place, const char *binding) {
    static int count;
    const char *log = text("puppet%d.log", count++);
    int to[2], from[2], errors = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    CHECK_EQ(pipe2(to, O_CLOEXEC), 0);
    CHECK_EQ(pipe2(from, O_CLOEXEC), 0);
    pid_t pid =
        start_in(place, text("%s/test/puppet", build), binding, (int[]){to[0], from[1], errors});
    close(to[0]);
    close(from[1]);
    close(errors);
    return (struct puppet){pid, to[1], from[0], log};
}

struct puppet puppet_in(struct place place) {
    return puppet_bound(place, "linked");
}

void puppet_kill(struct puppet puppet) {
    CHECK_EQ(kill(puppet.pid, SIGKILL), 0);
    CHECK_EQ(waitpid(puppet.pid, NULL, 0), puppet.pid);
}

const char *puppet_log(struct puppet puppet) {
    return read_file(puppet.log, NULL);
}

void puppet_send(struct puppet puppet, const char *function, const uint64_t arguments[ARGUMENTS]) {
    struct message message = {.scratch_address = (uintptr_t)scratch_words};
    snprintf(message.function, sizeof message.function, "%s", function);
    memcpy(message.arguments, arguments, sizeof message.arguments);
    memcpy(message.scratch, scratch_words, sizeof message.scratch);
    CHECK_EQ(write(puppet.to, &message, sizeof message), sizeof message);
}

int puppet_receive(struct puppet puppet) {
    struct message message;
    bool answered = read(puppet.from, &message, sizeof message) == sizeof message;
    if (!answered)
        fputs(puppet_log(puppet), stderr);
    CHECK(answered);
    move_scratch(&message, scratch_words);
    memcpy(scratch_words, message.scratch, sizeof scratch_words);
    return (int)message.result;
}

struct puppet manager_of(struct place host) {
    struct puppet puppet = puppet_in(host);
    MUST(puppet, "dcmi_init");
    return puppet;
}

struct puppet puppet_on_device_0(struct place place) {
    struct puppet puppet = puppet_in(place);
    MUST(puppet, "aclrtSetDevice", 0);
    return puppet;
}

static int64_t *two_words(void) {
    static int64_t *words;
    return words ? words : (words = scratch(2 * sizeof *words));
}

int allocate(struct puppet puppet, int64_t bytes) {
    return CALL(puppet, "aclrtMallocAlign32", two_words(), bytes, POLICY_HUGE_FIRST);
}

void *new_stream(struct puppet puppet) {
    MUST(puppet, "aclrtCreateStream", two_words());
    return (void *)two_words()[0];
}

void send_kernel(struct puppet puppet, void *stream, uint64_t length_us) {
    two_words()[1] = (int64_t)length_us;
    SEND(puppet, "aclrtLaunchKernelV2", two_words(), 1, two_words() + 1, 8, NULL, stream);
}

void run_kernel(struct puppet puppet, void *stream, uint64_t length_us) {
    send_kernel(puppet, stream, length_us);
    CHECK_EQ(puppet_receive(puppet), 0);
}

int64_t free_memory(struct puppet puppet) {
    MUST(puppet, "aclrtGetMemInfo", KIND_HBM, two_words(), two_words() + 1);
    return two_words()[0];
}

int64_t total_memory(struct puppet puppet) {
    free_memory(puppet);
    return two_words()[1];
}
