/* The formats that the shim shares with others, and what happens when they are damaged. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "shares.h"
#include "shim/quota.h"

static const char *problem_with(const char *old, const char *new) {
    const char *whole = sample("quota-v1"), *at = strstr(whole, old);
    const char *edited = text("%.*s%s%s", (int)(at - whole), whole, new, at + strlen(old));
    const char *problem = quota_parse(edited, strlen(edited), &(struct quota){0});
    return problem ? problem : "none";
}

TEST(the_sample_quota_is_read) {
    struct quota quota;
    CHECK(!quota_parse(sample("quota-v1"), strlen(sample("quota-v1")), &quota));
    CHECK(quota.chip == 3 && quota.slot == 1 && quota.memory == 8 * GIB && quota.cores == 30);
    CHECK(quota.policy == ELASTIC && quota.process_reserve == 128 * MIB &&
          quota.max_processes == 16);
}

TEST(a_quota_may_have_unknown_keys_but_no_bad_values) {
    CHECK_HAS(problem_with("end", "colour=blue\nend"), "none");
    CHECK_HAS(problem_with("elastic", "fixed-share"), "none");
    CHECK_HAS(problem_with("version=1", "version=2"), "newer version");
    CHECK_HAS(problem_with("8589934592", "8Gi"), "memory");
    CHECK_HAS(problem_with("8589934592", "-1"), "memory");
    CHECK_HAS(problem_with("8589934592", "18446744073709551617"), "memory");
    CHECK_HAS(problem_with("end", "memory=1\nend"), "memory");
    CHECK_HAS(problem_with("elastic", "best-effort"), "cores");
    CHECK_HAS(problem_with("end", "loan=1\nend"), "loan");
    CHECK_HAS(problem_with("cores=30\npolicy=elastic", "cores=0\npolicy=best-effort\nloan=0"),
              "loan");
    CHECK_HAS(problem_with("slot=1", "slot=20"), "slot");
    CHECK_HAS(problem_with("elastic", "greedy"), "policy");
    CHECK_HAS(problem_with("maxProcesses=16\n", ""), "maxProcesses");
}

TEST(a_truncated_or_corrupted_quota_is_refused) {
    const char *whole = sample("quota-v1");
    size_t length = strlen(whole);
    for (size_t i = 0; i < length; i++) {
        char *garbled = text("%s", whole);
        garbled[i] = i % 2 ? '\0' : '\xFF';
        CHECK(quota_parse(whole, i, &(struct quota){0}));
        CHECK(quota_parse(garbled, length, &(struct quota){0}));
    }
}

static void check_fails_closed(struct environment container, const char *reason) {
    struct worker worker = worker_in(container);
    int64_t *total = SCRATCH(int64_t);
    CHECK_EQ(CALL(worker, "aclrtSetDevice", 0), CANN_INTERNAL_ERROR);
    CHECK_EQ(CALL(worker, "rtSetDevice", 0), CANN_INTERNAL_ERROR);
    MUST(worker, "aclrtGetDeviceInfo", 0, DEVICE_ATTRIBUTE_TOTAL_MEMORY, total);
    CHECK_HAS(worker_log(worker), reason);
    CHECK_EQ(occurrences(worker_log(worker), "\n"), 1);
}

TEST(without_usable_files_the_shim_fails_closed_in_one_line) {
    sharing_host();
    struct environment container = tenant("0", NULL);
    check_fails_closed(container, "shares is missing");
    make_folders(text("%s/run/ascend-dra/shares", container.root));
    check_fails_closed(container, "holds no share");
    check_fails_closed(tenant("0", share_of(1, GIB, 0)), "no node in /dev");

    const char *share = share_of(0, GIB, 0), *quota = text("%s/quota", share);
    give_share(container, share);
    unlink(text("%s/account", share));
    check_fails_closed(container, "account cannot be opened");
    write_file(text("%s/account", share), "ADRAACCT\2");
    check_fails_closed(container, "account has a newer version");
    unlink(text("%s/slot", share));
    check_fails_closed(container, "lacks its slot files");
    write_file(text("%s/slot", share), ""); /* not the one that its neighbours read */
    check_fails_closed(container, "lacks its slot files");
    write_file(quota, sample("quota-v1"));
    check_fails_closed(container, "a different chip from its folder");
    write_file(quota, "version=1\n");
    check_fails_closed(container, "quota is truncated");
    unlink(quota);
    check_fails_closed(container, "quota is missing");
}

TEST(a_damaged_account_is_rebuilt_only_when_no_other_charge_would_be_lost) {
    struct environment container = tenant_of_1_gib();
    struct worker first = worker_on_device_0(container), second = worker_on_device_0(container);
    CHECK(allocate(first, 512 * MIB) == 0 && allocate(second, 256 * MIB) == 0);
    write_file("0-share0/account", "");
    CHECK_EQ(allocate(second, 1), CANN_INTERNAL_ERROR);
    worker_kill(first);
    CHECK_EQ(free_memory(second), 768 * MIB);
}

TEST(the_account_is_written_as_its_sample_shows) {
    sharing_host();
    struct environment container = tenant("0", share_of(0, 8 * GIB, 128 * MIB));
    CHECK_EQ(allocate(worker_on_device_0(container), 4 * GIB), 0);
    worker_on_device_0(container);

    unsigned char expected[528] = {0};
    read_hex_sample("account-v1", expected);
    size_t length;
    const char *actual = read_file("0-share0/account", &length);
    CHECK(length == sizeof expected && memcmp(actual, expected, length) == 0);
}

