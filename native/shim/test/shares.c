#include "shares.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct environment sharing_host(void) {
    struct environment host = host_with("4x910B4");
    struct worker manager = manager_of(host);
    for (int chip = 0; chip < MAX_TEST_CHIPS; chip++)
        MUST(manager, "dcmi_set_device_share_enable", CARD(chip), 0, 1);
    return host;
}

const char *share_of(int chip, int64_t memory, int64_t reserve) {
    return share_with((struct share_spec){chip, memory, reserve, "best-effort", 0, MAX_PROCESSES});
}

const char *slot_file(int chip, int slot) {
    return text("slots%d/%d", chip, slot);
}

const char *share_with(struct share_spec spec) {
    static int count, slots_taken[MAX_TEST_CHIPS];
    const char *folder = text("%d-share%d", spec.chip, count++);
    int slot = slots_taken[spec.chip]++;
    make_folders(folder);
    make_folders(text("slots%d", spec.chip));
    for (int i = 0; slot == 0 && i < CHIP_SLOTS; i++)
        write_file(slot_file(spec.chip, i), "");
    CHECK_EQ(symlink(text("../slots%d", spec.chip), text("%s/slots", folder)), 0);
    CHECK_EQ(link(slot_file(spec.chip, slot), text("%s/slot", folder)), 0);
    write_file(text("%s/account", folder), "");
    write_file(text("%s/quota", folder),
               text("version=1\nchip=%d\nslot=%d\nmemory=%" PRId64 "\ncores=%d\npolicy=%s\n"
                    "processReserve=%" PRId64 "\nmaxProcesses=%d\nend\n",
                    spec.chip, slot, spec.memory, spec.cores, spec.policy, spec.reserve,
                    spec.max_processes));
    return folder;
}

void add_to_quota(const char *share, const char *line) {
    const char *path = text("%s/quota", share);
    write_file(path, text("%s\n%s", line, read_file(path, NULL)));
}

void give_share(struct environment container, const char *share) {
    const char *shares = text("%s/run/ascend-dra/shares", container.root);
    make_folders(shares);
    CHECK_EQ(symlink(realpath(share, NULL), text("%s/%s", shares, share)), 0);
}

struct environment tenant(const char *devices, const char *share) {
    struct environment container = container_with(devices);
    container.preload = text("%s/test/libascend_dra_shim.so", build);
    if (share)
        give_share(container, share);
    return container;
}

struct environment tenant_of_1_gib(void) {
    sharing_host();
    return tenant("0", share_of(0, GIB, 0));
}

const char *sample(const char *name) {
    return read_file(text("%s/shim/test/samples/%s", sources, name), NULL);
}

void read_hex_sample(const char *name, unsigned char *byte) {
    for (char *lines = text("%s", sample(name)); lines;) {
        char *line = strsep(&lines, "\n");
        for (int used; sscanf(line, "%2hhx%n", byte, &used) == 1; line += used)
            byte++;
    }
}
