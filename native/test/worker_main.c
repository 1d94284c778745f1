/*
 * worker linked|local|handle: a process that makes each DCMI or CANN call that it is sent. The
 * argument says how it binds the functions: as a linked program, as a library that was opened
 * locally (a Python extension), or through a dlopen handle.
 */
#include <dlfcn.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include "message.h"

typedef int function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                     uint64_t, uint64_t, uint64_t, uint64_t);

static const char *binding;
static struct message message;

static function *bind_to(const char *name) {
    const char *file = strncmp(name, "dcmi", 4) == 0 ? "libdcmi.so"
                       : strstr(name, "Hccl")        ? "libhccl.so"
                                                     : "libascendcl.so";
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

static int call(function *callee, const uint64_t word[ARGUMENTS]) {
    return callee(word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7], word[8],
                  word[9], word[10], word[11]);
}

static void *repeat_in_thread(void *successes) {
    function *callee = bind_to((const char *)message.arguments[0]);
    uint64_t word[ARGUMENTS] = {0}, out;
    for (int i = 2; i < ARGUMENTS; i++)
        word[i - 2] = message.arguments[i] == OWN_WORD ? (uintptr_t)&out : message.arguments[i];
    if (call(bind_to("aclrtSetDevice"), (uint64_t[ARGUMENTS]){0}) == 0)
        for (uint64_t i = 0; i < message.arguments[1] && call(callee, word) == 0; i++)
            ++*(_Atomic int *)successes;
    return NULL;
}

/* repeat NAME TIMES ARGUMENT...: from each of two threads, until refused. Counts the successes. */
static int repeat(void) {
    _Atomic int successes = 0;
    pthread_t other;
    if (pthread_create(&other, NULL, repeat_in_thread, &successes) != 0)
        return -1;
    repeat_in_thread(&successes);
    pthread_join(other, NULL);
    return successes;
}

static pthread_t background;
static struct {
    function *callee;
    uint64_t word[ARGUMENTS], out;
    int result;
} background_call;

static void *call_in_background(void *unused) {
    call(bind_to("aclrtSetDevice"), (uint64_t[ARGUMENTS]){0});
    background_call.result = call(background_call.callee, background_call.word);
    return unused;
}

/* in_background NAME ARGUMENT...: from another thread. join_background gives the result. */
static int in_background(void) {
    background_call.callee = bind_to((const char *)message.arguments[0]);
    for (int i = 1; i < ARGUMENTS; i++)
        background_call.word[i - 1] = message.arguments[i] == OWN_WORD
                                          ? (uintptr_t)&background_call.out
                                          : message.arguments[i];
    return pthread_create(&background, NULL, call_in_background, NULL);
}

static int threads_awake(void) {
    glob_t threads = {0};
    int awake = 0;
    glob("/proc/self/task/*/stat", 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char state = 'S';
        FILE *file = fopen(threads.gl_pathv[i], "re");
        if (file) {
            awake += fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && state != 'S';
            fclose(file);
        }
    }
    globfree(&threads);
    return awake;
}

/*
 * Unlike the C library's allocator, that of gcc 12's sanitizers stays locked in a child if another
 * thread, such as one that is just starting, was in it.
 */
static pid_t fork_while_others_sleep(void) {
    while (threads_awake() > 1)
        poll(NULL, 0, 1);
    return fork();
}

