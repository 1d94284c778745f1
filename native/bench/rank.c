#include "rank.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cann/acl.h"

enum { KEY_BYTES = 64, TIMEOUT_SECONDS = 1836 };

/* Two of each, used in turn: a notify holds only one signal. */
static void *own[2], *peers[2];
static void *hidden_stream, *cpu_kernel, *begun, *ended;

void must(int code) {
    if (code != CANN_OK) {
        fprintf(stderr, "tenant: CANN answers %d\n", code);
        exit(1);
    }
}

void rank_join(uint64_t job, uint64_t rank) {
    for (unsigned i = 0; i < 2; i++) {
        char key[KEY_BYTES], peer_key[KEY_BYTES] = "", path[64];
        must(aclrtCreateNotify(&own[i], 0));
        must(aclrtNotifyGetExportKey(own[i], key, sizeof key, 0));
        snprintf(path, sizeof path, "../key-%u-%u-%u", (unsigned)job, (unsigned)rank, i);
        must(symlink(key, path));
        snprintf(path, sizeof path, "../key-%u-%u-%u", (unsigned)job, (unsigned)(1 - rank), i);
        while (readlink(path, peer_key, sizeof peer_key - 1) < 0)
            usleep(1000);
        must(aclrtNotifyImportByKey(&peers[i], peer_key, 0));
    }
    must(aclrtCreateStream(&hidden_stream));
    must(aclrtCreateNotify(&begun, 0));
    must(aclrtCreateNotify(&ended, 0));
    must(aclrtBinaryGetFunction(NULL, "RunAicpuKernel", &cpu_kernel));
}

static void meet_peer(void *stream) {
    static unsigned meetings;
    must(aclrtRecordNotify(peers[meetings % 2], stream));
    must(aclrtWaitAndResetNotify(own[meetings++ % 2], stream, TIMEOUT_SECONDS));
}

/* On a chip the AI-CPU kernel meets the peer and records `ended`. Here the host queues that. */
void rank_all_reduce(void *stream, enum expansion expansion) {
    if (expansion == HOST_TS) {
        meet_peer(stream);
        return;
    }
    must(aclrtRecordNotify(begun, stream));
    must(aclrtWaitAndResetNotify(begun, hidden_stream, TIMEOUT_SECONDS));
    must(aclrtLaunchKernelWithConfig(cpu_kernel, 1, hidden_stream, NULL, NULL, NULL));
    meet_peer(hidden_stream);
    must(aclrtRecordNotify(ended, hidden_stream));
    must(aclrtWaitAndResetNotify(ended, stream, TIMEOUT_SECONDS));
}
