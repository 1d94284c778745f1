#include "budget.h"

#include <inttypes.h>

#include "admission.h"
#include "borrower.h"
#include "cann/types.h"
#include "clock.h"
#include "exports.h"
#include "log.h"
#include "metrics.h"
#include "published_charge.h"

#define EACH_SHARE(share, chip)           \
    struct share *share = (chip)->shares; \
    share;                                \
    share = share->next

static int report_account(const struct share *share, const char *problem) {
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

static int lock_all(struct chip *chip, bool always_renew) {
    for (EACH_SHARE(share, chip)) {
        const char *problem = account_lock(&share->account);
        if (problem) {
            unlock_before(chip, share);
            return report_account(share, problem);
        }
        if (share->account.reopened)
            exports_renew(&share->account);
        share->exported = exports_bytes(&share->account, false);
    }
    const struct account *first = &chip->shares->account;
    bool lapsed = first->reopened || first->entry != (int)chip->registration.record;
    if (chip->uses > 0 && lapsed)
        published_charge_begin(chip);
    int code = chip->uses > 0 && (lapsed || always_renew) ? admission_renew(chip) : CANN_OK;
    if (code != CANN_OK)
        unlock_all(chip);
    return code;
}

static uint64_t used_in_share(const struct share *share) {
    return saturating_add(account_sum(&share->account), share->exported);
}

static uint64_t free_in_share(const struct share *share) {
    return share->quota.memory - min_u64(used_in_share(share), share->quota.memory);
}

/* An export is listed in the first share alone, and may exceed that share's quota. */
static uint64_t free_on_chip(const struct chip *chip) {
    uint64_t used = 0;
    for (EACH_SHARE(share, chip))
        used = saturating_add(used, used_in_share(share));
    return budget_total(chip) - min_u64(used, budget_total(chip));
}

uint64_t budget_total(const struct chip *chip) {
    uint64_t total = 0;
    for (EACH_SHARE(share, chip))
        total = saturating_add(total, share->quota.memory);
    return total;
}

/* Frameworks flush a cache and retry, so only the 1st, 2nd, 4th, 8th... refusal is logged. */
static int refuse_memory(const struct chip *chip, uint64_t bytes, const char *purpose) {
    static unsigned refusals;
    refusals++;
    uint64_t total = budget_total(chip), available = free_on_chip(chip);
    metrics_count_refusal(chip->shares,
                          (struct refusal){REFUSED_MEMORY, bytes, total - available, total});
    if ((refusals & (refusals - 1)) == 0)
        log_line("%s needs %" PRIu64 " bytes of chip %" PRIu64 ", but %" PRIu64
                 " of the share's %" PRIu64
                 " are free; free some, or request more memory in the claim",
                 purpose, bytes, chip->physical_id, available, total);
    return CANN_NO_MEMORY;
}

/* The entries come first, so the memory of an exporter that dies meanwhile is in one sum or both.
 */
static void drop_stale(struct chip *chip) {
    for (EACH_SHARE(share, chip))
        account_drop_stale(&share->account);
    for (EACH_SHARE(share, chip))
        share->exported = exports_bytes(&share->account, true);
}

static void refund_shares(struct chip *chip, uint64_t bytes) {
    for (EACH_SHARE(share, chip)) {
        uint64_t part = min_u64(bytes, share->account.own_bytes);
        share->account.own_bytes -= part;
        bytes -= part;
    }
}

/* Other processes charge without the lock, so the sum is read again after the entry is written. */
static bool take_from(struct share *share, uint64_t bytes) {
    share->account.own_bytes += bytes;
    account_save(&share->account);
    if (bytes == 0 || used_in_share(share) <= share->quota.memory)
        return true;
    share->account.own_bytes -= bytes;
    account_save(&share->account);
    return false;
}

static bool take_from_all(struct chip *chip, uint64_t bytes) {
    uint64_t taken = 0;
    if (bytes > free_on_chip(chip))
        return false;
    for (EACH_SHARE(share, chip)) {
        uint64_t part = min_u64(bytes - taken, free_in_share(share));
        taken += take_from(share, part) ? part : 0;
    }
    if (taken == bytes) {
        published_charge_update(chip);
        return true;
    }
    refund_shares(chip, taken);
    for (EACH_SHARE(share, chip))
        account_save(&share->account);
    return false;
}

/* Finding out which processes are alive is slow, and matters only if the bytes do not fit. */
static int charge_shares(struct chip *chip, uint64_t bytes, const char *purpose) {
    if (bytes <= free_in_share(chip->shares) && take_from_all(chip, bytes))
        return CANN_OK;
    drop_stale(chip);
    return take_from_all(chip, bytes) ? CANN_OK : refuse_memory(chip, bytes, purpose);
}

static bool needs_no_lock(const struct chip *chip) {
    return !chip->shares->next && account_needs_no_lock(&chip->shares->account);
}

static int join_all(struct chip *chip) {
    uint64_t reserve = 0;
    for (EACH_SHARE(share, chip)) {
        unsigned others = account_count_others(&share->account);
        uint64_t limit = max_u64(share->quota.max_processes, admission_bought(chip));
        if (others >= limit || !account_join(&share->account)) {
            log_line("%u processes already use this share of chip %" PRIu64 ", which is its limit; "
                     "stop one of them, or raise capacity.requests.processes in the claim",
                     others, chip->physical_id);
            metrics_count_refusal(share,
                                  (struct refusal){REFUSED_BY_SHARE_PROCESSES, 1, others, limit});
            return CANN_NO_MEMORY;
        }
        if (share->quota.process_reserve > reserve)
            reserve = share->quota.process_reserve;
    }
    published_charge_begin(chip);
    int code = admission_request(chip);
    if (code == CANN_OK)
        code = charge_shares(chip, reserve, "the runtime of a new process");
    return code == CANN_OK && chip->borrowed ? borrower_enter(chip) : code;
}

static void leave_all(struct chip *chip) {
    admission_release(chip);
    for (EACH_SHARE(share, chip))
        account_leave(&share->account);
}

int budget_enter(struct chip *chip) {
    int code = chip->uses == 0 ? lock_all(chip, false) : CANN_OK;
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
    if (needs_no_lock(chip) && take_from_all(chip, bytes))
        return CANN_OK;
    int code = lock_all(chip, false);
    if (code != CANN_OK)
        return code;
    code = charge_shares(chip, bytes, "an allocation");
    unlock_all(chip);
    return code;
}

void budget_refund(struct chip *chip, uint64_t bytes) {
    refund_shares(chip, bytes);
    if (needs_no_lock(chip))
        account_save(&chip->shares->account);
    else if (lock_all(chip, false) == CANN_OK) /* locking saves the new figures */
        unlock_all(chip);
    if (chip->uses > 0)
        published_charge_update(chip);
}

uint64_t budget_free(struct chip *chip) {
    if (lock_all(chip, true) != CANN_OK)
        return 0;
    drop_stale(chip);
    unlock_all(chip);
    return free_on_chip(chip);
}

struct hold *budget_export(struct chip *chip, uint64_t token, uint64_t bytes) {
    if (lock_all(chip, false) != CANN_OK)
        return NULL;
    struct hold *hold = exports_add(&chip->shares->account, token, bytes);
    unlock_all(chip);
    return hold;
}

struct hold *budget_import(struct chip *chip, uint64_t token) {
    if (lock_all(chip, false) != CANN_OK)
        return NULL;
    struct hold *hold = NULL;
    for (EACH_SHARE(share, chip))
        hold = hold ? hold : exports_import(&share->account, token);
    unlock_all(chip);
    return hold;
}
