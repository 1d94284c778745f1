/* Follows physical memory through shareable handles, so that it stays charged while it is imported.
 */
#include "budget.h"
#include "exports.h"
#include "hook_action.h"
#include "log.h"
#include "process.h"

static const struct hook_action pass_through = {0};

/* FNV-1a */
static uint64_t token_of(const void *shared, uint32_t type) {
    size_t size = type == SHARED_HANDLE_FABRIC ? FABRIC_HANDLE_BYTES : sizeof(uint64_t);
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)shared)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

static void finish_exporting(struct hook_action *action, bool succeeded) {
    struct block *block = action->reference->block;
    process_lock();
    struct hold *hold =
        succeeded ? budget_export(block->chip, token_of(action->out, action->type), block->bytes)
                  : NULL;
    if (hold) {
        hold->next_in_block = block->holds;
        block->holds = hold;
    } else if (succeeded) {
        log_line("the share's account cannot list another export, so the export is refused; free "
                 "memory that was exported earlier");
        action->refusal = CANN_NO_MEMORY;
    }
    reference_drop(action->reference);
    process_unlock();
}

struct hook_action before_export(const void *handle, uint32_t type, void *shared) {
    struct hook_action action = pass_through;
    process_lock();
    const struct reference *owner = references_find(HANDLE, handle);
    if (owner && owner->block->bytes > 0 && shared) {
        action = (struct hook_action){.finish = finish_exporting, .out = shared, .type = type};
        action.reference = reference_of_same_block(HANDLE, owner);
        action.refusal = action.reference ? CANN_OK : CANN_NO_MEMORY;
    }
    process_unlock();
    return action;
}

static void finish_importing(struct hook_action *action, bool succeeded) {
    process_lock();
    if (succeeded) {
        action->reference->name = (uintptr_t)((void **)action->out)[0];
        references_insert(action->reference);
    } else {
        reference_drop(action->reference);
    }
    process_unlock();
}

/* An import is a block of no bytes, which has a hold on the exporter's account. */
static struct hook_action import_from(struct chip *chip, uint64_t token, void **out) {
    struct hold *hold = chip->shares ? budget_import(chip, token) : NULL;
    if (!hold)
        return pass_through;
    struct reference *reference = reference_of_new_block(HANDLE, chip, 0);
    if (!reference) {
        exports_release(hold);
        return (struct hook_action){.refusal = CANN_NO_MEMORY};
    }
    reference->block->holds = hold;
    return (struct hook_action){.finish = finish_importing, .reference = reference, .out = out};
}

struct hook_action before_import(const void *shared, uint32_t type, void **out) {
    struct hook_action action = pass_through;
    if (!shared || !out)
        return action;
    struct chip *chip;
    process_lock();
    for (unsigned i = 0; !action.finish && !action.refusal && (chip = container_chip_at(i)); i++)
        action = import_from(chip, token_of(shared, type), out);
    process_unlock();
    return action;
}
