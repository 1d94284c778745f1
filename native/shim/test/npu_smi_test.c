/* What npu-smi shows inside a share. */
#include <poll.h>

#include "dcmi.h"
#include "slot_files.h"

static const char *npu_smi_in(struct environment container) {
    return run_in(container, text("%s/simulator/driver/tools/npu-smi", build), "info").output;
}

TEST(npu_smi_shows_the_memory_of_each_share_and_of_a_whole_card) {
    struct environment host = sharing_host();
    struct environment container = tenant("1 2 3", share_of(1, GIB, 128 * MIB));
    give_share(container, share_of(3, 3 * GIB, 0));
    CHECK_EQ(allocate(worker_on_device_0(container), 256 * MIB), 0);
    CHECK_EQ(allocate(worker_on_device_0(tenant("1", share_of(1, GIB, 0))), GIB), 0);
    const char *table = npu_smi_in(container);
    CHECK_HAS(table, " 384  / 1024 ");
    CHECK_HAS(table, " 0    / 3072 ");
    CHECK_EQ(occurrences(table, "/ 32768 "), 1);
    CHECK_EQ(occurrences(npu_smi_in(host), "/ 32768 "), 4);
}

static struct environment share_of_a(const char *chips) {
    struct worker manager = manager_of(host_with(chips));
    MUST(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1);
    return tenant("0", share_of(0, GIB, 0));
}

TEST(npu_smi_shows_the_share_as_the_ddr_of_a_chip_without_hbm) {
    struct environment container = share_of_a("1x310P3");
    CHECK_EQ(allocate(worker_on_device_0(container), 256 * MIB), 0);
    CHECK_HAS(npu_smi_in(container), " 256  / 1024 ");
}

TEST(npu_smi_shows_the_share_of_a_950_whose_node_is_not_its_physical_id) {
    struct worker manager = worker_in(host_with("4x950-four --logic-shift 1"));
    MUST(manager, "dcmiv2_init");
    MUST(manager, "dcmiv2_set_device_share_enable", 2, 1);
    struct environment container = tenant("2 3", share_of(2, GIB, 0));
    CHECK_EQ(allocate(worker_on_device_0(container), 256 * MIB), 0);
    const char *table = npu_smi_in(container);
    CHECK_HAS(table, " 256  / 1024 ");
    CHECK_EQ(occurrences(table, "/ 131072"), 1);
}

TEST(the_ddr_of_a_chip_with_hbm_is_no_part_of_a_share) {
    struct worker monitor = manager_of(share_of_a("1x910A"));
    struct dcmi_get_memory_info_stru *ddr = scratch(sizeof *ddr);
    MUST(monitor, "dcmi_get_device_memory_info_v3", CARD(0), 0, ddr);
    CHECK_EQ(ddr->memory_size, 15038);
}

static unsigned cores_seen_by(struct worker monitor) {
    static unsigned *percent;
    percent = percent ? percent : SCRATCH(unsigned);
    MUST(monitor, "dcmi_get_device_utilization_rate", CARD(0), 0, DCMI_UTILIZATION_RATE_AICORE,
         percent);
    return *percent;
}

TEST(a_share_sees_its_own_use_of_the_cores_and_not_its_neighbours) {
    struct environment busy = tenant_with("elastic", 50), idle = tenant_with("elastic", 50);
    struct worker in_busy = manager_of(busy), in_idle = manager_of(idle);
    run_kernel(worker_on_device_0(busy), NULL, AN_HOUR / US);
    while (cores_seen_by(in_busy) < 90)
        poll(NULL, 0, 10);
    CHECK_EQ(cores_seen_by(in_idle), 0);
}
