/*
 * Memory is charged before the real call and refunded after it, so a share never holds more than
 * its account shows. A reference leaves the index before the real free, because another thread may
 * receive the same address immediately afterwards.
 */
#include "budget.h"
#include "hook_action.h"
#include "process.h"
#include "published_charge.h"
#include "runtime.h"

static const struct hook_action pass_through = {0};

struct hook_action before_init(void) {
    process_lock();
    container_read_visible_devices();
    process_unlock();
    return pass_through;
}

/* Leaves action->chip NULL for a whole card. */
static void enter_chip(struct hook_action *action, int32_t device) {
    struct chip *chip;
    action->refusal = container_chip(device, &chip);
    if (action->refusal == CANN_OK && chip->shares)
        action->refusal = budget_enter(chip);
    if (action->refusal == CANN_OK && chip->shares)
        action->chip = chip;
}

static bool retry_with_more_memory(struct hook_action *action, int code) {
    return (code == CANN_NO_MEMORY || code == CANN_DEVICE_OUT_OF_MEMORY) &&
           reclaim_after_failure(action->chip, &action->reclaim);
}

/* Releases the process lock, and then waits if borrowers have the memory that was just charged. */
static void unlock_and_reclaim(struct hook_action *action) {
    bool charged = action->chip && action->refusal == CANN_OK;
    bool granted = !charged || published_charge_is_granted(action->chip);
    process_unlock();
    action->retry = charged ? retry_with_more_memory : NULL;
    action->reclaim = (struct reclaim){0};
    if (granted)
        return;
    action->refusal = reclaim_room(action->chip, &action->reclaim);
    if (action->refusal != CANN_OK)
        action->finish(action, false);
}

/* Only a failed open is undone. Whether a device reset frees anything is not documented. */
static void finish_opening(struct hook_action *action, bool succeeded) {
    if (succeeded || !action->chip)
        return;
    process_lock();
    budget_exit(action->chip);
    process_unlock();
}

struct hook_action before_open(int32_t device) {
    struct hook_action action = {.finish = finish_opening};
    process_lock();
    enter_chip(&action, device);
    unlock_and_reclaim(&action);
    return action;
}

struct hook_action before_set_default(int32_t device) {
    return device >= 0 ? before_open(device) : pass_through; /* a negative id clears the default */
}

/* The file can name a default device, which CANN then opens without passing a hook. */
static void finish_acl_init(struct hook_action *action, bool succeeded) {
    int32_t device;
    if (succeeded && runtime_current_device(&device) == CANN_OK)
        action->refusal = before_open(device).refusal;
}

struct hook_action before_acl_init(const char *config) {
    before_init();
    return (struct hook_action){.finish = config ? finish_acl_init : NULL};
}

static void keep_or_drop(struct reference *reference, bool keep) {
    process_lock();
    if (keep)
        references_insert(reference);
    else
        reference_drop(reference);
    process_unlock();
}

static void finish_acquiring(struct hook_action *action, bool succeeded) {
    if (succeeded && action->out)
        action->reference->name = (uintptr_t)((void **)action->out)[0];
    keep_or_drop(action->reference, succeeded);
    finish_opening(action, succeeded);
}

static void charge(struct hook_action *action, enum reference_kind kind, uint64_t bytes) {
    action->refusal = budget_charge(action->chip, bytes);
    if (action->refusal == CANN_OK) {
        action->reference = reference_of_new_block(kind, action->chip, bytes);
        action->finish = finish_acquiring;
        if (action->reference)
            return;
        budget_refund(action->chip, bytes);
        action->refusal = CANN_NO_MEMORY;
    }
    budget_exit(action->chip);
}

struct hook_action before_allocate(enum reference_kind kind, void **out, struct cost cost) {
    struct hook_action action = {.out = out};
    if (cost.location == ON_CURRENT_DEVICE)
        action.refusal = runtime_current_device(&cost.device);
    if (cost.location == ON_HOST || action.refusal != CANN_OK)
        return action;
    process_lock();
    enter_chip(&action, cost.device); /* the device may have been opened without a hook */
    if (action.chip)
        charge(&action, kind, cost.bytes);
    unlock_and_reclaim(&action);
    return action;
}

static void finish_releasing(struct hook_action *action, bool succeeded) {
    keep_or_drop(action->reference, !succeeded);
}

struct hook_action before_release(enum reference_kind kind, const void *name) {
    process_lock();
    struct reference *reference = references_remove(kind, name);
    process_unlock();
    return reference ? (struct hook_action){.finish = finish_releasing, .reference = reference}
                     : pass_through;
}

static struct hook_action add_reference(enum reference_kind kind,
                                        const struct reference *existing) {
    if (!existing)
        return pass_through;
    struct reference *reference = reference_of_same_block(kind, existing);
    return reference ? (struct hook_action){.finish = finish_acquiring, .reference = reference}
                     : (struct hook_action){.refusal = CANN_NO_MEMORY};
}

struct hook_action before_map(const void *address, size_t size, const void *handle) {
    process_lock();
    struct hook_action action = add_reference(MAPPING, references_find(HANDLE, handle));
    process_unlock();
    if (action.reference) {
        action.reference->name = (uintptr_t)address;
        action.reference->span = size;
    }
    return action;
}

struct hook_action before_retain(const void *address, void **out) {
    process_lock();
    struct hook_action action = add_reference(HANDLE, references_mapping_around(address));
    process_unlock();
    action.out = out;
    return action;
}
