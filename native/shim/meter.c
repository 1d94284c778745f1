#include "meter.h"

#include "neighbours.h"

/* The chip time between launches that are timed singly, on average. */
#define SAMPLE_SPACING (16 * MS)
#define ALONE_SAMPLE_SPACING (2 * MS)   /* while a charge matters, and the sample will be exact */
#define PROBE_SAMPLE_SPACING (250 * US) /* if closer, the host could not keep the chip busy */
#define MAX_BALANCE (10 * MS) /* the most that a wrong estimate carries over to later work */
#define QUEUEING (200 * US)   /* a batch that runs this long after its last launch is a backlog */
#define BACKLOG_MEMORY (3 * MS)
#define CROWDED_MEMORY (1 * SECOND)
#define LONGEST_GUESS (1 * MS) /* an untimed kernel may only have queued behind long ones */
#define SLOWEST_TIMED_LAUNCH (200 * US)
#define LONG_LAUNCH (4 * MS)
#define SLOWED_AFTER (4 * MS)
#define PEER_WAIT_SLACK (3 * MS)
#define FUSED_WAIT_SLACK (50 * MS) /* such a kernel holds its cores, whether or not it waits */
#define LONG_PAUSE (100 * MS)      /* after which other kernels may follow */

#define MAX_UNCHARGED (2 * SECOND)

enum { MAX_SAMPLE_GAP = 4096, OUTLIER = 16 };

static uint64_t kernel_length(const struct meter *meter, const struct batcher *stream) {
    uint64_t mean = kernels_mean(&stream->kernels);
    return mean ? mean : min_u64(stream->pace / (meter->running_shares + 1), LONGEST_GUESS);
}

static uint64_t sample_gap(const struct meter *meter, const struct batcher *stream,
                           struct decision decision) {
    uint64_t length = min_u64(kernel_length(meter, stream), stream->pace) + 1;
    if (decision.probing)
        return PROBE_SAMPLE_SPACING / length;
    bool matters = decision.mode >= CONTENDED || !kernels_are_settled(&stream->kernels);
    uint64_t spacing = matters && !meter->running_shares ? ALONE_SAMPLE_SPACING : SAMPLE_SPACING;
    return min_u64(spacing / length, MAX_SAMPLE_GAP) + 1;
}

/* Such a stream's batches are timed whole, each from the end of the one before. */
static bool queues_without_waits(struct batcher *stream) {
    unsigned batches = batcher_in_flight(stream);
    return batches > 0 && batcher_at(stream, batches - 1)->queued &&
           !batcher_at(stream, batches - 1)->waits;
}

/* The gap is random and counts launches, so that all kernels of a model are as likely to be timed.
 */
uint64_t meter_open(struct meter *meter, struct batcher *stream, struct decision decision,
                    uint64_t now) {
    if (now - max_u64(stream->last_opened_at, stream->progressed_at) >= LONG_PAUSE ||
        stream->progressed_at >= stream->last_opened_at + LONG_PAUSE)
        stream->launches_to_sample = 0;
    /* A few short kernels must not enlarge the batches. Beside other streams the mean is too high.
     */
    if (meter->recent_streams <= 1 && stream->kernels.far_shorter.count == 0 &&
        kernels_are_settled(&stream->kernels))
        stream->pace = max_u64(stream->pace, kernel_length(meter, stream));
    uint64_t launches = batcher_open(stream, decision.mode, now);
    uint64_t gap = sample_gap(meter, stream, decision);
    stream->launches_to_sample = !meter->collective && queues_without_waits(stream)
                                     ? max_u64(stream->launches_to_sample, 2 * launches)
                                     : min_u64(stream->launches_to_sample, 2 * gap);
    if (stream->launches_to_sample > 0)
        return min_u64(launches, stream->launches_to_sample);
    meter->random = meter->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    stream->launches_to_sample = 1 + (meter->random >> 33) % (2 * gap + 1);
    return 0;
}

