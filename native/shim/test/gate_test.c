/* What real processes pay for, and what they survive. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slot_files.h"

TEST(a_share_pays_for_its_kernels_although_the_program_never_waits_for_them) {
    struct puppet puppet = puppet_on_device_0(tenant_with("fixed-share", 1));
    uint64_t start = clock_now();
    run_kernel(puppet, new_stream(puppet), 50 * 1000);
    await_activity(0, IDLE);
    CHECK(record_of(0).due >= start + 100 * 50 * MS - 100 * MS);
}

TEST(a_fixed_share_takes_as_long_as_its_cap_demands_over_all_threads_and_processes) {
    enum { KERNELS = 10, LENGTH_US = 1000 };
    struct place container = tenant_with("fixed-share", 10);
    struct puppet puppets[] = {puppet_on_device_0(container), puppet_on_device_0(container)};
    uint64_t *length = SCRATCH(uint64_t), start = clock_now();
    char *name = strcpy(scratch(32), "aclrtLaunchKernelV2");
    *length = LENGTH_US;
    for (size_t i = 0; i < COUNT(puppets); i++)
        SEND(puppets[i], "repeat", name, 2 * KERNELS, name, 1, length, 8);
    for (size_t i = 0; i < COUNT(puppets); i++)
        CHECK_EQ(puppet_receive(puppets[i]), 4 * KERNELS);
    /* 80 ms of work takes 800 ms, less the first credit and the last turn's debt. */
    CHECK(clock_now() - start > 400 * MS);
}

TEST(each_chip_is_counted_by_itself_and_a_whole_card_not_at_all) {
    sharing_host();
    struct place container =
        tenant("0 1 2", share_with((struct terms){0, GIB, 0, "fixed-share", 5, MAX_PROCESSES}));
    give_share(container, share_with((struct terms){2, GIB, 0, "fixed-share", 5, MAX_PROCESSES}));
    put_in_debt(0);
    struct puppet puppet = puppet_in(container);
    for (int device = 2; device > 0; device--) {
        MUST(puppet, "aclrtSetDevice", device);
        run_kernel(puppet, NULL, 10);
    }
    MUST(puppet, "aclrtSetDevice", 0);
    send_kernel(puppet, NULL, 10);
    check_held(puppet, 0);
}

static void keep_launching(struct puppet puppet, int64_t times) {
    static char *name;
    name = name ? name : strcpy(scratch(32), "rtKernelLaunch");
    SEND(puppet, "repeat", name, times);
}

static void check_gets_work_done(struct puppet puppet) {
    keep_launching(puppet, 100);
    CHECK_EQ(puppet_receive(puppet), 200);
    MUST(puppet, "aclrtSynchronizeDevice");
}

/* Not while it has the simulated chip locked: a real one has no such lock. */
static void stop(struct puppet puppet) {
    int engine = open("host/var/lib/ascend-sim/engine-v2-0", O_RDWR | O_CLOEXEC);
    CHECK_EQ(fcntl(engine, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_len = 1}), 0);
    CHECK_EQ(kill(puppet.pid, SIGSTOP), 0);
    CHECK_EQ(waitpid(puppet.pid, NULL, WUNTRACED), puppet.pid);
    close(engine);
}

TEST(a_neighbour_outlives_a_holder_that_is_stopped_or_killed) {
    struct puppet victim = puppet_on_device_0(tenant_with("elastic", 90));
    struct puppet neighbour = puppet_on_device_0(tenant_with("fixed-share", 10));
    keep_launching(victim, -1);
    await_activity(0, HOLDING);
    stop(victim);
    check_gets_work_done(neighbour);
    CHECK_EQ(kill(victim.pid, SIGCONT), 0);
    await_activity(0, HOLDING);
    puppet_kill(victim);
    check_gets_work_done(neighbour);
}

TEST(a_neighbour_outlives_a_tenant_that_keeps_wrecking_its_files) {
    struct puppet vandal = puppet_on_device_0(tenant_with("elastic", 50));
    struct puppet neighbour = puppet_on_device_0(tenant_with("fixed-share", 50));
    keep_launching(vandal, -1);
    await_activity(0, HOLDING);
    keep_launching(neighbour, 500);
    char garbage[6000] = "TURN";
    struct pollfd answer = {.fd = neighbour.from, .events = POLLIN};
    for (unsigned round = 0; poll(&answer, 1, 1) == 0; round++) {
        memset(garbage + 4, 1 + round % 255, sizeof garbage - 5);
        write_file(slot_file(0, 0), round % 3 ? garbage + round % 2 : "");
        write_file("0-share0/account", round % 3 ? garbage : "");
    }
    CHECK_EQ(puppet_receive(neighbour), 1000);
    CHECK_EQ(allocate(neighbour, GIB), 0);
    CHECK_EQ(waitpid(vandal.pid, NULL, WNOHANG), 0);
}

TEST(a_process_that_exits_lets_go_of_the_chip_at_once) {
    struct puppet puppet = puppet_on_device_0(tenant_with("elastic", 50));
    int status;
    run_kernel(puppet, NULL, AN_HOUR / US);
    SEND(puppet, "exit");
    CHECK(waitpid(puppet.pid, &status, 0) == puppet.pid && status == 0);
    CHECK_EQ(((struct record *)read_file(slot_file(0, 0), NULL))->activity, IDLE);
}

TEST(work_that_never_ends_stops_keeping_neighbours_out) {
    struct puppet stuck = puppet_on_device_0(tenant_with("elastic", 50));
    struct puppet neighbour = puppet_on_device_0(tenant_with("fixed-share", 50));
    void **event = SCRATCH(void *);
    MUST(stuck, "aclrtCreateEventExWithFlag", event, EVENT_EXTERNAL);
    MUST(stuck, "aclrtStreamWaitEvent", NULL, *event);
    run_kernel(stuck, NULL, 10);
    check_gets_work_done(neighbour);
    await_activity(0, STALLED);
}
