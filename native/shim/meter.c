#include "meter.h"

#define SAMPLE_SPACING (2 * MS)         /* of chip time between timed launches, on average */
#define PROBE_SAMPLE_SPACING (250 * US) /* if closer, the host could not keep the chip busy */
#define SAMPLE_MEMORY (200 * MS)
#define SETTLED_TIME (30 * MS)
#define MAX_BALANCE (10 * MS) /* the most that a wrong estimate carries over to later work */
#define QUEUEING (200 * US)   /* a batch that runs this long after its last launch is a backlog */
#define BACKLOG_MEMORY (2 * MS)
#define LONGEST_GUESS (1 * MS) /* an untimed kernel may only have queued behind long ones */
#define SLOWEST_TIMED_LAUNCH (100 * US)
#define LONG_LAUNCH (4 * MS)
#define SLOWED_AFTER (4 * MS)
#define PEER_WAIT_SLACK (3 * MS)

enum { SETTLED_SAMPLES = 24, MAX_SAMPLES = 256, MAX_SAMPLE_GAP = 1024, FAR_SHORTER = 16 };

static bool is_measured(const struct batcher *stream) {
    return stream->samples.count > 0;
}

/* Whether the mean is good enough to say that neighbours slow the stream. */
static bool is_settled(const struct batcher *stream) {
    return stream->samples.count >= SETTLED_SAMPLES || stream->samples.time >= SETTLED_TIME;
}

static uint64_t kernel_length(const struct meter *meter, const struct batcher *stream) {
    return is_measured(stream) ? (uint64_t)(stream->samples.time / stream->samples.count)
                               : min_u64(stream->pace / (meter->running_shares + 1), LONGEST_GUESS);
}

static struct graph_length *entry_of(struct meter *meter, const void *graph) {
    return &meter->graphs[(uintptr_t)graph * UINT64_C(0x9E3779B97F4A7C15) >> (64 - GRAPH_BITS)];
}

/* The gap is random and counts launches, so that each kernel of a model is as likely to be timed.
 */
uint64_t meter_open(struct meter *meter, struct batcher *stream, struct decision decision,
                    uint64_t now) {
    if (now - stream->last_opened_at >= PERIOD && batcher_in_flight(stream) == 0)
        stream->samples.launches_to_next = 0; /* after a pause, other kernels may follow */
    /* A few short kernels must not enlarge the batches. Beside other streams the mean is inflated.
     */
    if (meter->recent_streams <= 1 && stream->samples.far_shorter == 0 && is_settled(stream))
        stream->pace = max_u64(stream->pace, kernel_length(meter, stream));
    uint64_t launches = batcher_open(stream, decision.mode, now);
    uint64_t length = min_u64(kernel_length(meter, stream), stream->pace) + 1;
    uint64_t gap = decision.probing ? PROBE_SAMPLE_SPACING / length
                                    : min_u64(SAMPLE_SPACING / length, MAX_SAMPLE_GAP) + 1;
    if (decision.probing)
        stream->samples.launches_to_next = min_u64(stream->samples.launches_to_next, 2 * gap);
    if (stream->samples.launches_to_next > 0)
        return min_u64(launches, stream->samples.launches_to_next);
    meter->random = meter->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    stream->samples.launches_to_next = 1 + (meter->random >> 33) % (2 * gap + 1);
    return 0;
}

void meter_close(struct meter *meter, struct batcher *stream, struct batch batch) {
    if (batch.graph) {
        const struct graph_length *known = entry_of(meter, batch.graph);
        batch.work = known->graph == batch.graph ? known->length : batcher_new().pace;
        batch.waits |= meter->collective;
    } else {
        batch.work = batch.launches * kernel_length(meter, stream);
    }
    stream->last_launch = batch.work / max_u64(batch.launches, 1);
    if (!batch.graph && !is_measured(stream))
        stream->ran_long = stream->pace >= LONG_LAUNCH;
    stream->samples.launches_to_next -= min_u64(stream->samples.launches_to_next, batch.launches);
    meter->balance += (int64_t)batch.work;
    batcher_close(stream, batch);
}

/* A time beside neighbours is only an upper bound, and so is any time of a graph with peer waits.
 */
static void learn_graph(struct meter *meter, const void *graph, uint64_t time, bool alone) {
    struct graph_length *known = entry_of(meter, graph);
    if (known->graph != graph)
        *known = (struct graph_length){graph, time, false};
    if (!alone && known->timed_alone)
        known->length = min_u64(time, known->length);
    else if (meter->collective || !alone)
        known->length = min_u64(time, known->length + known->length / 64);
    else
        known->length = time;
    known->timed_alone |= alone;
}

