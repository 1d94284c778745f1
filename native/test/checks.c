/* The checks and small helpers of harness.h, which the benchmark uses too. */
#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

enum { MAX_FILE = 1 << 16 };

const char *sources, *build, *shipped_build;

static const char *current_case = "";

void now_testing(const char *label) {
    current_case = text("[%s] ", label);
}

static _Noreturn void fail(const char *file, int line, const char *message) {
    fprintf(stderr, "%s:%d: %s%s\n", file, line, current_case, message);
    _exit(1);
}

void check_equal(int64_t actual, int64_t expected, const char *what, const char *file, int line) {
    if (actual != expected)
        fail(file, line, text("%s is %" PRId64 ", not %" PRId64, what, actual, expected));
}

void check_has(const char *whole, const char *part, const char *file, int line) {
    if (!strstr(whole, part))
        fail(file, line, text("no '%s' in:\n%s", part, whole));
}

char *text(const char *format, ...) {
    char *result;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&result, format, arguments) < 0)
        abort();
    va_end(arguments);
    return result;
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        fail(__FILE__, __LINE__, text("cannot open %s", path));
    return file;
}

char *read_file(const char *path, size_t *length) {
    FILE *file = open_file(path, "r");
    char *content = calloc(1, MAX_FILE);
    if (!content)
        abort();
    size_t count = fread(content, 1, MAX_FILE - 1, file);
    fclose(file);
    if (length)
        *length = count;
    return content;
}

void write_file(const char *path, const char *content) {
    FILE *file = open_file(path, "w");
    fputs(content, file);
    CHECK_EQ(fclose(file), 0);
}

int occurrences(const char *haystack, const char *needle) {
    int count = 0;
    for (; (haystack = strstr(haystack, needle)); haystack++)
        count++;
    return count;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *position) {
    (void)file, (void)kind, (void)position;
    return remove(path);
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
