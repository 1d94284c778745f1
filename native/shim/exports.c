#include "exports.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"

/* The locks of one role are adjacent, so that the kernel can merge them. */
enum { ROWS = 32768, EXPORTER_LOCKS = 1 << 20, IMPORTER_LOCKS = 2 << 20 };

static struct row { uint64_t token, bytes; /* the row is vacant if `bytes` is 0 */ } table[ROWS];

static unsigned read_table(const struct account *account) {
    ssize_t length =
        account->has_exports ? pread(account->file.fd, table, sizeof table, ACCOUNT_EXPORTS_AT) : 0;
    return length > 0 ? (unsigned)((size_t)length / sizeof *table) : 0;
}

static bool write_row(const struct account *account, unsigned index, struct row row) {
    table[index] = row;
    return pwrite(account->file.fd, &row, sizeof row,
                  ACCOUNT_EXPORTS_AT + (off_t)(index * sizeof row)) == sizeof row;
}

static bool set_lock(const struct account *account, off_t offset, short type) {
    return fcntl(account->file.fd, F_SETLK,
                 &(struct flock){.l_type = type, .l_start = offset, .l_len = 1}) == 0;
}

/* Unlike F_GETLK, this command also sees the locks of this process. */
static bool is_locked(const struct account *account, off_t offset) {
    struct flock probe = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    return fcntl(account->file.fd, F_OFD_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
}

static bool is_held(const struct account *account, unsigned index) {
    return is_locked(account, EXPORTER_LOCKS + index) || is_locked(account, IMPORTER_LOCKS + index);
}

static struct hold *take_hold(struct account *account, off_t lock) {
    struct hold *hold = malloc(sizeof *hold);
    if (!hold || !set_lock(account, lock, F_RDLCK)) {
        free(hold);
        return NULL;
    }
    *hold = (struct hold){account->holds, NULL, account, lock};
    account->holds = hold;
    return hold;
}

static unsigned row_with(unsigned rows, uint64_t token) {
    unsigned index = 0;
    while (index < rows && (table[index].bytes == 0 || table[index].token != token))
        index++;
    return index;
}

/* Examines a few rows in turn, so the table stays near the size that is held. */
static unsigned vacant_row(const struct account *account, unsigned rows) {
    static unsigned cursor;
    for (unsigned index = 0; index < rows; index++)
        if (table[index].bytes == 0)
            return index;
    for (unsigned tries = rows == ROWS ? ROWS : (unsigned)min_u64(rows, 4); tries > 0; tries--)
        if (!is_held(account, ++cursor % rows))
            return cursor % rows;
    return rows;
}

struct hold *exports_add(struct account *account, uint64_t token, uint64_t bytes) {
    unsigned rows = read_table(account), index = row_with(rows, token);
    if (index == rows)
        index = vacant_row(account, rows);
    return index < ROWS && write_row(account, index, (struct row){token, bytes})
               ? take_hold(account, EXPORTER_LOCKS + index)
               : NULL;
}

struct hold *exports_import(struct account *account, uint64_t token) {
    unsigned rows = read_table(account), index = row_with(rows, token);
    return index < rows && is_held(account, index) ? take_hold(account, IMPORTER_LOCKS + index)
                                                   : NULL;
}

/* POSIX locks do not nest, so a lock stays until the last hold on it is gone. */
void exports_release(struct hold *hold) {
    bool last = true;
    for (struct hold **link = &hold->account->holds; *link;) {
        if (*link == hold) {
            *link = hold->next_in_account;
        } else {
            last &= (*link)->lock != hold->lock;
            link = &(*link)->next_in_account;
        }
    }
    if (last && descriptor_is_ours(&hold->account->file))
        set_lock(hold->account, hold->lock, F_UNLCK);
    free(hold);
}

void exports_renew(const struct account *account) {
    for (const struct hold *hold = account->holds; hold; hold = hold->next_in_account)
        set_lock(account, hold->lock, F_RDLCK);
}

uint64_t exports_bytes(const struct account *account, bool exact) {
    uint64_t bytes = 0;
    for (unsigned index = 0, rows = read_table(account); index < rows; index++) {
        if (table[index].bytes == 0 || (exact && is_locked(account, EXPORTER_LOCKS + index)))
            continue;
        if (exact && !is_locked(account, IMPORTER_LOCKS + index))
            write_row(account, index, (struct row){0});
        bytes = saturating_add(bytes, table[index].bytes);
    }
    return bytes;
}
