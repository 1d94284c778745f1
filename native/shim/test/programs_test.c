/* Programs that call CANN from unusual places, or leave a call in an unusual way. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slot_files.h"

TEST(a_library_can_launch_from_its_constructor_and_is_limited_there) {
    struct worker worker = worker_in(tenant_with("fixed-share", 50));
    MUST(worker, "serve_in_constructor");
    MUST(worker, "aclrtSetDevice", 0);
    run_kernel(worker, NULL, 10);
    await_activity(0, IDLE); /* which takes the watcher thread */
    use_up_chip_time(0);
    send_kernel(worker, NULL, 10);
    check_throttled(worker, 0);
}

static size_t threads_of(struct worker worker) {
    glob_t threads;
    CHECK_EQ(glob(text("/proc/%d/task/*", worker.pid), 0, NULL, &threads), 0);
    size_t count = threads.gl_pathc;
    globfree(&threads);
    return count;
}

/* The thread sanitizer starts a thread of its own beside the first, and that one never ends. */
#ifdef __SANITIZE_THREAD__
enum { SANITIZER_THREADS = 1 };
#else
enum { SANITIZER_THREADS = 0 };

TEST(a_process_ends_when_its_last_thread_calls_pthread_exit) {
    struct worker worker = worker_on_device_0(tenant_with("elastic", 50));
    int status;
    run_kernel(worker, NULL, 1000);
    SEND(worker, "pthread_exit");
    CHECK(waitpid(worker.pid, &status, 0) == worker.pid && status == 0);
}
#endif

TEST(the_watcher_ends_in_an_idle_process_and_returns_to_charge_the_next_launch) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 1));
    size_t own_threads = threads_of(worker) + SANITIZER_THREADS;
    run_kernel(worker, NULL, 10);
    while (threads_of(worker) > own_threads)
        poll(NULL, 0, 10);
    uint64_t start = clock_now();
    run_kernel(worker, NULL, LONG_KERNEL_US);
    check_charged_for_long_kernel(0, start);
}

static void interrupt(struct worker worker, int signal) {
    CHECK_EQ(kill(worker.pid, signal), 0);
    CHECK_EQ(worker_receive(worker), INTERRUPTED);
}

static void check_limited_after_leaving_a_blocked_launch(int signal) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 50));
    use_up_chip_time(0);
    for (int round = 0; round < 3; round++) {
        send_kernel(worker, NULL, 10);
        check_throttled(worker, 0);
        interrupt(worker, signal);
        await_activity(0, IDLE);
        CHECK_EQ(allocate(worker, 2 * GIB), CANN_NO_MEMORY);
    }
}

TEST(the_quotas_hold_after_a_siglongjmp_out_of_a_blocked_launch) {
    check_limited_after_leaving_a_blocked_launch(SIGUSR1);
}

/* The sanitizers lose track of a stack that the worker's handwritten catch has unwound. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(the_quotas_hold_after_an_exception_out_of_a_blocked_launch) {
    check_limited_after_leaving_a_blocked_launch(SIGUSR2);
}
#endif

/* The thread sanitizer delays a signal until the thread has returned from fcntl. */
#ifndef __SANITIZE_THREAD__
static bool is_locked(int fd) {
    struct flock probe = {.l_type = F_WRLCK, .l_len = 1};
    return fcntl(fd, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

TEST(a_siglongjmp_out_of_an_allocation_leaves_no_account_locked) {
    struct environment container = tenant_of_1_gib();
    give_share(container, share_of(0, GIB, 0));
    struct worker worker = worker_on_device_0(container);
    int first = open("0-share0/account", O_RDWR), second = open("0-share1/account", O_RDWR);
    CHECK_EQ(fcntl(second, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}), 0);
    SEND(worker, "aclrtMallocAlign32", SCRATCH(void *), 2 * GIB);
    while (!is_locked(first))
        poll(NULL, 0, 2);
    interrupt(worker, SIGUSR1);
    CHECK(!is_locked(first));
    close(first);
    close(second);
    CHECK_EQ(allocate(worker, 2 * GIB), 0);
    CHECK_EQ(allocate(worker, 1), CANN_NO_MEMORY);
}
#endif

TEST(launches_from_an_atexit_handler_are_charged_and_limited) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 1));
    MUST(worker, "serve_at_exit"); /* before the shim's own handler, so it runs after that */
    run_kernel(worker, NULL, 10);
    MUST(worker, "exit");
    uint64_t start = clock_now();
    run_kernel(worker, NULL, LONG_KERNEL_US);
    CHECK_EQ(record_of(0).activity, IDLE);
    check_charged_for_long_kernel(0, start);
    use_up_chip_time(0);
    send_kernel(worker, NULL, 10);
    check_throttled(worker, 0);
}
