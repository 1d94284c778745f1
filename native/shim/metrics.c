/*
 * The counters follow the entries in the account file, and only grow: a process adds to the values
 * that earlier users of its entry left. A failed write affects only the metrics.
 */
#include "metrics.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define SAVE_EVERY (100 * MS)

struct times {
    uint64_t used, waited;
};

enum { REFUSALS_AT = 528, TIMES_AT = 536 };

struct metrics metrics_new(const struct account *account) {
    return (struct metrics){.file = account->file, .entry = account->entry};
}

void metrics_add(struct metrics *metrics, uint64_t used, bool waiting, uint64_t now) {
    metrics->used += used;
    metrics->waited += metrics->waiting ? now - min_u64(now, metrics->updated_at) : 0;
    metrics->waiting = waiting;
    metrics->updated_at = now;
    if (now - metrics->saved_at >= SAVE_EVERY)
        metrics_save(metrics);
}

void metrics_save(struct metrics *metrics) {
    metrics->saved_at = metrics->updated_at;
    if ((metrics->used == 0 && metrics->waited == 0) || !descriptor_is_ours(&metrics->file))
        return;
    off_t offset = TIMES_AT + metrics->entry * (off_t)sizeof(struct times);
    struct times times = {0};
    if (pread(metrics->file.fd, &times, sizeof times, offset) < 0)
        return;
    times.used += metrics->used;
    times.waited += metrics->waited;
    if (pwrite(metrics->file.fd, &times, sizeof times, offset) == sizeof times)
        metrics->used = metrics->waited = 0;
}

/* The account has no room for it. An older plugin mounts no such file. */
static void save_refusal(const char *folder, struct refusal refusal) {
    struct {
        char magic[4];
        uint32_t version;
        struct refusal refusal;
    } layout = {{'R', 'F', 'S', 'D'}, 1, refusal};
    _Static_assert(sizeof layout == 40, "the plugin reads this file");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/refusal", folder);
    struct descriptor file = descriptor_open(path, O_WRONLY);
    if (file.fd < 0)
        return;
    ssize_t written = pwrite(file.fd, &layout, sizeof layout, 0);
    (void)written;
    close(file.fd);
}

void metrics_count_refusal(const struct share *share, struct refusal refusal) {
    const struct account *account = &share->account;
    save_refusal(share->folder, refusal);
    uint64_t refusals = 0;
    if (pread(account->file.fd, &refusals, sizeof refusals, REFUSALS_AT) < 0)
        return;
    refusals++;
    ssize_t written = pwrite(account->file.fd, &refusals, sizeof refusals, REFUSALS_AT);
    (void)written;
}
