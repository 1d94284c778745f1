#include "admission.h"

#include <inttypes.h>

#include "cann/types.h"
#include "log.h"
#include "metrics.h"
#include "process_limit.h"

uint64_t admission_bought(const struct chip *chip) {
    uint64_t most = 0;
    for (const struct share *share = chip->shares; share; share = share->next)
        most = max_u64(most, share->quota.processes);
    return most;
}

static struct quota quota_of(const struct chip *chip) {
    struct quota quota = chip->shares->quota;
    quota.processes = admission_bought(chip);
    return quota;
}

static bool hold_registration(struct chip *chip) {
    const struct share *first = chip->shares;
    struct quota quota = quota_of(chip);
    return registration_hold(&chip->registration, first->folder, (unsigned)first->account.entry,
                             process_limit_guaranteed(&quota));
}

static int report_slot_files(const struct chip *chip) {
    static bool reported;
    if (!reported)
        log_line("the slot files in %s cannot be opened or locked, so the processes of the chip "
                 "cannot be counted and it may not be used; raise the limit on open files, or "
                 "recreate the pod",
                 chip->shares->folder);
    reported = true;
    return CANN_INTERNAL_ERROR;
}

/*
 * The process registers before it counts, so concurrent starts cannot exceed the limit. A chip-wide
 * lock would let a stopped neighbour block every start.
 */
int admission_request(struct chip *chip) {
    const struct quota combined = quota_of(chip), *quota = &combined;
    struct slot_processes processes[CHIP_SLOTS];
    if (!slots_reopen(&chip->slots) || !hold_registration(chip) ||
        !registration_count(&chip->slots, processes))
        return report_slot_files(chip);
    if (process_limit_admits(quota, processes))
        return CANN_OK;
    log_line("chip %" PRIu64 " has no room for another process of this share, which runs %u and is "
             "guaranteed %u: the rest of the chip's %d processes are in use or reserved for other "
             "shares; stop a process of this share, retry later, or raise "
             "capacity.requests.processes in the claim",
             chip->physical_id, processes[quota->slot].running, process_limit_guaranteed(quota),
             CHIP_PROCESSES);
    metrics_count_refusal(chip->shares, (struct refusal){REFUSED_BY_CHIP_PROCESSES, 1,
                                                         processes[quota->slot].running,
                                                         process_limit_guaranteed(quota)});
    return CANN_NO_MEMORY;
}

int admission_renew(struct chip *chip) {
    return hold_registration(chip) ? CANN_OK : report_slot_files(chip);
}

void admission_release(const struct chip *chip) {
    registration_release(&chip->registration);
}
