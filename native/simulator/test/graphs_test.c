/* The traps of capture, into which a shim that knew nothing of them would fall. */
#include "cann/types.h"
#include "test/puppet.h"

#define AN_HOUR_US UINT64_C(3600000000)

TEST(a_captured_kernel_runs_only_when_its_graph_does) {
    struct puppet puppet = puppet_on_device_0(host_with("1x910B4"));
    void *stream = new_stream(puppet), **graph = SCRATCH(void *);
    MUST(puppet, "aclmdlRICaptureBegin", stream);
    run_kernel(puppet, stream, AN_HOUR_US);
    MUST(puppet, "aclmdlRICaptureEnd", stream, graph);
    MUST(puppet, "rtStreamQuery", stream);
    MUST(puppet, "aclmdlRIExecuteAsync", *graph, stream);
    CHECK_EQ(CALL(puppet, "rtStreamQuery", stream), CANN_STREAM_BUSY);
}

TEST(waiting_for_a_captured_stream_or_event_spoils_the_capture) {
    struct puppet puppet = puppet_on_device_0(host_with("1x910B4"));
    void *stream = new_stream(puppet), *joiner = new_stream(puppet), **event = SCRATCH(void *);
    MUST(puppet, "aclrtCreateEvent", event);
    const struct {
        const char *call;
        void *argument;
        int code;
    } cases[] = {{"aclrtSynchronizeStream", stream, CANN_STREAM_CAPTURED},
                 {"rtStreamQuery", joiner, CANN_STREAM_CAPTURED},
                 {"aclrtDestroyStream", stream, CANN_STREAM_CAPTURED},
                 {"aclrtSynchronizeDevice", NULL, CANN_STREAM_CAPTURED},
                 {"aclrtSynchronizeEvent", *event, CANN_EVENT_CAPTURED}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        now_testing(cases[i].call);
        MUST(puppet, "aclmdlRICaptureBegin", stream);
        MUST(puppet, "aclrtRecordEvent", *event, stream);
        MUST(puppet, "aclrtStreamWaitEvent", joiner, *event);
        CHECK_EQ(CALL(puppet, cases[i].call, cases[i].argument), cases[i].code);
        CHECK_EQ(CALL(puppet, "aclmdlRICaptureEnd", stream, SCRATCH(void *)),
                 CANN_CAPTURE_INVALIDATED);
    }
}

TEST(the_work_of_a_killed_process_leaves_the_chip) {
    struct place host = host_with("1x910B4");
    struct puppet victim = puppet_on_device_0(host), next = puppet_on_device_0(host);
    run_kernel(victim, NULL, AN_HOUR_US);
    run_kernel(next, NULL, 1);
    CHECK_EQ(CALL(next, "rtStreamQuery", NULL), CANN_STREAM_BUSY);
    puppet_kill(victim);
    MUST(next, "aclrtSynchronizeDevice");
}
