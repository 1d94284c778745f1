/*
 * ascend-dra-bandwidth LIBDCMI CARD:DEVICE...
 *
 * DCMI's bandwidth calls block for their whole period, and the library allows one call at a time in
 * a process. So they run here, and not in the plugin. For each link that answers, this prints
 * "bandwidth CARD:DEVICE hccs|roce SENT RECEIVED", in bytes a second.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "dcmi_maintenance.h"

enum { PERIOD_MS = 100 };

static void *library;

#define TRY(function, ...)                                                              \
    __extension__({                                                                     \
        __typeof__(&function) found = (__typeof__(&function))dlsym(library, #function); \
        found ? found(__VA_ARGS__) : DCMI_ERR_CODE_NOT_SUPPORT;                         \
    })

static void sample(int card, int device) {
    struct dcmi_hccs_bandwidth_info hccs = {.profiling_time = PERIOD_MS};
    if (TRY(dcmi_get_hccs_link_bandwidth_info, card, device, &hccs) == DCMI_OK) {
        printf("bandwidth %d:%d hccs %.0f %.0f\n", card, device, hccs.total_txbw * 1e9,
               hccs.total_rxbw * 1e9);
    }
    struct dcmi_network_rdma_bandwidth_info roce = {0};
    if (TRY(dcmi_get_rdma_bandwidth_info, card, device, 0, PERIOD_MS, &roce) == DCMI_OK) {
        printf("bandwidth %d:%d roce %.0f %.0f\n", card, device, roce.tx_bandwidth * 1e6,
               roce.rx_bandwidth * 1e6);
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        puts("usage: ascend-dra-bandwidth LIBDCMI CARD:DEVICE...");
        return 2;
    }
    library = dlopen(argv[1], RTLD_LAZY);
    if (!library) {
        puts(dlerror());
        return 1;
    }
    int code = TRY(dcmi_init, );
    if (code != DCMI_OK) {
        printf("dcmi_init failed with %d\n", code);
        return 1;
    }
    for (int i = 2; i < argc; i++) {
        int card = 0, device = 0;
        if (sscanf(argv[i], "%9d:%9d", &card, &device) != 2) {
            printf("'%s' is not CARD:DEVICE\n", argv[i]);
            return 2;
        }
        sample(card, device);
    }
    return 0;
}
