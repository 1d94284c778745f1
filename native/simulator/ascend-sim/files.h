/* Writing the host's files. Parent folders are made as needed; a failure ends the program. */
#ifndef SIM_FILES_H
#define SIM_FILES_H

#include <sys/types.h>

void make_folder(const char *path);
void make_parents(const char *path);

/* These replace a file by renaming: writing into a loaded library would crash its users. */
void write_text(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));
void copy_file(const char *from, const char *path, mode_t mode);
void write_link(const char *path, const char *target);

#endif
