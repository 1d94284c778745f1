/* Each entry point, by each route on which a program can reach it. */
#include "shares.h"

static struct environment host;

static void on_every_route(void (*body)(struct worker worker)) {
    static const char *const bindings[] = {"linked", "local", "handle"};
    host = sharing_host();
    struct environment container = tenant("0", share_of(0, 4 * GIB, 0));
    for (size_t i = 0; i < 2 * COUNT(bindings); i++) {
        container.cann = i % 2 ? "9.1" : "9.2";
        now_testing(text("%s, %s", container.cann, bindings[i / 2]));
        struct worker worker = worker_bound(container, bindings[i / 2]);
        MUST(worker, "aclrtSetDevice", 0);
        body(worker);
        worker_kill(worker);
    }
}

static void allocate_and_free(struct worker worker) {
    struct rt_physical_props *rt = scratch(sizeof *rt);
    struct acl_physical_props *acl = scratch(sizeof *acl);
    *rt = (struct rt_physical_props){.side = SIDE_DEVICE, .page_type = 1};
    *acl = (struct acl_physical_props){.side = SIDE_DEVICE, .kind = 4};
    const struct {
        const char *allocate, *free;
        int64_t size;
        uint64_t third;
        int64_t cost;
    } cases[] = {
        {"aclrtMalloc", "aclrtFree", 2 * MIB, POLICY_HUGE_FIRST, 4 * MIB},
        {"aclrtMalloc", "aclrtFree", MIB, POLICY_HUGE_FIRST, 2 * MIB},
        {"aclrtMalloc", "aclrtFree", GIB, POLICY_GIANT, GIB},
        {"aclrtMallocCached", "aclrtFreeWithDevSync", 4 * KIB, POLICY_NORMAL_ONLY, 8 * KIB},
        {"aclrtMallocAlign32", "aclrtFree", MIB, POLICY_HUGE_FIRST, MIB},
        {"aclrtMallocAlign32", "aclrtFree", 1, POLICY_HUGE_ONLY_P2P, 2 * MIB},
        {"aclrtMallocWithCfg", "aclrtFree", 3 * MIB, 0x1000 | POLICY_NORMAL_ONLY, 3 * MIB},
        {"aclrtMallocForTaskScheduler", "aclrtFree", 3 * MIB, POLICY_HUGE_FIRST, 4 * MIB},
        {"aclrtMemAllocManaged", "aclrtFree", 1, MANAGED_UNIFIED, 2 * MIB},
        {"aclrtMallocPhysical", "aclrtFreePhysical", 3 * MIB, (uintptr_t)acl, 4 * MIB},
        {"rtMalloc", "rtFree", 1, 0x81, 4 * KIB},
        {"rtMalloc", "rtsFree", 1, 0x10000, GIB},
        {"rtMallocCached", "rtFreeWithDevSync", 1, 0x800, 2 * MIB},
        {"rtMemAlloc", "rtFree", MIB + 1, POLICY_HUGE_FIRST, 2 * MIB},
        {"rtsMalloc", "rtsFree", 1, POLICY_HUGE_ONLY, 2 * MIB},
        {"rtDvppMalloc", "rtDvppFree", 5 * KIB, 0, 8 * KIB},
        {"rtDvppMallocWithFlag", "rtDvppFree", 3 * MIB, 0, 4 * MIB},
        {"rtMemAllocManaged", "rtMemFreeManaged", 1, MANAGED_UNIFIED, 2 * MIB},
        {"rtMallocPhysical", "rtFreePhysical", 1, (uintptr_t)rt, 2 * MIB},
        {"rtsMemMallocPhysical", "rtsMemFreePhysical", 1, 0x1001, 2 * MIB},
    };
    struct worker card = worker_on_device_0(host);
    void **out = SCRATCH(void *);
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_EQ(CALL(worker, cases[i].allocate, out, 5 * GIB, cases[i].third), CANN_NO_MEMORY);
        MUST(worker, cases[i].allocate, out, cases[i].size, cases[i].third);
        CHECK_EQ(4 * GIB - free_memory(worker), cases[i].cost);
        CHECK_EQ(28 * GIB - free_memory(card), cases[i].cost);
        MUST(worker, cases[i].free, strcmp(cases[i].free, "rtsMemFreePhysical") ? *out : out);
        CHECK_EQ(free_memory(worker), 4 * GIB);
    }
}

TEST(every_allocator_is_limited_charged_once_in_whole_pages_and_refunded) {
    on_every_route(allocate_and_free);
}

