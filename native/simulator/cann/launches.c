/* Launches. No device code is loaded, so all that a kernel has is a length and a width. */
#include <string.h>

#include "capture.h"

/* What a launch runs if its arguments are in a form that only the real runtime can read. */
static const struct task opaque_kernel = {KERNEL, UINT32_MAX, 100 * 1000};

static const struct task cpu_kernel = {CPU_KERNEL, 0, 100 * 1000};

static _Thread_local void *configured_stream;
/* The flag at which the AI-CPU half of a fused operator waits for the thread's next kernel. */
static _Thread_local int partner_flag = -1;
static _Thread_local bool partner_awaited;

static int launch(void *handle, struct task kernel) {
    struct stream *stream;
    int code = stream_of(handle, &stream);
    if (code != CANN_OK)
        return code;
    if (partner_awaited && kernel.kind == KERNEL) {
        partner_awaited = false;
        stream_submit(stream, &(struct task){SET_FLAG, (uint32_t)partner_flag, 0}, 1);
    }
    return stream->update ? capture_update_task(stream, kernel) : stream_submit(stream, &kernel, 1);
}

static int launch_function(void *stream, void *function) {
    int64_t type = 0;
    rtFunctionGetAttribute(function, FUNCTION_ATTRIBUTE_TYPE, &type);
    return launch(stream, type == FUNCTION_TYPE_AI_CPU ? cpu_kernel : opaque_kernel);
}

static int launch_fused_half(void *stream) {
    int logic_id, code = current_logic_id(&logic_id);
    if (code != CANN_OK)
        return code;
    partner_flag = partner_flag < 0 ? hal->create_flag(logic_id) : partner_flag;
    if (partner_flag < 0)
        return CANN_NO_EVENTS_LEFT;
    code = launch(stream, (struct task){TAKE_FLAG, (uint32_t)partner_flag, 0});
    partner_awaited = code == CANN_OK;
    return code;
}

static int replay(const struct graph *graph, void *handle, bool waits, int32_t timeout_ms) {
    struct stream *stream;
    int code = graph && !graph->origin ? stream_of(handle, &stream) : CANN_INVALID_PARAM;
    if (code != CANN_OK)
        return code;
    if (stream->capture)
        return graph_invalidate(stream->capture, CANN_STREAM_CAPTURED);
    code = stream_submit(stream, graph->tasks, graph->count);
    return code == CANN_OK && waits ? stream_await(stream, timeout_ms) : code;
}

/* The one argument of the kernel `spin` is its length: a uint64_t of microseconds. */
int rtsLaunchKernelWithDevArgs(void *function, uint32_t blocks, void *stream, void *config,
                               const void *arguments, uint32_t size, void *reserved) {
    (void)config, (void)reserved;
    uint64_t length_us;
    if (!function || !blocks || !arguments || size != sizeof length_us)
        return CANN_INVALID_PARAM;
    memcpy(&length_us, arguments, sizeof length_us);
    return launch(stream, (struct task){KERNEL, blocks, length_us * 1000});
}

int rtModelExecuteSync(void *graph, void *stream, uint32_t flags, int32_t timeout_ms) {
    (void)flags;
    return replay(graph, stream, true, timeout_ms);
}

int rtsModelExecute(void *graph, int32_t timeout_ms) {
    return replay(graph, NULL, true, timeout_ms);
}

int rtConfigureCall(uint32_t blocks, void *sm, void *stream) {
    (void)blocks, (void)sm;
    configured_stream = stream;
    return CANN_OK;
}

int rtLaunch(const void *stub) {
    return rtKernelLaunch(stub, 1, NULL, 0, NULL, configured_stream);
}

int rtGeneralCtrl(uintptr_t *words, uint32_t count, uint32_t type) {
    if (words && count >= 2 && (type == 2 || type == 3))
        return rtFftsPlusTaskLaunchWithFlag(NULL, (void *)words[1], 0);
    if (words && count >= 3 && (type == 6 || type == 11))
        return rtStarsTaskLaunchWithFlag(NULL, 0, (void *)words[2], 0);
    if (words && count >= 2 && type == 13)
        return rtMultipleTaskInfoLaunch(NULL, (void *)words[1]);
    return CANN_INVALID_PARAM;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
#define RUN_KERNEL launch(stream, opaque_kernel)
#define RUN_FUNCTION launch_function(stream, function)
#define RUN_FFTS RUN_KERNEL
#define RUN_FUSED RUN_KERNEL
#define RUN_COLLECTIVE RUN_AI_CPU
#define RUN_AI_CPU launch(stream, cpu_kernel)
#define RUN_TYPED_AI_CPU type == CPU_KERNEL_FUSED ? launch_fused_half(stream) : RUN_AI_CPU
#define RUN_GRAPH replay(graph, stream, false, -1)
#define LAUNCH(kind, name, parameters, arguments) \
    int name parameters { return RUN_##kind; }
/* clang-format on */
#include "cann/launches.def"
