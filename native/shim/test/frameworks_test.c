/* The call patterns of torch_npu and vLLM-Ascend, which take their functions from a handle. */
#include "slot_files.h"

static struct worker framework_in(struct environment container) {
    struct worker worker = worker_bound(container, "handle");
    MUST(worker, "aclrtSetDevice", 0);
    return worker;
}

TEST(a_caching_allocator_that_is_refused_flushes_and_succeeds) {
    struct worker torch = framework_in(tenant_with("elastic", 50));
    void **segments = scratch(52 * sizeof *segments), *stream = new_stream(torch);
    int cached = 0;
    while (CALL(torch, "aclrtMallocAlign32", &segments[cached], 20 * MIB) == CANN_OK)
        cached++;
    CHECK_EQ(cached, GIB / (20 * MIB));
    run_kernel(torch, stream, 1000);
    CHECK_EQ(allocate(torch, 600 * MIB), CANN_NO_MEMORY);
    MUST(torch, "aclrtSynchronizeDevice");
    while (cached > 0)
        MUST(torch, "aclrtFree", segments[--cached]);
    CHECK_EQ(allocate(torch, 600 * MIB), CANN_OK);
}

TEST(an_expandable_segment_grows_to_the_quota_sleeps_and_wakes) {
    const int64_t piece = 20 * MIB;
    struct worker vllm = framework_in(tenant_with("elastic", 50));
    struct acl_physical_props *props = scratch(sizeof *props);
    *props = (struct acl_physical_props){.side = SIDE_DEVICE, .kind = 4};
    char **range = SCRATCH(char *), **handles = scratch(52 * sizeof *handles);
    MUST(vllm, "aclrtReserveMemAddress", range, total_memory(vllm) / 8 * 9);
    for (int wakes = 0; wakes < 2; wakes++) {
        int pieces = 0, mapped = 40;
        while (CALL(vllm, "aclrtMallocPhysical", &handles[pieces], piece, props) == CANN_OK)
            pieces++;
        CHECK_EQ(pieces, GIB / piece);
        while (pieces > mapped) /* the batch that was refused, which was never mapped */
            MUST(vllm, "aclrtFreePhysical", handles[--pieces]);
        for (int i = 0; i < mapped; i++)
            MUST(vllm, "aclrtMapMem", *range + i * piece, piece, 0, handles[i]);
        CHECK_EQ(free_memory(vllm), GIB - mapped * piece);
        for (int i = 0; i < mapped; i++) {
            MUST(vllm, "aclrtUnmapMem", *range + i * piece);
            MUST(vllm, "aclrtFreePhysical", handles[i]);
        }
    }
}

TEST(memory_profiling_sees_only_its_own_use_and_may_take_all_the_rest) {
    struct worker vllm = framework_in(tenant_with("elastic", 50));
    struct worker neighbour = framework_in(tenant_with("elastic", 50));
    CHECK_EQ(allocate(neighbour, 500 * MIB), 0);
    int64_t before = free_memory(vllm);
    CHECK_EQ(before, total_memory(vllm));
    CHECK_EQ(allocate(vllm, 300 * MIB), 0);
    worker_kill(neighbour);
    CHECK_EQ(before - free_memory(vllm), 300 * MIB);
    CHECK_EQ(allocate(vllm, free_memory(vllm)), 0);
}

TEST(capture_survives_earlier_launches_a_joining_stream_and_a_throttled_share) {
    struct worker vllm = framework_in(tenant_with("fixed-share", 50));
    void *stream = new_stream(vllm), *side = new_stream(vllm), **event = SCRATCH(void *);
    void **graph = SCRATCH(void *);
    MUST(vllm, "aclrtCreateEvent", event);
    for (int round = 0; round <= 20; round++) {
        for (int i = 0; i < round; i++)
            run_kernel(vllm, stream, 1);
        MUST(vllm, "aclmdlRICaptureBegin", stream);
        for (int i = 0; i < round; i++)
            run_kernel(vllm, side, 1);
        MUST(vllm, "aclrtRecordEvent", *event, stream);
        MUST(vllm, "aclrtStreamWaitEvent", side, *event);
        if (round > 0) /* the shim has then recorded all its events */
            await_activity(0, IDLE);
        if (round == 20)
            use_up_chip_time(0);
        run_kernel(vllm, stream, 10);
        run_kernel(vllm, side, 10);
        MUST(vllm, "aclmdlRICaptureEnd", stream, graph);
    }
    SEND(vllm, "aclmdlRIExecuteAsync", *graph, stream);
    check_throttled(vllm, 0);
}

struct waiting_graph {
    void *graph, *group, *event, *stream, *side;
};

