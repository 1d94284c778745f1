#include "lanes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "log.h"
#include "runtime.h"

enum { AWAIT_MS = 40 };

static bool is_spare(const struct lane *lane, const void *context) {
    return !lane->key && !lane->pending && (!lane->context || lane->context == context);
}

struct lane *lane_for(struct lane **lanes, struct gate *gate, void *stream, void *context) {
    void *key = stream ? stream : context;
    struct lane *spare = NULL;
    for (struct lane *lane = *lanes; lane; lane = lane->next) {
        if (lane->key == key)
            return lane;
        if (is_spare(lane, context))
            spare = lane;
    }
    if (!spare) {
        spare = calloc(1, sizeof *spare);
        if (!spare)
            return NULL;
        spare->gate = gate;
        spare->next = *lanes;
        *lanes = spare;
    }
    spare->stream = stream;
    spare->context = context;
    spare->updating = spare->proven = false;
    spare->key = key;
    return spare;
}

/* Returns the context to go back to. The shim's own thread starts with none, and keeps the last. */
static void *enter_context(void *context) {
    void *current = runtime_current_context();
    if (current == context)
        return NULL;
    CANN(rtCtxSetCurrent, context);
    return current;
}

static void leave_context(void *previous) {
    if (previous)
        CANN(rtCtxSetCurrent, previous);
}

void *lane_clear(struct lane *lane, void *in_use) {
    void *spared = NULL;
    for (unsigned i = 0; i < MAX_BATCHES; i++) {
        if (lane->events[i] && lane->events[i] == in_use)
            spared = in_use;
        else if (lane->events[i])
            CANN(rtEventDestroy, lane->events[i]);
        lane->events[i] = NULL;
    }
    lane->key = lane->context = NULL;
    lane->unmarked = false;
    lane->pending = 0;
    return spared;
}

bool lanes_unmarked(const struct lane *lanes) {
    for (const struct lane *lane = lanes; lane; lane = lane->next)
        if (lane->unmarked)
            return true;
    return false;
}

static bool mark(struct lane *lane, void **event) {
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    void *previous = enter_context(lane->context);
    /* Events of this kind do not come out of the card's pool, which is 1023 on a 310P. */
    int code = *event ? CANN_OK : CANN(rtEventCreateExWithFlag, event, EVENT_PROGRESS);
    if (code == CANN_OK)
        code = CANN(rtEventRecord, *event, lane->stream);
    leave_context(previous);
    if (code != CANN_OK && !atomic_flag_test_and_set(&reported))
        log_line("CANN refuses an event on one of the program's streams with %d, so the time that "
                 "its work takes is not counted; please report this with the CANN version",
                 code);
    return code == CANN_OK;
}

bool lanes_mark(struct lane *lanes, unsigned batch) {
    bool used = false;
    for (struct lane *lane = lanes; lane; lane = lane->next) {
        if (!lane->unmarked || !atomic_exchange(&lane->unmarked, false) || !lane->key)
            continue;
        used = lane->proven = true;
        if (mark(lane, &lane->events[batch % MAX_BATCHES]))
            lane->pending |= 1U << batch % MAX_BATCHES;
    }
    return used;
}

/* An error counts as the end: the stream has failed, and the program will hear of it. */
static bool has_reached(const struct lane *lane, void *event) {
    uint32_t done = false;
    void *previous = enter_context(lane->context);
    int code = CANN(rtEventQueryStatus, event, &done);
    leave_context(previous);
    return code != CANN_OK || done;
}

const struct lane *lanes_running(struct lane *lanes, unsigned batch, bool asks) {
    unsigned bit = 1U << batch % MAX_BATCHES;
    for (struct lane *lane = lanes; lane; lane = lane->next) {
        if ((lane->pending & bit) &&
            !(asks && has_reached(lane, lane->events[batch % MAX_BATCHES])))
            return lane;
        lane->pending &= ~bit;
    }
    return NULL;
}

void lanes_give_up(struct lane *lanes) {
    for (struct lane *lane = lanes; lane; lane = lane->next)
        lane->pending = 0;
}

void event_await(void *event, void *context) {
    void *previous = enter_context(context);
    int code = CANN(rtEventSynchronizeWithTimeout, event, AWAIT_MS);
    leave_context(previous);
    struct timespec pause = timespec_of(100 * US);
    if (code != CANN_OK) /* a call that keeps failing must not become a busy loop */
        nanosleep(&pause, NULL);
}
