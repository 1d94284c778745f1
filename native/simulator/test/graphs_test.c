/* The rules of stream capture that the shim must respect. */
#include "cann/types.h"
#include "test/worker.h"

#define AN_HOUR_US UINT64_C(3600000000)

TEST(a_captured_kernel_runs_only_when_its_graph_does) {
    struct worker worker = worker_on_device_0(host_with("1x910B4"));
    void *stream = new_stream(worker), **graph = SCRATCH(void *);
    MUST(worker, "aclmdlRICaptureBegin", stream);
    run_kernel(worker, stream, AN_HOUR_US);
    MUST(worker, "aclmdlRICaptureEnd", stream, graph);
    MUST(worker, "rtStreamQuery", stream);
    MUST(worker, "aclmdlRIExecuteAsync", *graph, stream);
    CHECK_EQ(CALL(worker, "rtStreamQuery", stream), CANN_STREAM_BUSY);
}

TEST(waiting_for_a_captured_stream_or_event_invalidates_the_capture) {
    struct worker worker = worker_on_device_0(host_with("1x910B4"));
    void *stream = new_stream(worker), *joiner = new_stream(worker), **event = SCRATCH(void *);
    MUST(worker, "aclrtCreateEvent", event);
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
        MUST(worker, "aclmdlRICaptureBegin", stream);
        MUST(worker, "aclrtRecordEvent", *event, stream);
        MUST(worker, "aclrtStreamWaitEvent", joiner, *event);
        CHECK_EQ(CALL(worker, cases[i].call, cases[i].argument), cases[i].code);
        CHECK_EQ(CALL(worker, "aclmdlRICaptureEnd", stream, SCRATCH(void *)),
                 CANN_CAPTURE_INVALIDATED);
    }
}

TEST(the_work_of_a_killed_process_leaves_the_chip) {
    struct environment host = host_with("1x910B4");
    struct worker victim = worker_on_device_0(host), next = worker_on_device_0(host);
    run_kernel(victim, NULL, AN_HOUR_US);
    run_kernel(next, NULL, 1);
    CHECK_EQ(CALL(next, "rtStreamQuery", NULL), CANN_STREAM_BUSY);
    worker_kill(victim);
    MUST(next, "aclrtSynchronizeDevice");
}
