#include "container.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cann/types.h"
#include "key_values.h"
#include "log.h"

/* Set at compile time: workloads control their environment, and setuid programs load the shim. */
#ifndef SHIM_ROOT
#define SHIM_ROOT ""
#endif
#define SHARES SHIM_ROOT "/run/ascend-dra/shares"
#define DEVICES SHIM_ROOT "/dev"

enum { MAX_QUOTA_BYTES = 4096 };

static enum { UNREAD, READY, BROKEN } status;
static struct chip chips[MAX_CHIPS]; /* by logic id */
static unsigned chip_count;
static struct chip *devices[MAX_CHIPS]; /* by CANN's device id */
static unsigned device_count;
static char visible_devices[1024];

static bool report_unusable(const char *path, const char *problem) {
    log_line(
        "%s %s, so no NPU may be used; recreate the pod, and check the kubelet plugin's log if "
        "it happens again",
        path, problem);
    return false;
}

static bool add_chip(const char *name) {
    static const char prefix[] = "davinci";
    if (strncmp(name, prefix, sizeof prefix - 1) != 0)
        return true;
    const char *digits = name + sizeof prefix - 1;
    uint64_t id;
    if (!read_number(&digits, strchr(digits, '\0'), &id) || *digits)
        return true;
    if (chip_count == MAX_CHIPS)
        return report_unusable(DEVICES, "has too many chips");
    unsigned index = chip_count++;
    for (; index > 0 && chips[index - 1].physical_id > id; index--)
        chips[index] = chips[index - 1];
    chips[index] = (struct chip){.physical_id = id, .registration.file.fd = -1};
    return true;
}

static const char *read_quota(const char *path, struct quota *quota) {
    char text[MAX_QUOTA_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return "is missing or unreadable";
    ssize_t length = read(fd, text, sizeof text);
    close(fd);
    if (length < 0 || length == sizeof text)
        return "is not a quota file";
    return quota_parse(text, (size_t)length, quota);
}

static bool add_share(const char *name) {
    char path[sizeof SHARES + NAME_MAX + sizeof "/account"];
    struct quota quota;
    if (name[0] == '.')
        return true;
    snprintf(path, sizeof path, SHARES "/%s/quota", name);
    const char *problem = read_quota(path, &quota);
    if (problem)
        return report_unusable(path, problem);

    const char *digits = name;
    uint64_t id;
    if (!read_number(&digits, strchr(name, '\0'), &id) || id != quota.chip)
        return report_unusable(path, "names a different chip from its folder");
    struct chip *chip = chips;
    while (chip < chips + chip_count && chip->physical_id != id)
        chip++;
    /* The chip may be mounted under another name, and would then count as an unlimited card. */
    if (chip == chips + chip_count)
        return report_unusable(path, "names a chip that has no node in /dev");

    snprintf(path, sizeof path, SHARES "/%s/account", name);
    struct share *share = malloc(sizeof *share + 2 * sizeof path), **link = &chip->shares;
    if (!share)
        return report_unusable(path, "cannot be tracked for lack of host memory");
    while (*link && strcmp((*link)->account.path, path) < 0)
        link = &(*link)->next;
    char *account = strcpy((char *)(share + 1), path), *folder = account + sizeof path;
    snprintf(folder, sizeof path, SHARES "/%s", name);
    *share = (struct share){*link, folder, quota, account_at(account), 0, {.fd = -1}};
    chip->borrowed |= quota.loan != 0;
    *link = share;
    return true;
}

static bool for_each_entry(const char *path, bool (*add)(const char *name)) {
    DIR *folder = opendir(path);
    if (!folder)
        return report_unusable(path, "is missing or unreadable");
    bool succeeded = true;
    for (const struct dirent *entry; succeeded && (entry = readdir(folder));)
        succeeded = add(entry->d_name);
    closedir(folder);
    return succeeded;
}

static bool has_a_share(void) {
    for (unsigned i = 0; i < chip_count; i++)
        if (chips[i].shares)
            return true;
    return report_unusable(SHARES, "holds no share");
}

void container_read_visible_devices(void) {
    static bool read;
    const char *list = read ? NULL : getenv("ASCEND_RT_VISIBLE_DEVICES");
    if (list)
        snprintf(visible_devices, sizeof visible_devices, "%s", list);
    read = true;
}

/* Like CANN, this ends the list at the first entry that names no device. */
static void number_devices(void) {
    container_read_visible_devices();
    const char *list = visible_devices;
    if (!*list) {
        for (; device_count < chip_count; device_count++)
            devices[device_count] = &chips[device_count];
        return;
    }
    const char *end = strchr(list, '\0');
    for (uint64_t id; list < end && device_count < MAX_CHIPS; list++) {
        list += strspn(list, " ");
        if (!read_number(&list, end, &id) || id >= chip_count || (*list && *list != ','))
            return;
        devices[device_count++] = &chips[id];
    }
}

static bool has_slots(struct chip *chip) {
    const struct share *share = chip->shares;
    return !share || chip->slots.folder ||
           slots_open(&chip->slots, share->folder, (unsigned)share->quota.slot) ||
           report_unusable(share->folder, "lacks its slot files, or they cannot be opened");
}

static bool is_ready(void) {
    if (status == UNREAD) {
        status = BROKEN; /* and stays so if the program jumps out of the call */
        if (for_each_entry(DEVICES, add_chip) && for_each_entry(SHARES, add_share) && has_a_share())
            status = READY;
    }
    return status == READY;
}

struct chip *container_chip_at(unsigned index) {
    return is_ready() && index < chip_count ? &chips[index] : NULL;
}

struct chip *container_shared_chip(uint64_t physical_id) {
    for (struct chip *chip = chips; is_ready() && chip < chips + chip_count; chip++) {
        if (chip->physical_id == physical_id && chip->shares) {
            status = has_slots(chip) ? READY : BROKEN;
            return status == READY ? chip : NULL;
        }
    }
    return NULL;
}

int container_chip(int32_t device, struct chip **chip) {
    if (!is_ready())
        return CANN_INTERNAL_ERROR;
    if (device_count == 0)
        number_devices();
    if (device < 0 || (unsigned)device >= device_count)
        return CANN_INVALID_DEVICE;
    *chip = devices[device];
    status = has_slots(*chip) ? READY : BROKEN;
    return status == READY ? CANN_OK : CANN_INTERNAL_ERROR;
}

void container_unlock_accounts(void) {
    for (struct chip *chip = chips; chip < chips + chip_count; chip++)
        for (struct share *share = chip->shares; share; share = share->next)
            if (descriptor_is_ours(&share->account.file))
                account_unlock(&share->account);
}

void container_forget_parent(void) {
    for (struct chip *chip = chips; chip < chips + chip_count; chip++) {
        chip->uses = 0;
        chip->watched = false;
        for (struct share *share = chip->shares; share; share = share->next)
            account_forget(&share->account);
    }
}
