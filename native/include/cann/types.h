/* The codes, constants and layouts of the CANN runtime, 8.5 to 9.2, that this project uses. */
#ifndef CANN_TYPES_H
#define CANN_TYPES_H

#include <stddef.h>
#include <stdint.h>

enum {
    CANN_OK = 0,
    CANN_ACL_INVALID_PARAM = 100000,
    CANN_INVALID_PARAM = 107000,
    CANN_INVALID_DEVICE = 107001,
    CANN_NO_CONTEXT = 107002,
    CANN_WRONG_CONTEXT = 107003,
    CANN_STREAM_CAPTURED = 107027,
    CANN_EVENT_CAPTURED = 107028,
    CANN_STREAM_NOT_CAPTURED = 107029,
    CANN_NOT_SUPPORTED = 207000,
    CANN_NO_MEMORY = 207001,
    CANN_DEVICE_OUT_OF_MEMORY = 207018,
    CANN_NO_EVENTS_LEFT = 207007,
    CANN_NO_STREAMS_LEFT = 207008,
    CANN_INTERNAL_ERROR = 507000,
    CANN_STREAM_BUSY = 507004,
    CANN_STREAM_TIMEOUT = 507046,
    CANN_EVENT_TIMEOUT = 507047,
    CANN_CAPTURE_INVALIDATED = 507903,
};

/* The low byte of an aclrtMemMallocPolicy or rtMallocPolicy. */
enum {
    POLICY_HUGE_FIRST,
    POLICY_HUGE_ONLY,
    POLICY_NORMAL_ONLY,
    POLICY_HUGE_FIRST_P2P,
    POLICY_HUGE_ONLY_P2P,
    POLICY_NORMAL_ONLY_P2P,
    POLICY_GIANT,
    POLICY_GIANT_P2P,
    POLICY_MASK = 0xFF,
};

/* Bits of an rtMemType_t. Each covers the plain form and the P2P one. */
enum {
    TYPE_HUGE_ONLY = 0x800 | 0x4000,
    TYPE_NORMAL_ONLY = 0x1000 | 0x8000,
    TYPE_GIANT = 0x10000 | 0x20000,
};

/* Sets of aclrtMemAttr or rtMemInfoType_t values, one bit for each. */
enum {
    KINDS_NORMAL = 1 << 3 | 1 << 5 | 1 << 7 | 1 << 9 | 1 << 12 | 1 << 15,
    KINDS_GIANT = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 17,
    KINDS_DDR = 1 << 0 | 1 << 2 | 1 << 3 | 1 << 6 | 1 << 7,
    KIND_COUNT = 18,
    KIND_HBM = 1,
};

enum {
    SIDE_DEVICE = 1, /* every other side or location is host memory */
    MANAGED_UNIFIED = 1,
    MALLOC_ATTRIBUTE_DEVICE = 2,
    DEVICE_ATTRIBUTE_TOTAL_MEMORY = 301,
    INFO_TYPE_LAST_SIZE = 4,
};

enum { SHARED_HANDLE_DEFAULT = 1, SHARED_HANDLE_FABRIC = 2, FABRIC_HANDLE_BYTES = 128 };
enum { STREAM_PERSISTENT = 0x1 };
enum { EVENT_PROGRESS = 0x2, EVENT_TIMESTAMP = 0x8, EVENT_EXTERNAL = 0x20, EVENT_IPC = 0x40 };
enum { FUNCTION_ATTRIBUTE_TYPE = 1, FUNCTION_TYPE_AI_CPU = 100 };
enum { CPU_KERNEL_FUSED = 5 }; /* the AI-CPU half of a fused compute and communication operator */
enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_INVALIDATED };

struct dim3 {
    uint32_t x, y, z;
};

struct malloc_attribute {
    uint32_t id, value, rest_of_value;
};

struct malloc_config {
    const struct malloc_attribute *attributes;
    size_t count;
};

struct rt_physical_props {
    uint32_t side, device, module, page_type, memory_type;
    uint64_t reserved;
};

struct acl_physical_props {
    uint32_t handle_type, allocation_type, kind, device, side;
    uint64_t reserved;
};

struct rt_pool_props {
    uint32_t side, device, handle_type;
    size_t max_size;
    uint64_t reserved;
};

struct acl_pool_props {
    uint32_t allocation_type, handle_type, device, side;
    size_t max_size;
    uint8_t reserved[32];
};

struct rt_memory_info {
    struct {
        size_t total, free;
    } sizes[3]; /* of all pages, of huge ones, of giant ones */
    uint8_t rest[216];
};

struct queue_item {
    void *context;
    size_t context_size;
    const struct queue_part {
        const void *address;
        size_t size;
    } * parts;
    uint32_t part_count;
};

struct queue_info {
    int32_t id, items;
    uint32_t depth;
    int32_t status;
};

#define CANN_LAYOUT(type, size, field, offset) \
    _Static_assert(sizeof(struct type) == (size) && offsetof(struct type, field) == (offset), #type)
CANN_LAYOUT(malloc_attribute, 12, value, 4);
CANN_LAYOUT(malloc_config, 16, count, 8);
CANN_LAYOUT(rt_physical_props, 32, page_type, 12);
CANN_LAYOUT(acl_physical_props, 32, side, 16);
CANN_LAYOUT(rt_pool_props, 32, max_size, 16);
CANN_LAYOUT(acl_pool_props, 56, max_size, 16);
CANN_LAYOUT(rt_memory_info, 264, rest, 48);
CANN_LAYOUT(queue_item, 32, part_count, 24);
CANN_LAYOUT(queue_info, 16, items, 4);
#undef CANN_LAYOUT

enum { COPY_DEVICE_TO_HOST = 2 };

#endif