/* It waits for an external event before its one kernel. */
static struct waiting_graph *replay_waiting_graph(struct worker vllm) {
    struct waiting_graph *it = scratch(sizeof *it);
    it->stream = new_stream(vllm);
    it->side = new_stream(vllm);
    MUST(vllm, "aclrtCreateEventExWithFlag", &it->event, EVENT_EXTERNAL);
    MUST(vllm, "aclmdlRICaptureBegin", it->stream);
    MUST(vllm, "aclrtStreamWaitEvent", it->stream, it->event);
    MUST(vllm, "aclrtResetEvent", it->event, it->stream);
    MUST(vllm, "aclmdlRICaptureTaskGrpBegin", it->stream);
    run_kernel(vllm, it->stream, 10);
    MUST(vllm, "aclmdlRICaptureTaskGrpEnd", it->stream, &it->group);
    MUST(vllm, "aclmdlRICaptureEnd", it->stream, &it->graph);
    MUST(vllm, "aclmdlRIExecuteAsync", it->graph, it->stream);
    CHECK_EQ(CALL(vllm, "rtStreamQuery", it->stream), CANN_STREAM_BUSY);
    return it;
}

TEST(a_running_graph_gets_the_updates_and_the_event_that_it_waits_for) {
    struct worker vllm = framework_in(tenant_with("fixed-share", 50));
    const struct waiting_graph *it = replay_waiting_graph(vllm);
    use_up_chip_time(0);
    for (int layer = 0; layer < 500; layer++) { /* if throttled, each would take a second */
        MUST(vllm, "aclmdlRICaptureTaskUpdateBegin", it->side, it->group);
        run_kernel(vllm, it->side, 20);
        MUST(vllm, "aclmdlRICaptureTaskUpdateEnd", it->side);
    }
    MUST(vllm, "aclrtRecordEvent", it->event, it->side);
    MUST(vllm, "aclrtSynchronizeStream", it->stream);
}

TEST(a_waiting_graph_does_not_slow_the_other_streams_for_long) {
    struct worker vllm = framework_in(tenant_with("elastic", 50));
    const struct waiting_graph *it = replay_waiting_graph(vllm);
    for (int i = 0; i < 1000; i++) /* behind the graph, each would take a second */
        run_kernel(vllm, it->side, 10);
    MUST(vllm, "aclrtRecordEvent", it->event, it->side);
    MUST(vllm, "aclrtSynchronizeStream", it->stream);
}

TEST(a_capture_outlives_a_reset_that_is_not_the_last) {
    struct worker torch = framework_in(tenant_with("fixed-share", 50));
    void *stream = new_stream(torch);
    use_up_chip_time(0);
    MUST(torch, "aclmdlRICaptureBegin", stream);
    MUST(torch, "aclrtSetDevice", 0);
    MUST(torch, "aclrtResetDevice", 0);
    MUST(torch, "aclrtSetDevice", 0);
    run_kernel(torch, stream, 10);
    MUST(torch, "aclmdlRICaptureEnd", stream, SCRATCH(void *));
}

TEST(a_launch_between_a_waiting_graph_and_its_event_is_not_blocked_for_ever) {
    struct worker vllm = framework_in(tenant_with("fixed-share", 1));
    const struct waiting_graph *it = replay_waiting_graph(vllm);
    use_up_chip_time(0);
    await_activity(0, STALLED);
    run_kernel(vllm, it->side, 10);
    MUST(vllm, "aclrtRecordEvent", it->event, it->side);
    MUST(vllm, "aclrtSynchronizeStream", it->stream);
}

TEST(a_forked_data_loader_that_exits_leaves_its_parents_record_and_memory_alone) {
    struct worker torch = framework_in(tenant_with("elastic", 50));
    CHECK_EQ(allocate(torch, 512 * MIB), 0);
    run_kernel(torch, NULL, AN_HOUR / US);
    MUST(torch, "fork_and_wait");
    MUST(torch, "exit");
    CHECK(((struct record *)read_file(slot_file(0, 0), NULL))->activity != IDLE);
    CHECK_EQ(free_memory(torch), 512 * MIB);
}

TEST(a_launch_that_waits_for_earlier_work_leaves_no_error_for_the_framework_to_report) {
    struct worker torch = framework_in(tenant_with("fixed-share", 50));
    run_kernel(torch, NULL, AN_HOUR / US);
    run_kernel(torch, NULL, 10); /* blocked until the first counts as stalled */
    MUST(torch, "aclrtPeekAtLastError", 0);
    CHECK_EQ(strlen(worker_log(torch)), 0);
}

TEST(loading_a_model_is_not_throttled_but_executing_it_is) {
    struct worker engine = framework_in(tenant_with("fixed-share", 50));
    void **model = SCRATCH(void *), **stream = SCRATCH(void *);
    use_up_chip_time(0);
    MUST(engine, "rtModelCreate", model);
    MUST(engine, "rtStreamCreateWithFlags", stream, 0, STREAM_PERSISTENT);
    MUST(engine, "aclmdlRIBindStream", *model, *stream);
    for (int task = 0; task < 200; task++)
        run_kernel(engine, *stream, AN_HOUR / US);
    MUST(engine, "aclrtSynchronizeDevice"); /* nothing has run */
    CHECK_EQ(strlen(worker_log(engine)), 0);
    SEND(engine, "aclmdlRIExecuteAsync", *model, NULL);
    check_throttled(engine, 0);
}
