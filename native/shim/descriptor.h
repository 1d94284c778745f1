/* A file descriptor that can be validated: the program may close it and reuse its number. */
#ifndef SHIM_DESCRIPTOR_H
#define SHIM_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

struct descriptor {
    int fd; /* -1 if it could not be opened */
    uint64_t device, inode;
};

struct descriptor descriptor_open(const char *path, int access);
/* Whether the descriptor still refers to the file that was opened. */
bool descriptor_is_ours(const struct descriptor *descriptor);

#endif
