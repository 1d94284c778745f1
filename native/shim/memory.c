/*
 * Memory is charged before the real call and refunded after it, so at no moment does a share hold
 * more than its account shows. A name is unlisted before it is freed, since another thread may be
 * given the same address as soon as it is.
 */
#include "budget.h"
#include "process.h"
#include "runtime.h"
#include "step.h"

static const struct step untouched = {0};

struct step starts(void) {
    process_lock();
    container_read_visible_devices();
    process_unlock();
    return untouched;
}

/* Leaves step->chip NULL for a whole card. */
static void enter(struct step *step, int32_t device) {
    struct chip *chip;
    step->refusal = container_chip(device, &chip);
    if (step->refusal == CANN_OK && chip->shares)
        step->refusal = budget_enter(chip);
    if (step->refusal == CANN_OK && chip->shares)
        step->chip = chip;
}

/* A reset does not end a use: whether the runtime then frees anything is not documented. */
static void finish_opening(const struct step *step, bool succeeded) {
    if (succeeded || !step->chip)
        return;
    process_lock();
    budget_exit(step->chip);
    process_unlock();
}

struct step opens(int32_t device) {
    struct step step = {.finish = finish_opening, .device = device};
    process_lock();
    enter(&step, device);
    process_unlock();
    return step;
}

static void finish_making_default(const struct step *step, bool succeeded) {
    if (succeeded)
        runtime_note_default_device(step->device);
    finish_opening(step, succeeded);
}

struct step makes_default(int32_t device) {
    struct step step = {.device = device};
    if (device >= 0) /* a negative id clears the default */
        step = opens(device);
    step.finish = finish_making_default;
    return step;
}

static void settle(struct holding *holding, bool held) {
    process_lock();
    if (held)
        holdings_list(holding);
    else
        holding_drop(holding);
    process_unlock();
}

static void finish_acquiring(const struct step *step, bool succeeded) {
    if (succeeded && step->out)
        step->holding->name = (uintptr_t)((void **)step->out)[0];
    settle(step->holding, succeeded);
    finish_opening(step, succeeded);
}

static void charge(struct step *step, enum holding_kind kind, uint64_t bytes) {
    step->refusal = budget_charge(step->chip, bytes);
    if (step->refusal == CANN_OK) {
        step->holding = holding_of_new_block(kind, step->chip, bytes);
        step->finish = finish_acquiring;
        if (step->holding)
            return;
        budget_refund(step->chip, bytes);
        step->refusal = CANN_NO_MEMORY;
    }
    budget_exit(step->chip);
}

struct step allocates(enum holding_kind kind, void **out, struct cost cost) {
    struct step step = {.out = out};
    if (cost.place == ON_CURRENT_DEVICE)
        step.refusal = runtime_current_device(&cost.device);
    if (cost.place == ON_HOST || step.refusal != CANN_OK)
        return step;
    process_lock();
    enter(&step, cost.device); /* the device may have been opened where no hook could see it */
    if (step.chip)
        charge(&step, kind, cost.bytes);
    process_unlock();
    return step;
}

static void finish_releasing(const struct step *step, bool succeeded) {
    settle(step->holding, !succeeded);
}

struct step releases(enum holding_kind kind, const void *name) {
    process_lock();
    struct holding *holding = holdings_unlist(kind, name);
    process_unlock();
    return holding ? (struct step){.finish = finish_releasing, .holding = holding} : untouched;
}

static struct step adds_holding(enum holding_kind kind, const struct holding *existing) {
    if (!existing)
        return untouched;
    struct holding *holding = holding_of_same_block(kind, existing);
    return holding ? (struct step){.finish = finish_acquiring, .holding = holding}
                   : (struct step){.refusal = CANN_NO_MEMORY};
}

struct step maps(const void *address, size_t size, const void *handle) {
    process_lock();
    struct step step = adds_holding(MAPPING, holdings_find(HANDLE, handle));
    process_unlock();
    if (step.holding) {
        step.holding->name = (uintptr_t)address;
        step.holding->span = size;
    }
    return step;
}

struct step retains(const void *address, void **out) {
    process_lock();
    struct step step = adds_holding(HANDLE, holdings_mapping_around(address));
    process_unlock();
    step.out = out;
    return step;
}
