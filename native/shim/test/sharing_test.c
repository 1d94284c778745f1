/* One quota over many processes, and many quotas in one container. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "shares.h"

TEST(containers_of_one_share_draw_on_one_quota_and_neighbours_do_not) {
    sharing_host();
    const char *share = share_of(2, GIB, 128 * MIB);
    struct worker first = worker_on_device_0(tenant("2", share));
    struct worker second = worker_on_device_0(tenant("2", share));
    struct worker neighbour = worker_on_device_0(tenant("2", share_of(2, GIB, 0)));
    CHECK_EQ(allocate(first, 768 * MIB), 0);
    CHECK_EQ(allocate(second, 1), CANN_NO_MEMORY);
    CHECK_HAS(worker_log(second), "request more memory in the claim");
    CHECK_EQ(free_memory(neighbour), GIB);
}

/* Every call here takes one huge page, although it asks for little more than half of one. */
TEST(processes_racing_through_every_allocator_get_exactly_the_quota) {
    struct rt_physical_props *rt = scratch(sizeof *rt);
    struct acl_physical_props *acl = scratch(sizeof *acl);
    struct rt_pool_props *rt_pool = scratch(sizeof *rt_pool);
    struct acl_pool_props *acl_pool = scratch(sizeof *acl_pool);
    const uint64_t size = MIB + 1;
    *rt = (struct rt_physical_props){.side = SIDE_DEVICE, .page_type = 1};
    *acl = (struct acl_physical_props){.side = SIDE_DEVICE, .kind = 4};
    *rt_pool = (struct rt_pool_props){.side = SIDE_DEVICE, .max_size = size};
    *acl_pool = (struct acl_pool_props){.side = SIDE_DEVICE, .max_size = size};
    const struct {
        const char *name;
        uint64_t second, third;
    } calls[] = {
        {"aclrtMalloc", size, 0},
        {"aclrtMallocCached", size, 0},
        {"aclrtMallocAlign32", size, 0},
        {"aclrtMallocWithCfg", size, 0},
        {"aclrtMallocForTaskScheduler", size, 0},
        {"aclrtMemAllocManaged", size, MANAGED_UNIFIED},
        {"aclrtMallocPhysical", size, (uintptr_t)acl},
        {"aclrtMemPoolCreate", (uintptr_t)acl_pool, 0},
        {"rtMalloc", size, 0},
        {"rtMallocCached", size, 0},
        {"rtMemAlloc", size, 0},
        {"rtsMalloc", size, 0},
        {"rtDvppMalloc", size, 0},
        {"rtDvppMallocWithFlag", size, 0},
        {"rtMemAllocManaged", size, MANAGED_UNIFIED},
        {"rtMallocPhysical", size, (uintptr_t)rt},
        {"rtsMemMallocPhysical", size, 0x1001},
        {"rtMemPoolCreate", (uintptr_t)rt_pool, 0},
    };
    struct worker card = worker_on_device_0(sharing_host()), racers[MAX_PROCESSES];
    const char *share = share_of(0, GIB / 2, 0);
    char *name = scratch(32);
    for (size_t first = 0; first < COUNT(calls); first += MAX_PROCESSES) {
        struct environment container = tenant("0", share); /* each round is a restarted container */
        int blocks = 0;
        for (int i = 0; i < MAX_PROCESSES; i++)
            racers[i] = worker_on_device_0(container);
        for (size_t i = 0, call = first; i < MAX_PROCESSES; i++, call = (call + 1) % COUNT(calls)) {
            strcpy(name, calls[call].name);
            SEND(racers[i], "repeat", name, -1, OWN_WORD, calls[call].second, calls[call].third);
        }
        for (int i = 0; i < MAX_PROCESSES; i++)
            blocks += worker_receive(racers[i]);
        CHECK_EQ(blocks, GIB / 2 / (2 * MIB));
        CHECK_EQ(28 * GIB - free_memory(card), GIB / 2);
        for (int i = 0; i < MAX_PROCESSES; i++)
            worker_kill(racers[i]);
    }
}

