#include "shares.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct place sharing_host(void) {
    struct place host = host_with("4x910B4");
    struct puppet manager = manager_of(host);
    for (int chip = 0; chip < MAX_TEST_CHIPS; chip++)
        MUST(manager, "dcmi_set_device_share_enable", CARD(chip), 0, 1);
    return host;
}

const char *share_of(int chip, int64_t memory, int64_t reserve) {
    return share_with((struct terms){chip, memory, reserve, "best-effort", 0, MAX_PROCESSES});
}

const char *slot_file(int chip, int slot) {
    return text("slots%d/%d", chip, slot);
}

const char *share_with(struct terms terms) {
    static int count, slots_taken[MAX_TEST_CHIPS];
    const char *folder = text("%d-share%d", terms.chip, count++);
    int slot = slots_taken[terms.chip]++;
    make_folders(folder);
    make_folders(text("slots%d", terms.chip));
    for (int i = 0; slot == 0 && i < CHIP_SLOTS; i++)
        write_file(slot_file(terms.chip, i), "");
    CHECK_EQ(symlink(text("../slots%d", terms.chip), text("%s/slots", folder)), 0);
    CHECK_EQ(link(slot_file(terms.chip, slot), text("%s/slot", folder)), 0);
    write_file(text("%s/account", folder), "");
    write_file(text("%s/quota", folder),
               text("version=1\nchip=%d\nslot=%d\nmemory=%" PRId64 "\ncores=%d\npolicy=%s\n"
                    "processReserve=%" PRId64 "\nmaxProcesses=%d\nend\n",
                    terms.chip, slot, terms.memory, terms.cores, terms.policy, terms.reserve,
                    terms.max_processes));
    return folder;
}

void give_share(struct place container, const char *share) {
    const char *shares = text("%s/run/ascend-dra/shares", container.root);
    make_folders(shares);
    CHECK_EQ(symlink(realpath(share, NULL), text("%s/%s", shares, share)), 0);
}

struct place tenant(const char *devices, const char *share) {
    struct place container = container_with(devices);
    container.preload = text("%s/test/libascend_dra_shim.so", build);
    if (share)
        give_share(container, share);
    return container;
}

struct place tenant_of_1_gib(void) {
    sharing_host();
    return tenant("0", share_of(0, GIB, 0));
}
