/* Physical memory that one process exports and others import. */
#include <fcntl.h>
#include <unistd.h>

#include "shares.h"

static void *new_handle(struct worker worker, int64_t bytes) {
    static struct acl_physical_props *props;
    static void **handle;
    props = props ? props : SCRATCH(struct acl_physical_props);
    handle = handle ? handle : SCRATCH(void *);
    *props = (struct acl_physical_props){.side = SIDE_DEVICE, .kind = 4};
    MUST(worker, "aclrtMallocPhysical", handle, bytes, props);
    return *handle;
}

static uint64_t exported(struct worker worker, void *handle) {
    static uint64_t *shared;
    shared = shared ? shared : SCRATCH(uint64_t);
    MUST(worker, "aclrtMemExportToShareableHandle", handle, 0, 0, shared);
    return *shared;
}

static void *imported(struct worker worker, uint64_t shared) {
    void **handle = SCRATCH(void *);
    MUST(worker, "aclrtMemImportFromShareableHandle", shared, 0, handle);
    return *handle;
}

TEST(shared_memory_is_charged_once_until_its_last_importer_lets_go_by_every_call) {
    struct environment container = tenant_of_1_gib();
    struct worker exporter = worker_on_device_0(container),
                  importer = worker_on_device_0(container);
    uint64_t *shared = scratch(FABRIC_HANDLE_BYTES);
    void **copy = SCRATCH(void *);
    for (int call = 0; call < 5; call++) {
        now_testing(text("call %d", call));
        void *handle = new_handle(exporter, 256 * MIB);
        if (call == 0) {
            MUST(exporter, "aclrtMemExportToShareableHandle", handle, 0, 0, shared);
            MUST(importer, "aclrtMemImportFromShareableHandle", *shared, 0, copy);
        } else if (call == 1) {
            MUST(exporter, "rtMemExportToShareableHandle", handle, 0, 0, shared);
            MUST(importer, "rtMemImportFromShareableHandle", *shared, 0, copy);
        } else if (call == 2) {
            MUST(exporter, "rtsMemExportToShareableHandle", handle, 0, 0, shared);
            MUST(importer, "rtsMemImportFromShareableHandle", *shared, 0, copy);
        } else if (call == 3) {
            MUST(exporter, "aclrtMemExportToShareableHandleV2", handle, 0, SHARED_HANDLE_FABRIC,
                 shared);
            MUST(importer, "rtMemImportFromShareableHandleV2", shared, SHARED_HANDLE_FABRIC, 0, 0,
                 copy);
        } else {
            MUST(exporter, "rtMemExportToShareableHandleV2", handle, SHARED_HANDLE_DEFAULT, 0,
                 shared);
            MUST(importer, "aclrtMemImportFromShareableHandleV2", shared, SHARED_HANDLE_DEFAULT, 0,
                 copy);
        }
        CHECK(free_memory(exporter) == 768 * MIB && free_memory(importer) == 768 * MIB);
        MUST(exporter, "aclrtFreePhysical", handle);
        CHECK_EQ(allocate(exporter, GIB), CANN_NO_MEMORY);
        CHECK(free_memory(exporter) == 768 * MIB && free_memory(importer) == 768 * MIB);
        MUST(importer, "aclrtFreePhysical", *copy);
        CHECK_EQ(free_memory(exporter), GIB);
    }
}

TEST(shared_memory_outlives_its_exporter_in_a_second_import_or_a_mapping_but_not_its_importer) {
    struct environment container = tenant_of_1_gib();
    struct worker exporter = worker_on_device_0(container),
                  importer = worker_on_device_0(container);
    struct worker other = worker_on_device_0(container);
    void **range = SCRATCH(void *);
    uint64_t shared = exported(exporter, new_handle(exporter, 256 * MIB));
    void *first = imported(importer, shared), *second = imported(importer, shared);
    worker_kill(exporter);
    MUST(importer, "aclrtFreePhysical", first);
    CHECK_EQ(free_memory(other), 768 * MIB);
    MUST(importer, "aclrtReserveMemAddress", range, GIB);
    MUST(importer, "aclrtMapMem", *range, 256 * MIB, 0, second);
    MUST(importer, "aclrtFreePhysical", second);
    MUST(importer, "close_the_rest");
    CHECK_EQ(allocate(importer, GIB), CANN_NO_MEMORY);
    CHECK_EQ(free_memory(other), 768 * MIB);
    worker_kill(importer);
    CHECK_EQ(allocate(other, GIB), 0);
}

TEST(memory_imported_on_another_chip_stays_charged_to_the_shares_that_exported_it) {
    sharing_host();
    struct environment container = tenant("0 1", share_of(0, GIB, 0));
    give_share(container, share_of(1, GIB, 0));
    give_share(container, share_of(1, GIB, 0));
    struct worker exporter = worker_in(container), importer = worker_on_device_0(container);
    struct rt_physical_props *props = scratch(sizeof *props);
    void **handle = SCRATCH(void *);
    *props = (struct rt_physical_props){.side = SIDE_DEVICE, .device = 1};
    MUST(exporter, "aclrtSetDevice", 1);
    MUST(exporter, "rtMallocPhysical", handle, 1536 * MIB, props);
    imported(importer, exported(exporter, *handle));
    MUST(exporter, "aclrtFreePhysical", *handle);
    CHECK_EQ(free_memory(exporter), 512 * MIB);
    CHECK_EQ(free_memory(importer), GIB);
}

TEST(exports_that_have_ended_do_not_make_the_account_grow) {
    struct worker worker = worker_on_device_0(tenant_of_1_gib());
    size_t after_one, length;
    for (int round = 0; round < 20; round++) {
        void *handle = new_handle(worker, 2 * MIB);
        exported(worker, handle);
        MUST(worker, "aclrtFreePhysical", handle);
        read_file("0-share0/account", round ? &length : &after_one);
    }
    CHECK_EQ(length, after_one);
}

TEST(a_row_of_the_export_table_and_its_locks_mean_what_the_docs_say) {
    struct worker worker = worker_on_device_0(tenant_of_1_gib());
    int account = open("0-share0/account", O_RDWR | O_CLOEXEC);
    const uint64_t row[] = {7, 256 * MIB};
    struct flock exporter = {.l_type = F_RDLCK, .l_start = 1048576 + 2, .l_len = 1};
    struct flock importer = {.l_type = F_RDLCK, .l_start = 2097152 + 2, .l_len = 1};
    CHECK_EQ(pwrite(account, row, sizeof row, 1560 + 2 * 16), sizeof row);
    CHECK(fcntl(account, F_SETLK, &exporter) == 0 && fcntl(account, F_SETLK, &importer) == 0);
    CHECK_EQ(free_memory(worker), GIB);
    exporter.l_type = F_UNLCK;
    CHECK_EQ(fcntl(account, F_SETLK, &exporter), 0);
    CHECK_EQ(free_memory(worker), 768 * MIB);
    close(account);
    CHECK_EQ(free_memory(worker), GIB);
}