static void learn_kernel(struct samples *samples, double time, bool alone) {
    bool far_shorter = samples->count > 0 && time * FAR_SHORTER < samples->time / samples->count;
    samples->far_shorter = far_shorter ? samples->far_shorter + 1 : 0;
    if (samples->far_shorter >= 2 * FAR_SHORTER) /* the program has moved on to other kernels */
        samples->time = samples->count = samples->far_shorter = 0;
    if (!alone)
        return;
    if (samples->count > 0) {
        double kept = (MAX_SAMPLES - 1) / samples->count, by_time = SAMPLE_MEMORY / samples->time;
        kept = by_time < kept ? by_time : kept;
        samples->time *= kept < 1 ? kept : 1;
        samples->count *= kept < 1 ? kept : 1;
    }
    samples->time += time;
    samples->count++;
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

/* Learns from the timed batches that have finished. Returns their time that was not seen before. */
static uint64_t learn(struct meter *meter, struct batcher *stream, const struct observation *seen) {
    unsigned streams = seen->backlogged_streams + !is_backlogged(stream, seen->now);
    uint64_t unseen = 0;
    for (unsigned i = 0; i < stream->finished; i++) {
        const struct batch *batch = batcher_at(stream, i);
        /* If the host was slow over the launch, the stream may have idled between the events. */
        uint64_t host = batch->closed_at - batch->opened_at;
        bool prompt = host < max_u64(SLOWEST_TIMED_LAUNCH, batch->timed / 16) || batch->graph;
        if (!batch->timed || (!prompt && batch->timed <= host))
            continue;
        /* The share's backlogged streams and processes divide the time between them. */
        uint64_t time = batch->timed / streams;
        uint64_t own = max_u64(time / (seen->company.backlogged_siblings + 1), 1);
        bool alone = seen->company.alone_since <= batch->not_before;
        if (batch->graph)
            learn_graph(meter, batch->graph, own, alone);
        else if (prompt)
            learn_kernel(&stream->samples, (double)own, alone);
        stream->ran_long = alone ? own >= LONG_LAUNCH : stream->ran_long;
        meter->sampled_at = alone && prompt ? seen->now : meter->sampled_at;
        if (alone && !(batch->graph && batch->waits))
            unseen += min_u64(time, STALL_TIMEOUT) - min_u64(time, batch->seen_running);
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
    bool throughout = seen->company.keeps_out && meter->busy;
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream) {
        timed += learn(meter, stream, seen);
        if (ran_throughout(stream, seen)) {
            throughout = true;
            for (unsigned i = 0; i <= stream->finished; i++)
                batcher_at(stream, i)->seen_running += alone;
            const struct batch *running = batcher_at(stream, stream->finished);
            stream->ran_long |= running->seen_running / running->launches >= LONG_LAUNCH;
        }
    }
    return throughout ? alone : timed;
}

static uint64_t length_of_other_streams(const struct meter *meter, const struct batcher *stream) {
    uint64_t longest = 0;
    for (const struct batcher *other = meter->streams; other; other = other->next_stream)
        if (other != stream && batcher_in_flight(other) > 0)
            longest = max_u64(longest, batcher_length(other, batcher_in_flight(other)));
    return 2 * longest; /* their own paces leave out the time that this stream took */
}

/* Retires the finished batches, describes the others, and returns their expected work. */
static uint64_t retire(struct meter *meter, struct demand *demand, uint64_t now) {
    uint64_t work = 0;
    bool overdue = true, stalled = true;
    meter->busy_streams = meter->recent_streams = 0;
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream)
        if (batcher_in_flight(stream) > 0)
            stream->excused = max_u64(stream->excused, length_of_other_streams(meter, stream));
    for (struct batcher *stream = meter->streams; stream; stream = stream->next_stream) {
        batcher_retire(stream, now);
        if (now - stream->last_opened_at < STALL_TIMEOUT || batcher_in_flight(stream) > 0)
            demand->hard_to_estimate |= stream->last_launch >= LONG_LAUNCH || stream->ran_long;
        meter->recent_streams += now - stream->last_opened_at < STALL_TIMEOUT;
        if (batcher_in_flight(stream) == 0)
            continue;
        struct batch *oldest = batcher_at(stream, 0);
        meter->busy_streams++;
        for (unsigned i = 0; i < batcher_in_flight(stream); i++)
            work += batcher_at(stream, i)->work;
        overdue &=
            oldest->waits && now - stream->progressed_at > PEER_WAIT_SLACK + 2 * oldest->work;
        stalled &= batcher_is_stalled(stream, now);
        demand->progressed_at = max_u64(demand->progressed_at, stream->progressed_at);
        demand->unmeasured |=
            oldest->graph ? !entry_of(meter, oldest->graph)->timed_alone : !is_settled(stream);
    }
    demand->overdue = overdue && meter->busy_streams > 0;
    demand->stalled = stalled && meter->busy_streams > 0;
    demand->escape_due = demand->stalled && meter->recent_streams == 0;
    return work;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* A process is slowed if it finishes less work than five eighths of the time for which it queues.
 */
static bool is_slowed(struct meter *meter, uint64_t queued, uint64_t finished, uint64_t launch) {
    int64_t tolerance = (int64_t)(SLOWED_AFTER + 4 * launch);
    int64_t delay = (int64_t)(meter->delay + queued * 5 / 8) - (int64_t)finished;
    meter->delay = (uint64_t)clamp(delay, 0, tolerance);
    return delay >= tolerance;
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

    struct demand demand = {.used = (uint64_t)used, .collective = meter->collective};
    uint64_t work = retire(meter, &demand, now);
    meter->balance =
        clamp(meter->balance - used, -(int64_t)MAX_BALANCE, (int64_t)(MAX_BALANCE + work));
    if (seen.backlogged_streams > 0)
        meter->backlogged_at = now;
    if (seen.backlogged_streams > 0 && company.running_shares > 0 && !demand.unmeasured)
        demand.slowed = is_slowed(meter, in_flight, finished, longest);
    if (seen.backlogged_streams > 1 || (seen.backlogged_streams > 0 && processes > 1))
        meter->crowded_until = now + RECENT;
    demand.hard_to_estimate |= now < meter->crowded_until;
    demand.busy = meter->busy = launching || meter->busy_streams > 0;
    demand.backlogged = now - meter->backlogged_at < BACKLOG_MEMORY;
    demand.sampled_at = meter->sampled_at;
    meter->running_shares = company.running_shares;
    meter->backlogged_siblings = company.backlogged_siblings;
    meter->observed_at = now;
    return demand;
}
