/* Where a test runs programs: a simulated host, and folders that act as its containers. */
#ifndef TEST_ENVIRONMENT_H
#define TEST_ENVIRONMENT_H

#include <sys/types.h>

#include "harness.h"

struct environment {
    const char *root; /* a program's working folder */
    const char *driver, *cann, *preload, *visible_devices;
    bool as_pid_1; /* of a PID namespace of its own */
};

struct result {
    int status;
    const char *output; /* both streams */
};

struct environment host_with(const char *chips);
/* `devices` are the N of its /dev/davinciN, such as "0 3". */
struct environment container_with(const char *devices);

/* Runs `ascend-sim COMMAND --root HOST OPTIONS`. */
struct result ascend_sim(const char *command, const char *options);

/* A command line is split at spaces. Programs of the build run emulated if they must. */
pid_t start_in(struct environment environment, const char *program, const char *arguments,
               const int streams[3]);
struct result run_in(struct environment environment, const char *program, const char *arguments);

bool is_emulated(void);
/* False, with a message, under emulation and where namespaces are forbidden. */
bool can_run_as_pid_1(void);

void make_folders(const char *path);

#endif
