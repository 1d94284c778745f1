/* Each test runs in its own process and starts in its own empty folder. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* clang-format off */
#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) {  \
        register_test(#name, name);                                        \
    }                                                              \
    static void name(void)
/* clang-format on */

#define CHECK(condition) check_equal(!!(condition), true, #condition, __FILE__, __LINE__)
#define CHECK_EQ(actual, expected) \
    check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_HAS(text, part) check_has(text, part, __FILE__, __LINE__)

void register_test(const char *name, void (*body)(void));
void check_equal(int64_t actual, int64_t expected, const char *what, const char *file, int line);
void check_has(const char *text, const char *part, const char *file, int line);

/* Names the case that a loop is at, for the message of a failure. */
void now_testing(const char *label);

/* Absolute paths: native/, the build under test, and the build that is shipped. */
extern const char *sources, *build, *shipped_build;

/* Strings live until the test ends. */
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *read_file(const char *path, size_t *length);
void write_file(const char *path, const char *content);
void remove_tree(const char *path);
int occurrences(const char *haystack, const char *needle);

#endif
