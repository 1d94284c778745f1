/*
 * An entry counts only while a POSIX lock covers it. Such locks work across PID namespaces, are
 * released on kill -9 and exec, and are not inherited by a forked child, so dead processes need no
 * cleanup. The file is never mapped, because truncating it would then crash its readers.
 */
#include "account.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

struct layout {
    struct header {
        char magic[8];
        uint32_t version, entries;
    } header;
    uint64_t bytes[ACCOUNT_ENTRIES];
};
_Static_assert(sizeof(struct layout) == 528, "old and new shims share this file");

static const struct layout empty_account = {
    {{'A', 'D', 'R', 'A', 'A', 'C', 'C', 'T'}, 1, ACCOUNT_ENTRIES}, {0}};

struct account account_at(char *path) {
    return (struct account){.path = path, .file.fd = -1, .entry = NO_ENTRY};
}

static off_t entry_offset(int entry) {
    return (off_t)(offsetof(struct layout, bytes) + (size_t)entry * sizeof(uint64_t));
}

static struct flock byte_at(off_t offset, short type) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

static bool set_lock(const struct account *account, int command, off_t offset, short type) {
    struct flock lock = byte_at(offset, type);
    int result;
    do
        result = fcntl(account->file.fd, command, &lock);
    while (result != 0 && errno == EINTR);
    return result == 0;
}

static bool held_by_another(const struct account *account, int entry) {
    struct flock probe = byte_at(entry_offset(entry), F_WRLCK);
    return fcntl(account->file.fd, F_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
}

unsigned account_count_others(const struct account *account) {
    unsigned others = 0;
    for (int entry = 0; entry < ACCOUNT_ENTRIES; entry++)
        others += held_by_another(account, entry);
    return others;
}

static void sum_others(struct account *account) {
    account->others_bytes = 0;
    for (int entry = 0; entry < ACCOUNT_ENTRIES; entry++)
        if (entry != account->entry)
            account->others_bytes = saturating_add(account->others_bytes, account->bytes[entry]);
}

static bool write_entry(struct account *account, int entry, uint64_t bytes) {
    if (account->bytes[entry] != bytes &&
        pwrite(account->file.fd, &bytes, sizeof bytes, entry_offset(entry)) != sizeof bytes)
        return false;
    account->bytes[entry] = bytes;
    return true;
}

void account_drop_stale(struct account *account) {
    for (int entry = 0; entry < ACCOUNT_ENTRIES; entry++)
        if (account->bytes[entry] > 0 && entry != account->entry &&
            !held_by_another(account, entry))
            write_entry(account, entry, 0);
    sum_others(account);
}

static const char *read_file(struct account *account) {
    char start[ACCOUNT_EXPORTS_AT + 1];
    struct layout file = {0};
    ssize_t length = pread(account->file.fd, start, sizeof start, 0);
    memcpy(&file, start, length > 0 ? min_u64((uint64_t)length, sizeof file) : 0);
    account->has_exports = length == sizeof start;
    if (memcmp(file.header.magic, empty_account.header.magic, sizeof file.header.magic) == 0 &&
        file.header.version > empty_account.header.version)
        return "has a newer version than this shim reads";
    if (length < (ssize_t)sizeof file ||
        memcmp(&file.header, &empty_account.header, sizeof file.header) != 0) {
        /* Rebuilding the file would lose the charges of the other processes. */
        if (account_count_others(account) > 0)
            return "is damaged while other processes use it";
        file = empty_account;
        if (pwrite(account->file.fd, &file, sizeof file, 0) != sizeof file)
            return "cannot be written";
    }
    memcpy(account->bytes, file.bytes, sizeof file.bytes);
    if (account->entry == NO_ENTRY) {
        sum_others(account);
        return NULL;
    }
    /* Closing any descriptor of the file releases the entry's lock, so it is taken again. */
    if (!account_join(account))
        return "has no free entry";
    return account_save(account) ? NULL : "cannot be written";
}

const char *account_lock(struct account *account) {
    account->reopened = !descriptor_is_ours(&account->file);
    if (account->reopened)
        account->file = descriptor_open(account->path, O_RDWR);
    if (account->file.fd < 0)
        return "cannot be opened for writing";
    if (!set_lock(account, F_SETLKW, 0, F_WRLCK))
        return "cannot be locked";
    const char *problem = read_file(account);
    if (problem)
        account_unlock(account);
    return problem;
}

void account_unlock(struct account *account) {
    set_lock(account, F_SETLK, 0, F_UNLCK);
}

static bool take_entry(struct account *account, int entry) {
    if (entry == NO_ENTRY || !set_lock(account, F_SETLK, entry_offset(entry), F_WRLCK))
        return false;
    account->entry = entry;
    sum_others(account);
    return true;
}

bool account_join(struct account *account) {
    bool joined = take_entry(account, account->entry);
    for (int entry = 0; !joined && entry < ACCOUNT_ENTRIES; entry++)
        joined = take_entry(account, entry);
    return joined;
}

bool account_save(struct account *account) {
    return write_entry(account, account->entry, account->own_bytes);
}

void account_leave(struct account *account) {
    if (account->entry != NO_ENTRY && descriptor_is_ours(&account->file))
        set_lock(account, F_SETLK, entry_offset(account->entry), F_UNLCK);
    account->entry = NO_ENTRY;
    account->own_bytes = 0;
}

void account_forget(struct account *account) {
    account->holds = NULL;
    account->entry = NO_ENTRY;
    account->own_bytes = 0;
}
