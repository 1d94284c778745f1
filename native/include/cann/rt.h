/* CANN's rt layer (libruntime.so). Handles are pointers and enums are 32-bit integers. */
#ifndef CANN_RT_H
#define CANN_RT_H

#include "types.h"

int rtPeekAtLastError(uint32_t level);
int rtGetLastError(uint32_t level);

int rtGetDeviceCount(int32_t *count);
int rtGetDevice(int32_t *device);
int rtSetDevice(int32_t device);
int rtSetDeviceEx(int32_t device);
int rtSetDeviceWithFlags(int32_t device, uint64_t flags);
int rtSetDeviceWithoutTsd(int32_t device);
int rtsSetDevice(int32_t device);
int rtSetDefaultDeviceId(int32_t device);
int rtsSetDefaultDeviceId(int32_t device);
int rtCtxCreate(void **context, uint32_t flags, int32_t device);
int rtCtxCreateEx(void **context, uint32_t flags, int32_t device);
int rtsCtxCreate(void **context, uint64_t flags, int32_t device);
int rtCtxSetCurrent(void *context);
int rtCtxGetCurrent(void **context);
int rtCtxDestroy(void *context);
int rtCtxDestroyEx(void *context);
int rtsCtxDestroy(void *context);
int rtDeviceReset(int32_t device);
int rtDeviceResetEx(int32_t device);
int rtDeviceResetWithoutTsd(int32_t device);
int rtsResetDevice(int32_t device);
int rtDeviceResetForce(int32_t device);
int rtsDeviceResetForce(int32_t device);

int rtMalloc(void **out, uint64_t size, uint32_t type, uint16_t module);
int rtMallocCached(void **out, uint64_t size, uint32_t type, uint16_t module);
int rtMemAlloc(void **out, uint64_t size, uint32_t policy, uint32_t advice,
               struct malloc_config *config);
int rtsMalloc(void **out, uint64_t size, uint32_t policy, uint32_t advice,
              struct malloc_config *config);
int rtDvppMalloc(void **out, uint64_t size, uint16_t module);
int rtDvppMallocWithFlag(void **out, uint64_t size, uint32_t flag, uint16_t module);
int rtMemAllocManaged(void **out, uint64_t size, uint32_t flag, uint16_t module);
int rtFree(void *address);
int rtsFree(void *address);
int rtFreeWithDevSync(void *address);
int rtDvppFree(void *address);
int rtMemFreeManaged(void *address);

int rtMallocPhysical(void **out, size_t size, struct rt_physical_props *props, uint64_t flags);
int rtsMemMallocPhysical(void **out, size_t size, uint32_t policy, struct malloc_config *config);
int rtFreePhysical(void *handle);
int rtsMemFreePhysical(void **handle);
int rtMemRetainAllocationHandle(void *address, void **out);
int rtMapMem(void *address, size_t size, size_t offset, void *handle, uint64_t flags);
int rtsMemMap(void *address, size_t size, size_t offset, void *handle, uint64_t flags);
int rtMemMapNoAccess(void *address, size_t size, size_t offset, void *handle, uint64_t flags);
int rtUnmapMem(void *address);
int rtsMemUnmap(void *address);
int rtReserveMemAddress(void **out, size_t size, size_t alignment, void *hint, uint64_t flags);
int rtReleaseMemAddress(void *address);

int rtMemExportToShareableHandle(void *handle, uint32_t type, uint64_t flags, uint64_t *shared);
int rtsMemExportToShareableHandle(void *handle, uint32_t type, uint64_t flags, uint64_t *shared);
int rtMemExportToShareableHandleV2(void *handle, uint32_t type, uint64_t flags, void *shared);
int rtMemImportFromShareableHandle(uint64_t shared, int32_t device, void **out);
int rtsMemImportFromShareableHandle(uint64_t shared, int32_t device, void **out);
int rtMemImportFromShareableHandleV2(const void *shared, uint32_t type, uint64_t flags,
                                     int32_t device, void **out);

int rtMemPoolCreate(void **out, const struct rt_pool_props *props);
int rtMemPoolDestroy(void *pool);

int rtMemQueueCreate(int32_t device, const void *attributes, uint32_t *queue);
int rtMemQueueDestroy(int32_t device, uint32_t queue);
int rtMemQueueReset(int32_t device, uint32_t queue);
int rtMemQueueEnQueueBuff(int32_t device, uint32_t queue, struct queue_item *item,
                          int32_t timeout_ms);
