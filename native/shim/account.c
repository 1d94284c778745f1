/*
 * A slot counts only while a POSIX lock covers it. Such locks work across PID namespaces, end on
 * kill -9 and exec, and stay behind in a fork, so nobody has to clean up after the dead. The file
 * is never mapped: truncating it would then kill its readers.
 */
#include "account.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

struct layout {
    struct header {
        char magic[8];
        uint32_t version, slots;
    } header;
    uint64_t bytes[ACCOUNT_SLOTS];
};
_Static_assert(sizeof(struct layout) == 528, "old and new shims share this file");

static const struct layout blank = {{{'A', 'D', 'R', 'A', 'A', 'C', 'C', 'T'}, 1, ACCOUNT_SLOTS},
                                    {0}};

struct account account_at(char *path) {
    return (struct account){.path = path, .file.fd = -1, .slot = NO_SLOT};
}

static off_t slot_offset(int slot) {
    return (off_t)(offsetof(struct layout, bytes) + (size_t)slot * sizeof(uint64_t));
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

static bool held_by_another(const struct account *account, int slot) {
    struct flock probe = byte_at(slot_offset(slot), F_WRLCK);
    return fcntl(account->file.fd, F_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
}

static void count_others(struct account *account, const struct layout *file) {
    account->others = 0;
    account->others_bytes = 0;
    account->free_slot = ACCOUNT_SLOTS;
    for (int slot = ACCOUNT_SLOTS - 1; slot >= 0; slot--) {
        if (!held_by_another(account, slot)) {
            account->free_slot = (unsigned)slot;
            continue;
        }
        account->others++;
        if (__builtin_add_overflow(account->others_bytes, file->bytes[slot],
                                   &account->others_bytes))
            account->others_bytes = UINT64_MAX;
    }
}

static const char *read_file(struct account *account) {
    struct layout file = {0};
    ssize_t length = pread(account->file.fd, &file, sizeof file, 0);
    count_others(account, &file);
    if (memcmp(file.header.magic, blank.header.magic, sizeof file.header.magic) == 0 &&
        file.header.version > blank.header.version)
        return "has a newer version than this shim reads";
    if (length != sizeof file || memcmp(&file.header, &blank.header, sizeof file.header) != 0) {
        /* Starting afresh would forget what the others hold. */
        if (account->others > 0)
            return "is damaged while other processes use it";
        if (pwrite(account->file.fd, &blank, sizeof blank, 0) != sizeof blank)
            return "cannot be written";
    }
    /* Closing any descriptor of the file drops our lock, so a member takes it again each time. */
    bool member = account->slot != NO_SLOT;
    if (member && !account_join(account))
        return "has no slot left";
    return member && !account_save(account) ? "cannot be written" : NULL;
}

const char *account_lock(struct account *account) {
    if (!descriptor_is_ours(&account->file))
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

static bool take_slot(struct account *account, int slot) {
    if (slot == NO_SLOT || slot == ACCOUNT_SLOTS ||
        !set_lock(account, F_SETLK, slot_offset(slot), F_WRLCK))
        return false;
    account->slot = slot;
    return true;
}

bool account_join(struct account *account) {
    return take_slot(account, account->slot) || take_slot(account, (int)account->free_slot);
}

bool account_save(const struct account *account) {
    return pwrite(account->file.fd, &account->own_bytes, sizeof account->own_bytes,
                  slot_offset(account->slot)) == sizeof account->own_bytes;
}

void account_leave(struct account *account) {
    if (account->slot != NO_SLOT && descriptor_is_ours(&account->file))
        set_lock(account, F_SETLK, slot_offset(account->slot), F_UNLCK);
    account_forget(account);
}

void account_forget(struct account *account) {
    account->slot = NO_SLOT;
    account->own_bytes = 0;
}
