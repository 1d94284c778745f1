/*
 * The chips that can be simulated. Independent of the product's catalogue, so that tests can
 * compare the two.
 */
#ifndef SIM_CATALOGUE_H
#define SIM_CATALOGUE_H

#include <stdbool.h>
#include <stdint.h>

enum family { FAMILY_310P, FAMILY_910A, FAMILY_910B, FAMILY_A3, FAMILY_950, FAMILY_UNKNOWN };

enum unit { CORES, AI_CPUS, VPC, VENC, VDEC, JPEGD, JPEGE, PNGD, UNIT_KINDS };

struct vnpu_template {
    const char *name;
    float units[UNIT_KINDS];
};

struct memory_mb {
    uint32_t total;       /* as the management interface reports it */
    uint32_t idle;        /* reported as used with no workload */
    uint32_t allocatable; /* what workloads can get */
};

struct board {
    bool pcie_card;
    int linked_chips; /* how many consecutive chips HCCS or UB connects */
    uint32_t mainboard_id;
};

struct model {
    const char *name; /* as written in --chips */
    const char *chip_name;
    enum family family;
    int chips_per_card;
    uint32_t board_id;
    const struct board *board;
    const struct memory_mb *memory;
    const float *units;
    const struct vnpu_template *templates; /* NULL where the board id decides */
};

extern const struct model models[]; /* ends with a NULL name */

/* The list ends with a NULL name. */
const struct vnpu_template *templates_on_board(const struct model *model, uint32_t board_id);

/* Both return NULL for an unknown name. */
const struct model *model_named(const char *name);
const struct vnpu_template *template_named(const struct vnpu_template *list, const char *name);

uint32_t template_memory_mb(const struct model *model, const struct vnpu_template *template);

#endif
