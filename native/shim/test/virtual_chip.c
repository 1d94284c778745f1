#include "virtual_chip.h"

#include <stdlib.h>

#include "test/harness.h"

#define TICK (100 * US)

enum { CHIPS = 2, CORES = 20, LAYER_KERNELS = 4 };

static uint64_t now = 100 * SECOND;
static struct engine *engines[CHIPS];
static struct record files[CHIPS][CHIP_SLOTS][4];
static unsigned slots_used[CHIPS];

void use_model(enum mixing mixing) {
    memset(files, 0, sizeof files);
    for (unsigned chip = 0; chip < CHIPS; chip++) {
        free(engines[chip]);
        engines[chip] = calloc(1, sizeof **engines);
        CHECK(engines[chip]);
        engines[chip]->mixing = mixing;
        engines[chip]->cores = CORES;
        engines[chip]->number = chip;
        engines[chip]->clock = now;
    }
}

static void start(struct virtual_process *process, struct record_id id, uint32_t queue) {
    process->scheduler = process->loan ? scheduler_of_borrower(id)
                                       : scheduler_new(id, process->policy, process->cores,
                                                       process->latency_sensitive);
    process->stream = batcher_new();
    process->meter.streams = &process->stream;
    process->meter.observed_at = now;
    process->queue = queue;
    process->random = process->job ? process->job : 100 + queue;
    engines[process->chip]->queues[queue].owner = queue + 1;
}

static uint64_t submit(struct virtual_process *process, struct task task) {
    uint64_t position = engine_submit(engines[process->chip], process->queue, task);
    CHECK(position);
    return position;
}

static uint64_t marked_at(const struct virtual_process *process, uint64_t position) {
    return engine_marked_at(engines[process->chip], process->queue, position);
}

static void close_batch(struct virtual_process *process) {
    if (process->open.launches > 0) {
        process->ends[process->stream.next % MAX_BATCHES] =
            submit(process, (struct task){.kind = MARK});
        process->open.closed_at = now;
        meter_close(&process->meter, &process->stream, process->open);
        process->open = (struct batch){0};
    }
    process->room = 0;
}

static bool open_batch(struct virtual_process *process) {
    if (!process->decision.may_launch ||
        !batcher_has_room(&process->stream, process->decision.mode, 1))
        return false;
    uint64_t room = meter_open(&process->meter, &process->stream, process->decision, now);
    process->starts[process->stream.next % MAX_BATCHES] =
        room ? 0 : submit(process, (struct task){.kind = MARK});
    process->room = max_u64(room, 1);
    process->open.opened_at = now;
    return true;
}

static void meet_peer(struct virtual_process *process) {
    uint32_t flag = 2 * process->job + process->launched / LAYER_KERNELS % 2;
    submit(process, (struct task){SET_PEER_FLAG, flag, 1 - process->chip});
    submit(process, (struct task){TAKE_FLAG, flag, 0});
    process->open.waits = process->meter.collective = true;
}

static void launch(struct virtual_process *process) {
    process->random = process->random * UINT64_C(6364136223846793005) + 1;
    uint64_t length = process->kernel;
    if (process->longest)
        length += (process->random >> 33) % (process->longest - process->kernel);
    submit(process, (struct task){KERNEL, process->narrow ? CORES / 4 : CORES, length});
    process->burst_work += length;
    process->open.launches++;
    process->launched++;
    bool burst_ends = process->burst && process->launched % process->burst == 0;
    process->wants_at = burst_ends ? UINT64_MAX : now + process->host;
    if (--process->room == 0 || burst_ends)
        close_batch(process);
    if (process->job && process->launched % LAYER_KERNELS == 0)
        meet_peer(process);
}

