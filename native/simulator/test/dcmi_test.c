#include <unistd.h>

#include "dcmi.h"
#include "test/worker.h"

#define CHOOSE DCMI_VDEV_CHOOSE

static int create_as(struct worker manager, const char *name, uint32_t id, uint32_t group) {
    static struct dcmi_create_vdev_res_stru *request;
    static struct dcmi_create_vdev_out *out;
    if (!request) {
        request = scratch(sizeof *request);
        out = scratch(sizeof *out);
    }
    *request = (struct dcmi_create_vdev_res_stru){.vdev_id = id, .vfg_id = group};
    strcpy(request->template_name, name);
    return CALL(manager, "dcmi_create_vdevice", CARD(0), 0, request, out);
}

static int create(struct worker manager, const char *name) {
    return create_as(manager, name, CHOOSE, CHOOSE);
}

static int init_in(struct environment environment) {
    struct worker worker = worker_in(environment);
    return CALL(worker, "dcmi_init");
}

TEST(templates_fit_together_only_as_on_hardware) {
    static const struct {
        const char *chips, *fitting, *refused;
    } cases[] = {
        {"1x310P3", "vir04", "vir04"},             /* AI CPUs */
        {"1x310P3", "vir04 vir04_3c", "vir01"},    /* cores */
        {"1x310P3", "vir02 vir02 vir02", "vir02"}, /* AI CPUs */
        {"1x310P3", "vir04_4c_dvpp", "vir01"},     /* media units */
        {"1x310P3", "vir04_4c_dvpp vir04_3c_ndvpp", "vir01"},
        {"1x310P3", "vir01 vir01 vir01", "vir04_3c"}, /* stranded cores */
        {"1x310P3", "vir01 vir01 vir01 vir01", "vir02_1c"},
        {"1x310P3", "vir01 vir01 vir01 vir01 vir01 vir01 vir01", "vir01"},
        {"1x910B4", "vir10_3c_16g vir05_1c_8g vir05_1c_8g", "vir05_1c_8g"},
        {"1x910B4", "vir10_4c_16g_m", "vir05_1c_8g"},
        {"1x910B4", "vir10_4c_16g_m vir10_3c_16g_nm", "vir05_1c_8g"},
        {"1x910B2", "vir06_1c_16g", "vir03_1c_8g"},
        {"1x910A", "vir16 vir08 vir02 vir02 vir02 vir02", "vir02"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        now_testing(cases[i].fitting);
        struct worker manager = manager_of(host_with(cases[i].chips));
        char *rest = text("%s", cases[i].fitting);
        while (rest)
            CHECK_EQ(create(manager, strsep(&rest, " ")), 0);
        CHECK_EQ(create(manager, cases[i].refused), -8001);
        MUST(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, DCMI_VDEV_ALL);
    }
}

TEST(an_explicit_vgroup_avoids_stranding) {
    struct worker manager = manager_of(host_with("1x310P3"));
    for (uint32_t i = 0; i < 4; i++)
        CHECK_EQ(create_as(manager, "vir01", CHOOSE, i / 2), 0);
    CHECK_EQ(create_as(manager, "vir01", CHOOSE, 1), -8001);
    CHECK_EQ(create_as(manager, "vir01", CHOOSE, 4), -8001);
    CHECK_EQ(create(manager, "vir04_3c"), 0);
}

TEST(a_chosen_id_must_be_free_and_of_that_chip) {
    struct worker manager = manager_of(host_with("2x310P3"));
    CHECK_EQ(create_as(manager, "vir01", 105, CHOOSE), 0);
    CHECK_EQ(access("host/dev/vdavinci105", F_OK), 0);
    static const uint32_t wrong[] = {105, 108, 116, 0};
    for (size_t i = 0; i < COUNT(wrong); i++)
        CHECK_EQ(create_as(manager, "vir01", wrong[i], CHOOSE), -8001);
    MUST(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, 105);
    CHECK(access("host/dev/vdavinci105", F_OK) != 0);
    CHECK_EQ(CALL(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, 105), -8008);
}

TEST(vnpu_queries_leave_unfilled_fields_all_ones) {
    struct worker manager = manager_of(host_with("1x910B4"));
    CHECK_EQ(create(manager, "vir10_3c_16g_nm"), 0);
    struct dcmi_soc_total_resource *all = scratch(sizeof *all);
    struct dcmi_vdev_query_stru *one = scratch(sizeof *one);
    unsigned *size = SCRATCH(unsigned);
    CHECK_EQ(CALL(manager, "dcmi_get_device_info", CARD(0), 0, 52, 1, all, size), -8001);
    *size = sizeof *all;
    MUST(manager, "dcmi_get_device_info", CARD(0), 0, 52, 1, all, size);
    CHECK(all->vdev_num == 1 && all->vdev_id[0] == 100 && all->vdev_id[1] == UINT32_MAX);
    one->vdev_id = 100;
    MUST(manager, "dcmi_get_device_info", CARD(0), 0, 52, 0, one, size);
    CHECK_HAS(one->query_info.name, "vir10_3c_16g_nm");
    CHECK_EQ(one->query_info.computing.memory_size, 14336);
    CHECK_EQ(one->query_info.status, UINT32_MAX);
}

TEST(calls_before_init_fail) {
    struct worker worker = worker_in(host_with("1x910B4"));
    int *out = SCRATCH(int);
    CHECK_EQ(CALL(worker, "dcmi_get_card_list", out, out, 1), -8005);
    CHECK_EQ(CALL(worker, "dcmi_get_device_logic_id", out, CARD(0), 0), -8012);
}

TEST(a_box16_has_two_meshes) {
    struct worker manager = manager_of(host_with("16x910B2"));
    int *type = SCRATCH(int);
    MUST(manager, "dcmi_get_topo_info_by_device_id", CARD(0), 0, CARD(7), 0, type);
    CHECK_EQ(*type, DCMI_TOPO_TYPE_HCCS);
    MUST(manager, "dcmi_get_topo_info_by_device_id", CARD(7), 0, CARD(8), 0, type);
    CHECK_EQ(*type, DCMI_TOPO_TYPE_SYS);
}

TEST(a_second_container_needs_the_share_flag_which_cannot_change_under_the_first) {
    struct worker manager = manager_of(host_with("1x910B4"));
    struct environment first = container_with("0"), second = container_with("0");
    struct worker holder = manager_of(first);
    CHECK_EQ(init_in(second), -8020);
    CHECK_EQ(CALL(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1), -8013);
    CHECK_EQ(create(manager, "vir05_1c_8g"), -8013);
    CHECK_EQ(CALL(holder, "dcmi_set_device_share_enable", CARD(0), 0, 1), -8002);
    worker_kill(holder);
    ascend_sim("mode", "--old-kernel 1");
    MUST(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1);
    CHECK_EQ(init_in(first), 0);
    CHECK_EQ(init_in(second), 0);
}

TEST(the_share_flag_needs_driver_25_5) {
    struct worker manager = manager_of(host_with("1x910B4 --driver-version 25.3.rc1"));
    CHECK_EQ(CALL(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1), -8255);
}

TEST(a_vnpu_serves_one_container_and_outlasts_it) {
    struct worker manager = manager_of(host_with("1x910B4"));
    MUST(manager, "dcmi_set_device_share_enable", CARD(0), 0, 1);
    CHECK(create(manager, "vir05_1c_8g") == 0 && create(manager, "vir05_1c_8g") == 0);
    CHECK_EQ(init_in(container_with("100 101")), -8005);
    struct worker holder = manager_of(container_with("100"));
    CHECK_EQ(init_in(container_with("100")), -8020);
    CHECK_EQ(CALL(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, 100), -8001);
    worker_kill(holder);
    MUST(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, 100);
}

TEST(splitting_one_chip_of_a_duo_card_rules_out_both_as_whole) {
    CHECK_EQ(create(manager_of(host_with("4x310P3-duo")), "vir01"), 0);
    CHECK_EQ(init_in(container_with("0")), -8005);
    CHECK_EQ(init_in(container_with("1")), -8005);
    CHECK_EQ(init_in(container_with("2")), 0);
}

TEST(a_lone_a3_chip_needs_the_multi_die_policy) {
    host_with("2xA3");
    CHECK_EQ(init_in(container_with("0")), -8005);
    ascend_sim("mode", "--multi-die-policy 1");
    CHECK_EQ(init_in(container_with("0")), 0);
}

TEST(an_injected_failure_occurs_as_often_as_asked_before_or_after_the_effect) {
    struct worker manager = manager_of(host_with("1x910B4"));
    ascend_sim("fail", "--call dcmi_create_vdevice --code -8006 --times 2");
    CHECK(create(manager, "vir05_1c_8g") == -8006 && create(manager, "vir05_1c_8g") == -8006);
    CHECK_EQ(occurrences(ascend_sim("status", "").output, "template"), 0);
    CHECK_EQ(create(manager, "vir05_1c_8g"), 0);
    ascend_sim("fail", "--call dcmi_create_vdevice --code -8006 --after-effect");
    CHECK_EQ(create(manager, "vir05_1c_8g"), -8006);
    CHECK_EQ(occurrences(ascend_sim("status", "").output, "template"), 2);
}

TEST(a_delayed_call_blocks_only_its_caller) {
    struct worker manager = manager_of(host_with("1x910B4"));
    CHECK_EQ(create(manager, "vir05_1c_8g"), 0);
    ascend_sim("delay", "--call dcmi_set_destroy_vdevice --ms 3600000");
    SEND(manager, "dcmi_set_destroy_vdevice", CARD(0), 0, 100);
    CHECK_HAS(ascend_sim("status", "").output, "vir05_1c_8g");
}

TEST(a_health_level_comes_with_a_fault_code) {
    struct worker manager = manager_of(host_with("2x910B4"));
    ascend_sim("health", "--chip 1 --level 2");
    unsigned *count = SCRATCH(unsigned), *value = SCRATCH(unsigned);
    MUST(manager, "dcmi_get_device_health", CARD(1), 0, value);
    CHECK_EQ(*value, 2);
    MUST(manager, "dcmi_get_device_errorcode_v2", CARD(1), 0, count, value, 1);
    CHECK(*count == 1 && *value == 0x8C204E00);
}
