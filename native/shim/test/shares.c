#include "shares.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct place sharing_host(void) {
    struct place host = host_with("4x910B4");
    struct puppet manager = manager_of(host);
    for (int chip = 0; chip < 4; chip++)
        MUST(manager, "dcmi_set_device_share_enable", CARD(chip), 0, 1);
    return host;
}

const char *share_of(int chip, int64_t memory, int64_t reserve) {
    static int count;
    const char *folder = text("%d-share%d", chip, count++);
    make_folders(folder);
    write_file(text("%s/account", folder), "");
    write_file(text("%s/quota", folder),
               text("version=1\nchip=%d\nmemory=%" PRId64 "\ncores=0\npolicy=best-effort\n"
                    "processReserve=%" PRId64 "\nmaxProcesses=%d\nend\n",
                    chip, memory, reserve, MAX_PROCESSES));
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
