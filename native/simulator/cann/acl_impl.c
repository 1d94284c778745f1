/* The bodies of the acl layer: in libacl_rt_impl.so up to CANN 9.1, in libruntime.so from 9.2. */
#include <stdio.h>
#include <string.h>

#include "cann/acl.h"
#include "cann/rt.h"

static uint32_t type_of(uint32_t policy) {
    static const uint32_t types[] = {0x400,  0x800,  0x1000,  0x2000,
                                     0x4000, 0x8000, 0x10000, 0x20000};
    return types[policy & 7];
}

static size_t padded(size_t size, uint32_t policy) {
    if (size > SIZE_MAX - 64 || (type_of(policy) & TYPE_GIANT))
        return size;
    return (size + 31) / 32 * 32 + 32;
}

static _Atomic uint64_t init_count;

/* Of the JSON file, only {"defaultDevice": {"default_device": "N"}} is understood. */
static int apply_config(const char *path) {
    char text[4096];
    FILE *file = fopen(path, "re");
    if (!file)
        return CANN_ACL_INVALID_PARAM;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *key = strstr(text, "\"default_device\"");
    int32_t device;
    return key && sscanf(key, "\"default_device\" : \"%4d", &device) == 1
               ? rtSetDefaultDeviceId(device)
               : CANN_OK;
}

int aclInitImpl(const char *config) {
    int32_t count;
    int code = rtGetDeviceCount(&count);
    if (code == CANN_OK && config && *config)
        code = apply_config(config);
    init_count += code == CANN_OK;
    return code;
}

int aclFinalizeImpl(void) {
    init_count = 0;
    return CANN_OK;
}

int aclFinalizeReferenceImpl(uint64_t *count) {
    if (init_count == 0)
        return CANN_ACL_INVALID_PARAM;
    uint64_t left = --init_count;
    if (count)
        *count = left;
    return CANN_OK;
}

int aclrtPeekAtLastErrorImpl(uint32_t level) {
    return rtPeekAtLastError(level);
}

int aclrtGetLastErrorImpl(uint32_t level) {
    return rtGetLastError(level);
}

int aclrtGetDeviceCountImpl(uint32_t *count) {
    return rtGetDeviceCount((int32_t *)count);
}

int aclrtGetDeviceImpl(int32_t *device) {
    return rtGetDevice(device);
}

int aclrtSetDeviceImpl(int32_t device) {
    return rtSetDevice(device);
}

int aclrtResetDeviceImpl(int32_t device) {
    return rtDeviceReset(device);
}

int aclrtSetDeviceWithoutTsdVXXImpl(int32_t device) {
    return rtSetDeviceWithoutTsd(device);
}

int aclrtResetDeviceWithoutTsdVXXImpl(int32_t device) {
    return rtDeviceResetWithoutTsd(device);
}

int aclrtCreateContextImpl(void **context, int32_t device) {
    return rtCtxCreateEx(context, 0, device);
}

int aclrtResetDeviceForceImpl(int32_t device) {
    return rtDeviceResetForce(device);
}

int aclrtDestroyContextImpl(void *context) {
    return rtCtxDestroyEx(context);
}

int aclrtSetCurrentContextImpl(void *context) {
    return rtCtxSetCurrent(context);
}

int aclrtMallocImpl(void **out, size_t size, uint32_t policy) {
    return size ? rtMalloc(out, padded(size, policy), type_of(policy), 0) : CANN_ACL_INVALID_PARAM;
}

int aclrtMallocAlign32Impl(void **out, size_t size, uint32_t policy) {
    return size ? rtMalloc(out, size, type_of(policy), 0) : CANN_ACL_INVALID_PARAM;
}

int aclrtMallocCachedImpl(void **out, size_t size, uint32_t policy) {
    return size ? rtMallocCached(out, padded(size, policy), type_of(policy), 0)
                : CANN_ACL_INVALID_PARAM;
}

int aclrtMallocWithCfgImpl(void **out, size_t size, uint32_t policy, struct malloc_config *config) {
    return rtsMalloc(out, size, policy, 0, config);
}

