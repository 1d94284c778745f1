/* tests BUILD SHIPPED_BUILD RESULTS_FILE [PART_OF_A_NAME], run from native/ */
#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 512, SECONDS_UNTIL_HUNG = 300 };

static struct test {
    const char *name;
    void (*body)(void);
} tests[MAX_TESTS];
static int test_count;

void register_test(const char *name, void (*body)(void)) {
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count++] = (struct test){name, body};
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
        remove_tree(folder);
    else
        fprintf(stderr, "FAILED %s%s; its files are in %s\n", test->name,
                end.si_code == CLD_KILLED && end.si_status == SIGALRM ? ", which hung" : "",
                folder);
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
