/* DCMI: fault events, which a thread of the library passes to its one subscriber. */
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "call.h"

static struct subscription {
    struct state *state;
    uint32_t seen;
    int logic_id; /* -1 for every chip */
    struct dcmi_event_filter filter;
    void (*callback)(struct dcmi_event *);
} subscription;

static bool passes(const struct dcmi_dms_fault_event *fault) {
    const struct dcmi_event_filter *filter = &subscription.filter;
    return (subscription.logic_id < 0 || subscription.logic_id == fault->deviceid) &&
           (!(filter->filter_flag & 1) || fault->event_id == filter->event_id) &&
           (!(filter->filter_flag & 2) || fault->severity >= filter->severity) &&
           (!(filter->filter_flag & 4) || fault->node_type == filter->node_type);
}

static void deliver(struct fault_event fault_event) {
    for (int logic_id = 0; logic_id < caller.device_count; logic_id++) {
        struct dcmi_event event = {.event_t = {.event_id = fault_event.code,
                                               .deviceid = (uint16_t)logic_id,
                                               .severity = fault_event.severity,
                                               .assertion = fault_event.assertion}};
        if (caller.devices[logic_id].chip == fault_event.chip && passes(&event.event_t))
            subscription.callback(&event);
    }
}

static _Noreturn void *deliver_events(__attribute__((unused)) void *unused) {
    struct state *state = subscription.state;
    while (true) {
        while (subscription.seen != __atomic_load_n(&state->fault_event_count, __ATOMIC_ACQUIRE))
            deliver(state->fault_events[subscription.seen++ % MAX_FAULT_EVENTS]);
        syscall(SYS_futex, &state->fault_event_count, FUTEX_WAIT, subscription.seen, NULL);
    }
}

int dcmi_subscribe_fault_event(int card, int device, struct dcmi_event_filter filter,
                               void (*callback)(struct dcmi_event *)) {
    struct call call;
    bool all = card == -1 && device == -1;
    if ((all ? call_begin(&call, __func__, callback)
             : call_begin_on(&call, __func__, callback, card, device)) &&
        call_require(&call, !subscription.callback, DCMI_ERR_CODE_INNER_ERR)) {
        subscription = (struct subscription){call.state, call.state->fault_event_count,
                                             all ? -1 : call.logic_id, filter, callback};
        pthread_t thread;
        call_require(&call, pthread_create(&thread, NULL, deliver_events, NULL) == 0,
                     DCMI_ERR_CODE_INNER_ERR);
    }
    return call_end(&call);
}
