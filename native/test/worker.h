/* A worker is a process that a test drives call by call, which fixes the order of all events. */
#ifndef TEST_WORKER_H
#define TEST_WORKER_H

#include "environment.h"
#include "message.h"

struct worker {
    pid_t pid;
    int to, from;
    const char *log;
};

struct worker worker_in(struct environment environment);
struct worker worker_bound(struct environment environment, const char *binding);
void worker_kill(struct worker worker);
const char *worker_log(struct worker worker);

/* Zeroed memory that is copied to the worker and back. Pointer arguments must point into it. */
#define SCRATCH(type) ((type *)scratch(sizeof(type)))
void *scratch(size_t size);

/* CALL(worker, "function", arguments...) gives the function's result. SEND does not wait for it. */
#define CALL(worker, ...) (SEND(worker, __VA_ARGS__), worker_receive(worker))
#define SEND(worker, ...) SEND_SEVEN(worker, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define SEND_SEVEN(worker, function, a, b, c, d, e, f, g, ...)                                    \
    worker_send(worker, function,                                                                 \
                (uint64_t[ARGUMENTS]){(uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), \
                                      (uint64_t)(e), (uint64_t)(f), (uint64_t)(g)})
#define MUST(worker, ...) CHECK_EQ(CALL(worker, __VA_ARGS__), 0)

void worker_send(struct worker worker, const char *function, const uint64_t arguments[ARGUMENTS]);
int worker_receive(struct worker worker);

/* Calls that many tests make. */
struct worker manager_of(struct environment host);
struct worker worker_on_device_0(struct environment environment);
int allocate(struct worker worker, int64_t bytes);
void *new_stream(struct worker worker);
/* Both launch the simulator's kernel with that length. The first does not wait for the reply. */
void send_kernel(struct worker worker, void *stream, uint64_t length_us);
void run_kernel(struct worker worker, void *stream, uint64_t length_us);
int64_t total_memory(struct worker worker);
int64_t free_memory(struct worker worker);

/* The simulator's id for the n-th card. */
#define CARD(n) (8 * ((n) + 1))

#endif
