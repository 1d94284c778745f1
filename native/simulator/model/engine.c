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

struct group {
    struct engine *const *engines;
    unsigned count;
};

/* Carries out the task if it needs no more time. */
static bool completes(struct group group, struct engine *engine, uint32_t queue) {
    struct task task = head_of(engine, queue)->task;
    switch (task.kind) {
    case KERNEL:
    case CPU_KERNEL:
        return left_of_head(engine, queue) == 0;
    case AWAIT_QUEUE:
        return engine->queues[task.subject].done >= task.amount;
    case AWAIT_FLAG:
        return engine->flags[task.subject].set;
    case SET_FLAG:
    case CLEAR_FLAG:
        engine->flags[task.subject].set = task.kind == SET_FLAG;
        return true;
    case TAKE_FLAG:
        if (!engine->flags[task.subject].set)
            return false;
        engine->flags[task.subject].set = false;
        return true;
    case SET_PEER_FLAG:
        for (unsigned i = 0; i < group.count; i++)
            if (group.engines[i]->number == task.amount)
                group.engines[i]->flags[task.subject].set = true;
        return true;
    default:
        engine->entries[queue][engine->queues[queue].done % QUEUE_DEPTH].task.amount =
            engine->clock;
        return true;
    }
}

static bool retire_some(struct group group, struct engine *engine) {
    bool moved = false;
    for (EACH_OCCUPIED(queue, engine)) {
        const struct queue *state = &engine->queues[queue];
        for (; state->done < state->submitted && completes(group, engine, queue); moved = true)
            retire_head(engine, queue);
        if (state->done == state->submitted)
            engine->occupied[queue / 64] &= ~(UINT64_C(1) << queue % 64);
    }
    return moved;
}

/* Afterwards the head of each occupied queue is a kernel or a wait. */
static void retire_finished(struct group group) {
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned i = 0; i < group.count; i++)
            moved |= retire_some(group, group.engines[i]);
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

static uint64_t least(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

static void start_next_kernel(struct engine *engine) {
    uint32_t next = NONE;
    for (EACH_OCCUPIED(queue, engine))
        if (is_ready(engine, queue) &&
            (next == NONE || run_order(engine, queue) < run_order(engine, next)))
            next = queue;
    engine->running = next != NONE;
    if (engine->running)
        engine->last_queue = next;
}

static bool is_running(const struct engine *engine, uint32_t queue) {
    return engine->mixing == OVERLAPPING ? is_ready(engine, queue)
                                         : engine->running && engine->last_queue == queue;
}

/* The cores that the running kernels want, but no fewer than there are. */
static uint64_t cores_wanted(const struct engine *engine) {
    uint64_t wanted = 0;
    for (EACH_OCCUPIED(queue, engine))
        if (is_running(engine, queue))
            wanted += least(head_of(engine, queue)->task.subject, engine->cores);
    return wanted < engine->cores ? engine->cores : wanted;
}

static uint64_t time_to_next_end(struct engine *engine) {
    if (engine->mixing != OVERLAPPING && !engine->running)
        start_next_kernel(engine);
    uint64_t time = UINT64_MAX, wanted = cores_wanted(engine), cores = engine->cores;
    for (EACH_OCCUPIED(queue, engine)) {
        if (is_running(engine, queue))
            time = least(time, (left_of_head(engine, queue) * wanted + cores - 1) / cores);
        else if (head_of(engine, queue)->task.kind == CPU_KERNEL)
            time = least(time, left_of_head(engine, queue));
    }
    return time;
}

/* No kernel ends before `time` has passed. */
static void run(struct engine *engine, uint64_t time) {
    uint64_t wanted = cores_wanted(engine);
    bool busy = false;
    for (EACH_OCCUPIED(queue, engine)) {
        if (is_running(engine, queue)) {
            serve(engine, queue, least(time * engine->cores / wanted, left_of_head(engine, queue)));
            busy = true;
        } else if (head_of(engine, queue)->task.kind == CPU_KERNEL) {
            engine->queues[queue].head_progress += time;
        }
    }
    engine->load.busy += busy ? time : 0;
    engine->clock += time;
}

void engines_advance(struct engine *const *engines, unsigned count, uint64_t now) {
    struct group group = {engines, count};
    for (retire_finished(group); engines[0]->clock < now; retire_finished(group)) {
        uint64_t time = now - engines[0]->clock;
        for (unsigned i = 0; i < count; i++)
            time = least(time, time_to_next_end(engines[i]));
        for (unsigned i = 0; i < count; i++)
            run(engines[i], time);
    }
    for (unsigned i = 0; i < count; i++)
        engines[i]->clock = now; /* `now` is earlier than the clock after a reboot */
}

uint64_t engine_marked_at(const struct engine *engine, uint32_t queue, uint64_t position) {
    const struct queue *state = &engine->queues[queue];
    return position > 0 && state->done >= position && state->submitted - position < QUEUE_DEPTH
               ? engine->entries[queue][(position - 1) % QUEUE_DEPTH].task.amount
               : 0;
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
    for (uint64_t i = state->done; i < position; i++) {
        const struct task *task = &engine->entries[queue][i % QUEUE_DEPTH].task;
        time += task->kind == KERNEL || task->kind == CPU_KERNEL ? task->amount : 0;
    }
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