/* The child answers from now on. When it has ended, the parent answers its last message. */
static int fork_and_wait(void) {
    pid_t child = fork_while_others_sleep();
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

static sigjmp_buf jump_target;
static void *catch_target[5];

static void jump(int number) {
    siglongjmp(jump_target, number);
}

static _Unwind_Reason_Code stop_at_catcher(int version, _Unwind_Action actions,
                                           _Unwind_Exception_Class class,
                                           struct _Unwind_Exception *exception,
                                           struct _Unwind_Context *context, void *frame) {
    (void)version, (void)actions, (void)class, (void)exception;
    if (_Unwind_GetCFA(context) > (uintptr_t)frame)
        __builtin_longjmp(catch_target, 1); /* which glibc does not see */
    return _URC_NO_REASON;
}

static void *catcher;

/* Unwinds the stack as a C++ exception does. */
static void throw(int number) {
    static struct _Unwind_Exception exception;
    (void)number;
    _Unwind_ForcedUnwind(&exception, stop_at_catcher, catcher);
}

/* SIGUSR1 ends the call with siglongjmp, and SIGUSR2 with an exception. */
static int call_until_signal(function *callee) {
    static bool installed;
    if (!installed) {
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump}, NULL);
        sigaction(SIGUSR2, &(struct sigaction){.sa_handler = throw, .sa_flags = SA_NODEFER}, NULL);
    }
    installed = true;
    catcher = __builtin_frame_address(0);
    if (sigsetjmp(jump_target, 1) != 0)
        return INTERRUPTED;
    if (__builtin_setjmp(catch_target) != 0)
        return INTERRUPTED;
    return call(callee, message.arguments);
}

void answer_and_serve(void);

static int serve_in_constructor(void) {
    static void *library;
    library = dlopen("libconstructor.so", RTLD_NOW);
    return library == NULL;
}

/* What RTLD_NEXT finds depends on who asks. From here it is the first preloaded library. */
static int next_is_first_after_the_program(const char *name) {
    void *next = dlsym(RTLD_NEXT, name);
    return next && next == dlsym(RTLD_DEFAULT, name);
}

/* 1 if the library has the symbol, 0 if not, and -1 if dlerror disagrees. */
static int library_has(const char *file, const char *name) {
    static void *library; /* never closed */
    library = dlopen(file, RTLD_NOW);
    bool found = library && dlsym(library, name);
    return found == !dlerror() ? found : -1;
}

static bool is_command(const char *name) {
    return strcmp(message.function, name) == 0;
}

static int dispatch(void) {
    if (is_command("repeat"))
        return repeat();
    if (is_command("in_background"))
        return in_background();
    if (is_command("join_background"))
        return pthread_join(background, NULL) == 0 ? background_call.result : -1;
    if (is_command("fork_and_wait"))
        return fork_and_wait();
    if (is_command("fork_an_idler"))
        return fork_an_idler();
    if (is_command("close_the_rest"))
        return close_the_rest();
    if (is_command("become_cat"))
        return execle("/bin/cat", "cat", NULL, (char *[]){NULL});
    if (is_command("show_devices"))
        return setenv("ASCEND_RT_VISIBLE_DEVICES", (const char *)message.arguments[0], 1);
    if (is_command("serve_in_constructor"))
        return serve_in_constructor();
    if (is_command("pthread_exit"))
        pthread_exit(NULL);
    if (is_command("serve_at_exit"))
        return atexit(answer_and_serve);
    if (is_command("next_is_first"))
        return next_is_first_after_the_program((const char *)message.arguments[0]);
    if (is_command("library_has"))
        return library_has((const char *)message.arguments[0], (const char *)message.arguments[1]);
    if (is_command("end"))
        _exit(0);
    if (is_command("exit"))
        exit(0);
    return call_until_signal(bind_to(message.function));
}

static void answer(void) {
    if (write(STDOUT_FILENO, &message, sizeof message) != sizeof message)
        _exit(1);
}

static void serve(void) {
    while (read(STDIN_FILENO, &message, sizeof message) == sizeof message) {
        move_scratch(&message, message.scratch);
        message.result = dispatch();
        answer();
    }
}

/* For a command that does not return: the later calls are made from wherever it has got to. */
void answer_and_serve(void) {
    message.result = 0;
    answer();
    serve();
}

int main(int argc, char **argv) {
    binding = argv[argc - 1];
    serve();
    return 0;
}
