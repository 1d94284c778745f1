/* What a hook does around the real call. Each function here does the part before it. */
#ifndef SHIM_STEP_H
#define SHIM_STEP_H

#include "cost.h"
#include "holdings.h"

struct step {
    int refusal; /* if not CANN_OK, it is the hook's result and nothing is called */
    void (*finish)(const struct step *step, bool succeeded); /* may be NULL */
    struct chip *chip;
    struct holding *holding;
    struct lane *lane;
    int32_t device;
    void *out;
    size_t *free, *total;
};

/* memory.c */
struct step starts(void);
struct step opens(int32_t device);
struct step makes_default(int32_t device);
struct step allocates(enum holding_kind kind, void **out, struct cost cost);
struct step releases(enum holding_kind kind, const void *name);
struct step maps(const void *address, size_t size, const void *handle);
struct step retains(const void *address, void **out);

/* queries.c */
struct step reports_memory(size_t *free, size_t *total);
struct step reports_by_type(int32_t device, uint32_t type, struct rt_memory_info *info);
struct step reports_attribute(uint32_t device, uint32_t attribute, int64_t *value);

/* streams.c */
struct step begins_capture(void *stream);
struct step ends_capture(void *stream);
struct step begins_update(void *stream);
struct step ends_update(void *stream);
struct step ends_stream(void *stream);
struct step ends_context(void *context); /* NULL for all */
struct step resets(int32_t device);

#endif
