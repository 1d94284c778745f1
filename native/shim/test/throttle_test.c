/* Throttling in real processes: what a share is charged, and which faults it survives. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slot_files.h"

TEST(a_share_is_charged_for_its_kernels_although_the_program_never_waits_for_them) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 1));
    uint64_t start = clock_now();
    run_kernel(worker, new_stream(worker), LONG_KERNEL_US);
    check_charged_for_long_kernel(0, start);
}

TEST(a_graph_is_charged_although_its_call_returns_only_when_it_has_ended) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 1));
    void *stream = new_stream(worker), **graph = SCRATCH(void *);
    MUST(worker, "aclmdlRICaptureBegin", stream);
    run_kernel(worker, stream, LONG_KERNEL_US);
    MUST(worker, "aclmdlRICaptureEnd", stream, graph);
    uint64_t start = clock_now();
    MUST(worker, "aclmdlRIExecute", *graph, -1);
    check_charged_for_long_kernel(0, start);
}

TEST(a_fixed_share_takes_as_long_as_its_cap_demands_over_all_threads_and_processes) {
    enum { KERNELS = 25, LENGTH_US = 1000 };
    struct environment container = tenant_with("fixed-share", 10);
    struct worker workers[] = {worker_on_device_0(container), worker_on_device_0(container)};
    uint64_t *length = SCRATCH(uint64_t), start = clock_now();
    char *name = strcpy(scratch(32), "aclrtLaunchKernelV2");
    *length = LENGTH_US;
    for (size_t i = 0; i < COUNT(workers); i++)
        SEND(workers[i], "repeat", name, 2 * KERNELS, name, 1, length, 8);
    for (size_t i = 0; i < COUNT(workers); i++)
        CHECK_EQ(worker_receive(workers[i]), 4 * KERNELS);
    /* 200 ms of work takes 2 s, less the initial burst and the last slice's overdraft. */
    CHECK(clock_now() - start > 1200 * MS);
}

TEST(each_chip_is_counted_by_itself_and_a_whole_card_not_at_all) {
    sharing_host();
    struct environment container = tenant(
        "0 1 2", share_with((struct share_spec){0, GIB, 0, "fixed-share", 5, MAX_PROCESSES}));
    give_share(container,
               share_with((struct share_spec){2, GIB, 0, "fixed-share", 5, MAX_PROCESSES}));
    use_up_chip_time(0);
    struct worker worker = worker_in(container);
    for (int device = 2; device > 0; device--) {
        MUST(worker, "aclrtSetDevice", device);
        run_kernel(worker, NULL, 10);
    }
    MUST(worker, "aclrtSetDevice", 0);
    send_kernel(worker, NULL, 10);
    check_throttled(worker, 0);
}

static void keep_launching(struct worker worker, int64_t times) {
    static char *name;
    name = name ? name : strcpy(scratch(32), "rtKernelLaunch");
    SEND(worker, "repeat", name, times);
}

static void check_gets_work_done(struct worker worker) {
    keep_launching(worker, 100);
    CHECK_EQ(worker_receive(worker), 200);
    MUST(worker, "aclrtSynchronizeDevice");
}

/*
 * Takes the engine's lock first, so the process does not stop while holding it. Hardware has no
 * such lock.
 */
static void stop(struct worker worker) {
    int engine = open("host/var/lib/ascend-sim/engine-v3-0", O_RDWR | O_CLOEXEC);
    CHECK_EQ(fcntl(engine, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_len = 1}), 0);
    CHECK_EQ(kill(worker.pid, SIGSTOP), 0);
    CHECK_EQ(waitpid(worker.pid, NULL, WUNTRACED), worker.pid);
    close(engine);
}

TEST(a_neighbour_keeps_running_beside_a_process_that_is_stopped_or_killed) {
    struct worker victim = worker_on_device_0(tenant_with("elastic", 90));
    struct worker neighbour = worker_on_device_0(tenant_with("fixed-share", 10));
    keep_launching(victim, -1);
    await_activity(0, RUNNING);
    stop(victim);
    check_gets_work_done(neighbour);
    CHECK_EQ(kill(victim.pid, SIGCONT), 0);
    await_activity(0, RUNNING);
    worker_kill(victim);
    check_gets_work_done(neighbour);
}

TEST(a_neighbour_keeps_running_beside_a_tenant_that_keeps_corrupting_its_files) {
    struct worker corrupter = worker_on_device_0(tenant_with("elastic", 50));
    struct worker neighbour = worker_on_device_0(tenant_with("fixed-share", 50));
    keep_launching(corrupter, -1);
    await_activity(0, RUNNING);
    keep_launching(neighbour, 500);
    char garbage[6000] = "TURN";
    struct pollfd answer = {.fd = neighbour.from, .events = POLLIN};
    for (unsigned round = 0; poll(&answer, 1, 1) == 0; round++) {
        memset(garbage + 4, 1 + round % 255, sizeof garbage - 5);
        write_file(slot_file(0, 0), round % 3 ? garbage + round % 2 : "");
        write_file("0-share0/account", round % 3 ? garbage : "");
    }
    CHECK_EQ(worker_receive(neighbour), 1000);
    CHECK_EQ(allocate(neighbour, GIB), 0);
    CHECK_EQ(waitpid(corrupter.pid, NULL, WNOHANG), 0);
}

TEST(a_process_that_exits_releases_the_chip_at_once) {
    struct worker worker = worker_on_device_0(tenant_with("elastic", 50));
    int status;
    run_kernel(worker, NULL, AN_HOUR / US);
    SEND(worker, "exit");
    CHECK(waitpid(worker.pid, &status, 0) == worker.pid && status == 0);
    CHECK_EQ(((struct record *)read_file(slot_file(0, 0), NULL))->activity, IDLE);
}

TEST(work_that_never_ends_stops_blocking_neighbours) {
    struct worker stuck = worker_on_device_0(tenant_with("elastic", 50));
    struct worker neighbour = worker_on_device_0(tenant_with("fixed-share", 50));
    void **event = SCRATCH(void *);
    MUST(stuck, "aclrtCreateEventExWithFlag", event, EVENT_EXTERNAL);
    MUST(stuck, "aclrtStreamWaitEvent", NULL, *event);
    run_kernel(stuck, NULL, 10);
    check_gets_work_done(neighbour);
    await_activity(0, STALLED);
}

TEST(a_latency_sensitive_share_with_work_on_the_chip_tells_its_neighbours) {
    struct environment container = tenant_with("elastic", 100);
    add_to_quota("0-share0", "latencySensitive=1");
    run_kernel(worker_on_device_0(container), NULL, AN_HOUR / US);
    while (!record_of(0).urgent)
        poll(NULL, 0, 2);
}
