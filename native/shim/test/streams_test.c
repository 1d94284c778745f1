/* Each entry point that ends a stream, or begins or ends a capture or a task update. */
#include "slot_files.h"

static struct puppet puppet_without_nested_hooks(const char *policy) {
    struct place container = tenant_with(policy, 50);
    container.cann = "9.2";
    return puppet_on_device_0(container);
}

/* The simulator ends a program that uses a stream or an event after its end. */
TEST(the_shim_lets_go_of_streams_and_events_before_they_end) {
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
        {"rtDeviceResetWithoutTsd", DEVICE},
    };
    /* clang-format on */
    struct puppet puppet = puppet_without_nested_hooks("elastic");
    void **context = SCRATCH(void *);
    for (size_t i = 0; i < COUNT(ends); i++) {
        now_testing(ends[i].name);
        void *stream = new_stream(puppet);
        for (int kernel = 0; kernel < 10; kernel++)
            run_kernel(puppet, stream, 1);
        MUST(puppet, "rtCtxGetCurrent", context);
        run_kernel(puppet, stream, 20 * 1000);
        void *names[] = {[STREAM] = stream, [CONTEXT] = *context, [DEVICE] = NULL};
        MUST(puppet, ends[i].name, names[ends[i].takes]);
        if (ends[i].takes != STREAM)
            MUST(puppet, "aclrtSetDevice", 0);
        await_activity(0, IDLE);
    }
    CHECK_EQ(strlen(puppet_log(puppet)), 0);
}

TEST(the_rt_layer_captures_and_updates_freely_and_is_held_afterwards) {
    struct puppet puppet = puppet_without_nested_hooks("fixed-share");
    void *stream = new_stream(puppet), **group = SCRATCH(void *);
    put_in_debt(0);
    MUST(puppet, "rtStreamBeginCapture", stream);
    MUST(puppet, "aclmdlRICaptureTaskGrpBegin", stream);
    run_kernel(puppet, stream, 10);
    MUST(puppet, "aclmdlRICaptureTaskGrpEnd", stream, group);
    MUST(puppet, "rtStreamEndCapture", stream, SCRATCH(void *));
    MUST(puppet, "rtsStreamBeginTaskUpdate", stream, *group);
    run_kernel(puppet, stream, 20);
    MUST(puppet, "rtsStreamEndTaskUpdate", stream);
    send_kernel(puppet, stream, 10);
    check_held(puppet, 0);
}
