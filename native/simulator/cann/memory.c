/* The rt layer's memory calls. One export calls another exactly where CANN's does. */
#include "runtime.h"

#define SMALL_PAGE (UINT64_C(4) << 10)
#define HUGE_PAGE (UINT64_C(2) << 20)
#define GIANT_PAGE (UINT64_C(1) << 30)

enum { CURRENT_DEVICE = -1 };

static uint64_t page_for_type(uint64_t size, uint32_t type) {
    if (type & TYPE_GIANT)
        return GIANT_PAGE;
    bool huge = (type & TYPE_HUGE_ONLY) || (!(type & TYPE_NORMAL_ONLY) && size > HUGE_PAGE / 2);
    return huge ? HUGE_PAGE : SMALL_PAGE;
}

static uint64_t page_for_policy(uint64_t size, uint32_t policy) {
    static const uint32_t types[] = {0, TYPE_HUGE_ONLY, TYPE_NORMAL_ONLY};
    policy &= POLICY_MASK;
    return page_for_type(size, policy >= POLICY_GIANT ? TYPE_GIANT : types[policy % 3]);
}

static int32_t configured_device(const struct malloc_config *config) {
    for (size_t i = 0; config && i < config->count; i++)
        if (config->attributes[i].id == MALLOC_ATTRIBUTE_DEVICE)
            return (int32_t)config->attributes[i].value;
    return CURRENT_DEVICE;
}

static int find_device(int32_t device, int *logic_id) {
    return device == CURRENT_DEVICE ? current_logic_id(logic_id) : logic_id_of(device, logic_id);
}

static int take(enum name_kind kind, int32_t device, uint64_t size, uint64_t page, void **out) {
    int logic_id, code = find_device(device, &logic_id);
    if (code != CANN_OK)
        return code;
    if (size > UINT64_MAX - page)
        return CANN_NO_MEMORY;
    return block_create(kind, logic_id, (size + page - 1) / page * page, out);
}

static int take_typed(void **out, uint64_t size, uint32_t type, uint16_t module) {
    (void)module;
    return take(ADDRESS, CURRENT_DEVICE, size, page_for_type(size, type), out);
}

int rtMalloc(void **out, uint64_t size, uint32_t type, uint16_t module) {
    return take_typed(out, size, type, module);
}

int rtMallocCached(void **out, uint64_t size, uint32_t type, uint16_t module) {
    return take_typed(out, size, type, module);
}

int rtMemAlloc(void **out, uint64_t size, uint32_t policy, uint32_t advice,
               struct malloc_config *config) {
    (void)advice;
    return take(ADDRESS, configured_device(config), size, page_for_policy(size, policy), out);
}

int rtsMalloc(void **out, uint64_t size, uint32_t policy, uint32_t advice,
              struct malloc_config *config) {
    return rtMemAlloc(out, size, policy, advice, config);
}

int rtDvppMallocWithFlag(void **out, uint64_t size, uint32_t flag, uint16_t module) {
    (void)flag;
    return take_typed(out, size, 0, module);
}

int rtDvppMalloc(void **out, uint64_t size, uint16_t module) {
    return rtDvppMallocWithFlag(out, size, 0, module);
}

int rtMemAllocManaged(void **out, uint64_t size, uint32_t flag, uint16_t module) {
    return take_typed(out, size, flag == MANAGED_UNIFIED ? TYPE_HUGE_ONLY : 0, module);
}

int rtFree(void *address) {
    return block_release(ADDRESS, address);
}

int rtsFree(void *address) {
    return block_release(ADDRESS, address);
}

int rtDvppFree(void *address) {
    return block_release(ADDRESS, address);
}

int rtMemFreeManaged(void *address) {
    return block_release(ADDRESS, address);
}

int rtFreeWithDevSync(void *address) {
    int code = rtDeviceSynchronize();
    return code == CANN_OK ? rtFree(address) : code;
}

int rtMallocPhysical(void **out, size_t size, struct rt_physical_props *props, uint64_t flags) {
    static const uint64_t pages[] = {SMALL_PAGE, HUGE_PAGE, GIANT_PAGE};
    if (!props || props->page_type > 2 || flags)
        return CANN_INVALID_PARAM;
    if (props->side != SIDE_DEVICE)
        return block_create(HANDLE, -1, size, out);
    return take(HANDLE, (int32_t)props->device, size, pages[props->page_type], out);
}

