#include "call.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "simulator/model/nodes.h"
#include "simulator/model/reset.h"

static atomic_flag in_a_call = ATOMIC_FLAG_INIT;
static _Thread_local const char *v2_name;

void call_next_is_v2(const char *name) {
    v2_name = name;
}

static void pause_ms(uint32_t ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000L};
    while (ms > 0 && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static struct injection next_injection(struct state *state, const char *name) {
    for (struct injection *injection = state->injections;
         injection < state->injections + MAX_INJECTIONS; injection++) {
        if (strncmp(injection->call, name, sizeof injection->call) != 0)
            continue;
        struct injection current = *injection;
        if (injection->skip > 0 || injection->times == 0)
            current.code = DCMI_OK;
        if (injection->skip > 0)
            injection->skip--;
        else if (injection->times > 0)
            injection->times--;
        return current;
    }
    return (struct injection){0};
}

bool call_require(struct call *call, bool condition, int code) {
    if (!condition)
        call->code = code;
    return condition;
}

bool call_supported(struct call *call, bool condition) {
    return call_require(call, condition, DCMI_ERR_CODE_NOT_SUPPORT);
}

bool call_privileged(struct call *call) {
    return call_require(call, !caller.container, DCMI_ERR_CODE_OPER_NOT_PERMITTED);
}

static bool lock(struct call *call) {
    call->locked = caller_lock();
    return call_require(call, call->locked, DCMI_ERR_CODE_INNER_ERR);
}

bool call_begin_uninitialised(struct call *call, const char *name, bool valid) {
    /*
     * The real library is not thread-safe. Here concurrent calls fail, so that tests detect them.
     */
    *call = (struct call){.entered = !atomic_flag_test_and_set(&in_a_call), .v2 = v2_name};
    name = call->v2 ? v2_name : name;
    v2_name = NULL;
    if (!call_require(call, call->entered, DCMI_ERR_CODE_INNER_ERR) || !lock(call))
        return false;
    call->injection = next_injection(caller.store.state, name);
    if (call->injection.delay_ms && !call->injection.delay_after_effect) {
        caller_unlock();
        pause_ms(call->injection.delay_ms);
        if (!lock(call))
            return false;
    }
    call->state = caller.store.state;
    call->model = model_of(call->state);
    return (call->injection.code == DCMI_OK || call->injection.fail_after_effect) &&
           call_supported(call, call->v2 == (call->model->family == FAMILY_950)) &&
           call_require(call, valid, DCMI_ERR_CODE_INVALID_PARAMETER);
}

bool call_begin(struct call *call, const char *name, bool valid) {
    return call_begin_uninitialised(call, name, valid) &&
           call_require(call, caller.device_count > 0, DCMI_ERR_CODE_NOT_REDAY);
}

int call_find(const struct call *call, int card, int n) {
    if (call->v2)
        return card >= 0 && card < caller.device_count && n == 0 ? card : -1;
    for (int logic_id = 0; logic_id < caller.device_count; logic_id++)
        if (card_id_of(call->state, caller.devices[logic_id].chip) == card && n-- == 0)
            return logic_id;
    return -1;
}

bool call_begin_on_booting(struct call *call, const char *name, bool valid, int card, int device) {
    if (!call_begin(call, name, valid) ||
        !call_require(call, call_find(call, card, 0) >= 0, DCMI_ERR_CODE_INVALID_PARAMETER))
        return false;
    call->logic_id = call_find(call, card, device);
    if (!call_require(call, call->logic_id >= 0, DCMI_ERR_CODE_INVALID_DEVICE_ID))
        return false;
    call->device = caller.devices[call->logic_id];
    return true;
}

bool call_begin_on(struct call *call, const char *name, bool valid, int card, int device) {
    return call_begin_on_booting(call, name, valid, card, device) &&
           call_require(call, !is_booting(call->state, call->device.chip), DCMI_ERR_CODE_NOT_REDAY);
}

int call_end(struct call *call) {
    if (call->locked)
        caller_unlock();
    pause_ms(call->sampling_ms);
    if (call->injection.delay_after_effect)
        pause_ms(call->injection.delay_ms);
    if (call->entered)
        atomic_flag_clear(&in_a_call);
    return call->injection.code != DCMI_OK ? call->injection.code : call->code;
}
