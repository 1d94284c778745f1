/* The device memory that an allocation uses: its size in whole pages, and its device. */
#ifndef SHIM_COST_H
#define SHIM_COST_H

#include <stdbool.h>

#include "cann/types.h"

struct cost {
    enum { ON_CURRENT_DEVICE, ON_NAMED_DEVICE, ON_HOST } location;
    int32_t device;
    uint64_t bytes; /* UINT64_MAX if it has no bound */
};

struct cost cost_by_type(uint64_t size, uint32_t type);
struct cost cost_by_policy(uint64_t size, uint32_t policy, const struct malloc_config *config);
/* aclrtMalloc and aclrtMallocCached add 32 bytes, so exactly 2 MiB takes two huge pages. */
struct cost cost_padded(uint64_t size, uint32_t policy);
struct cost cost_managed(uint64_t size, uint32_t flag);
struct cost cost_of_rt_physical(uint64_t size, const struct rt_physical_props *props);
struct cost cost_of_acl_physical(uint64_t size, const struct acl_physical_props *props);
struct cost cost_of_rt_pool(const struct rt_pool_props *props);
struct cost cost_of_acl_pool(const struct acl_pool_props *props);
struct cost cost_of_queue_item(int32_t device, const struct queue_item *item);

#endif