void meter_close(struct meter *meter, struct batcher *stream, struct batch batch) {
    if (batch.graph) {
        uint64_t known = batch.fused ? kernels_mean(&stream->fused) : 0;
        known = known ? known : graphs_find(&meter->graphs, batch.graph).length;
        batch.work = known ? known : batcher_new().pace;
        batch.waits |= meter->collective;
    } else {
        batch.work = batch.launches * kernel_length(meter, stream);
    }
    stream->last_launch = batch.work / max_u64(batch.launches, 1);
    if (!batch.graph && !kernels_mean(&stream->kernels))
        stream->ran_long = stream->pace >= LONG_LAUNCH;
    stream->launches_to_sample -= min_u64(stream->launches_to_sample, batch.launches);
    meter->balance += (int64_t)batch.work;
    batcher_close(stream, batch);
}

static bool is_backlogged(struct batcher *stream, uint64_t now) {
    return stream->finished < batcher_in_flight(stream) &&
           now - batcher_at(stream, stream->finished)->closed_at >= QUEUEING;
}

/* What one observation finds, over all streams. */
struct observation {
    struct company company;
    uint64_t since, now;
    unsigned backlogged_streams;
};

/*
 * The time for which a timed batch ran, or 0 if that is not known. On an empty stream the first
 * event passes before the launch arrives, and the second may arrive after the kernel has ended.
 */
static uint64_t time_on_chip(const struct batch *batch, uint64_t now) {
    if (batch->timed > now - batch->opened_at)
        return 0;
    if (batch->queued || (batch->graph && !batch->fused))
        return batch->timed;
    bool prompt =
        batch->closed_at - batch->opened_at < max_u64(SLOWEST_TIMED_LAUNCH, batch->timed / 16);
    return prompt ? batch->timed - min_u64(batch->timed, batch->latency) : 0;
}

/*
 * Behind waits nothing shows that kernels have got far longer, except a timed one. It stands for
 * all the launches since the one before, as far as the time that was not charged allows.
 */
static uint64_t missed_time(struct meter *meter, const struct batcher *stream, uint64_t length) {
    uint64_t mean = kernels_mean(&stream->kernels);
    if (!meter->collective || !mean || length < max_u64(LONG_LAUNCH, OUTLIER * mean))
        return 0;
    uint64_t missed = min_u64(meter->uncharged, length * stream->untimed);
    meter->uncharged -= missed;
    return missed;
}

/*
 * A fused kernel holds its cores while it waits, so it is charged in full. But a peer that is
 * capped or still starting is no fault of this rank, and such a wait outlasts the period.
 */
static bool has_exact_time(const struct batch *batch, uint64_t now) {
    return batch->fused ? batch->not_before / PERIOD == now / PERIOD
                        : !(batch->graph && batch->waits);
}

/* Learns from the timed batches that have finished. Returns their time that was not seen before. */
static uint64_t learn(struct meter *meter, struct batcher *stream, const struct observation *seen) {
    unsigned streams = seen->backlogged_streams + !is_backlogged(stream, seen->now);
    uint64_t unseen = 0;
    for (unsigned i = 0; i < stream->finished; i++) {
        const struct batch *batch = batcher_at(stream, i);
        /* The share's backlogged streams and processes divide the time between them. */
        uint64_t time = time_on_chip(batch, seen->now) / streams;
        uint64_t own = time / (seen->company.backlogged_siblings + 1);
        if (own == 0) {
            stream->untimed += batch->launches;
            continue;
        }
        bool alone = seen->company.alone_since <= batch->not_before;
        bool exact = has_exact_time(batch, seen->now);
        if (alone && !batch->graph && batch->launches == 1)
            unseen += missed_time(meter, stream, own);
        stream->untimed = 0;
        if (batch->fused && exact)
            kernels_learn(&stream->fused, own, 1, alone);
        if (batch->graph)
            graphs_learn(&meter->graphs, batch->graph, own, alone, batch->waits);
        else
            kernels_learn(&stream->kernels, own, batch->launches, alone);
        if (!alone)
            continue;
        stream->ran_long = own / batch->launches >= LONG_LAUNCH;
        meter->sampled_at = seen->now;
        if (exact)
            unseen += min_u64(time, STALL_TIMEOUT) -
                      min_u64(min_u64(time, STALL_TIMEOUT), batch->seen_running);
    }
    return unseen;
}

