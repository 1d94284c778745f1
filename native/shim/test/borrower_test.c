/* A borrower's process ends itself after a recall, with no plugin. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "lent_chip.h"
#include "slot_files.h"

static void check_cannot_open(struct environment container) {
    struct worker worker = worker_in(container);
    CHECK_EQ(CALL(worker, "aclrtSetDevice", 0), CANN_NO_MEMORY);
    CHECK_HAS(worker_log(worker), "has been taken back");
}

/* Returns once the program has the chip open. Its output is in the file `burn`. */
static pid_t start_npu_burn(struct environment container, const char *options) {
    int fd = open("burn", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    pid_t pid = start_in(container, text("%s/workload/bin/npu-burn", build),
                         text("--seconds 0 %s", options), (int[]){0, fd, fd});
    close(fd);
    while (!strstr(read_file("burn", NULL), "\"error\""))
        poll(NULL, 0, 10);
    CHECK_HAS(read_file("burn", NULL), "\"error\":0,");
    return pid;
}

TEST(a_borrower_that_ignores_its_one_sigterm_is_killed_after_the_grace) {
    struct worker owner = worker_on_device_0(owner_of(28));
    struct environment container = tenant("0", loan_of(8));
    list_loans(2, 0);
    pid_t borrower = start_npu_burn(container, "--alloc 8Gi --forever --ignore-term");
    uint64_t start = clock_now();
    CHECK_EQ(allocate(owner, 28 * GIB), 0);
    CHECK(clock_now() - start >= 2 * SECOND);
    CHECK_EQ(end_of(borrower), -SIGKILL);
    CHECK_EQ(occurrences(read_file("burn", NULL), "sigterm"), 1);
}

TEST(a_borrower_ends_although_nobody_reads_its_standard_error) {
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 8);
    int *ends = scratch(2 * sizeof *ends);
    char *bytes = scratch(128);
    MUST(borrower, "pipe", ends);
    for (int room = CALL(borrower, "fcntl", ends[1], F_SETPIPE_SZ, 1); room > 0; room -= 128)
        CHECK_EQ(CALL(borrower, "write", ends[1], bytes, 128), 128);
    CHECK_EQ(CALL(borrower, "dup2", ends[1], STDERR_FILENO), STDERR_FILENO);
    list_loans(ENDLESS_GRACE, 1);
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
}

TEST(a_borrower_that_is_pid_1_ends_whatever_it_does_with_sigterm) {
    static const struct {
        const char *options;
        int grace, code;
        const char *output;
    } cases[] = {{"--forever", ENDLESS_GRACE, 143, ""},
                 {"--forever --save-seconds 0.1", ENDLESS_GRACE, 143, "\"event\":\"exit\""},
                 {"--hold", ENDLESS_GRACE, 0, ""}, /* takes the signal by sigwait */
                 {"--hold --ignore-term", 0, 137, ""}};
    for (int slot = 0; slot < (int)COUNT(cases) && can_run_as_pid_1(); slot++) {
        now_testing(cases[slot].options);
        struct environment container = tenant("0", loan_of(1));
        container.as_pid_1 = true;
        list_loans(cases[slot].grace, 0);
        pid_t borrower = start_npu_burn(container, cases[slot].options);
        list_loans(cases[slot].grace, 1U << slot);
        CHECK_EQ(end_of(borrower), cases[slot].code);
        CHECK_HAS(read_file("burn", NULL), cases[slot].output);
    }
}

TEST(a_restarted_borrower_cannot_open_the_chip_although_the_owner_has_gone) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    worker_kill(borrower_in(loan, 8));
    borrower_in(loan, 8);
    CHECK_EQ(allocate(owner, 28 * GIB), 0);
    worker_kill(owner);
    write_file(slot_file(0, 0), "");
    check_cannot_open(tenant("0", loan));
}

TEST(a_borrower_that_is_not_listed_ends_and_cannot_open_the_chip) {
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 8);
#ifndef __SANITIZE_THREAD__ /* which reports the close of a file that another thread reads */
    MUST(borrower, "close_the_rest");
