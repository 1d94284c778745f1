#include "environment.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

static const char *absolute(const char *path) {
    return text("%s/%s", getcwd(NULL, 0), path);
}

void make_folders(const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        CHECK(mkdir(text("%.*s", (int)(end - path), path), 0755) == 0 || errno == EEXIST);
    }
}

static char **split_into(char **words, const char *line) {
    char *rest = text("%s", line);
    for (char *word; (word = strtok_r(rest, " ", &rest));)
        *words++ = word;
    return words;
}

/* The user namespace lets any user do this. */
static pid_t fork_into_namespace(void) {
    long flags = CLONE_NEWPID | SIGCHLD, child = syscall(SYS_clone, flags, 0, 0, 0, 0);
    return (pid_t)(child >= 0 ? child : syscall(SYS_clone, flags | CLONE_NEWUSER, 0, 0, 0, 0));
}

bool is_emulated(void) {
    return EMULATOR[0];
}

bool can_run_as_pid_1(void) {
    pid_t child = is_emulated() ? -1 : fork_into_namespace();
    if (child == 0)
        _exit(0);
    if (child < 0)
        fputs("skipped a test that needs a PID namespace\n", stderr);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

pid_t start_in(struct environment environment, const char *program, const char *arguments,
               const int streams[3]) {
    char *words[MAX_WORDS] = {0}, **word = words;
    char *variables[8] = {
        text("PATH=%s", getenv("PATH")),
        text("LD_LIBRARY_PATH=%s:%s/workload/cann-%s/lib64",
             environment.driver ? environment.driver : build, build,
             environment.cann ? environment.cann : "9.2"),
        /* The shim is preloaded ahead of the sanitizer, and leak checks need ptrace. */
        "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0",
        "TSAN_OPTIONS=halt_on_error=1",
    };
    char **variable = variables + 4;
    bool emulated = is_emulated() && program[0] == '/';
    if (emulated)
        word = split_into(word, environment.preload ? EMULATOR " -E" : EMULATOR);
    if (environment.preload)
        *(emulated ? word++ : variable++) = text("LD_PRELOAD=%s", environment.preload);
    if (environment.visible_devices)
        *variable = text("ASCEND_RT_VISIBLE_DEVICES=%s", environment.visible_devices);
    *word++ = text("%s", program);
    split_into(word, arguments);

    pid_t child = environment.as_pid_1 ? fork_into_namespace() : fork();
    CHECK(child >= 0);
    if (child == 0) {
        for (int i = 0; i < 3; i++)
            dup2(streams[i], i);
        if (!environment.root || chdir(environment.root) == 0)
            execvpe(words[0], words, variables);
        _exit(127);
    }
    return child;
}

struct result run_in(struct environment environment, const char *program, const char *arguments) {
    int fd = open("output", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), status;
    CHECK(waitpid(start_in(environment, program, arguments, (int[]){0, fd, fd}), &status, 0) > 0);
    close(fd);
    return (struct result){WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file("output", NULL)};
}

struct result ascend_sim(const char *command, const char *options) {
    return run_in((struct environment){0}, text("%s/simulator/bin/ascend-sim", build),
                  text("%s --root host %s", command, options));
}

struct environment host_with(const char *chips) {
    CHECK_EQ(ascend_sim("install", text("--chips %s", chips)).status, 0);
    const char *libraries = absolute("host/usr/local/Ascend/driver/lib64");
    return (struct environment){.root = absolute("host"),
                                .driver = text("%s/driver:%s/common", libraries, libraries)};
}

struct environment container_with(const char *devices) {
    static int count;
    const char *root = text("container%d", count++);
    make_folders(text("%s/dev", root));
    make_folders(text("%s/usr/lib", root));
    make_folders(text("%s/var/lib", root));
    write_file(text("%s/.ascend-sim-container", root), "");
    CHECK_EQ(symlink(absolute("host/var/lib/ascend-sim"), text("%s/var/lib/ascend-sim", root)), 0);

    glob_t libraries;
    CHECK_EQ(glob("host/usr/local/Ascend/driver/lib64/*/*.so", 0, NULL, &libraries), 0);
    for (char **path = libraries.gl_pathv; *path; path++)
        CHECK_EQ(link(*path, text("%s/usr/lib%s", root, strrchr(*path, '/'))), 0);
    globfree(&libraries);

    char *numbers[MAX_WORDS] = {0};
    split_into(numbers, text("_manager %s", devices));
    for (char **number = numbers; *number; number++)
        write_file(text("%s/dev/davinci%s", root, *number), "");
    return (struct environment){.root = absolute(root),
                                .driver = absolute(text("%s/usr/lib", root))};
}