/* Whether the stream has had a kernel to run for all the time since the last observation. */
static bool ran_throughout(struct batcher *stream, const struct observation *seen) {
    if (stream->finished == batcher_in_flight(stream) ||
        batcher_at(stream, stream->finished)->closed_at > seen->since + QUEUEING / 4 ||
        (stream->finished == 0 && batcher_is_stalled(stream, seen->now)))
        return false;
    for (unsigned i = 0; i <= stream->finished; i++)
        if (batcher_at(stream, i)->waits)
            return false;
    return true;
}

/* The time since the last observation in which the process certainly used the chip. */
static uint64_t certain_time(struct meter *meter, const struct observation *seen) {
    uint64_t alone =
        seen->now - min_u64(seen->now, max_u64(seen->since, seen->company.alone_since));
    uint64_t timed = 0;
    bool throughout = false, has_work = false;
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream) {
        timed += learn(meter, stream, seen);
        has_work |= batcher_in_flight(stream) > 0 && !batcher_is_stalled(stream, seen->now);
        if (ran_throughout(stream, seen)) {
            throughout = true;
            for (unsigned i = 0; i <= stream->finished; i++)
                batcher_at(stream, i)->seen_running += alone;
            const struct batch *running = batcher_at(stream, stream->finished);
            stream->ran_long |= running->seen_running / running->launches >= LONG_LAUNCH;
        }
    }
    /*
     * Siblings that queue each pay their part of the time, also while this one starts or drains.
     * They count it among them only briefly, so a process that was stopped does not pay for that.
     */
    if (has_work && seen->company.backlogged_siblings > 0 && !meter->collective &&
        seen->since - meter->backlogged_at < BACKLOG_MEMORY)
        timed = max_u64(timed, min_u64(alone, BACKLOG_MEMORY));
    /* Those that keep a neighbour out divide that time, whether or not they use it. */
    uint64_t kept_out = seen->company.keeps_out && meter->busy
                            ? (seen->now - seen->since) / (seen->company.running_shares + 1)
                            : 0;
    return max_u64(throughout ? alone : timed, kept_out);
}

/* When the process opened the oldest batch that it had in flight at the last observation. */
static uint64_t oldest_opened_at(const struct meter *meter) {
    uint64_t oldest = UINT64_MAX;
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream)
        if (batcher_in_flight(stream) > 0)
            oldest = min_u64(oldest, batcher_at(stream, 0)->opened_at);
    return oldest;
}

