/*
 * Executes the tasks of one device, for all its processes. It has no thread: each caller first
 * advances it to the current time, so a busy chip uses no CPU. Times are nanoseconds.
 */
#ifndef SIM_ENGINE_H
#define SIM_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

enum { ENGINE_OWNERS = 64, ENGINE_QUEUES = 1024, ENGINE_FLAGS = 1023, QUEUE_DEPTH = 1024 };
enum { LINKABLE_CHIPS = 16 };

/* How a real chip mixes the kernels of several streams is not documented, so there are three. */
enum mixing {
    ONE_QUEUE,   /* one kernel at a time, in the order of their launches */
    INTERLEAVED, /* one kernel at a time, round-robin over the streams */
    OVERLAPPING, /* all streams at once, slowed evenly when they want more cores than there are */
    MIXINGS
};
extern const char *const mixing_names[MIXINGS];

enum task_kind {
    KERNEL,
    MARK,
    AWAIT_QUEUE,
    AWAIT_FLAG,
    SET_FLAG,
    CLEAR_FLAG,
    TAKE_FLAG,     /* awaits the flag, and clears it */
    SET_PEER_FLAG, /* on the linked chip that `amount` names */
    CPU_KERNEL,    /* takes time on an AI CPU, and none on the cores */
};

struct task {
    uint32_t kind;
    uint32_t subject; /* a kernel's blocks; else the queue or the flag */
    uint64_t amount;  /* a kernel's length; the position that is awaited; when a mark was passed */
};

/* The device's side of a stream. Positions count its tasks, and never go back. */
struct queue {
    uint64_t done, submitted;
    uint64_t head_progress;
    uint32_t owner, unused; /* from 1; 0 if the queue is free */
};

struct engine {
    uint32_t mixing, cores;
    uint32_t last_queue, running; /* whether that queue is in the middle of a kernel */
    uint64_t clock, next_sequence, swept_at;
    uint32_t number, linked; /* the N of /dev/davinciN; a bit for each chip of its group */
    struct owner {
        uint64_t pid; /* 0 if the entry is free */
        uint64_t served;
    } owners[1 + ENGINE_OWNERS];
    struct flag {
        uint8_t owner, set;
    } flags[ENGINE_FLAGS];
    uint64_t occupied[ENGINE_QUEUES / 64]; /* a bit for each queue that has tasks */
    struct queue queues[ENGINE_QUEUES];
    struct entry {
        struct task task;
        uint64_t sequence;
    } entries[ENGINE_QUEUES][QUEUE_DEPTH];
    struct load {
        uint64_t window_start, busy; /* the time since then for which a kernel ran */
        uint64_t percent;            /* of the window before */
    } load;
};

/* Advances chips that can signal each other, and so have one clock. */
void engines_advance(struct engine *const *engines, unsigned count, uint64_t now);

static inline void engine_advance(struct engine *engine, uint64_t now) {
    engines_advance(&engine, 1, now);
}

/* When the queue passed the mark that ends at the position. 0 if not yet, or too long ago. */
uint64_t engine_marked_at(const struct engine *engine, uint32_t queue, uint64_t position);

/* Returns the position that the queue reaches when the task is done, or 0 if it is full. */
uint64_t engine_submit(struct engine *engine, uint32_t queue, struct task task);

/* 0 if the queue has reached the position; else a time before which it cannot. */
uint64_t engine_time_until(const struct engine *engine, uint32_t queue, uint64_t position);

/* Drops the queue's tasks and frees it. */
void engine_free_queue(struct engine *engine, uint32_t queue);
/* Frees all queues and flags of a process. */
void engine_free_owner(struct engine *engine, uint32_t owner);

#endif
