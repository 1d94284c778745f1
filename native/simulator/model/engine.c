#include "engine.h"

enum { NONE = ENGINE_QUEUES };

const char *const mixing_names[MIXINGS] = {"one-queue", "interleaved", "overlapping"};

static uint32_t occupied_from(const struct engine *engine, uint32_t queue) {
    for (; queue < ENGINE_QUEUES; queue = (queue / 64 + 1) * 64) {
        uint64_t bits = engine->occupied[queue / 64] >> queue % 64;
        if (bits)
            return queue + (uint32_t)__builtin_ctzll(bits);
    }
    return NONE;
}

#define EACH_OCCUPIED(queue, engine)           \
    uint32_t queue = occupied_from(engine, 0); \
    queue != NONE;                             \
    queue = occupied_from(engine, queue + 1)

static const struct entry *head_of(const struct engine *engine, uint32_t queue) {
    return &engine->entries[queue][engine->queues[queue].done % QUEUE_DEPTH];
}

static uint64_t left_of_head(const struct engine *engine, uint32_t queue) {
    return head_of(engine, queue)->task.amount - engine->queues[queue].head_progress;
}

static void retire_head(struct engine *engine, uint32_t queue) {
    engine->queues[queue].head_progress = 0;
    engine->queues[queue].done++;
    if (engine->last_queue == queue)
        engine->running = false;
}

/* Carries out the task if it needs no more time. */
static bool completes(struct engine *engine, uint32_t queue) {
    struct task task = head_of(engine, queue)->task;
    switch (task.kind) {
    case KERNEL:
        return left_of_head(engine, queue) == 0;
    case AWAIT_QUEUE:
        return engine->queues[task.subject].done >= task.amount;
    case AWAIT_FLAG:
        return engine->flags[task.subject].set;
    case SET_FLAG:
    case CLEAR_FLAG:
        engine->flags[task.subject].set = task.kind == SET_FLAG;
        return true;
    default:
        return true;
    }
}

/* Afterwards the head of each occupied queue is a kernel or a wait. */
static void retire_finished(struct engine *engine) {
    for (bool moved = true; moved;) {
        moved = false;
        for (EACH_OCCUPIED(queue, engine)) {
            const struct queue *state = &engine->queues[queue];
            for (; state->done < state->submitted && completes(engine, queue); moved = true)
                retire_head(engine, queue);
            if (state->done == state->submitted)
                engine->occupied[queue / 64] &= ~(UINT64_C(1) << queue % 64);
        }
    }
}

static bool is_ready(const struct engine *engine, uint32_t queue) {
    return head_of(engine, queue)->task.kind == KERNEL;
}

static uint64_t run_order(const struct engine *engine, uint32_t queue) {
    return engine->mixing == ONE_QUEUE ? head_of(engine, queue)->sequence
                                       : (queue - engine->last_queue - 1) % ENGINE_QUEUES;
}

static void serve(struct engine *engine, uint32_t queue, uint64_t work) {
    engine->queues[queue].head_progress += work;
    engine->owners[engine->queues[queue].owner].served += work;
}

/* Both run until a kernel ends, for `time` at most, and return the time that passed. */
static uint64_t run_one(struct engine *engine, uint64_t time) {
    if (!engine->running) {
        uint32_t next = NONE;
        for (EACH_OCCUPIED(queue, engine))
            if (is_ready(engine, queue) &&
                (next == NONE || run_order(engine, queue) < run_order(engine, next)))
                next = queue;
        if (next == NONE)
            return time;
        engine->last_queue = next;
        engine->running = true;
    }
    uint64_t left = left_of_head(engine, engine->last_queue), work = left < time ? left : time;
    serve(engine, engine->last_queue, work);
    engine->load.busy += work;
    return work;
}

static uint64_t run_all(struct engine *engine, uint64_t time) {
    uint64_t wanted = 0, work = UINT64_MAX, cores = engine->cores;
    for (EACH_OCCUPIED(queue, engine)) {
        if (!is_ready(engine, queue))
            continue;
        uint32_t blocks = head_of(engine, queue)->task.subject;
        wanted += blocks < cores ? blocks : cores;
        if (left_of_head(engine, queue) < work)
            work = left_of_head(engine, queue);
    }
    if (wanted == 0)
        return time;
    if (wanted < cores)
        wanted = cores;
    if (work * wanted / cores <= time)
        time = work * wanted / cores;
    else
        work = time * cores / wanted;
    for (EACH_OCCUPIED(queue, engine))
        if (is_ready(engine, queue))
            serve(engine, queue, work);
    engine->load.busy += time;
    return time;
}

void engine_advance(struct engine *engine, uint64_t now) {
    for (retire_finished(engine); engine->clock < now; retire_finished(engine))
        engine->clock +=
            (engine->mixing == OVERLAPPING ? run_all : run_one)(engine, now - engine->clock);
    engine->clock = now; /* `now` is earlier than the clock after a reboot */
}

uint64_t engine_submit(struct engine *engine, uint32_t queue, struct task task) {
    struct queue *state = &engine->queues[queue];
    if (state->submitted - state->done == QUEUE_DEPTH)
        return 0;
    engine->entries[queue][state->submitted % QUEUE_DEPTH] =
        (struct entry){task, engine->next_sequence++};
    engine->occupied[queue / 64] |= UINT64_C(1) << queue % 64;
    return ++state->submitted;
}

uint64_t engine_time_until(const struct engine *engine, uint32_t queue, uint64_t position) {
    const struct queue *state = &engine->queues[queue];
    if (state->done >= position)
        return 0;
    uint64_t time = 1;
    for (uint64_t i = state->done; i < position; i++)
        if (engine->entries[queue][i % QUEUE_DEPTH].task.kind == KERNEL)
            time += engine->entries[queue][i % QUEUE_DEPTH].task.amount;
    if (engine->running && engine->last_queue != queue)
        time += left_of_head(engine, engine->last_queue);
    return time - state->head_progress;
}

void engine_free_queue(struct engine *engine, uint32_t queue) {
    while (engine->queues[queue].done < engine->queues[queue].submitted)
        retire_head(engine, queue);
    engine->queues[queue].owner = 0;
}

void engine_free_owner(struct engine *engine, uint32_t owner) {
    for (uint32_t queue = 0; queue < ENGINE_QUEUES; queue++)
        if (engine->queues[queue].owner == owner)
            engine_free_queue(engine, queue);
    for (uint32_t flag = 0; flag < ENGINE_FLAGS; flag++)
        if (engine->flags[flag].owner == owner)
            engine->flags[flag] = (struct flag){0};
    engine->owners[owner].pid = 0;
}
