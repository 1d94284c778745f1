/* A share's account file: how much memory each of its processes holds, in any container. */
#ifndef SHIM_ACCOUNT_H
#define SHIM_ACCOUNT_H

#include "descriptor.h"

enum { ACCOUNT_ENTRIES = 64, NO_ENTRY = -1 };

/* This process's end of the file. Locks belong to the process, so its threads must take turns. */
struct account {
    char *path;
    struct descriptor file;
    int entry;
    uint64_t own_bytes;
    /* As of account_lock: */
    uint64_t others_bytes;
    unsigned others, free_entry;
};

struct account account_at(char *path);

/* Locks the file and counts the living. Returns NULL; or what is wrong, with no lock held. */
const char *account_lock(struct account *account);
void account_unlock(struct account *account);

/* With the lock held. Joining fails if every slot is taken. */
bool account_join(struct account *account);
bool account_save(const struct account *account);

void account_leave(struct account *account);

/* In a forked child, which has none of its parent's locks and must not write its slot. */
void account_forget(struct account *account);

#endif