TEST(a_stopped_process_that_holds_the_accounts_lock_delays_no_allocation_that_fits) {
    struct worker worker = worker_on_device_0(tenant_of_1_gib());
    int account = open("0-share0/account", O_RDWR | O_CLOEXEC);
    CHECK_EQ(fcntl(account, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}), 0);
    CHECK_EQ(allocate(worker, GIB), CANN_OK);
    close(account);
    CHECK_EQ(allocate(worker, 1), CANN_NO_MEMORY);
}

TEST(an_allocation_that_fits_examines_no_other_process_even_after_one_was_killed) {
    struct environment container = tenant_of_1_gib();
    struct worker worker = worker_on_device_0(container), victim = worker_on_device_0(container);
    void **address = SCRATCH(void *);
    for (int i = 2; i < MAX_PROCESSES; i++)
        CHECK_EQ(allocate(worker_on_device_0(container), 2 * MIB), 0);
    CHECK_EQ(allocate(victim, 900 * MIB), 0);
    worker_kill(victim);
    MUST(worker, "aclrtMallocAlign32", address, 900 * MIB);
    MUST(worker, "shim_fcntl_calls");
    MUST(worker, "aclrtFree", *address);
    MUST(worker, "aclrtMallocAlign32", address, 900 * MIB);
    CHECK_EQ(CALL(worker, "shim_fcntl_calls"), 2); /* each checks the lock of its own entry */
}

TEST(memory_is_charged_before_the_runtime_is_asked) {
    struct environment container = tenant_of_1_gib();
    struct worker slow = worker_on_device_0(container), other = worker_on_device_0(container);
    int driver = open("host/var/lib/ascend-sim", O_RDONLY | O_CLOEXEC);
    CHECK_EQ(flock(driver, LOCK_EX), 0); /* every real allocation now waits */
    SEND(slow, "aclrtMallocAlign32", SCRATCH(void *), GIB);
    int account = open("0-share0/account", O_RDONLY);
    for (int64_t first_entry = 0; first_entry != GIB;)
        CHECK_EQ(pread(account, &first_entry, sizeof first_entry, 16), sizeof first_entry);
    CHECK_EQ(allocate(other, 1), CANN_NO_MEMORY);
    close(account);
    close(driver);
    CHECK_EQ(worker_receive(slow), 0);
}

TEST(a_killed_process_returns_its_memory_although_its_child_lives) {
    struct environment container = tenant_of_1_gib();
    struct worker victim = worker_on_device_0(container), survivor = worker_on_device_0(container);
    CHECK_EQ(allocate(victim, GIB), 0);
    MUST(victim, "fork_an_idler");
    CHECK_EQ(free_memory(survivor), 0);
    worker_kill(victim);
    CHECK_EQ(allocate(survivor, GIB), 0);
}

TEST(exec_returns_the_memory) {
    struct environment container = tenant_of_1_gib();
    struct worker worker = worker_on_device_0(container);
    CHECK_EQ(allocate(worker, GIB), 0);
    SEND(worker, "become_cat");
    MUST(worker, "echoed by cat");
    CHECK_EQ(free_memory(worker_on_device_0(container)), GIB);
}

TEST(a_forked_child_has_its_own_charge_and_cannot_refund_its_parents) {
    struct worker worker = worker_on_device_0(tenant_of_1_gib());
    void **address = SCRATCH(void *);
    MUST(worker, "aclrtMallocAlign32", address, 512 * MIB);
    MUST(worker, "fork_and_wait");
    MUST(worker, "aclrtFree", *address);
    CHECK_EQ(free_memory(worker), 512 * MIB);
    CHECK_EQ(allocate(worker, 514 * MIB), CANN_NO_MEMORY);
    MUST(worker, "end");
    CHECK_EQ(free_memory(worker), 512 * MIB);
}

TEST(a_process_that_closes_the_account_is_counted_again_at_its_next_call) {
    struct environment container = tenant_of_1_gib();
    struct worker closer = worker_on_device_0(container);
    CHECK_EQ(allocate(closer, GIB), 0);
    MUST(closer, "close_the_rest");
    struct worker other = worker_on_device_0(container);
    CHECK_EQ(allocate(closer, 1), CANN_NO_MEMORY);
    CHECK_EQ(free_memory(other), 0);
}