#endif
    CHECK_EQ(unlink("slots0/loans"), 0);
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
    check_cannot_open(tenant("0", loan_of(1)));
}

TEST(a_new_borrower_recalls_what_does_not_fit_beside_the_owners_and_waits_for_it) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *first = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker earlier = borrower_in(first, 8);
    CALL(earlier, "signal", SIGTERM, SIG_IGN);
    CHECK_EQ(allocate(owner, 16 * GIB), 0);
    const char *too_large = loan_of(13);
    list_loans(ENDLESS_GRACE, 0);
    check_cannot_open(tenant("0", too_large));
    CHECK(!is_marked(1));

    struct worker later = worker_in(tenant("0", loan_of(12)));
    list_loans(ENDLESS_GRACE, 0);
    SEND(later, "aclrtSetDevice", 0);
    await_mark(1);
    CHECK(!has_answered(later));
    worker_kill(earlier);
    CHECK(worker_receive(later) == 0 && allocate(later, 12 * GIB) == 0);
}

TEST(a_borrower_recalls_itself_if_the_chip_lacks_its_memory_but_not_if_it_exceeds_its_quota) {
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 1);
    CHECK(allocate(borrower, 8 * GIB) == CANN_NO_MEMORY && !is_marked(0));
    unlimited_process(27);
    send_allocation(borrower, 1);
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
}

TEST(a_borrower_with_several_loans_of_a_chip_ends_when_any_is_recalled) {
    struct worker owner = worker_on_device_0(owner_of(28));
    struct environment container = tenant("0", loan_of(2));
    give_share(container, loan_of(8));
    list_loans(1, 0);
    struct worker borrower = worker_on_device_0(container);
    CHECK_EQ(allocate(borrower, 4 * GIB), 0);
    CALL(borrower, "signal", SIGTERM, SIG_IGN);
    CHECK_EQ(allocate(owner, 22 * GIB), 0); /* the chip has room, but the borrower could take it */
    CHECK(kill(borrower.pid, SIGABRT) == 0 && end_of(borrower.pid) == -SIGKILL);
    CHECK(!is_marked(1) && is_marked(2));
}

TEST(an_idle_child_of_a_borrower_keeps_no_owner_waiting) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 8);
    MUST(borrower, "fork_an_idler");
    CHECK_EQ(allocate(owner, 28 * GIB), 0);
}

/* The thread sanitizer starts no thread after a fork, and has one of its own that never ends. */
#ifndef __SANITIZE_THREAD__
TEST(a_child_of_a_borrower_that_opens_the_chip_is_recalled_too) {
    if (is_emulated())
        return; /* the emulator aborts when the child of a threaded process starts a thread */
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 1);
    CALL(borrower, "signal", SIGTERM, SIG_IGN);
    MUST(borrower, "fork_and_wait");
    CALL(borrower, "signal", SIGTERM, SIG_DFL);
    MUST(borrower, "aclrtSetDevice", 0);
    list_loans(ENDLESS_GRACE, 1);
    CHECK_EQ(worker_receive(borrower), 0); /* the parent, once its child has ended */
}

TEST(a_borrower_ends_when_its_last_thread_calls_pthread_exit) {
    if (is_emulated())
        return; /* the emulator has a thread of its own too */
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 1);
    SEND(borrower, "pthread_exit");
    CHECK_EQ(end_of(borrower.pid), 0);
}
#endif

TEST(a_borrower_launches_only_once_the_owner_has_no_work) {
    struct worker owner = worker_on_device_0(owner_of(1));
    const char *loan = loan_of(1);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 1);
    run_kernel(owner, NULL, 500 * 1000);
    /* On a busy machine the owner's record can lapse, and a launch then passes. */
    send_kernel(borrower, NULL, 10);
    for (; record_of(1).activity != WAITING; poll(NULL, 0, 1)) {
        if (has_answered(borrower)) {
            CHECK_EQ(worker_receive(borrower), 0);
            run_kernel(owner, NULL, 500 * 1000);
            send_kernel(borrower, NULL, 10);
        }
    }
    CHECK_EQ(worker_receive(borrower), 0);
    await_activity(1, IDLE);
    CHECK(record_of(1).flags & LOAN);
}
