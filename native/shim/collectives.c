#include "collectives.h"

#include <link.h>
#include <search.h>
#include <string.h>

#include "launches.h"
#include "process.h"

enum { CACHE_BITS = 12, NAME_BYTES = 1024 };
enum role { COMPUTES = 1, RUNS_ON_CPU, COMMUNICATES, ROLE_BITS = 2 };

/* Function handles and callers, each shifted left to make room for its role. */
static _Atomic uintptr_t roles[1 << CACHE_BITS];

/* The handle of an imported IPC event is not known, so such a process may wait for one at any
 * event. */
static _Atomic bool has_ipc_events;
static _Atomic bool has_external_events;
static void *external_events; /* a tree of handles, under the process lock */

/* A function is cached only if it computes: after an unload, its handle may name another. */
static enum role role_of(const void *address, enum role (*find)(const void *address),
                         bool any_role) {
    uintptr_t key = (uintptr_t)address << ROLE_BITS;
    _Atomic uintptr_t *entry = &roles[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
    uintptr_t known = *entry;
    if (!address)
        return COMPUTES;
    if (known >> ROLE_BITS << ROLE_BITS == key)
        return (enum role)(known ^ key);
    enum role role = find(address);
    if (any_role || role == COMPUTES)
        *entry = key | role;
    return role;
}

static enum role role_of_function(const void *function) {
    char name[NAME_BYTES] = "";
    int64_t type = 0;
    if (CANN(rtFunctionGetAttribute, (void *)function, FUNCTION_ATTRIBUTE_TYPE, &type) == CANN_OK &&
        type == FUNCTION_TYPE_AI_CPU)
        return RUNS_ON_CPU;
    return CANN(rtsFuncGetName, (void *)function, sizeof name, name) == CANN_OK &&
                   strncmp(name, "aiv_", 4) == 0
               ? COMMUNICATES
               : COMPUTES;
}

static int role_in_library(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    for (const ElfW(Phdr) *part = library->dlpi_phdr;
         part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - part->p_vaddr < part->p_memsz)
            return strstr(library->dlpi_name, "/libhccl") || strstr(library->dlpi_name, "/libhcomm")
                       ? COMMUNICATES
                       : COMPUTES;
    return 0;
}

static enum role role_of_caller(const void *caller) {
    return dl_iterate_phdr(role_in_library, (void *)caller) == COMMUNICATES ? COMMUNICATES
                                                                            : COMPUTES;
}

static void note_wait(struct hook_action *action, bool succeeded) {
    if (succeeded)
        action->tracker->waits = true;
    else
        stream_refused(action->tracker);
}

/* The wait is noted twice, because the watcher may end the open batch during the call. */
struct hook_action before_wait(void *stream) {
    struct tracker *tracker;
    if (stream_tracker(stream, &tracker) != CANN_OK)
        return (struct hook_action){0};
    tracker->waits = true;
    return (struct hook_action){.finish = note_wait, .tracker = tracker};
}

struct hook_action before_peer_wait(void *stream) {
    struct hook_action action = before_wait(stream);
    if (action.tracker)
        action.tracker->throttle->collective = true;
    return action;
}

static int by_address(const void *one, const void *other) {
    return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

static void note_external(struct hook_action *action, bool succeeded) {
    if (!succeeded)
        return;
    has_external_events = true;
    process_lock();
    tsearch(*(void **)action->out, &external_events, by_address);
    process_unlock();
}

struct hook_action before_event_creation(void **out, uint32_t flags) {
    if (flags & EVENT_IPC)
        has_ipc_events = true;
    return (struct hook_action){.finish = flags & EVENT_EXTERNAL ? note_external : NULL,
                                .out = out};
}

struct hook_action before_event_destruction(void *event) {
    if (has_external_events) {
        process_lock();
        tdelete(event, &external_events, by_address);
        process_unlock();
    }
    return (struct hook_action){0};
}

static bool is_external(void *event) {
    if (!has_external_events)
        return false;
    process_lock();
    bool found = tfind(event, &external_events, by_address);
    process_unlock();
    return found;
}

/* Any other event is recorded by a stream of this process, whose work is charged. */
struct hook_action before_event_wait(void *stream, void *event) {
    if ((has_ipc_events || is_external(event)) &&
        !(streams_capturing > 0 && stream_is_captured(stream)))
        return before_peer_wait(stream);
    struct tracker *tracker;
    return stream_tracker(stream, &tracker) == CANN_OK && tracker->throttle->collective
               ? before_wait(stream)
               : (struct hook_action){0};
}

struct hook_action before_fused(void *stream) {
    before_peer_wait(stream);
    return enter_throttle(stream, GRAPH_LAUNCH, NULL);
}

static void expect_partner(struct hook_action *action, bool succeeded) {
    note_wait(action, succeeded);
    partner_is_next = succeeded;
}

/* Nothing may block between the two halves, so the operator waits before the first. */
struct hook_action before_typed_cpu_launch(void *stream, uint32_t type) {
    if (type != CPU_KERNEL_FUSED)
        return before_wait(stream);
    struct hook_action action = before_peer_wait(stream);
    if (last_partner && action.tracker && last_partner->throttle == action.tracker->throttle &&
        !action.tracker->updating && !action.tracker->persistent && streams_capturing == 0)
        waiter_await_admission(last_partner);
    action.finish = action.tracker ? expect_partner : NULL;
    return action;
}

struct hook_action before_function(void *stream, void *function) {
    enum role role = role_of(function, role_of_function, false);
    return role == COMPUTES      ? before_launch(stream)
           : role == RUNS_ON_CPU ? before_wait(stream)
                                 : before_peer_wait(stream);
}

struct hook_action before_ffts(void *stream, const void *caller) {
    return role_of(caller, role_of_caller, true) == COMPUTES ? before_launch(stream)
                                                             : before_peer_wait(stream);
}

/* rtGeneralCtrl multiplexes many calls. The table gives each launch type's stream argument. */
struct hook_action before_general_ctrl(const uintptr_t *words, uint32_t count, uint32_t type,
                                       const void *caller) {
    static const uint8_t stream_words[] = {[2] = 1, [3] = 1, [6] = 2, [11] = 2, [13] = 1};
    uint32_t word = type < sizeof stream_words ? stream_words[type] : 0;
    return words && word > 0 && word < count ? before_ffts((void *)words[word], caller)
                                             : (struct hook_action){0};
}