static void map_and_free(struct worker worker) {
    static const char *const cases[][3] = {
        {"aclrtMapMem", "aclrtUnmapMem", "aclrtMemRetainAllocationHandle"},
        {"aclrtMemMapNoAccess", "aclrtUnmapMem", "aclrtMemRetainAllocationHandle"},
        {"rtMapMem", "rtUnmapMem", "rtMemRetainAllocationHandle"},
        {"rtsMemMap", "rtsMemUnmap", "rtMemRetainAllocationHandle"},
        {"rtMemMapNoAccess", "rtUnmapMem", "rtMemRetainAllocationHandle"},
    };
    struct acl_physical_props *props = scratch(sizeof *props);
    props->side = SIDE_DEVICE;
    char **range = SCRATCH(char *), **handle = SCRATCH(char *);
    MUST(worker, "aclrtReserveMemAddress", range, 5 * GIB);
    for (size_t i = 0; i < COUNT(cases); i++) {
        MUST(worker, "aclrtMallocPhysical", handle, GIB, props);
        MUST(worker, cases[i][0], *range, GIB, 0, *handle);
        CHECK(CALL(worker, cases[i][0], *range, GIB, 0, *handle) != 0);
        MUST(worker, "aclrtFreePhysical", *handle);
        CHECK_EQ(free_memory(worker), 3 * GIB);
        MUST(worker, cases[i][2], *range + MIB, handle);
        MUST(worker, cases[i][1], *range);
        CHECK_EQ(free_memory(worker), 3 * GIB);
        MUST(worker, "aclrtFreePhysical", *handle);
        CHECK_EQ(free_memory(worker), 4 * GIB);
    }
    props->side = 0;
    MUST(worker, "aclrtMallocPhysical", handle, 5 * GIB, props); /* host memory is not counted */
}

TEST(physical_memory_stays_charged_until_its_last_handle_and_mapping_are_gone) {
    on_every_route(map_and_free);
}

static void make_pools(struct worker worker) {
    struct acl_pool_props *acl = scratch(sizeof *acl);
    struct rt_pool_props *rt = scratch(sizeof *rt);
    void **pool = SCRATCH(void *);
    acl->side = rt->side = SIDE_DEVICE;
    CHECK_EQ(CALL(worker, "aclrtMemPoolCreate", pool, acl), CANN_NO_MEMORY);
    acl->max_size = rt->max_size = GIB;
    for (int layer = 0; layer < 2; layer++) {
        MUST(worker, layer ? "rtMemPoolCreate" : "aclrtMemPoolCreate", pool,
             layer ? (void *)rt : acl);
        CHECK_EQ(free_memory(worker), 3 * GIB);
        MUST(worker, layer ? "rtMemPoolDestroy" : "aclrtMemPoolDestroy", *pool);
        CHECK_EQ(free_memory(worker), 4 * GIB);
    }
}

TEST(a_pool_is_charged_its_maximum_size_and_must_have_one) {
    on_every_route(make_pools);
}

static void fill_a_queue(struct worker worker) {
    struct queue_part *parts = scratch(2 * sizeof *parts);
    struct queue_item *item = scratch(sizeof *item);
    uint32_t *queue = SCRATCH(uint32_t), *other = SCRATCH(uint32_t);
    *item = (struct queue_item){.parts = parts, .part_count = 2};
    parts[0].size = parts[1].size = GIB / 2;
    void *attributes = scratch(160);
    MUST(worker, "rtMemQueueCreate", 0, attributes, queue);
    MUST(worker, "rtMemQueueCreate", 0, attributes, other);
    MUST(worker, "rtMemQueueEnQueueBuff", 0, *other, item);
    for (int i = 0; i < 3; i++)
        MUST(worker, "rtMemQueueEnQueueBuff", 0, *queue, item);
    CHECK_EQ(CALL(worker, "rtMemQueueEnQueueBuff", 0, *queue, item), CANN_NO_MEMORY);
    MUST(worker, "rtMemQueueDeQueueBuff", 0, *queue, item);
    item->part_count = 1;
    MUST(worker, "rtMemQueueEnQueueBuff", 0, *queue, item);
    CHECK_EQ(free_memory(worker), GIB / 2);
    MUST(worker, "rtMemQueueDeQueueBuff", 0, *queue, item); /* a large one, which is older */
    MUST(worker, "rtMemQueueEnQueueBuff", 0, *queue, item);
    CHECK_EQ(free_memory(worker), GIB);
    MUST(worker, "rtMemQueueReset", 0, *queue);
    CHECK_EQ(free_memory(worker), 3 * GIB);
    MUST(worker, "rtMemQueueDestroy", 0, *other);
    CHECK_EQ(free_memory(worker), 4 * GIB);
}

TEST(the_items_of_a_data_queue_are_charged_while_they_are_in_it) {
    on_every_route(fill_a_queue);
}

