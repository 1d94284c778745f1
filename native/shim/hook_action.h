/* What a hook does around the real call. Each before_ function returns what is left to do. */
#ifndef SHIM_HOOK_ACTION_H
#define SHIM_HOOK_ACTION_H

#include "cost.h"
#include "dcmi_v2.h"
#include "reclaim.h"
#include "references.h"

struct hook_action {
    int refusal; /* unless CANN_OK, the hook returns it and skips the real call; `finish` may set it
                    too */
    void (*finish)(struct hook_action *action, bool succeeded); /* may be NULL */
    bool (*retry)(struct hook_action *action, int code);        /* after a failure; may be NULL */
    struct chip *chip;
    struct reference *reference;
    struct tracker *tracker;
    int32_t device;
    uint32_t type; /* of a shareable handle */
    void *out;
    union {
        struct {
            unsigned batch;
            bool own_batch; /* `batch` is a number of `tracker` */
        };
        struct {
            size_t *free, *total;
        };
        struct {
            uint64_t name, latest; /* of a data queue */
        };
        struct reclaim reclaim;
    };
};

/* memory.c */
struct hook_action before_init(void);
struct hook_action before_acl_init(const char *config);
struct hook_action before_open(int32_t device);
struct hook_action before_set_default(int32_t device);
struct hook_action before_allocate(enum reference_kind kind, void **out, struct cost cost);
struct hook_action before_release(enum reference_kind kind, const void *name);
struct hook_action before_map(const void *address, size_t size, const void *handle);
struct hook_action before_retain(const void *address, void **out);

/* shared_handles.c */
struct hook_action before_export(const void *handle, uint32_t type, void *shared);
struct hook_action before_import(const void *shared, uint32_t type, void **out);

/* data_queues.c */
struct hook_action before_enqueue(int32_t device, uint32_t queue, const struct queue_item *item);
struct hook_action before_emptying_queue(int32_t device, uint32_t queue);

/* queries.c */
struct hook_action before_memory_query(size_t *free, size_t *total);
struct hook_action before_query_by_type(int32_t device, uint32_t type, struct rt_memory_info *info);
struct hook_action before_attribute_query(uint32_t device, uint32_t attribute, int64_t *value);

/* npu_smi.c */
struct hook_action before_hbm_info(int card, int device, struct dcmi_hbm_info *info);
struct hook_action before_hbm_info_v2(int id, struct dcmi_hbm_info *info);
struct hook_action before_utilization_v2(int id, int type, unsigned *percent);
struct hook_action before_ddr_info(int card, int device, struct dcmi_get_memory_info_stru *info);
struct hook_action before_utilization(int card, int device, int type, unsigned *percent);

/* streams.c */
struct hook_action before_capture_begin(void *stream);
struct hook_action before_capture_end(void *stream);
struct hook_action before_update_begin(void *stream);
struct hook_action before_update_end(void *stream);
struct hook_action before_stream_destroy(void *stream);
struct hook_action before_context_destroy(void *context); /* NULL for all */
struct hook_action before_reset(int32_t device);

#endif
