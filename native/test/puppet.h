/* Drives another process call by call, so that a test decides the order of all events. */
#ifndef TEST_PUPPET_H
#define TEST_PUPPET_H

#include "message.h"
#include "places.h"

struct puppet {
    pid_t pid;
    int to, from;
    const char *log;
};

struct puppet puppet_in(struct place place);
struct puppet puppet_bound(struct place place, const char *binding);
void puppet_kill(struct puppet puppet);
const char *puppet_log(struct puppet puppet);

/* Zeroed memory that travels with each call. Pointer arguments must point into it. */
#define SCRATCH(type) ((type *)scratch(sizeof(type)))
void *scratch(size_t size);

/* CALL(puppet, "function", arguments...) gives the function's result. SEND does not wait for it. */
#define CALL(puppet, ...) (SEND(puppet, __VA_ARGS__), puppet_receive(puppet))
#define SEND(puppet, ...) SEND_SEVEN(puppet, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define SEND_SEVEN(puppet, function, a, b, c, d, e, f, g, ...)                                    \
    puppet_send(puppet, function,                                                                 \
                (uint64_t[ARGUMENTS]){(uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), \
                                      (uint64_t)(e), (uint64_t)(f), (uint64_t)(g)})
#define MUST(puppet, ...) CHECK_EQ(CALL(puppet, __VA_ARGS__), 0)

void puppet_send(struct puppet puppet, const char *function, const uint64_t arguments[ARGUMENTS]);
int puppet_receive(struct puppet puppet);

/* Calls that many tests make. */
struct puppet manager_of(struct place host);
struct puppet puppet_on_device_0(struct place place);
int allocate(struct puppet puppet, int64_t bytes);
void *new_stream(struct puppet puppet);
/* The simulator's kernel, which takes that long. */
void send_kernel(struct puppet puppet, void *stream, uint64_t length_us);
void run_kernel(struct puppet puppet, void *stream, uint64_t length_us);
int64_t total_memory(struct puppet puppet);
int64_t free_memory(struct puppet puppet);

/* The simulator's id for the n-th card. */
#define CARD(n) (8 * ((n) + 1))

#endif
