/* HCCL's call patterns. A call that is wrongly throttled hangs, because its share has no time. */
#include <poll.h>

#include "slot_files.h"

static void *function_named(struct worker worker, const char *name) {
    void **function = SCRATCH(void *);
    MUST(worker, "aclrtBinaryGetFunction", NULL, strcpy(scratch(32), name), function);
    return *function;
}

TEST(launches_that_only_communicate_or_use_an_ai_cpu_are_not_throttled) {
    static const char *const calls[] = {"rtKernelLaunchFwk",
                                        "rtKernelLaunchEx",
                                        "rtCpuKernelLaunchWithFlag",
                                        "rtAicpuKernelLaunchWithFlag",
                                        "rtsLaunchCpuKernel",
                                        "rtAicpuKernelLaunchExWithArgs",
                                        "rtCCULaunch",
                                        "aclLaunchAsHccl"};
    struct worker rank = worker_on_device_0(tenant_with("fixed-share", 50));
    use_up_chip_time(0);
    for (size_t i = 0; i < COUNT(calls); i++) {
        now_testing(calls[i]);
        MUST(rank, calls[i]);
    }
    void *on_cpu = function_named(rank, "RunAicpuKernel"), *spin = function_named(rank, "spin");
    void *all_reduce = function_named(rank, "aiv_all_reduce");
    MUST(rank, "aclrtLaunchKernelWithConfig", on_cpu, 1);
    MUST(rank, "aclrtLaunchKernelWithHostArgs", all_reduce, 1);
    SEND(rank, "aclrtLaunchKernelWithHostArgs", spin, 1);
    check_throttled(rank, 0);
}

TEST(the_second_half_of_a_fused_operator_is_never_held_back) {
    struct worker rank = worker_on_device_0(tenant_with("fixed-share", 50));
    void *hidden = new_stream(rank), *stream = new_stream(rank);
    use_up_chip_time(0);
    MUST(rank, "rtAicpuKernelLaunchExWithArgs", CPU_KERNEL_FUSED, NULL, 1, NULL, NULL, hidden);
    CHECK_EQ(CALL(rank, "rtStreamQuery", hidden), CANN_STREAM_BUSY);
    run_kernel(rank, stream, 10);
    MUST(rank, "aclrtSynchronizeDevice");
    send_kernel(rank, stream, 10);
    check_throttled(rank, 0);
}

TEST(a_rank_is_not_charged_while_it_waits_for_a_peer_on_another_chip) {
    struct worker rank = worker_on_device_0(tenant_with("fixed-share", 1));
    struct worker peer = worker_on_device_0(tenant("1", share_of(1, GIB, 0)));
    void **notify = SCRATCH(void *), **imported = SCRATCH(void *);
    char *key = scratch(64);
    MUST(rank, "aclrtCreateNotify", notify);
    MUST(rank, "aclrtNotifyGetExportKey", *notify, key, 64);
    MUST(peer, "aclrtNotifyImportByKey", imported, key);
    MUST(rank, "aclrtWaitAndResetNotify", *notify, NULL, 1836);
    run_kernel(rank, NULL, 10);
    await_activity(0, STALLED);
    poll(NULL, 0, 300); /* at 1 core, a charge for this would last 30 s */
    CHECK_EQ(CALL(rank, "rtStreamQuery", NULL), CANN_STREAM_BUSY);
    MUST(peer, "aclrtRecordNotify", *imported, NULL);
    MUST(rank, "aclrtSynchronizeDevice");
    await_activity(0, IDLE);
    CHECK(record_of(0).eligible_at < clock_now() + SECOND);
}

TEST(a_later_fused_operator_waits_for_its_share_before_its_first_half) {
    struct worker rank = worker_on_device_0(tenant_with("fixed-share", 50));
    void *hidden = new_stream(rank), *stream = new_stream(rank);
    MUST(rank, "rtAicpuKernelLaunchExWithArgs", CPU_KERNEL_FUSED, NULL, 1, NULL, NULL, hidden);
    run_kernel(rank, stream, 10);
    await_activity(0, IDLE);
    use_up_chip_time(0);
    SEND(rank, "rtAicpuKernelLaunchExWithArgs", CPU_KERNEL_FUSED, NULL, 1, NULL, NULL, hidden);
    check_throttled(rank, 0);
}

static void launch_behind_event(struct worker worker, uint32_t flags, uint64_t length_us) {
    void *stream = new_stream(worker), **event = SCRATCH(void *);
    MUST(worker, "aclrtCreateEventExWithFlag", event, flags);
    MUST(worker, "aclrtRecordEvent", *event, new_stream(worker));
    MUST(worker, "aclrtStreamWaitEvent", stream, *event);
    run_kernel(worker, stream, length_us);
}

TEST(a_process_that_waits_for_an_external_event_is_a_rank) {
    launch_behind_event(worker_on_device_0(tenant_with("elastic", 50)), EVENT_EXTERNAL, 10);
    await_activity(0, IDLE);
    CHECK(record_of(0).flags & COLLECTIVE);
}

TEST(a_wait_for_an_ordinary_event_makes_no_rank_and_hides_no_work) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 1));
    MUST(worker, "aclrtCreateEventExWithFlag", SCRATCH(void *), EVENT_EXTERNAL);
    uint64_t start = clock_now();
    launch_behind_event(worker, EVENT_PROGRESS, LONG_KERNEL_US);
    check_charged_for_long_kernel(0, start);
    CHECK_EQ(record_of(0).flags & COLLECTIVE, 0);
}
