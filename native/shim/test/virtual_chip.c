#include "virtual_chip.h"

#define TICK (50 * US)

static uint64_t now = 100 * SECOND, chip_free_at;
static struct record files[CHIP_SLOTS][SLOT_RECORDS];
static size_t records_in[CHIP_SLOTS];

static void assign_records(struct virtual_process *processes) {
    struct record_id id = {UINT8_MAX, 0};
    for (struct virtual_process *process = processes; process->kernel; process++) {
        id = process->sibling ? (struct record_id){id.slot, id.index + 1}
                              : (struct record_id){(uint8_t)(id.slot + 1), 0};
        records_in[id.slot] = id.index + 1U;
        if (process->batcher.kernel_length == 0) {
            process->scheduler = scheduler_new(id, process->policy, process->cores);
            process->batcher = batcher_new();
        }
        process->busy = 0;
        process->longest_wait = process->slices = 0;
    }
}

static void launch(struct virtual_process *process, uint64_t end_of_run) {
    uint64_t count = batcher_open(&process->batcher, process->decision.mode, now);
    if (process->burst)
        count = min_u64(count, process->burst - process->launched);
    uint64_t start = max_u64(now, chip_free_at);
    if (process->wants_at)
        process->longest_wait = max_u64(process->longest_wait, start - process->wants_at);
    chip_free_at = start + count * process->kernel;
    process->busy += (double)(min_u64(chip_free_at, end_of_run) - min_u64(start, end_of_run));
    process->ends[process->batcher.next % MAX_BATCHES] = chip_free_at;
    batcher_close(&process->batcher, (struct batch){now, now, count, false});
    process->launched = process->burst ? (process->launched + count) % process->burst : 0;
    process->wants_at =
        process->burst && process->launched == 0 ? chip_free_at + process->pause : now;
}

static void decide(struct virtual_process *process) {
    static struct snapshot snapshot;
    unsigned finished = 0;
    while (finished < batcher_in_flight(&process->batcher) &&
           process->ends[(process->batcher.oldest + finished) % MAX_BATCHES] <= now)
        finished++;
    batcher_observe(&process->batcher, finished, now);
    snapshot.count = 0;
    for (unsigned slot = 0; slot < CHIP_SLOTS; slot++)
        snapshot_add(&snapshot, slot, files[slot], records_in[slot] * sizeof(struct record), now);
    struct demand demand = batcher_demand(&process->batcher, false, process->decision.mode, now);
    demand.wanted = now >= process->wants_at;
    bool held = process->scheduler.own.activity == HOLDING;
    process->decision = scheduler_step(&process->scheduler, &snapshot, demand, now);
    process->slices += !held && process->scheduler.own.activity == HOLDING;
    files[process->scheduler.id.slot][process->scheduler.id.index] =
        record_finalized(process->scheduler.own, now);
}

static void run_process(struct virtual_process *process, struct virtual_process *all,
                        uint64_t end_of_run) {
    do {
        decide(process);
        if (process->decision.action == LAUNCH)
            launch(process, end_of_run);
    } while (process->decision.action == LAUNCH || process->decision.action == REEVALUATE);
    process->wakes_at = process->decision.action == HOLD    ? now
                        : process->decision.action == SLEEP ? process->decision.until
                                                            : process->wants_at;
    const struct peer *next = process->decision.wake;
    for (struct virtual_process *other = all; next && other->kernel; other++)
        if (other->scheduler.id.slot == next->id.slot &&
            other->scheduler.id.index == next->id.index)
            other->wakes_at = now + TICK;
}

void simulate(struct virtual_process *processes, uint64_t length) {
    assign_records(processes);
    for (uint64_t end = now + length; now < end; now += TICK)
        for (struct virtual_process *process = processes; process->kernel; process++)
            if (!process->frozen && now >= process->wakes_at)
                run_process(process, processes, end);
    for (struct virtual_process *process = processes; process->kernel; process++)
        process->busy *= 100 / (double)length;
}
