#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options.h"

static void check(bool succeeded, const char *path) {
    if (!succeeded)
        die("cannot write %s: %s; --root must be a folder that you can write", path,
            strerror(errno));
}

void make_parents(const char *path) {
    char parent[PATH_MAX];
    for (const char *slash = path; *path && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        check(access(parent, F_OK) == 0 || mkdir(parent, 0755) == 0, parent);
    }
}

void make_folder(const char *path) {
    make_parents(path);
    check(access(path, F_OK) == 0 || mkdir(path, 0755) == 0, path);
}

static const char *temporary_path_for(const char *path) {
    static char temporary[PATH_MAX + 16];
    make_parents(path);
    snprintf(temporary, sizeof temporary, "%s.new", path);
    unlink(temporary);
    return temporary;
}

static int create_temporary(const char *temporary, mode_t mode) {
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
    check(fd >= 0, temporary);
    return fd;
}

void write_text(const char *path, const char *format, ...) {
    const char *temporary = temporary_path_for(path);
    int fd = create_temporary(temporary, 0644);
    va_list arguments;
    va_start(arguments, format);
    int length = vdprintf(fd, format, arguments);
    va_end(arguments);
    check(length >= 0 && close(fd) == 0 && rename(temporary, path) == 0, path);
}

void copy_file(const char *from, const char *path, mode_t mode) {
    int source = open(from, O_RDONLY);
    if (source < 0)
        die("cannot read %s: %s; keep bin/ and driver/ of the simulator side by side", from,
            strerror(errno));
    const char *temporary = temporary_path_for(path);
    int fd = create_temporary(temporary, mode);
    char block[1 << 16];
    ssize_t length;
    while ((length = read(source, block, sizeof block)) > 0)
        check(write(fd, block, (size_t)length) == length, path);
    close(source);
    check(length == 0 && close(fd) == 0 && rename(temporary, path) == 0, path);
}

void write_link(const char *path, const char *target) {
    const char *temporary = temporary_path_for(path);
    check(symlink(target, temporary) == 0 && rename(temporary, path) == 0, path);
}
