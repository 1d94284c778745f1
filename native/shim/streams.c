/* Finds the lane of each stream, and follows the stream through captures and updates to its end. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "gate.h"
#include "log.h"
#include "process.h"
#include "runtime.h"
#include "step.h"

_Atomic unsigned streams_capturing;
struct lane *_Atomic stream_cache[1 << STREAM_CACHE_BITS];
static struct gate *_Atomic gates[MAX_CHIPS]; /* by CANN's device id */

static const struct step untouched = {0};

static void close_gates(void) {
    for (int device = 0; device < MAX_CHIPS; device++)
        if (gates[device])
            gate_close(gates[device]);
}

/* A forked child has none of its parent's streams, and no watcher thread. */
static void forget_parent(void) {
    memset(stream_cache, 0, sizeof stream_cache);
    memset(gates, 0, sizeof gates);
    streams_capturing = 0;
}

static int open_gate(int32_t device) {
    static bool closes_at_exit;
    struct chip *chip;
    int code = container_chip(device, &chip);
    if (code != CANN_OK || gates[device])
        return code;
    code = chip->shares ? budget_enter(chip) : CANN_OK;
    if (code != CANN_OK)
        return code;
    /* Registered after CANN has started, so that it runs before CANN's own destructors. */
    closes_at_exit = closes_at_exit || atexit(close_gates) == 0;
    process_set_fork_callback(forget_parent);
    gates[device] = gate_new(chip);
    if (gates[device])
        return CANN_OK;
    log_line("cannot start the thread that shares chip time, so launches are refused; raise the "
             "container's limits on processes and memory");
    return CANN_INTERNAL_ERROR;
}

static int add_lane(void *stream, struct lane **lane) {
    int32_t device;
    int code = runtime_current_device(&device);
    if (code != CANN_OK)
        return code;
    if (!runtime_current_context()) /* a default device, which this launch would have opened */
        CANN(rtSetDevice, device);
    void *context = runtime_current_context();
    if (!context)
        return CANN_NO_CONTEXT;
    process_lock();
    code = open_gate(device);
    process_unlock();
    if (code != CANN_OK)
        return code;
    struct gate *gate = gates[device];
    pthread_mutex_lock(&gate->lock);
    *lane = lane_for(&gate->lanes, gate, stream, context);
    pthread_mutex_unlock(&gate->lock);
    return *lane ? CANN_OK : CANN_NO_MEMORY;
}

int stream_lane_uncached(void *stream, struct lane **lane) {
    int code = add_lane(stream, lane);
    if (code == CANN_OK)
        *stream_cache_entry(stream ? stream : runtime_current_context()) = *lane;
    return code;
}

bool stream_is_captured(void *stream) {
    uint32_t status = CAPTURE_NONE;
    void *graph;
    return stream && CANN(rtStreamGetCaptureInfo, stream, &status, &graph) == CANN_OK &&
           status != CAPTURE_NONE;
}

void stream_refused(struct lane *lane) {
    pthread_mutex_lock(&lane->gate->lock);
    if (!lane->proven && !lane->unmarked && !lane->capturing)
        lane->key = NULL;
    pthread_mutex_unlock(&lane->gate->lock);
}

static struct step on_lane(void *stream, void (*finish)(const struct step *, bool)) {
    struct lane *lane;
    return stream_lane(stream, &lane) == CANN_OK ? (struct step){.finish = finish, .lane = lane}
                                                 : untouched;
}

static void set_capturing(struct lane *lane, bool capturing) {
    streams_capturing += (unsigned)capturing - (unsigned)lane->capturing;
    lane->capturing = capturing;
}

/* An end that fails can still end the capture, and a second beginning does not. */
static void follow_capture(const struct step *step, bool succeeded) {
    (void)succeeded;
    pthread_mutex_lock(&step->lane->gate->lock);
    set_capturing(step->lane, stream_is_captured(step->lane->stream));
    pthread_mutex_unlock(&step->lane->gate->lock);
}

/* The open batch ends first: its events would otherwise become part of the graph. */
struct step begins_capture(void *stream) {
    struct step step = on_lane(stream, follow_capture);
    if (step.lane) {
        pthread_mutex_lock(&step.lane->gate->lock);
        set_capturing(step.lane, true);
        gate_end_batch(step.lane->gate, false);
        pthread_mutex_unlock(&step.lane->gate->lock);
    }
    return step;
}

struct step ends_capture(void *stream) {
    return on_lane(stream, follow_capture);
}

static void begin_update(const struct step *step, bool succeeded) {
    if (succeeded)
        step->lane->updating = true;
}

/* A running graph may be waiting for this update, so its launches are never held. */
struct step begins_update(void *stream) {
    struct step step = on_lane(stream, begin_update);
    if (step.lane) { /* nor may an event of ours fall into it */
        pthread_mutex_lock(&step.lane->gate->lock);
        if (step.lane->unmarked)
            gate_end_batch(step.lane->gate, false);
        pthread_mutex_unlock(&step.lane->gate->lock);
    }
    return step;
}

struct step ends_update(void *stream) {
    struct step step = on_lane(stream, NULL);
    if (step.lane)
        step.lane->updating = false;
    return step;
}

/* The stream's last work gets its event now, and is still waited for. */
static void end_stream(struct gate *gate, struct lane *lane, const void *stream) {
    if (lane->key != stream)
        return;
    if (lane->unmarked)
        gate_end_batch(gate, false);
    set_capturing(lane, false);
    lane->key = NULL;
}

static void end_context(struct gate *gate, struct lane *lane, const void *context) {
    if (context && lane->context != context)
        return;
    /* Its capture may outlive a reset, so it stays counted: launches go on asking CANN. */
    lane->capturing = false;
    void *awaited = lane_clear(lane, gate->awaited);
    if (awaited) {
        gate_outwait(gate, awaited);
        CANN(rtEventDestroy, awaited);
    }
}

static void each_lane_of(struct gate *gate, void (*end)(struct gate *, struct lane *, const void *),
                         const void *name) {
    if (!gate)
        return;
    pthread_mutex_lock(&gate->lock);
    for (struct lane *lane = gate->lanes; lane; lane = lane->next)
        end(gate, lane, name);
    pthread_mutex_unlock(&gate->lock);
}

struct step ends_stream(void *stream) {
    for (int device = 0; stream && device < MAX_CHIPS; device++)
        each_lane_of(gates[device], end_stream, stream);
    return untouched;
}

struct step ends_context(void *context) {
    for (int device = 0; device < MAX_CHIPS; device++)
        each_lane_of(gates[device], end_context, context);
    return untouched;
}

/* Only the last reset ends the streams. After any other, their next launches add them again. */
struct step resets(int32_t device) {
    if (device >= 0 && device < MAX_CHIPS)
        each_lane_of(gates[device], end_context, NULL);
    return untouched;
}