static void poll_events(struct virtual_process *process) {
    struct batcher *stream = &process->stream;
    for (; stream->finished < batcher_in_flight(stream); stream->finished++) {
        unsigned index = (stream->oldest + stream->finished) % MAX_BATCHES;
        uint64_t end = marked_at(process, process->ends[index]);
        if (!end)
            return;
        struct batch *batch = batcher_at(stream, stream->finished);
        if (process->starts[index])
            batch->timed = end - marked_at(process, process->starts[index]);
        else if (batch->queued && !batch->waits)
            batch->timed =
                end - marked_at(process, process->ends[(index + MAX_BATCHES - 1) % MAX_BATCHES]);
        if (!process->burst) {
            process->longest_wait =
                max_u64(process->longest_wait, end - min_u64(end, process->waits_since));
            process->waits_since = end;
        }
    }
    if (process->wants_at == UINT64_MAX) {
        uint64_t took = now - min_u64(now, process->waits_since + process->burst_work);
        process->longest_wait = max_u64(process->longest_wait, took);
        process->waits_since = process->wants_at = now + process->pause;
        process->burst_work = 0;
    }
}

static void decide(struct virtual_process *process) {
    static struct snapshot snapshot;
    struct record(*chip)[4] = files[process->chip];
    snapshot.count = 0;
    for (unsigned slot = 0; slot < slots_used[process->chip]; slot++)
        snapshot_add(&snapshot, slot, chip[slot], sizeof chip[slot], now);
    struct company company = scheduler_company(&process->scheduler, &snapshot, now);
    struct demand demand = meter_observe(&process->meter, company, process->room > 0, now);
    process->charged += (double)demand.used;
    demand.wanted = now >= process->wants_at || process->room > 0;
    process->decision = scheduler_step(&process->scheduler, &snapshot, demand, now);
    chip[process->scheduler.id.slot][process->scheduler.id.index] =
        record_finalized(process->scheduler.own, now);
}

static void run_process(struct virtual_process *process, struct virtual_process *all) {
    struct record before = process->scheduler.own;
    bool could_launch = process->decision.may_launch;
    poll_events(process);
    decide(process);
    if (!process->decision.may_launch || now - process->open.opened_at >= MS)
        close_batch(process);
    while (now >= process->wants_at && (process->room > 0 || open_batch(process)))
        launch(process);
    const struct record *own = &process->scheduler.own;
    process->wakes_at = own->activity == WAITING ? process->decision.until
                        : own->activity == IDLE  ? process->wants_at
                                                 : now;
    if (own->activity != before.activity || ((own->flags ^ before.flags) & FLAG_BITS) ||
        could_launch > process->decision.may_launch)
        for (struct virtual_process *other = all; other->kernel; other++)
            if (other != process && other->scheduler.own.activity == WAITING)
                other->wakes_at = now + TICK;
}

void simulate(struct virtual_process *processes, uint64_t length) {
    if (!engines[0])
        use_model(ONE_QUEUE);
    slots_used[0] = slots_used[1] = 0;
    uint8_t index = 0;
    for (struct virtual_process *process = processes; process->kernel; process++) {
        index = process->sibling ? index + 1 : 0;
        slots_used[process->chip] += !process->sibling;
        if (!process->meter.streams)
            start(process, (struct record_id){(uint8_t)(slots_used[process->chip] - 1), index},
                  (uint32_t)(process - processes));
        engines[process->chip]->owners[process->queue + 1].served = 0;
        process->charged = 0;
        process->longest_wait = 0;
        process->waits_since = process->burst && process->waits_since ? process->waits_since : now;
    }
    for (uint64_t end = now + length; now < end; engines_advance(engines, CHIPS, now += TICK))
        for (struct virtual_process *process = processes; process->kernel; process++)
            if (!process->frozen && now >= process->wakes_at)
                run_process(process, processes);
    for (struct virtual_process *process = processes; process->kernel; process++) {
        process->charged *= 100 / (double)length;
        process->busy = 100.0 * (double)engines[process->chip]->owners[process->queue + 1].served /
                        (double)length;
    }
}

void warm_up_and_simulate(struct virtual_process *processes) {
    simulate(processes, SECOND);
    simulate(processes, 3 * SECOND);
}
