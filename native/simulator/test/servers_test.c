#include <unistd.h>

#include "dcmi_v2.h"
#include "test/worker.h"

static int share(struct worker manager, int flag) {
    return CALL(manager, "dcmi_set_device_share_enable", CARD(0), 0, flag);
}

TEST(an_ended_container_holds_the_share_flag_until_the_namespace_file_is_read) {
    struct worker manager = manager_of(host_with("2x910B4"));
    struct worker holder = manager_of(container_with("0"));
    CHECK_EQ(share(manager, 1), -8013);
    CHECK_HAS(read_file("host/proc/uda/namespace_node", NULL),
              text("root_tgid %d dev_num 1", holder.pid));
    worker_kill(holder);
    CHECK(share(manager, 1) == -8013 && share(manager, 1) == -8013);
    CHECK_EQ(share(manager, 0), 0);
    read_file("host/proc/uda/namespace_node", NULL);
    CHECK_EQ(share(manager, 1), 0);
}

TEST(a_new_process_also_drops_the_record_of_an_ended_container) {
    struct environment host = host_with("1x910B4");
    struct worker manager = manager_of(host);
    worker_kill(manager_of(container_with("0")));
    CHECK_EQ(share(manager, 1), -8013);
    manager_of(host);
    CHECK_EQ(share(manager, 1), 0);
}

TEST(the_board_id_and_the_driver_decide_the_templates) {
    host_with("1x910B4-1 --board-id 0x37");
    CHECK_HAS(ascend_sim("create-vnpu", "--chip 0 --template vir05_1c_16g").output, "-8001");
    CHECK_EQ(ascend_sim("create-vnpu", "--chip 0 --template vir05_1c_8g").status, 0);
    host_with("2xA3");
    CHECK_HAS(ascend_sim("create-vnpu", "--chip 0 --template vir06_1c_16g").output, "-8255");
    host_with("2xA3 --driver-version 26.0.rc1");
    CHECK_EQ(ascend_sim("create-vnpu", "--chip 0 --template vir06_1c_16g").status, 0);
    manager_of(container_with("100"));
}

TEST(a_950_has_only_the_second_interface_and_names_its_nodes_by_logic_id) {
    struct worker older = worker_in(host_with("1x910B4"));
    CHECK_EQ(CALL(older, "dcmiv2_init"), -8255);
    host_with("4x950 --logic-shift 1");
    CHECK(access("host/dev/ummu/tid", F_OK) == 0 && access("host/dev/devmm_svm", F_OK) != 0);
    struct worker worker = worker_in(container_with("0"));
    CHECK_EQ(CALL(worker, "dcmi_init"), -8255);
    MUST(worker, "dcmiv2_init");
    unsigned *physical = SCRATCH(unsigned);
    MUST(worker, "dcmiv2_get_chip_phy_id_by_dev_id", 0, physical);
    CHECK_EQ(*physical, 3);
}

TEST(a_reset_is_refused_while_any_chip_of_its_group_is_in_use) {
    struct worker manager = manager_of(host_with("8x910A"));
    struct worker holder = manager_of(container_with("3"));
    CHECK_EQ(CALL(manager, "dcmi_set_device_reset", CARD(0), 0, 1), -8013);
    MUST(manager, "dcmi_set_device_reset", CARD(4), 0, 1);
    worker_kill(holder);
    MUST(manager, "dcmi_set_device_reset", CARD(0), 0, 1);
}

TEST(the_memory_of_each_process_is_listed) {
    struct environment host = host_with("1x910B4");
    struct worker manager = manager_of(host), user = worker_on_device_0(host);
    CHECK_EQ(allocate(user, 1 << 30), 0);
    struct dcmi_proc_mem_info *list = scratch(DCMI_MAX_PROCESSES * sizeof *list);
    int *count = SCRATCH(int);
    MUST(manager, "dcmi_get_device_resource_info", CARD(0), 0, list, count);
    CHECK(*count == 1 && list->proc_id == user.pid && list->proc_mem_usage >> 30 == 1);
}

TEST(a_process_of_a_container_is_listed_with_its_pid_on_the_node) {
    if (!can_run_as_pid_1())
        return;
    struct worker manager = manager_of(host_with("1x910B4"));
    struct environment container = container_with("0");
    container.as_pid_1 = true;
    struct worker user = worker_on_device_0(container);
    CHECK_EQ(CALL(user, "getpid"), 1);
    struct dcmi_proc_mem_info *list = scratch(DCMI_MAX_PROCESSES * sizeof *list);
    MUST(manager, "dcmi_get_device_resource_info", CARD(0), 0, list, SCRATCH(int));
    CHECK_EQ(list->proc_id, user.pid);
}
