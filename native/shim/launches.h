/*
 * Sends each launch through the gate of its stream's chip. This is inline, so that a launch that
 * need not wait calls nothing but CANN.
 */
#ifndef SHIM_LAUNCHES_H
#define SHIM_LAUNCHES_H

#include "gate.h"
#include "step.h"
#include "streams.h"

/* The lane is flagged after the launch, so the event that clears the flag comes after it too. */
static inline void leave(struct lane *lane, bool succeeded) {
    if (!succeeded)
        stream_refused(lane);
    else if (!lane->unmarked)
        lane->unmarked = true;
    gate_leave(lane->gate);
}

/* During a capture no event is left for later, when the stream may have joined it. */
static inline void finish_launch(const struct step *step, bool succeeded) {
    leave(step->lane, succeeded);
    if (streams_capturing > 0)
        gate_flush(step->lane->gate, false);
}

/* A graph may be a whole step of a model, so nothing more is added to its batch. */
static inline void finish_replay(const struct step *step, bool succeeded) {
    leave(step->lane, succeeded);
    gate_flush(step->lane->gate, succeeded);
}

static inline struct step passes_gate(void *stream, void (*finish)(const struct step *, bool)) {
    struct lane *lane;
    int code = stream_lane(stream, &lane);
    if (code != CANN_OK)
        return (struct step){.refusal = code};
    if (lane->gate->whole_card || lane->updating ||
        (streams_capturing > 0 && stream_is_captured(stream)))
        return (struct step){0};
    gate_enter(lane->gate);
    return (struct step){.finish = finish, .lane = lane};
}

static inline struct step launches(void *stream) {
    return passes_gate(stream, finish_launch);
}

static inline struct step replays(void *stream) {
    return passes_gate(stream, finish_replay);
}

struct step configures(void *stream);
struct step launches_as_configured(void);
struct step controls(const uintptr_t *words, uint32_t count, uint32_t type);

#endif