/* Retires the finished batches, describes the others, and returns their expected work. */
static uint64_t retire(struct meter *meter, struct demand *demand, uint64_t now) {
    uint64_t work = 0;
    bool overdue = true, stalled = true;
    meter->busy_streams = meter->recent_streams = 0;
    uint64_t first = oldest_opened_at(meter);
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream) {
        batcher_retire(stream, batcher_at(stream, 0)->opened_at > first, now);
        if (now - stream->last_opened_at < STALL_TIMEOUT || batcher_in_flight(stream) > 0)
            demand->hard_to_estimate |= stream->last_launch >= LONG_LAUNCH || stream->ran_long;
        meter->recent_streams += now - stream->last_opened_at < STALL_TIMEOUT;
        if (batcher_in_flight(stream) == 0)
            continue;
        struct batch *oldest = batcher_at(stream, 0);
        meter->busy_streams++;
        for (unsigned i = 0; i < batcher_in_flight(stream); i++)
            work += batcher_at(stream, i)->work;
        uint64_t slack = oldest->fused ? FUSED_WAIT_SLACK : PEER_WAIT_SLACK;
        overdue &= oldest->waits && now - stream->progressed_at > slack + 2 * oldest->work;
        stalled &= batcher_is_stalled(stream, now);
        demand->progressed_at = max_u64(demand->progressed_at, stream->progressed_at);
        demand->unmeasured |= oldest->fused ? !kernels_are_settled(&stream->fused)
                              : oldest->graph
                                  ? !graphs_find(&meter->graphs, oldest->graph).timed_alone
                                  : !kernels_are_settled(&stream->kernels);
    }
    demand->overdue = overdue && meter->busy_streams > 0;
    demand->stalled = stalled && meter->busy_streams > 0;
    demand->escape_due = demand->stalled && meter->recent_streams == 0;
    return work;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* Adds up by how much the finished work falls short of what is due, and says if that is too much.
 */
static bool falls_behind(uint64_t *delay, uint64_t due, uint64_t finished, uint64_t launch) {
    uint64_t tolerance = SLOWED_AFTER + 4 * launch;
    *delay = min_u64(*delay + due - min_u64(*delay + due, finished), tolerance);
    return due > 0 && *delay == tolerance;
}

struct demand meter_observe(struct meter *meter, struct company company, bool launching,
                            uint64_t now) {
    struct observation seen = {company, meter->observed_at, now, 0};
    bool had_work = launching;
    uint64_t finished = 0, longest = 0;
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream) {
        seen.backlogged_streams += is_backlogged(stream, now);
        had_work |= batcher_in_flight(stream) > 0;
        longest = max_u64(longest, batcher_in_flight(stream) ? stream->last_launch : 0);
        for (unsigned i = 0; i < stream->finished; i++)
            finished += batcher_at(stream, i)->work;
    }
    uint64_t processes = max_u64(company.backlogged_siblings, meter->backlogged_siblings) + 1;
    uint64_t in_flight = had_work || meter->busy ? (now - seen.since) / processes : 0;
    uint64_t certain = certain_time(meter, &seen) / processes;
    int64_t used = clamp(meter->balance, (int64_t)certain, (int64_t)max_u64(in_flight, certain));

    meter->uncharged =
        min_u64(meter->uncharged + in_flight - min_u64(in_flight, (uint64_t)used), MAX_UNCHARGED);

    struct demand demand = {.used = (uint64_t)used, .collective = meter->collective};
    uint64_t work = retire(meter, &demand, now);
    meter->balance =
        clamp(meter->balance - used, -(int64_t)MAX_BALANCE, (int64_t)(MAX_BALANCE + work));
    if (seen.backlogged_streams > 0)
        meter->backlogged_at = now;
    /* Slowed is five eighths of its speed. Without overlap, some process has an even part or less.
     */
    bool queues = seen.backlogged_streams > 0 && company.running_shares > 0 && !demand.unmeasured;
    uint64_t queued = queues ? in_flight : 0;
    demand.slowed = falls_behind(&meter->delay, queued * 5 / 8, finished, longest);
    demand.serialised = falls_behind(
        &meter->serial_delay, queued * 5 / 4 / (company.running_shares + 1), finished, longest);
    if (seen.backlogged_streams > 1 || (seen.backlogged_streams > 0 && processes > 1))
        meter->crowded_until = now + CROWDED_MEMORY;
    demand.hard_to_estimate |= now < meter->crowded_until;
    demand.busy = meter->busy = launching || meter->busy_streams > 0;
    demand.backlogged = now - meter->backlogged_at < BACKLOG_MEMORY;
    demand.sampled_at = meter->sampled_at;
    meter->running_shares = company.running_shares;
    meter->backlogged_siblings = company.backlogged_siblings;
    meter->observed_at = now;
    return demand;
}
