#include "budget.h"

#include <inttypes.h>

#include "admission.h"
#include "cann/types.h"
#include "clock.h"
#include "log.h"
#include "tally.h"

#define EACH_SHARE(share, chip)           \
    struct share *share = (chip)->shares; \
    share;                                \
    share = share->next

static uint64_t capped_sum(uint64_t one, uint64_t other) {
    return one + least(other, UINT64_MAX - one);
}

static int report(const struct share *share, const char *problem) {
    static bool reported;
    if (!reported)
        log_line("%s %s, so NPU memory is refused; stop every process of this share, or recreate "
                 "its pods",
                 share->account.path, problem);
    reported = true;
    return CANN_INTERNAL_ERROR;
}

static void unlock_before(struct chip *chip, const struct share *end) {
    for (struct share *share = chip->shares; share != end; share = share->next)
        account_unlock(&share->account);
}

static void unlock_all(struct chip *chip) {
    unlock_before(chip, NULL);
}

static int lock_all(struct chip *chip) {
    for (EACH_SHARE(share, chip)) {
        const char *problem = account_lock(&share->account);
        if (problem) {
            unlock_before(chip, share);
            return report(share, problem);
        }
    }
    int code = chip->uses > 0 ? admission_renew(chip) : CANN_OK;
    if (code != CANN_OK)
        unlock_all(chip);
    return code;
}

static uint64_t room_in(const struct share *share) {
    uint64_t used = capped_sum(share->account.others_bytes, share->account.own_bytes);
    return share->quota.memory - least(used, share->quota.memory);
}

static uint64_t room_on(const struct chip *chip) {
    uint64_t room = 0;
    for (EACH_SHARE(share, chip))
        room = capped_sum(room, room_in(share));
    return room;
}

uint64_t budget_total(const struct chip *chip) {
    uint64_t total = 0;
    for (EACH_SHARE(share, chip))
        total = capped_sum(total, share->quota.memory);
    return total;
}

/* Frameworks flush a cache and retry after a refusal, so the log thins out as refusals repeat. */
static int refuse(const struct chip *chip, uint64_t bytes, const char *purpose) {
    static unsigned refusals;
    refusals++;
    tally_refusal(&chip->shares->account);
    if ((refusals & (refusals - 1)) == 0)
        log_line("%s needs %" PRIu64 " bytes of chip %" PRIu64 ", but %" PRIu64
                 " of the share's %" PRIu64
                 " are free; free some, or request more memory in the claim",
                 purpose, bytes, chip->physical_id, room_on(chip), budget_total(chip));
    return CANN_NO_MEMORY;
}

static int spend(struct chip *chip, uint64_t bytes, const char *purpose) {
    if (bytes > room_on(chip))
        return refuse(chip, bytes, purpose);
    for (EACH_SHARE(share, chip)) {
        uint64_t part = least(bytes, room_in(share));
        bytes -= part;
        share->account.own_bytes += part;
        if (!account_save(&share->account))
            return report(share, "cannot be written");
    }
    return CANN_OK;
}

static int join_all(struct chip *chip) {
    uint64_t reserve = 0;
    for (EACH_SHARE(share, chip)) {
        if (share->account.others >= share->quota.max_processes || !account_join(&share->account)) {
            log_line("%u processes already use this share of chip %" PRIu64 ", which is its limit; "
                     "stop one, or give this one a claim of its own",
                     share->account.others, chip->physical_id);
            tally_refusal(&share->account);
            return CANN_NO_MEMORY;
        }
        if (share->quota.process_reserve > reserve)
            reserve = share->quota.process_reserve;
    }
    int code = admission_request(chip);
    return code == CANN_OK ? spend(chip, reserve, "the runtime of a new process") : code;
}

static void leave_all(struct chip *chip) {
    admission_release(chip);
    for (EACH_SHARE(share, chip))
        account_leave(&share->account);
}

int budget_enter(struct chip *chip) {
    int code = chip->uses == 0 ? lock_all(chip) : CANN_OK;
    if (code == CANN_OK && chip->uses == 0) {
        code = join_all(chip);
        if (code != CANN_OK)
            leave_all(chip);
        unlock_all(chip);
    }
    chip->uses += code == CANN_OK;
    return code;
}

void budget_exit(struct chip *chip) {
    if (--chip->uses == 0)
        leave_all(chip);
}

int budget_charge(struct chip *chip, uint64_t bytes) {
    int code = lock_all(chip);
    if (code != CANN_OK)
        return code;
    code = spend(chip, bytes, "an allocation");
    unlock_all(chip);
    return code;
}

void budget_refund(struct chip *chip, uint64_t bytes) {
    for (EACH_SHARE(share, chip)) {
        uint64_t part = least(bytes, share->account.own_bytes);
        share->account.own_bytes -= part;
        bytes -= part;
    }
    if (lock_all(chip) == CANN_OK) /* which saves the new figures */
        unlock_all(chip);
}

uint64_t budget_free(struct chip *chip) {
    if (lock_all(chip) != CANN_OK)
        return 0;
    unlock_all(chip);
    return room_on(chip);
}
