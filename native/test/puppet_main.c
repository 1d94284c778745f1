/*
 * puppet linked|local|handle: a process that makes whatever DCMI or CANN call it is sent. The
 * argument says how it binds them: as a linked program, as a library that was opened locally (a
 * Python extension), or through a dlopen handle.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "message.h"

typedef int function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static const char *binding;
static struct message message;

static function *bind_to(const char *name) {
    const char *file = strncmp(name, "dcmi_", 5) == 0 ? "libdcmi.so" : "libascendcl.so";
    static _Thread_local void *library; /* never closed */
    library = dlopen(file, RTLD_NOW | (strcmp(binding, "linked") ? RTLD_LOCAL : RTLD_GLOBAL));
    void *found = library && strcmp(binding, "handle") ? dlsym(RTLD_DEFAULT, name) : NULL;
    if (library && !found)
        found = dlsym(library, name);
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return found;
}

static void *fill_in_thread(void *blocks) {
    function *allocate = bind_to("aclrtMallocAlign32");
    void *address;
    if (bind_to("aclrtSetDevice")(0, 0, 0, 0, 0, 0) == 0)
        while (allocate((uintptr_t)&address, message.arguments[0], 0, 0, 0, 0) == 0)
            ++*(_Atomic int *)blocks;
    return NULL;
}

/* Allocates blocks of one size from two threads until refused, and says how many it got. */
static int fill(void) {
    _Atomic int blocks = 0;
    pthread_t other;
    if (pthread_create(&other, NULL, fill_in_thread, &blocks) != 0)
        return -1;
    fill_in_thread(&blocks);
    pthread_join(other, NULL);
    return blocks;
}

/* The child answers from now on. When it has ended, the parent answers its last message. */
static int fork_and_wait(void) {
    pid_t child = fork();
    return child > 0 ? waitpid(child, NULL, 0) != child : child;
}

static int fork_an_idler(void) {
    pid_t child = fork();
    while (child == 0)
        pause();
    return child < 0;
}

static int close_the_rest(void) {
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    return 0;
}

static bool asks(const char *name) {
    return strcmp(message.function, name) == 0;
}

static int obey(void) {
    const uint64_t *word = message.arguments;
    if (asks("fill"))
        return fill();
    if (asks("fork_and_wait"))
        return fork_and_wait();
    if (asks("fork_an_idler"))
        return fork_an_idler();
    if (asks("close_the_rest"))
        return close_the_rest();
    if (asks("become_cat"))
        return execle("/bin/cat", "cat", NULL, (char *[]){NULL});
    if (asks("end"))
        _exit(0);
    return bind_to(message.function)(word[0], word[1], word[2], word[3], word[4], word[5]);
}

int main(int argc, char **argv) {
    binding = argv[argc - 1];
    while (read(STDIN_FILENO, &message, sizeof message) == sizeof message) {
        move_scratch(&message, message.scratch);
        message.result = obey();
        if (write(STDOUT_FILENO, &message, sizeof message) != sizeof message)
            return 1;
    }
    return 0;
}
