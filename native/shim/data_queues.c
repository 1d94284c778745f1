/*
 * Charges each item that the host puts into a data queue. The device dequeues items without passing
 * a hook, so each enqueue first asks how many are left, and refunds the older ones.
 */
#include "hook_action.h"
#include "process.h"
#include "runtime.h"

static const struct hook_action pass_through = {0};

static uintptr_t name_of(int32_t device, uint32_t queue) {
    return (uintptr_t)(uint32_t)device << 32 | queue;
}

static void keep_items(uintptr_t name, uint64_t latest, unsigned items) {
    process_lock();
    references_trim(QUEUE_ITEM, name, latest, items);
    process_unlock();
}

struct hook_action before_enqueue(int32_t device, uint32_t queue, const struct queue_item *item) {
    struct chip *chip;
    process_lock();
    int code = container_chip(device, &chip);
    uint64_t latest = references_latest();
    process_unlock();
    if (code != CANN_OK) /* a queue on the host has an id that names no chip */
        return code == CANN_INVALID_DEVICE ? pass_through : (struct hook_action){.refusal = code};
    struct queue_info info = {0};
    if (!chip->shares || CANN(rtMemQueueQueryInfo, device, queue, &info) != CANN_OK)
        return pass_through;
    keep_items(name_of(device, queue), latest, (unsigned)info.items);
    struct hook_action action = before_allocate(QUEUE_ITEM, NULL, cost_of_queue_item(device, item));
    if (action.reference)
        action.reference->name = name_of(device, queue);
    return action;
}

static void finish_emptying(struct hook_action *action, bool succeeded) {
    if (succeeded)
        keep_items(action->name, action->latest, 0);
}

struct hook_action before_emptying_queue(int32_t device, uint32_t queue) {
    process_lock();
    uint64_t latest = references_latest();
    process_unlock();
    return (struct hook_action){
        .finish = finish_emptying, .name = name_of(device, queue), .latest = latest};
}
