#include "cost.h"

#include "clock.h"

enum { PADDING = 32, NORMAL = 4 << 10, HUGE_FROM = 1 << 20, HUGE = 2 << 20, GIANT = 1 << 30 };

/* Also the cost of a call without properties, which the runtime itself refuses. */
static const struct cost no_cost = {.location = ON_HOST};

static uint64_t round_up(uint64_t size, uint64_t unit) {
    return size > UINT64_MAX - unit ? UINT64_MAX : (size + unit - 1) / unit * unit;
}

static struct cost in_pages(uint64_t size, uint64_t page) {
    return (struct cost){ON_CURRENT_DEVICE, 0, round_up(size, page)};
}

static struct cost located(struct cost cost, uint32_t side, uint32_t device) {
    return side == SIDE_DEVICE ? (struct cost){ON_NAMED_DEVICE, (int32_t)device, cost.bytes}
                               : no_cost;
}

struct cost cost_by_type(uint64_t size, uint32_t type) {
    if (type & TYPE_GIANT)
        return in_pages(size, GIANT);
    if (type & TYPE_HUGE_ONLY)
        return in_pages(size, HUGE);
    /* Huge-first may silently fall back to normal pages, so it is charged for the larger size. */
    return in_pages(size, (type & TYPE_NORMAL_ONLY) || size <= HUGE_FROM ? NORMAL : HUGE);
}

static uint32_t type_of(uint32_t policy) {
    switch (policy & POLICY_MASK) {
    case POLICY_HUGE_ONLY:
    case POLICY_HUGE_ONLY_P2P:
        return TYPE_HUGE_ONLY;
    case POLICY_NORMAL_ONLY:
    case POLICY_NORMAL_ONLY_P2P:
        return TYPE_NORMAL_ONLY;
    case POLICY_GIANT:
    case POLICY_GIANT_P2P:
        return TYPE_GIANT;
    default:
        return 0;
    }
}

struct cost cost_by_policy(uint64_t size, uint32_t policy, const struct malloc_config *config) {
    struct cost cost = cost_by_type(size, type_of(policy));
    for (size_t i = 0; config && config->attributes && i < config->count; i++)
        if (config->attributes[i].id == MALLOC_ATTRIBUTE_DEVICE)
            cost = located(cost, SIDE_DEVICE, config->attributes[i].value);
    return cost;
}

struct cost cost_padded(uint64_t size, uint32_t policy) {
    bool padded = size > 0 && size < UINT64_MAX - 2 * PADDING && type_of(policy) != TYPE_GIANT;
    return cost_by_type(padded ? round_up(size, PADDING) + PADDING : size, type_of(policy));
}

struct cost cost_managed(uint64_t size, uint32_t flag) {
    return cost_by_type(size, flag == MANAGED_UNIFIED ? TYPE_HUGE_ONLY : 0);
}

struct cost cost_of_rt_physical(uint64_t size, const struct rt_physical_props *props) {
    if (!props)
        return no_cost;
    uint64_t page = props->page_type == 0 ? NORMAL : props->page_type == 1 ? HUGE : GIANT;
    return located(in_pages(size, page), props->side, props->device);
}

struct cost cost_of_acl_physical(uint64_t size, const struct acl_physical_props *props) {
    if (!props)
        return no_cost;
    uint32_t kind = props->kind < KIND_COUNT ? 1U << props->kind : 0;
    uint64_t page = (kind & KINDS_NORMAL) ? NORMAL : (kind & KINDS_GIANT) ? GIANT : HUGE;
    return located(in_pages(size, page), props->side, props->device);
}

/* The hooks cannot see a pool grow, so it is charged its maximum size, which it must have. */
static struct cost of_pool(uint64_t max_size, uint32_t side, uint32_t device) {
    return located(in_pages(max_size ? max_size : UINT64_MAX, HUGE), side, device);
}

struct cost cost_of_rt_pool(const struct rt_pool_props *props) {
    return props ? of_pool(props->max_size, props->side, props->device) : no_cost;
}

struct cost cost_of_acl_pool(const struct acl_pool_props *props) {
    return props ? of_pool(props->max_size, props->side, props->device) : no_cost;
}

struct cost cost_of_queue_item(int32_t device, const struct queue_item *item) {
    if (!item || !item->parts)
        return no_cost;
    uint64_t size = 0;
    for (uint32_t i = 0; i < item->part_count; i++)
        size = saturating_add(size, item->parts[i].size);
    return located(cost_by_type(size, 0), SIDE_DEVICE, (uint32_t)device);
}
