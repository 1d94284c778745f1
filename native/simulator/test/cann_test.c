#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cann/types.h"
#include "test/worker.h"

static const char *npu_burn(void) {
    return text("%s/workload/bin/npu-burn", build);
}

TEST(a_chip_gives_its_allocatable_memory_and_reclaims_it_from_dead_processes) {
    struct environment host = host_with("1x910B4");
    struct worker first = worker_on_device_0(host), second = worker_on_device_0(host);
    CHECK_EQ(allocate(first, 28 * GIB), 0);
    CHECK_EQ(allocate(second, 1), CANN_NO_MEMORY);
    worker_kill(first);
    CHECK_EQ(free_memory(second), 28 * GIB);
}

TEST(the_containers_of_a_shared_chip_use_up_one_memory) {
    struct worker manager = manager_of(host_with("1x910B4"));
    MUST(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1);
    struct worker first = worker_on_device_0(container_with("0"));
    struct worker second = worker_on_device_0(container_with("0"));
    CHECK_EQ(allocate(first, 20 * GIB), 0);
    CHECK_EQ(allocate(second, 8 * GIB), 0);
    CHECK_EQ(allocate(second, 1), CANN_NO_MEMORY);
}

TEST(a_vnpu_has_its_fraction_of_the_memory) {
    host_with("1x910B3");
    ascend_sim("create-vnpu", "--chip 0 --template vir05_1c_16g");
    CHECK_EQ(total_memory(worker_on_device_0(container_with("100"))), 15 * GIB);
}

TEST(a_chip_takes_63_processes) {
    struct environment host = host_with("1x910B4");
    struct worker first = worker_on_device_0(host), late = worker_in(host);
    for (int i = 1; i < 63; i++)
        worker_on_device_0(host);
    CHECK(CALL(late, "aclrtSetDevice", 0) != 0);
    worker_kill(first);
    MUST(late, "aclrtSetDevice", 0);
}

TEST(npu_burn_uses_every_visible_device_in_both_layouts) {
    host_with("4x910B4");
    struct environment container = container_with("1 2");
    for (int minor = 1; minor <= 2; minor++) {
        container.cann = text("9.%d", minor);
        struct result result = run_in(container, npu_burn(), "--alloc 6Gi --seconds 0.02");
        CHECK_HAS(result.output, "{\"devices\":2,\"totalBytes\":30064771072,\"error\":0,");
        CHECK_EQ(result.status, 0);
        /* Work cannot end early, however slow this machine is. */
        CHECK(strtod(strrchr(result.output, ':') + 1, NULL) <= 1);
    }
}

TEST(npu_burn_finds_an_earlier_runs_mark_only_in_memory_that_is_not_cleared) {
    struct environment host = host_with("1x910B4");
    const char *fill = "--fill --seconds 0";
    run_in(host, npu_burn(), fill);
    CHECK_HAS(run_in(host, npu_burn(), fill).output,
              "\"usableBytes\":30064771072,\"markedBytes\":0,");
    ascend_sim("mode", "--stale-memory 1");
    CHECK_HAS(run_in(host, npu_burn(), fill).output, "\"markedBytes\":30064771072,");
}

TEST(npu_burn_reports_a_missing_driver_missing_devices_and_missing_memory) {
    struct environment host = host_with("1x910B4");
    struct result no_driver = run_in((struct environment){0}, npu_burn(), "");
    CHECK_HAS(no_driver.output, "{\"devices\":0,\"totalBytes\":0,\"error\":507000,");
    CHECK_EQ(no_driver.status, 1);
    CHECK_HAS(run_in(container_with(""), npu_burn(), "").output, "{\"devices\":0,");
    CHECK_HAS(run_in(host, npu_burn(), "--alloc 29Gi").output, "\"error\":207001");
    CHECK_EQ(run_in(host, npu_burn(), "--alloc 6GB").status, 2);
}