int rtsMemMallocPhysical(void **out, size_t size, uint32_t policy, struct malloc_config *config) {
    if (policy != 0x1001 && policy != 0x1002)
        return CANN_INVALID_PARAM;
    return take(HANDLE, configured_device(config), size, page_for_policy(size, policy), out);
}

int rtFreePhysical(void *handle) {
    return block_release(HANDLE, handle);
}

int rtsMemFreePhysical(void **handle) {
    return handle ? rtFreePhysical(*handle) : CANN_INVALID_PARAM;
}

int rtMemRetainAllocationHandle(void *address, void **out) {
    return block_retain(address, out);
}

int rtMapMem(void *address, size_t size, size_t offset, void *handle, uint64_t flags) {
    return offset || flags ? CANN_INVALID_PARAM : block_map(address, size, handle);
}

int rtsMemMap(void *address, size_t size, size_t offset, void *handle, uint64_t flags) {
    return rtMapMem(address, size, offset, handle, flags);
}

int rtMemMapNoAccess(void *address, size_t size, size_t offset, void *handle, uint64_t flags) {
    return offset || flags ? CANN_INVALID_PARAM : block_map(address, size, handle);
}

int rtUnmapMem(void *address) {
    return block_release(MAPPING, address);
}

int rtsMemUnmap(void *address) {
    return rtUnmapMem(address);
}

int rtReserveMemAddress(void **out, size_t size, size_t alignment, void *hint, uint64_t flags) {
    (void)alignment, (void)hint, (void)flags;
    return block_create(RESERVATION, -1, size, out);
}

int rtReleaseMemAddress(void *address) {
    return block_release(RESERVATION, address);
}

int rtMemPoolCreate(void **out, const struct rt_pool_props *props) {
    if (!props || props->side != SIDE_DEVICE)
        return CANN_INVALID_PARAM;
    return take(POOL, (int32_t)props->device, props->max_size, HUGE_PAGE, out);
}

int rtMemPoolDestroy(void *pool) {
    return block_release(POOL, pool);
}

int rtMemset(void *address, uint64_t room, uint32_t value, uint64_t count) {
    return count > room ? CANN_INVALID_PARAM : block_set(address, (uint8_t)value, count);
}

int rtMemcpy(void *to, uint64_t room, const void *from, uint64_t count, uint32_t kind) {
    if (!to || count > room)
        return CANN_INVALID_PARAM;
    return kind == COPY_DEVICE_TO_HOST ? block_read(from, to, count) : CANN_NOT_SUPPORTED;
}

static int measure(int32_t device, uint32_t kind, size_t *free, size_t *total) {
    int logic_id, code = find_device(device, &logic_id);
    if (code != CANN_OK || !free || !total || kind >= KIND_COUNT)
        return code != CANN_OK ? code : CANN_INVALID_PARAM;
    /* A chip without HBM answers for HBM with its DDR, but not the other way round. */
    struct hal_memory memory = hal->memory(logic_id);
    bool lacking = memory.hbm && (KINDS_DDR >> kind & 1);
    *free = lacking ? 0 : memory.free;
    *total = lacking ? 0 : memory.total;
    return CANN_OK;
}

int rtMemGetInfo(size_t *free, size_t *total) {
    return measure(CURRENT_DEVICE, KIND_HBM, free, total);
}

int rtMemGetInfoEx(uint32_t kind, size_t *free, size_t *total) {
    return measure(CURRENT_DEVICE, kind, free, total);
}

int rtsMemGetInfo(uint32_t kind, size_t *free, size_t *total) {
    return rtMemGetInfoEx(kind, free, total);
}

int rtMemGetInfoByType(int32_t device, uint32_t type, struct rt_memory_info *info) {
    if (!info || type < 1 || type > INFO_TYPE_LAST_SIZE)
        return CANN_INVALID_PARAM;
    *info = (struct rt_memory_info){0};
    int code = measure(device, (type - 1) % 2, &info->sizes[0].free, &info->sizes[0].total);
    info->sizes[1] = info->sizes[0];
    return code;
}

int rtsDeviceGetInfo(uint32_t device, uint32_t attribute, int64_t *value) {
    size_t free;
    if (attribute != DEVICE_ATTRIBUTE_TOTAL_MEMORY)
        return CANN_NOT_SUPPORTED;
    return measure((int32_t)device, KIND_HBM, &free, (size_t *)value);
}
