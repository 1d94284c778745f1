/*
 * An entry counts only while a POSIX lock covers it. Such locks work across PID namespaces, are
 * released on kill -9 and exec, and are not inherited by a forked child, so dead processes need no
 * cleanup. The entries are mapped, so the file's size is checked before each use of them. Only the
 * share's own processes can truncate it.
 */
#include "account.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"

struct account_layout {
    struct header {
        char magic[8];
        uint32_t version, entries;
    } header;
    _Atomic uint64_t bytes[ACCOUNT_ENTRIES];
};
_Static_assert(sizeof(struct account_layout) == 528, "the plugin reads this file too");

static const struct account_layout empty_account = {
    {{'A', 'D', 'R', 'A', 'A', 'C', 'C', 'T'}, 1, ACCOUNT_ENTRIES}, {0}};

struct account account_at(char *path) {
    return (struct account){.path = path, .file.fd = -1, .entry = NO_ENTRY};
}

static off_t entry_offset(int entry) {
    return (off_t)(offsetof(struct account_layout, bytes) + (size_t)entry * sizeof(uint64_t));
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

uint64_t account_sum(const struct account *account) {
    uint64_t sum = 0;
    for (int entry = 0; entry < ACCOUNT_ENTRIES; entry++)
        sum = saturating_add(sum, account->mapped->bytes[entry]);
    return sum;
}

void account_drop_stale(struct account *account) {
    for (int entry = 0; entry < ACCOUNT_ENTRIES; entry++)
        if (account->mapped->bytes[entry] > 0 && entry != account->entry &&
            !held_by_another(account, entry))
            account->mapped->bytes[entry] = 0;
}

/* The probe also shows that the descriptor is still the file's. F_GETLK would not see this lock. */
static bool holds_entry(const struct account *account) {
    struct flock probe = byte_at(entry_offset(account->entry), F_WRLCK);
    return fcntl(account->file.fd, F_OFD_GETLK, &probe) == 0 && probe.l_type == F_WRLCK &&
           probe.l_pid == account->pid && probe.l_start == entry_offset(account->entry);
}

static bool has_header(const void *start) {
    return memcmp(start, &empty_account.header, sizeof empty_account.header) == 0;
}

bool account_needs_no_lock(const struct account *account) {
    if (account->entry == NO_ENTRY || !holds_entry(account))
        return false;
    off_t size = lseek(account->file.fd, 0, SEEK_END);
    return size >= (off_t)sizeof empty_account && size <= ACCOUNT_EXPORTS_AT &&
           has_header(account->mapped);
}

static const char *check_file(struct account *account) {
    struct header header = {0};
    off_t size = lseek(account->file.fd, 0, SEEK_END);
    if (pread(account->file.fd, &header, sizeof header, 0) < 0)
        return "cannot be read";
    account->has_exports = size > ACCOUNT_EXPORTS_AT;
    if (memcmp(header.magic, empty_account.header.magic, sizeof header.magic) == 0 &&
        header.version > empty_account.header.version)
        return "has a newer version than this shim reads";
    if (size < (off_t)sizeof empty_account || !has_header(&header)) {
        /* Rebuilding the file would lose the charges of the other processes. */
        if (account_count_others(account) > 0)
            return "is damaged while other processes use it";
        if (pwrite(account->file.fd, &empty_account, sizeof empty_account, 0) !=
            sizeof empty_account)
            return "cannot be written";
    }
    /* Closing any descriptor of the file releases the entry's lock, so it is taken again. */
    return account->entry == NO_ENTRY || account_join(account) ? NULL : "has no free entry";
}

static bool open_file(struct account *account) {
    struct descriptor file = descriptor_open(account->path, O_RDWR);
    void *mapped = mmap(NULL, sizeof empty_account, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
    if (mapped == MAP_FAILED) {
        close(file.fd);
        return false;
    }
    if (account->mapped)
        munmap(account->mapped, sizeof empty_account);
    account->mapped = mapped;
    account->file = file;
    return true;
}

const char *account_lock(struct account *account) {
    account->reopened = !descriptor_is_ours(&account->file);
    if (account->reopened && !open_file(account))
        return "cannot be opened for writing";
    if (!set_lock(account, F_SETLKW, 0, F_WRLCK))
        return "cannot be locked";
    const char *problem = check_file(account);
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
    account->pid = getpid();
    account_save(account);
    return true;
}

bool account_join(struct account *account) {
    bool joined = take_entry(account, account->entry);
    for (int entry = 0; !joined && entry < ACCOUNT_ENTRIES; entry++)
        joined = take_entry(account, entry);
    return joined;
}

void account_save(struct account *account) {
    account->mapped->bytes[account->entry] = account->own_bytes;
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
