#include "descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The system call, because the fstat symbol dates from glibc 2.33. */
static bool identify(int fd, struct stat *file) {
    return fd >= 0 && syscall(SYS_fstat, fd, file) == 0;
}

struct descriptor descriptor_open(const char *path, int access) {
    enum { PAST_STANDARD_STREAMS = 3 }; /* or the program's output could land in the file */
    int fd = open(path, access | O_CLOEXEC);
    /* Moved only if necessary, because a close releases this process's locks on the file. */
    if (fd >= 0 && fd < PAST_STANDARD_STREAMS) {
        int standard_stream = fd;
        fd = fcntl(standard_stream, F_DUPFD_CLOEXEC, PAST_STANDARD_STREAMS);
        close(standard_stream);
    }
    struct stat file;
    return identify(fd, &file) ? (struct descriptor){fd, file.st_dev, file.st_ino}
                               : (struct descriptor){.fd = -1};
}

bool descriptor_is_ours(const struct descriptor *descriptor) {
    struct stat file;
    return identify(descriptor->fd, &file) && file.st_dev == descriptor->device &&
           file.st_ino == descriptor->inode;
}