int rtMemQueueDeQueueBuff(int32_t device, uint32_t queue, struct queue_item *item,
                          int32_t timeout_ms);
int rtMemQueueQueryInfo(int32_t device, uint32_t queue, struct queue_info *info);

int rtMemGetInfo(size_t *free, size_t *total);
int rtMemset(void *address, uint64_t room, uint32_t value, uint64_t count);
int rtMemcpy(void *to, uint64_t room, const void *from, uint64_t count, uint32_t kind);
int rtMemGetInfoEx(uint32_t kind, size_t *free, size_t *total);
int rtsMemGetInfo(uint32_t kind, size_t *free, size_t *total);
int rtMemGetInfoByType(int32_t device, uint32_t type, struct rt_memory_info *info);
int rtsDeviceGetInfo(uint32_t device, uint32_t attribute, int64_t *value);

int rtStreamCreate(void **stream, int32_t priority);
int rtStreamCreateWithFlags(void **stream, int32_t priority, uint32_t flags);
int rtStreamGetFlags(void *stream, uint32_t *flags);
int rtStreamDestroy(void *stream);
int rtStreamDestroyForce(void *stream);
int rtsStreamDestroy(void *stream, uint64_t flags);
int rtStreamSynchronize(void *stream);
int rtStreamQuery(void *stream);
int rtStreamWaitEvent(void *stream, void *event);
int rtStreamWaitEventWithTimeout(void *stream, void *event, uint32_t seconds);
int rtDeviceSynchronize(void);

int rtEventCreate(void **event);
int rtEventCreateWithFlag(void **event, uint32_t flags);
int rtEventCreateExWithFlag(void **event, uint32_t flags);
int rtEventDestroy(void *event);
int rtEventRecord(void *event, void *stream);
int rtEventReset(void *event, void *stream);
int rtEventSynchronize(void *event);
int rtEventSynchronizeWithTimeout(void *event, int32_t timeout_ms);
int rtEventQueryStatus(void *event, uint32_t *done);
int rtEventElapsedTime(float *milliseconds, void *start, void *end);

int rtNotifyCreate(int32_t device, void **notify);
int rtIpcSetNotifyName(void *notify, char *name, uint32_t size);
int rtIpcOpenNotify(void **notify, const char *name);
int rtNotifyRecord(void *notify, void *stream);
int rtNotifyWait(void *notify, void *stream);
int rtNotifyWaitWithTimeOut(void *notify, void *stream, uint32_t seconds);
int rtsNotifyWaitAndReset(void *notify, void *stream, uint32_t seconds);

int rtsFuncGetByName(void *binary, const char *name, void **function);
int rtsFuncGetName(void *function, uint32_t size, char *name);
int rtFunctionGetAttribute(void *function, uint32_t attribute, int64_t *value);

int rtStreamBeginCapture(void *stream, uint32_t mode);
int rtStreamBeginCaptureToModel(void *stream, void *graph, uint32_t mode);
int rtStreamEndCapture(void *stream, void **graph);
int rtStreamGetCaptureInfo(void *stream, uint32_t *status, void **graph);
int rtModelCreate(void **graph, uint32_t flags);
int rtModelBindStream(void *graph, void *stream, uint32_t flags);
int rtModelDestroy(void *graph);
int rtsStreamBeginTaskGrp(void *stream);
int rtsStreamEndTaskGrp(void *stream, void **group);
int rtsStreamBeginTaskUpdate(void *stream, void *group);
int rtsStreamEndTaskUpdate(void *stream);

int rtsLaunchKernelWithDevArgs(void *function, uint32_t blocks, void *stream, void *config,
                               const void *arguments, uint32_t size, void *reserved);
int rtModelExecuteSync(void *graph, void *stream, uint32_t flags, int32_t timeout_ms);
int rtsModelExecute(void *graph, int32_t timeout_ms);
int rtConfigureCall(uint32_t blocks, void *sm, void *stream);
int rtLaunch(const void *stub);
int rtGeneralCtrl(uintptr_t *words, uint32_t count, uint32_t type);

#define LAUNCH(kind, name, parameters, arguments) int name parameters;
#include "launches.def"
#undef LAUNCH

#endif
