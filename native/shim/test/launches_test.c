/* Each entry point that starts work. */
#include "slot_files.h"

/* The stream's index among the argument words, of which a dim3 takes two. */
static const struct {
    const char *name;
    int stream;
} entry_points[] = {
    /* clang-format off */
    {"aclrtLaunchKernel", 4}, {"aclrtLaunchKernelV2", 5}, {"aclrtLaunchKernelWithConfig", 2},
    {"aclrtLaunchKernelWithHostArgs", 2}, {"aclrtLaunchKernelWithArgsArray", 2},
    {"aclrtLaunchSIMTKernelWithArgsArray", 6}, {"aclrtLaunchSIMTKernelWithHostArgs", 6},
    {"aclrtRandomNumAsync", 1}, {"aclrtReduceAsync", 5}, {"aclmdlRIExecuteAsync", 1},
    {"aclmdlRIExecute", -1},
    {"rtKernelLaunch", 5}, {"rtKernelLaunchWithFlag", 4}, {"rtKernelLaunchWithFlagV2", 4},
    {"rtKernelLaunchWithHandle", 5}, {"rtKernelLaunchWithHandleV2", 5},
    {"rtVectorCoreKernelLaunch", 4}, {"rtVectorCoreKernelLaunchWithHandle", 5},
    {"rtLaunchKernelByFuncHandle", 3}, {"rtLaunchKernelByFuncHandleV2", 3},
    {"rtLaunchKernelByFuncHandleV3", 3}, {"rtLaunchKernelExByFuncHandle", 3},
    {"rtsLaunchKernelWithConfig", 2}, {"rtsLaunchKernelWithDevArgs", 2},
    {"rtsLaunchKernelWithHostArgs", 2}, {"rtLaunchKernelWithArgsArray", 2},
    {"rtLaunchSIMTKernelWithArgsArray", 6}, {"rtLaunchSIMTKernelWithHostArgs", 6},
    {"rtFftsPlusTaskLaunch", 1}, {"rtFftsPlusTaskLaunchWithFlag", 1}, {"rtFusionLaunch", 1},
    {"rtModelExecute", 1}, {"rtModelExecuteSync", 1},
    {"rtsModelExecuteAsync", 1}, {"rtsModelExecute", -1},
    {"rtStarsTaskLaunch", 2},
    {"rtStarsTaskLaunchWithFlag", 2}, {"rtMultipleTaskInfoLaunch", 1},
    {"rtMultipleTaskInfoLaunchWithFlag", 1}, {"rtLaunchDvppTask", 2},
    {"rtsLaunchRandomNumTask", 1}, {"rtsLaunchReduceAsyncTask", 1}, {"rtLaunch", -1},
    /* clang-format on */
};

static void reset_and_use_up_chip_time(void) {
    write_file(slot_file(0, 0), "");
    use_up_chip_time(0);
}

TEST(every_launch_by_every_route_is_throttled) {
    static const char *const bindings[] = {"linked", "local", "handle"};
    struct environment container = tenant_with("fixed-share", 50);
    for (size_t i = 0; i < COUNT(entry_points); i++) {
        const char *name = entry_points[i].name;
        /* An rt function is tested only under 9.2, where no nested hook can hide a missing one. */
        for (size_t route = 0; route < 6; route += name[0] == 'a' ? 1 : 2) {
            container.cann = route % 2 ? "9.1" : "9.2";
            now_testing(text("%s, %s, %s", name, container.cann, bindings[route / 2]));
            reset_and_use_up_chip_time();
            struct worker worker = worker_bound(container, bindings[route / 2]);
            MUST(worker, "aclrtSetDevice", 0);
            SEND(worker, name);
            check_throttled(worker, 0);
            worker_kill(worker);
        }
    }
}

/* A captured stream is not throttled, so a hook that reads the wrong argument would hang. */
TEST(every_kernel_launch_finds_its_stream_and_is_not_throttled_during_capture) {
    struct worker worker = worker_on_device_0(tenant_with("fixed-share", 50));
    void *stream = new_stream(worker);
    uintptr_t *words = scratch(3 * sizeof *words);
    use_up_chip_time(0);
    MUST(worker, "aclmdlRICaptureBegin", stream);
    MUST(worker, "rtConfigureCall", 1, NULL, stream);
    for (size_t i = 0; i < COUNT(entry_points); i++) {
        uint64_t arguments[ARGUMENTS] = {0};
        if (strstr(entry_points[i].name, "Execute"))
            continue;
        if (entry_points[i].stream >= 0)
            arguments[entry_points[i].stream] = (uintptr_t)stream;
        now_testing(entry_points[i].name);
        worker_send(worker, entry_points[i].name, arguments);
        int code = worker_receive(worker);
        CHECK(code == CANN_OK || code == CANN_INVALID_PARAM); /* two of them want a real kernel */
    }
    static const int controls[][2] = {{2, 1}, {3, 1}, {11, 2}, {13, 1}, {6, 2}}; /* type, word */
    for (size_t i = 0; i < COUNT(controls); i++) {
        words[1] = words[2] = 0;
        words[controls[i][1]] = (uintptr_t)stream;
        MUST(worker, "rtGeneralCtrl", words, 3, controls[i][0]);
    }
    MUST(worker, "aclmdlRICaptureEnd", stream, SCRATCH(void *));
    SEND(worker, "rtGeneralCtrl", words, 3, 6);
    check_throttled(worker, 0);
}
