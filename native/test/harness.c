/* tests BUILD SHIPPED_BUILD TALLY_FILE [PART_OF_A_NAME], run from native/ */
#include "harness.h"

#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 256, MAX_FILE = 1 << 16, SECONDS_UNTIL_HUNG = 300 };

const char *sources, *build, *shipped_build;

static struct test {
    const char *name;
    void (*body)(void);
} tests[MAX_TESTS];
static int test_count;
static const char *current_case = "";

void enrol(const char *name, void (*body)(void)) {
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = (struct test){name, body};
}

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

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static bool passes(const struct test *test) {
    char *folder = text("%s/test/run-XXXXXX", build);
    CHECK(mkdtemp(folder));
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        setpgid(0, 0);
        alarm(SECONDS_UNTIL_HUNG);
        CHECK_EQ(chdir(folder), 0);
        test->body();
        _exit(0);
    }
    siginfo_t end = {0};
    waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT); /* unreaped, so its id is not reused yet */
    kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
    bool passed = end.si_code == CLD_EXITED && end.si_status == 0;
    if (passed)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    else
        fprintf(stderr, "FAILED %s; its files are in %s\n", test->name, folder);
    return passed;
}

int main(int argc, char **argv) {
    CHECK(argc >= 4);
    sources = realpath(".", NULL);
    build = realpath(argv[1], NULL);
    shipped_build = realpath(argv[2], NULL);
    int passed = 0, failed = 0;
    char *so_far = access(argv[3], F_OK) == 0 ? read_file(argv[3], NULL) : NULL;
    if (so_far)
        CHECK_EQ(sscanf(so_far, "%d passed, %d failed", &passed, &failed), 2);
    free(so_far);
    for (int i = 0; i < test_count; i++)
        if (argc == 4 || strstr(tests[i].name, argv[4]))
            ++*(passes(&tests[i]) ? &passed : &failed);
    write_file(argv[3], text("%d passed, %d failed\n", passed, failed));
    return 0;
}