int aclrtMallocForTaskSchedulerImpl(void **out, size_t size, uint32_t policy,
                                    struct malloc_config *config) {
    return rtsMalloc(out, size, policy, 2, config);
}

int aclrtMemAllocManagedImpl(void **out, uint64_t size, uint32_t flag) {
    (void)flag;
    return rtMemAllocManaged(out, size, MANAGED_UNIFIED, 0);
}

int aclrtFreeImpl(void *address) {
    return rtFree(address);
}

int aclrtFreeWithDevSyncImpl(void *address) {
    return rtFreeWithDevSync(address);
}

int aclrtMallocPhysicalImpl(void **out, size_t size, const struct acl_physical_props *props,
                            uint64_t flags) {
    if (!props || props->kind >= KIND_COUNT)
        return CANN_ACL_INVALID_PARAM;
    struct rt_physical_props rt = {.side = props->side, .device = props->device, .page_type = 1};
    if (KINDS_NORMAL >> props->kind & 1)
        rt.page_type = 0;
    if (KINDS_GIANT >> props->kind & 1)
        rt.page_type = 2;
    return rtMallocPhysical(out, size, &rt, flags);
}

int aclrtFreePhysicalImpl(void *handle) {
    return rtFreePhysical(handle);
}

int aclrtMemRetainAllocationHandleImpl(void *address, void **out) {
    return rtMemRetainAllocationHandle(address, out);
}

int aclrtMapMemImpl(void *address, size_t size, size_t offset, void *handle, uint64_t flags) {
    return rtMapMem(address, size, offset, handle, flags);
}

int aclrtMemMapNoAccessImpl(void *address, size_t size, size_t offset, void *handle,
                            uint64_t flags) {
    return rtMemMapNoAccess(address, size, offset, handle, flags);
}

int aclrtUnmapMemImpl(void *address) {
    return rtUnmapMem(address);
}

int aclrtReserveMemAddressImpl(void **out, size_t size, size_t alignment, void *hint,
                               uint64_t flags) {
    return rtReserveMemAddress(out, size, alignment, hint, flags);
}

int aclrtReleaseMemAddressImpl(void *address) {
    return rtReleaseMemAddress(address);
}

int aclrtMemExportToShareableHandleImpl(void *handle, uint32_t type, uint64_t flags,
                                        uint64_t *shared) {
    return rtsMemExportToShareableHandle(handle, type, flags, shared);
}

int aclrtMemExportToShareableHandleV2Impl(void *handle, uint64_t flags, uint32_t type,
                                          void *shared) {
    return rtMemExportToShareableHandleV2(handle, type, flags, shared);
}

int aclrtMemImportFromShareableHandleImpl(uint64_t shared, int32_t device, void **out) {
    return rtMemImportFromShareableHandle(shared, device, out);
}

int aclrtMemImportFromShareableHandleV2Impl(void *shared, uint32_t type, uint64_t flags,
                                            void **out) {
    int32_t device;
    int code = rtGetDevice(&device);
    return code == CANN_OK ? rtMemImportFromShareableHandleV2(shared, type, flags, device, out)
                           : code;
}

int aclrtMemPoolCreateImpl(void **out, const struct acl_pool_props *props) {
    if (!props)
        return CANN_ACL_INVALID_PARAM;
    struct rt_pool_props rt = {props->side, props->device, props->handle_type, props->max_size, 0};
    return rtMemPoolCreate(out, &rt);
}

int aclrtMemPoolDestroyImpl(void *pool) {
    return rtMemPoolDestroy(pool);
}

int aclrtMemsetImpl(void *address, size_t room, int32_t value, size_t count) {
    return rtMemset(address, room, (uint32_t)value, count);
}

int aclrtMemcpyImpl(void *to, size_t room, const void *from, size_t count, uint32_t kind) {
    return rtMemcpy(to, room, from, count, kind);
}

int aclrtGetMemInfoImpl(uint32_t kind, size_t *free, size_t *total) {
    return rtMemGetInfoEx(kind, free, total);
}

int aclrtGetDeviceInfoImpl(uint32_t device, uint32_t attribute, int64_t *value) {
    return rtsDeviceGetInfo(device, attribute, value);
}