TEST(npu_burn_holds_its_memory_until_told_to_stop) {
    struct environment host = host_with("1x910B4");
    int output[2], status;
    char line[128];
    CHECK_EQ(pipe2(output, O_CLOEXEC), 0);
    pid_t pid =
        start_in(host, npu_burn(), "--alloc 8Gi --seconds 0 --hold", (int[]){0, output[1], 2});
    close(output[1]);
    CHECK(read(output[0], line, sizeof line) > 0);
    CHECK_EQ(free_memory(worker_on_device_0(host)), 20 * GIB);
    kill(pid, SIGTERM);
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

static FILE *start_npu_burn(struct environment environment, const char *options, pid_t *pid) {
    int output[2];
    CHECK_EQ(pipe2(output, O_CLOEXEC), 0);
    *pid = start_in(environment, npu_burn(), options, (int[]){0, output[1], 2});
    close(output[1]);
    return fdopen(output[0], "r");
}

static const char *next_line(FILE *output) {
    char *line = NULL;
    CHECK(getline(&line, &(size_t){0}, output) > 0);
    return line;
}

TEST(npu_burn_prints_a_latency_for_each_request) {
    const char *output = run_in(host_with("1x910B4"), npu_burn(),
                                "--duty 50 --request-kernels 3 --kernel-us 500 --seconds 0.5")
                             .output;
    CHECK_HAS(output, "\"latenciesUs\":[");
    long work = strtol(strstr(output, "\"workUs\":") + strlen("\"workUs\":"), NULL, 10);
    for (char *next = strchr(output, '['); *next != ']'; work -= 1500)
        CHECK(strtol(next + 1, &next, 10) >= 1500);
    CHECK_EQ(work, 0);
}

TEST(npu_burn_allocates_a_peak_when_asked_and_counts_the_failures) {
    struct environment host = host_with("1x910B4");
    struct worker other = worker_on_device_0(host);
    CHECK_EQ(allocate(other, 20 * GIB), 0);
    pid_t pid;
    FILE *output = start_npu_burn(host, "--seconds 0 --hold --peak 9Gi --peak-seconds 0", &pid);
    next_line(output);
    kill(pid, SIGUSR1);
    CHECK_HAS(next_line(output), "\"error\":207001,\"failures\":1}");
    worker_kill(other);
    kill(pid, SIGUSR1);
    CHECK_HAS(next_line(output), "\"error\":0,\"failures\":1}");
    CHECK_HAS(next_line(output), "peakEnd");
    CHECK_EQ(free_memory(worker_on_device_0(host)), 28 * GIB);
}

TEST(npu_burn_saves_after_sigterm_or_ignores_it) {
    struct environment host = host_with("1x910B4");
    pid_t pid;
    int status;
    FILE *output = start_npu_burn(host, "--seconds 0 --forever --save-seconds 0.01", &pid);
    next_line(output);
    kill(pid, SIGTERM);
    CHECK_HAS(next_line(output), "{\"event\":\"sigterm\",");
    CHECK_HAS(next_line(output), "{\"event\":\"exit\",");
    CHECK(waitpid(pid, &status, 0) == pid && WEXITSTATUS(status) == 143);

    output = start_npu_burn(host, "--seconds 0 --hold --ignore-term", &pid);
    next_line(output);
    for (int i = 0; i < 2; i++) {
        kill(pid, SIGTERM);
        CHECK_HAS(next_line(output), "{\"event\":\"sigterm\",");
    }
}

TEST(a_timed_wait_that_expires_is_logged_and_becomes_the_last_error_but_a_query_is_silent) {
    struct worker worker = worker_on_device_0(host_with("1x910B4"));
    void **event = SCRATCH(void *);
    MUST(worker, "aclrtCreateEvent", event);
    run_kernel(worker, NULL, UINT32_MAX);
    MUST(worker, "aclrtRecordEvent", *event, NULL);
    MUST(worker, "rtEventQueryStatus", *event, SCRATCH(uint32_t));
    MUST(worker, "aclrtPeekAtLastError", 0);
    CHECK_EQ(CALL(worker, "rtEventSynchronizeWithTimeout", *event, 1), CANN_EVENT_TIMEOUT);
    CHECK_EQ(occurrences(worker_log(worker), "[ERROR]"), 1);
    CHECK_EQ(CALL(worker, "aclrtPeekAtLastError", 0), CANN_EVENT_TIMEOUT);
    CHECK_EQ(CALL(worker, "aclrtGetLastError", 0), CANN_EVENT_TIMEOUT);
    MUST(worker, "aclrtPeekAtLastError", 0);
}
