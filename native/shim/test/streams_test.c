/* Each entry point that ends a stream, or begins or ends a capture or a task update. */
#include "slot_files.h"

static struct worker worker_without_nested_hooks(const char *policy, int cores) {
    struct environment container = tenant_with(policy, cores);
    container.cann = "9.2";
    return worker_on_device_0(container);
}

/* The simulator aborts a program that uses a destroyed stream or event. */
TEST(the_shim_stops_using_streams_and_events_before_they_are_destroyed) {
    /* clang-format off */
    static const struct {
        const char *name;
        enum { STREAM, CONTEXT, DEVICE } takes;
    } ends[] = {
        {"aclrtDestroyStream", STREAM}, {"aclrtDestroyStreamForce", STREAM},
        {"rtStreamDestroy", STREAM}, {"rtStreamDestroyForce", STREAM}, {"rtsStreamDestroy", STREAM},
        {"aclrtDestroyContext", CONTEXT}, {"rtCtxDestroy", CONTEXT}, {"rtCtxDestroyEx", CONTEXT},
        {"aclrtResetDevice", DEVICE}, {"aclrtResetDeviceForce", DEVICE}, {"rtDeviceReset", DEVICE},
        {"rtDeviceResetEx", DEVICE}, {"rtDeviceResetForce", DEVICE}, {"rtsResetDevice", DEVICE},
        {"rtDeviceResetWithoutTsd", DEVICE}, {"aclrtResetDeviceWithoutTsdVXX", DEVICE},
        {"rtsDeviceResetForce", DEVICE}, {"rtsCtxDestroy", CONTEXT},
    };
    /* clang-format on */
    struct worker worker = worker_without_nested_hooks("elastic", 50);
    void **context = SCRATCH(void *);
    for (size_t i = 0; i < COUNT(ends); i++) {
        now_testing(ends[i].name);
        void *stream = new_stream(worker);
        for (int kernel = 0; kernel < 10; kernel++)
            run_kernel(worker, stream, 1);
        MUST(worker, "rtCtxGetCurrent", context);
        run_kernel(worker, stream, 20 * 1000);
        void *names[] = {[STREAM] = stream, [CONTEXT] = *context, [DEVICE] = NULL};
        MUST(worker, ends[i].name, names[ends[i].takes]);
        if (ends[i].takes != STREAM)
            MUST(worker, "aclrtSetDevice", 0);
        await_activity(0, IDLE);
    }
    CHECK_EQ(strlen(worker_log(worker)), 0);
}

TEST(the_rt_layer_is_throttled_after_but_not_during_captures_and_updates) {
    struct worker worker = worker_without_nested_hooks("fixed-share", 50);
    void *stream = new_stream(worker), **group = SCRATCH(void *);
    use_up_chip_time(0);
    MUST(worker, "rtStreamBeginCapture", stream);
    MUST(worker, "aclmdlRICaptureTaskGrpBegin", stream);
    run_kernel(worker, stream, 10);
    MUST(worker, "aclmdlRICaptureTaskGrpEnd", stream, group);
    MUST(worker, "rtStreamEndCapture", stream, SCRATCH(void *));
    MUST(worker, "rtsStreamBeginTaskUpdate", stream, *group);
    run_kernel(worker, stream, 20);
    MUST(worker, "rtsStreamEndTaskUpdate", stream);
    send_kernel(worker, stream, 10);
    check_throttled(worker, 0);
}

static void check_charged_for_work_in_flight_at(const char *end) {
    struct worker worker = worker_without_nested_hooks("fixed-share", 1);
    void **context = SCRATCH(void *);
    MUST(worker, "aclrtCreateContext", context, 0); /* so that the device stays open */
    MUST(worker, "aclInit", NULL);
    uint64_t start = clock_now();
    run_kernel(worker, NULL, LONG_KERNEL_US);
    MUST(worker, end, strstr(end, "Context") ? *context : NULL);
    MUST(worker, "aclrtSetDevice", 0);
    CHECK_EQ(CALL(worker, "rtStreamQuery", NULL), CANN_OK);
    check_charged_for_long_kernel(0, start);
}

TEST(work_in_flight_at_a_reset_is_charged) {
    check_charged_for_work_in_flight_at("aclrtResetDevice");
}

TEST(work_in_flight_when_a_context_is_destroyed_is_charged) {
    check_charged_for_work_in_flight_at("aclrtDestroyContext");
}

TEST(work_in_flight_when_cann_ends_is_charged) {
    check_charged_for_work_in_flight_at("aclFinalizeReference");
}

TEST(work_in_flight_that_never_ends_does_not_prevent_a_reset) {
    struct worker worker = worker_without_nested_hooks("fixed-share", 50);
    run_kernel(worker, NULL, AN_HOUR / US);
    MUST(worker, "aclrtResetDeviceForce", 0);
    await_activity(0, IDLE);
}

TEST(a_stream_whose_work_does_not_end_holds_up_no_other_stream) {
    struct environment container = tenant_with("elastic", 50);
    CHECK_EQ(ascend_sim("mixing", "--model overlapping").status, 0);
    struct worker worker = worker_on_device_0(container);
    void *busy = new_stream(worker), *other = new_stream(worker);
    run_kernel(worker, busy, AN_HOUR / US);
    for (int i = 0; i < 500; i++) { /* behind the busy stream, each would take a second */
        run_kernel(worker, other, 10);
        MUST(worker, "aclrtSynchronizeStream", other);
    }
}
