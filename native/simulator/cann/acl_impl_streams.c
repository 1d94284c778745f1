/* The bodies of the acl layer for streams, events, graphs and launches. */
#include "cann/acl.h"
#include "cann/rt.h"

int aclrtCreateStreamImpl(void **stream) {
    return rtStreamCreate(stream, 0);
}

int aclrtDestroyStreamImpl(void *stream) {
    return rtStreamDestroy(stream);
}

int aclrtSynchronizeStreamImpl(void *stream) {
    return rtStreamSynchronize(stream);
}

int aclrtSynchronizeDeviceImpl(void) {
    return rtDeviceSynchronize();
}

int aclrtCreateEventImpl(void **event) {
    return rtEventCreate(event);
}

int aclrtDestroyEventImpl(void *event) {
    return rtEventDestroy(event);
}

int aclrtRecordEventImpl(void *event, void *stream) {
    return rtEventRecord(event, stream);
}

int aclrtSynchronizeEventImpl(void *event) {
    return rtEventSynchronize(event);
}

int aclrtBinaryGetFunctionImpl(void *binary, const char *name, void **function) {
    return rtsFuncGetByName(binary, name, function) == CANN_OK ? CANN_OK : CANN_ACL_INVALID_PARAM;
}

int aclrtCreateNotifyImpl(void **notify, uint64_t flags) {
    (void)flags;
    int32_t device;
    int code = rtGetDevice(&device);
    return code == CANN_OK ? rtNotifyCreate(device, notify) : code;
}

int aclrtNotifyGetExportKeyImpl(void *notify, char *key, size_t size, uint64_t flags) {
    (void)flags;
    return rtIpcSetNotifyName(notify, key, (uint32_t)size);
}

int aclrtNotifyImportByKeyImpl(void **notify, const char *key, uint64_t flags) {
    (void)flags;
    return rtIpcOpenNotify(notify, key);
}

int aclrtRecordNotifyImpl(void *notify, void *stream) {
    return rtNotifyRecord(notify, stream);
}

int aclrtWaitAndResetNotifyImpl(void *notify, void *stream, uint32_t seconds) {
    return rtsNotifyWaitAndReset(notify, stream, seconds);
}

int aclrtLaunchKernelV2Impl(void *function, uint32_t blocks, const void *arguments, size_t size,
                            void *config, void *stream) {
    return rtsLaunchKernelWithDevArgs(function, blocks, stream, config, arguments, (uint32_t)size,
                                      NULL);
}

int aclrtDestroyStreamForceImpl(void *stream) {
    return rtStreamDestroyForce(stream);
}

int aclrtStreamWaitEventImpl(void *stream, void *event) {
    return rtStreamWaitEvent(stream, event);
}

int aclrtCreateEventWithFlagImpl(void **event, uint32_t flags) {
    return rtEventCreateWithFlag(event, flags);
}

int aclrtCreateEventExWithFlagImpl(void **event, uint32_t flags) {
    return rtEventCreateExWithFlag(event, flags);
}

int aclrtResetEventImpl(void *event, void *stream) {
    return rtEventReset(event, stream);
}

int aclmdlRICaptureBeginImpl(void *stream, uint32_t mode) {
    return rtStreamBeginCapture(stream, mode);
}

int aclmdlRICaptureToModelRIBeginImpl(void *stream, void *graph, uint32_t mode) {
    return rtStreamBeginCaptureToModel(stream, graph, mode);
}

int aclmdlRICaptureEndImpl(void *stream, void **graph) {
    return rtStreamEndCapture(stream, graph);
}

int aclmdlRICaptureTaskGrpBeginImpl(void *stream) {
    return rtsStreamBeginTaskGrp(stream);
}

int aclmdlRICaptureTaskGrpEndImpl(void *stream, void **group) {
    return rtsStreamEndTaskGrp(stream, group);
}

int aclmdlRICaptureTaskUpdateBeginImpl(void *stream, void *group) {
    return rtsStreamBeginTaskUpdate(stream, group);
}

int aclmdlRICaptureTaskUpdateEndImpl(void *stream) {
    return rtsStreamEndTaskUpdate(stream);
}

int aclmdlRIBindStreamImpl(void *graph, void *stream, uint32_t flags) {
    return rtModelBindStream(graph, stream, flags);
}

int aclmdlRIDestroyImpl(void *graph) {
    return rtModelDestroy(graph);
}

int aclmdlRIExecuteAsyncImpl(void *graph, void *stream) {
    return rtModelExecute(graph, stream, 0);
}

int aclmdlRIExecuteImpl(void *graph, int32_t timeout_ms) {
    return rtsModelExecute(graph, timeout_ms);
}

int aclrtLaunchKernelImpl(void *function, uint32_t blocks, const void *args, size_t size,
                          void *stream) {
    (void)size;
    return rtLaunchKernelByFuncHandleV3(function, blocks, args, stream, NULL);
}

int aclrtLaunchKernelWithConfigImpl(void *function, uint32_t blocks, void *stream, void *config,
                                    void *args, void *reserved) {
    return rtsLaunchKernelWithConfig(function, blocks, stream, config, args, reserved);
}

int aclrtLaunchKernelWithHostArgsImpl(void *function, uint32_t blocks, void *stream, void *config,
                                      void *args, size_t size, void *placeholders, size_t count) {
    return rtsLaunchKernelWithHostArgs(function, blocks, stream, config, args, (uint32_t)size,
                                       placeholders, (uint32_t)count);
}

int aclrtLaunchKernelWithArgsArrayImpl(void *function, uint32_t blocks, void *stream, void *config,
                                       void **args) {
    return rtLaunchKernelWithArgsArray(function, blocks, stream, config, args);
}

int aclrtLaunchSIMTKernelWithArgsArrayImpl(void *function, struct dim3 grid, struct dim3 block,
                                           size_t shared, void *stream, void *config, void **args) {
    return rtLaunchSIMTKernelWithArgsArray(function, grid, block, shared, stream, config, args);
}

int aclrtLaunchSIMTKernelWithHostArgsImpl(void *function, struct dim3 grid, struct dim3 block,
                                          size_t shared, void *stream, void *config, void *args,
                                          size_t size, void *placeholders, size_t count) {
    return rtLaunchSIMTKernelWithHostArgs(function, grid, block, shared, stream, config, args,
                                          (uint32_t)size, placeholders, (uint32_t)count);
}

int aclrtRandomNumAsyncImpl(const void *task, void *stream, void *reserved) {
    return rtsLaunchRandomNumTask(task, stream, reserved);
}

int aclrtReduceAsyncImpl(void *to, const void *from, uint64_t count, uint32_t kind, uint32_t type,
                         void *stream, void *reserved) {
    (void)to, (void)count, (void)kind, (void)type;
    return rtsLaunchReduceAsyncTask(from, stream, reserved);
}
