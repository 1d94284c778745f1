/* npu-smi info [-l]. It knows only libdcmi.so, so it shows what its caller can see. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dcmi_v2.h"

/* On a 950 each chip is shown as a card, with its logic id. */
static int v2;
#define ON_CHIP(older, newer, ...) \
    (v2 ? newer(card, __VA_ARGS__) : older(card, device, __VA_ARGS__))

static void check(int code, const char *what) {
    if (code == DCMI_OK)
        return;
    fprintf(stderr, "dcmi %s failed. ret is %d\n", what, code);
    exit(1);
}

static int chips_on(int card) {
    if (v2)
        return 1;
    int count = 0, mcu = 0, cpu = 0;
    check(dcmi_get_device_id_in_card(card, &count, &mcu, &cpu), "get chip count");
    return count;
}

static void print_rule(char fill) {
    static const int widths[] = {27, 15, 52};
    for (int column = 0; column < 3; column++) {
        putchar('+');
        for (int i = 0; i < widths[column]; i++)
            putchar(fill);
    }
    puts("+");
}

static void print_row(const char *id, const char *name, const char *status, const char *load,
                      const char *memory) {
    printf("| %-6s%-20s| %-14s| %-24s%-27s|\n", id, name, status, load, memory);
}

static void format_memory(int card, int device, char *text, size_t size) {
    struct dcmi_hbm_info hbm = {0};
    if (ON_CHIP(dcmi_get_device_hbm_info, dcmiv2_get_device_hbm_info, &hbm) != DCMI_OK) {
        struct dcmi_get_memory_info_stru ddr = {0};
        check(dcmi_get_device_memory_info_v3(card, device, &ddr), "get memory info");
        hbm.memory_size = ddr.memory_size;
        hbm.memory_usage = ddr.memory_size - ddr.memory_available;
    }
    snprintf(text, size, "%-5" PRIu64 "/ %" PRIu64, hbm.memory_usage, hbm.memory_size);
}

static void print_device(int card, int device) {
    static const char *const levels[] = {"OK", "Warning", "Alarm", "Critical"};
    struct dcmi_chip_info_v2 chip = {0};
    struct dcmi_pcie_info_all pcie = {0};
    unsigned health = 0;
    int logic_id = card;
    check(ON_CHIP(dcmi_get_device_chip_info_v2, dcmiv2_get_device_chip_info, &chip),
          "get chip info");
    int no_pcie = ON_CHIP(dcmi_get_device_pcie_info_v2, dcmiv2_get_device_pcie_info, &pcie);
    check(ON_CHIP(dcmi_get_device_health, dcmiv2_get_device_health, &health), "get health");
    if (!v2)
        check(dcmi_get_device_logic_id(&logic_id, card, device), "get logic id");

    char id[16], name[DCMI_NAME_LEN + 1], address[48], memory[48], cores[16] = "NA";
    snprintf(id, sizeof id, "%d", card);
    snprintf(name, sizeof name, "%.*s", DCMI_NAME_LEN, (const char *)chip.chip_name);
    print_row(id, name, health < 4 ? levels[health] : "UNKNOWN", "NA          NA", "0    / 0");

    snprintf(id, sizeof id, "%d", device);
    snprintf(name, sizeof name, "%d", logic_id);
    snprintf(address, sizeof address, "%04X:%02X:%02X.%X", (unsigned)pcie.domain, pcie.bdf_busid,
             pcie.bdf_deviceid, pcie.bdf_funcid);
    format_memory(card, device, memory, sizeof memory);
    unsigned percent;
    if (ON_CHIP(dcmi_get_device_utilization_rate, dcmiv2_get_device_utilization_rate,
                DCMI_UTILIZATION_RATE_AICORE, &percent) == DCMI_OK)
        snprintf(cores, sizeof cores, "%u", percent);
    print_row(id, name, no_pcie ? "NA" : address, cores, memory);
    print_rule('=');
}

static void print_table(const int *cards, int count) {
    char version[DCMI_VERSION_LEN] = "";
    check((v2 ? dcmiv2_get_driver_version : dcmi_get_driver_version)(version, sizeof version),
          "get driver version");
    print_rule('-');
    printf("| npu-smi %-20sVersion: %-58s|\n", "(simulated)", version);
    print_rule('-');
    print_row("NPU", "Name", "Health", "Power(W)    Temp(C)", "Hugepages-Usage(page)");
    print_row("Chip", "Device", "Bus-Id", "AICore(%)", "Memory-Usage(MB)");
    print_rule('=');
    for (int i = 0; i < count; i++)
        for (int device = 0; device < chips_on(cards[i]); device++)
            print_device(cards[i], device);
}

static void print_list(const int *cards, int count) {
    printf("\tTotal Count : %d\n", count);
    for (int i = 0; i < count; i++)
        printf("\n\tNPU ID : %d\n\tChip Count : %d\n", cards[i], chips_on(cards[i]));
}

int main(int argc, char **argv) {
    int list = argc == 3 && strcmp(argv[2], "-l") == 0;
    if ((argc != 2 && !list) || strcmp(argv[1], "info") != 0) {
        fputs("the simulated npu-smi knows only 'npu-smi info' and 'npu-smi info -l'\n", stderr);
        return 2;
    }
    int cards[DCMI_MAX_CARDS] = {0}, count = 0;
    int code = dcmi_init();
    v2 = code == DCMI_ERR_CODE_NOT_SUPPORT;
    check(v2 ? dcmiv2_init() : code, "module initialize");
    check(v2 ? dcmiv2_get_device_list(cards, &count, DCMI_MAX_CARDS)
             : dcmi_get_card_list(&count, cards, DCMI_MAX_CARDS),
          "get card list");
    (list ? print_list : print_table)(cards, count);
    return 0;
}