TEST(a_share_is_limited_to_max_processes) {
    struct environment container = tenant_of_1_gib();
    struct worker first = worker_on_device_0(container), late = worker_in(container);
    for (int i = 1; i < MAX_PROCESSES; i++)
        worker_on_device_0(container);
    CHECK_EQ(CALL(late, "aclrtSetDevice", 0), CANN_NO_MEMORY);
    CHECK_HAS(worker_log(late), "8 processes already use this share");
    worker_kill(first);
    MUST(late, "aclrtSetDevice", 0);
}

TEST(two_shares_on_one_chip_add_up) {
    sharing_host();
    const char *small = share_of(1, GIB, 0);
    struct environment both = tenant("1", small);
    give_share(both, share_of(1, 2 * GIB, 0));
    struct worker worker = worker_on_device_0(both);
    void **address = SCRATCH(void *);
    CHECK_EQ(total_memory(worker), 3 * GIB);
    MUST(worker, "aclrtMallocAlign32", address, 3 * GIB);
    struct worker of_the_small = worker_on_device_0(tenant("1", small));
    CHECK_EQ(free_memory(of_the_small), 0);
    MUST(worker, "aclrtFree", *address);
    CHECK_EQ(free_memory(of_the_small), GIB);
}

static struct environment shares_around_a_card(void) {
    sharing_host();
    struct environment container = tenant("3 0 2", share_of(0, GIB, 0));
    give_share(container, share_of(3, 3 * GIB, 0));
    return container;
}

TEST(each_chip_has_its_own_quota_and_a_whole_card_has_none) {
    static const int64_t totals[] = {GIB, 28 * GIB, 3 * GIB};
    struct worker worker = worker_in(shares_around_a_card());
    for (size_t device = 0; device < COUNT(totals); device++) {
        MUST(worker, "aclrtSetDevice", device);
        CHECK_EQ(total_memory(worker), totals[device]);
        CHECK_EQ(allocate(worker, totals[device]), 0);
    }
}

TEST(quotas_follow_their_chips_when_devices_are_renumbered) {
    struct environment container = shares_around_a_card();
    container.visible_devices = "2,1";
    struct worker worker = worker_on_device_0(container);
    CHECK_EQ(total_memory(worker), 3 * GIB);
    CHECK_EQ(CALL(worker, "aclrtSetDevice", 2), CANN_INVALID_DEVICE);
}

TEST(renumbering_counts_only_until_cann_starts) {
    static const char *const starts[] = {"aclInit", "aclrtGetDeviceCount", "rtGetDeviceCount"};
    struct environment container = shares_around_a_card();
    container.cann = "9.2";
    char *last = strcpy(scratch(2), "2"), *card = strcpy(scratch(2), "1");
    for (size_t i = 0; i < COUNT(starts); i++) {
        now_testing(starts[i]);
        struct worker worker = worker_in(container);
        MUST(worker, "show_devices", last);
        MUST(worker, starts[i], i ? SCRATCH(int32_t) : NULL);
        MUST(worker, "show_devices", card);
        MUST(worker, "aclrtSetDevice", 0);
        CHECK_EQ(total_memory(worker), 3 * GIB);
        worker_kill(worker);
    }
}

TEST(an_allocation_for_another_device_is_charged_to_that_one) {
    struct worker worker = worker_in(shares_around_a_card());
    MUST(worker, "aclrtSetDevice", 0);
    MUST(worker, "aclrtSetDevice", 1);
    struct malloc_attribute *attribute = scratch(sizeof *attribute);
    struct malloc_config *config = scratch(sizeof *config);
    *attribute = (struct malloc_attribute){MALLOC_ATTRIBUTE_DEVICE, 0, 0};
    *config = (struct malloc_config){attribute, 1};
    CHECK_EQ(CALL(worker, "aclrtMallocWithCfg", SCRATCH(void *), 2 * GIB, 0, config),
             CANN_NO_MEMORY);
}
