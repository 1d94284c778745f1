/* Programs that call CANN from unusual places, or leave a call in an unusual way. */
#include <glob.h>
#include <poll.h>
#include <sys/wait.h>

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
    run_kernel(worker, NULL, 50 * 1000);
    await_activity(0, IDLE);
    CHECK(record_of(0).eligible_at >= start + 100 * 50 * MS - 100 * MS);
}
