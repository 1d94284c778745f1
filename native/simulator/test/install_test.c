#include <sys/stat.h>
#include <unistd.h>

#include "test/worker.h"

#define LIBDCMI "host/usr/local/Ascend/driver/lib64/driver/libdcmi.so"

static const char *npu_smi(struct environment environment, const char *arguments) {
    return run_in(environment, text("%s/simulator/driver/tools/npu-smi", build), arguments).output;
}

TEST(every_model_installs_and_is_listed) {
    static const char *const names[][2] = {
        {"310P3", "1840 / 21527"}, {"310P3-48g", "/ 44280"}, {"310P3-duo", "310P3"},
        {"910A", "/ 32768"},       {"910B1", "910B1"},       {"910B2", "910B2"},
        {"910B3", "/ 65536"},      {"910B4", "/ 32768"},     {"910B4-1", "910B4-1"},
        {"A3", "Ascend910"},       {"unknown", "999X"},      {"950", "Ascend950PR"},
        {"950-pair", "/ 131072"},  {"910B4-card", "910B4"},
    };
    for (size_t i = 0; i < COUNT(names); i++) {
        now_testing(names[i][0]);
        CHECK_EQ(occurrences(npu_smi(host_with(text("2x%s", names[i][0])), "info"), names[i][1]),
                 2);
    }
}

TEST(installing_again_keeps_vnpus_and_replaces_libraries_by_renaming) {
    host_with("2x910B4");
    ascend_sim("create-vnpu", "--chip 1 --template vir05_1c_8g");
    CHECK_EQ(link(LIBDCMI, "loaded"), 0);
    host_with("2x910B4");
    CHECK_HAS(ascend_sim("status", "").output, "{\"id\":116,\"template\":\"vir05_1c_8g\"");
    struct stat loaded;
    CHECK(stat("loaded", &loaded) == 0 && loaded.st_nlink == 1);
}

TEST(installing_other_chips_resets_the_state) {
    host_with("2x910B4");
    ascend_sim("create-vnpu", "--chip 0 --template vir05_1c_8g");
    host_with("1x910B4");
    CHECK_EQ(occurrences(ascend_sim("status", "").output, "template"), 0);
    CHECK(access("host/dev/vdavinci100", F_OK) != 0 && access("host/dev/davinci1", F_OK) != 0);
}

TEST(a_real_driver_is_never_overwritten) {
    make_folders("host/usr/local/Ascend/driver");
    write_file("host/usr/local/Ascend/driver/version.info", "Version=25.5.0\n");
    CHECK_HAS(ascend_sim("install", "--chips 1x910B4").output, "belongs to a real driver");
}

TEST(mistakes_on_the_command_line_get_a_remedy) {
    CHECK_HAS(ascend_sim("status", "").output, "run 'ascend-sim install' first");
    CHECK_HAS(ascend_sim("install", "--chips 8x910C").output, " 910B4 ");
    CHECK_HAS(ascend_sim("install", "--chips 3xA3").output, "give an even count");
    CHECK_HAS(ascend_sim("install", "--chip 1xA3").output, "--chip is not an option");
    host_with("2x910B4");
    CHECK_HAS(ascend_sim("health", "--chip 2 --level 1").output, "from 0 to 1");
    CHECK_HAS(ascend_sim("fail", "--call dcmi_nothing --code -1").output, "name a function");
}

TEST(sysfs_gives_the_numa_node_of_each_address) {
    CHECK_HAS(npu_smi(host_with("8x910B4"), "info"), "0000:42:00.0");
    CHECK_HAS(read_file("host/sys/bus/pci/devices/0000:11:00.0/numa_node", NULL), "0");
    CHECK_HAS(read_file("host/sys/bus/pci/devices/0000:42:00.0/numa_node", NULL), "1");
}

TEST(libdcmi_does_not_load_without_its_siblings) {
    struct environment host = host_with("1x910B4");
    host.driver = "usr/local/dcmi";
    CHECK_HAS(npu_smi(host, "info"), "libc_sec.so");
}

TEST(npu_smi_shows_only_what_the_container_has) {
    host_with("4x910B4");
    const char *list = npu_smi(container_with("1 3"), "info -l");
    CHECK_HAS(list, "Total Count : 2");
    CHECK_HAS(list, "NPU ID : 32");
    ascend_sim("create-vnpu", "--chip 0 --template vir05_1c_8g");
    CHECK_HAS(npu_smi(container_with("100"), "info"), "910B4vir05");
    CHECK_HAS(npu_smi(container_with(""), "info"), "-8005");
}