TEST(the_latest_refusal_is_written_as_its_sample_shows) {
    sharing_host();
    struct worker worker = worker_on_device_0(tenant("0", share_of(0, 8 * GIB, 128 * MIB)));
    write_file("0-share0/refusal", "");
    CHECK_EQ(allocate(worker, 9 * GIB), CANN_NO_MEMORY);
    CHECK_EQ(allocate(worker, 4 * GIB), 0);
    CHECK_EQ(allocate(worker, 5 * GIB), CANN_NO_MEMORY);

    unsigned char expected[40] = {0};
    read_hex_sample("refusal-v1", expected);
    size_t length;
    const char *actual = read_file("0-share0/refusal", &length);
    CHECK(length == sizeof expected && memcmp(actual, expected, length) == 0);
}

TEST(the_optional_keys_of_a_quota_are_read_as_the_plugin_writes_them) {
    struct quota quota;
    const char *with =
        read_file(text("%s/shim/test/samples/quota-v1-optional-keys", sources), NULL);
    const char *without = read_file(text("%s/shim/test/samples/quota-v1", sources), NULL);
    CHECK(!quota_parse(with, strlen(with), &quota));
    CHECK(quota.processes == 24 && quota.latency_sensitive);
    CHECK(!quota_parse(without, strlen(without), &quota));
    CHECK(quota.processes == 0 && !quota.latency_sensitive);
}

TEST(a_slot_record_of_version_1_is_still_read) {
    unsigned char sample[sizeof(struct record)];
    read_hex_sample("slot-v1", sample);
    static struct snapshot snapshot;
    CHECK(snapshot_add(&snapshot, 4, sample, sizeof sample, 10 * SECOND));
    const struct record *record = &snapshot.peers[0].record;
    CHECK(snapshot.count == 1 && snapshot.peers[0].id.slot == 4);
    CHECK(record->version == 1 && record->activity == WAITING && record->policy == ELASTIC);
    CHECK_EQ(record->contended_until, 11 * SECOND);
    CHECK_EQ(snapshot.totals[4].eligible_at, 8 * SECOND);
    CHECK_EQ(snapshot.totals[4].borrowed, 3 * SECOND);
}

TEST(a_slot_record_is_written_as_its_sample_shows) {
    unsigned char expected[sizeof(struct record)];
    read_hex_sample("slot-v2", expected);
    struct record record = {.activity = WAITING,
                            .policy = ELASTIC,
                            .urgent = true,
                            .since = 9 * SECOND,
                            .eligible_at = 8 * SECOND,
                            .borrowed = 3 * SECOND,
                            .contended_until = 11 * SECOND,
                            .flags = BACKLOGGED | LATENCY_SENSITIVE};
    record = record_finalized(record, 10 * SECOND);
    CHECK(memcmp(&record, expected, sizeof record) == 0);
}

TEST(a_slot_record_that_is_truncated_corrupted_or_from_before_a_reboot_is_ignored) {
    unsigned char whole[sizeof(struct record)];
    read_hex_sample("slot-v1", whole);
    static struct snapshot snapshot;
    for (size_t i = 0; i < sizeof whole; i++) {
        snapshot_add(&snapshot, 0, whole, i, 10 * SECOND);
        whole[i] ^= 1;
        snapshot_add(&snapshot, 1, whole, sizeof whole, 10 * SECOND + MS);
        whole[i] ^= 1;
    }
    snapshot_add(&snapshot, 2, whole, sizeof whole, 9 * SECOND);
    CHECK(snapshot.count == 0 && snapshot.totals[2].eligible_at == 0);
}

static int entries_of(struct worker worker, const char *folder) {
    glob_t entries;
    CHECK_EQ(glob(text("/proc/%d/%s/*", worker.pid, folder), 0, NULL, &entries), 0);
    return (int)entries.gl_pathc;
}

TEST(a_program_that_never_calls_cann_gets_no_thread_file_or_output) {
    struct environment container = tenant_of_1_gib();
    struct worker with = worker_in(container);
    container.preload = NULL;
    struct worker without = worker_in(container);
    MUST(with, "fork_an_idler");
    MUST(without, "fork_an_idler");
    CHECK_HAS(read_file(text("/proc/%d/maps", with.pid), NULL), "libascend_dra_shim.so");
    CHECK_EQ(entries_of(with, "task"), entries_of(without, "task"));
    CHECK_EQ(entries_of(with, "fd"), entries_of(without, "fd"));
    CHECK_EQ(strlen(worker_log(with)), 0);
}

static const char *read_shipped_shim(const char *options) {
    return run_in((struct environment){.root = shipped_build}, "readelf",
                  text("%s lib/libascend_dra_shim.so", options))
        .output;
}

TEST(the_shim_needs_only_glibc_2_17_and_no_libdl) {
    const char *versions = read_shipped_shim("-W -V");
    CHECK_HAS(versions, "File: libpthread.so.0");
    for (const char *at = versions; (at = strstr(at, "GLIBC_")); at++) {
        now_testing(text("%.12s", at));
        CHECK(strncmp(at, "GLIBC_2.", 8) == 0 && atoi(at + 8) <= 17);
    }
    const char *needs = read_shipped_shim("-d");
    CHECK_HAS(needs, "[libc.so.6]");
    CHECK_HAS(needs, "[libpthread.so.0]");
    CHECK_EQ(occurrences(needs, "(NEEDED)") - occurrences(needs, "[ld-linux"), 2);
    /* Before glibc 2.34, a program without libdl has none of these. */
    char *symbols = text("%s", read_shipped_shim("-W --dyn-syms"));
    CHECK_HAS(symbols, "UND dlopen");
    for (const char *line; (line = strsep(&symbols, "\n"));) {
        now_testing(line);
        CHECK(!strstr(line, "UND dl") || strstr(line, "dl_iterate_phdr") /* libc's */ ||
              (strstr(line, "WEAK") && !strchr(line, '@')));
    }
}