static void query(struct worker worker) {
    static struct rt_memory_info *info;
    info = info ? info : scratch(sizeof *info);
    size_t *free = &info->sizes[0].free, *total = &info->sizes[0].total;
    CHECK_EQ(allocate(worker, GIB), 0);
    CHECK_EQ(total_memory(worker), 4 * GIB);
    MUST(worker, "aclrtGetDeviceInfo", 0, DEVICE_ATTRIBUTE_TOTAL_MEMORY, total);
    CHECK_EQ(*total, 4 * GIB);
    MUST(worker, "aclrtGetMemInfo", 0, free, total); /* DDR, which a 910B lacks */
    CHECK(*free == 0 && *total == 0);
    MUST(worker, "rtsDeviceGetInfo", 0, DEVICE_ATTRIBUTE_TOTAL_MEMORY, total);
    CHECK_EQ(*total, 4 * GIB);
    MUST(worker, "rtMemGetInfo", free, total);
    CHECK(*free == 3 * GIB && *total == 4 * GIB);
    MUST(worker, "rtMemGetInfoEx", KIND_HBM, free, total);
    CHECK(*free == 3 * GIB && *total == 4 * GIB);
    MUST(worker, "rtsMemGetInfo", KIND_HBM, free, total);
    CHECK(*free == 3 * GIB && *total == 4 * GIB);
    MUST(worker, "rtMemGetInfoByType", 0, 2, info);
    CHECK(*free == 3 * GIB && *total == 4 * GIB && info->sizes[1].total == 4 * GIB);
}

TEST(every_query_reports_the_quota) {
    on_every_route(query);
}

TEST(every_way_of_opening_a_device_is_charged_the_process_reserve) {
    static const char *const by_id[] = {
        "aclrtSetDevice",       "rtSetDevice",           "rtSetDeviceEx",
        "rtSetDeviceWithFlags", "rtSetDeviceWithoutTsd", "rtsSetDevice",
        "rtSetDefaultDeviceId", "rtsSetDefaultDeviceId", "aclrtSetDeviceWithoutTsdVXX"};
    static const char *const by_context[] = {"aclrtCreateContext", "rtCtxCreate", "rtCtxCreateEx",
                                             "rtsCtxCreate"};
    sharing_host();
    struct worker worker = worker_in(tenant("0", share_of(0, GIB, 2 * GIB)));
    for (size_t i = 0; i < COUNT(by_id); i++)
        CHECK_EQ(CALL(worker, by_id[i], 0), CANN_NO_MEMORY);
    for (size_t i = 0; i < COUNT(by_context); i++)
        CHECK_EQ(CALL(worker, by_context[i], SCRATCH(void *), 0, 0), CANN_NO_MEMORY);
}

TEST(a_default_device_is_charged_although_nobody_opened_it) {
    struct worker worker = worker_in(tenant_of_1_gib());
    CHECK_EQ(allocate(worker, 2 * MIB), CANN_NO_CONTEXT);
    MUST(worker, "rtSetDefaultDeviceId", 0);
    CHECK_EQ(allocate(worker, GIB), 0);
    CHECK_EQ(free_memory(worker), 0);
}

TEST(a_default_device_in_the_file_of_acl_init_is_charged_the_process_reserve) {
    sharing_host();
    struct environment container = tenant("0", share_of(0, GIB, 600 * MIB));
    write_file(text("%s/acl.json", container.root),
               "{\"defaultDevice\": {\"default_device\": \"0\"}}");
    char *file = strcpy(scratch(16), "acl.json");
    for (int layout = 0; layout < 2; layout++) {
        container.cann = layout ? "9.1" : "9.2";
        now_testing(container.cann);
        struct worker first = worker_in(container), second = worker_in(container);
        MUST(first, "aclInit", file);
        CHECK_EQ(CALL(second, "aclInit", file), CANN_NO_MEMORY);
        CHECK_EQ(allocate(first, GIB), CANN_NO_MEMORY);
        worker_kill(first);
    }
}

TEST(a_call_that_the_runtime_refuses_changes_no_charge) {
    struct worker worker = worker_on_device_0(tenant_of_1_gib());
    CHECK_EQ(CALL(worker, "aclrtMalloc", NULL, MIB), CANN_INVALID_PARAM);
    CHECK_EQ(CALL(worker, "aclrtMalloc", SCRATCH(void *), 0), CANN_ACL_INVALID_PARAM);
    CHECK_EQ(CALL(worker, "aclrtMalloc", SCRATCH(void *), SIZE_MAX), CANN_NO_MEMORY);
    CHECK_EQ(CALL(worker, "aclrtFree", 64), CANN_INVALID_PARAM);
    CHECK_EQ(free_memory(worker), GIB);
}

TEST(dlsym_keeps_its_meaning_for_everything_but_the_hooked_functions_of_the_runtime) {
    struct worker worker = worker_in(tenant_of_1_gib());
    char *hooked = strcpy(scratch(16), "rtMalloc"), *other = strcpy(scratch(16), "rtStreamQuery");
    char *runtime = strcpy(scratch(16), "libruntime.so"), *libc = strcpy(scratch(16), "libc.so.6");
    CHECK_EQ(CALL(worker, "next_is_first", hooked), 1);
    CHECK_EQ(CALL(worker, "library_has", libc, hooked), 0);
    CHECK_EQ(CALL(worker, "library_has", runtime, hooked), 1);
    CHECK_EQ(CALL(worker, "library_has", runtime, other), 1);
    CHECK_EQ(CALL(worker, "library_has", libc, hooked), 0);
}
