#include "catalogue.h"

#include <string.h>

static const struct memory_mb ddr_24g = {21527, 1840, 21527 - 1840};
static const struct memory_mb ddr_48g = {44280, 1600, 44280 - 1600};
static const struct memory_mb hbm_910a = {32768, 2048, 30 * 1024};
static const struct memory_mb hbm_32g = {32768, 2900, 28 * 1024};
static const struct memory_mb hbm_64g = {65536, 3400, 60 * 1024};

/* clang-format off */
/*                                     cores CPUs VPC VENC VDEC JPEGD JPEGE PNGD */
static const float units_310p[]     = {  8,   7,  12,   3,  12,   16,    8,   0};
static const float units_910a[]     = { 32,  14,  16,   0,  16,   16,    8,  24};
static const float units_24_cores[] = { 24,   6,  10,   0,   2,   28,    4,   0};
static const float units_20_cores[] = { 20,   7,   9,   0,   2,   24,    4,   0};

static const struct vnpu_template for_310p[] = {
    {"vir01",           { 1, 1,  1, 0,  1,  2, 1, 0}},
    {"vir02",           { 2, 2,  3, 1,  3,  4, 2, 0}},
    {"vir02_1c",        { 2, 1,  3, 0,  3,  4, 2, 0}},
    {"vir04",           { 4, 4,  6, 2,  6,  8, 4, 0}},
    {"vir04_3c",        { 4, 3,  6, 1,  6,  8, 4, 0}},
    {"vir04_3c_ndvpp",  { 4, 3,  0, 0,  0,  0, 0, 0}},
    {"vir04_4c_dvpp",   { 4, 4, 12, 3, 12, 16, 8, 0}},
    {0},
};
static const struct vnpu_template for_910a[] = {
    {"vir02",           { 2, 1,  1, 0,  1,  1, 0, 1.5F}},
    {"vir04",           { 4, 1,  2, 0,  2,  2, 1, 3}},
    {"vir08",           { 8, 3,  4, 0,  4,  4, 2, 6}},
    {"vir16",           {16, 7,  8, 0,  8,  8, 4, 12}},
    {0},
};
static const struct vnpu_template for_910b2[] = {
    {"vir06_1c_16g",    { 6, 1,  2, 0,  0,  7, 1, 0}},
    {"vir12_3c_32g",    {12, 3,  5, 0,  1, 14, 2, 0}},
    {0},
};
static const struct vnpu_template for_910b3[] = {
    {"vir05_1c_16g",    { 5, 1,  2, 0,  0,  6, 1, 0}},
    {"vir10_3c_32g",    {10, 3,  4, 0,  1, 12, 2, 0}},
    {0},
};
static const struct vnpu_template for_910b4[] = {
    {"vir05_1c_8g",     { 5, 1,  2, 0,  0,  6, 1, 0}},
    {"vir10_3c_16g",    {10, 3,  4, 0,  1, 12, 2, 0}},
    {"vir10_3c_16g_nm", {10, 3,  0, 0,  0,  0, 0, 0}},
    {"vir10_4c_16g_m",  {10, 4,  9, 0,  2, 24, 4, 0}},
    {0},
};
static const struct vnpu_template none[] = {{0}};

/* Of the board ids, only A3's is a real one. */
const struct model models[] = {
    {"310P3",     "310P3",     FAMILY_310P,    1, 0x64, &ddr_24g,  units_310p,     for_310p},
    {"310P3-48g", "310P3",     FAMILY_310P,    1, 0x65, &ddr_48g,  units_310p,     for_310p},
    {"310P3-duo", "310P3",     FAMILY_310P,    2, 0x66, &ddr_48g,  units_310p,     for_310p},
    {"910A",      "910A",      FAMILY_910A,    1, 0x02, &hbm_910a, units_910a,     for_910a},
    {"910B1",     "910B1",     FAMILY_910B,    1, 0x30, &hbm_64g,  units_24_cores, for_910b2},
    {"910B2",     "910B2",     FAMILY_910B,    1, 0x31, &hbm_64g,  units_24_cores, for_910b2},
    {"910B3",     "910B3",     FAMILY_910B,    1, 0x32, &hbm_64g,  units_20_cores, for_910b3},
    {"910B4",     "910B4",     FAMILY_910B,    1, 0x33, &hbm_32g,  units_20_cores, for_910b4},
    {"910B4-1",   "910B4-1",   FAMILY_910B,    1, 0x34, &hbm_64g,  units_20_cores, for_910b3},
    {"A3",        "Ascend910", FAMILY_A3,      2, 0xB0, &hbm_64g,  units_24_cores, none},
    {"unknown",   "999X",      FAMILY_UNKNOWN, 1, 0xEE, &hbm_64g,  units_24_cores, none},
    {0},
};
/* clang-format on */

const struct model *model_named(const char *name) {
    for (const struct model *model = models; model->name; model++)
        if (strcmp(model->name, name) == 0)
            return model;
    return NULL;
}

const struct vnpu_template *template_named(const struct model *model, const char *name) {
    for (const struct vnpu_template *template = model->templates; template->name; template ++)
        if (strcmp(template->name, name) == 0)
            return template;
    return NULL;
}

uint32_t template_memory_mb(const struct model *model, const struct vnpu_template *template) {
    return model->memory->allocatable * (uint32_t) template->units[CORES] /
           (uint32_t)model->units[CORES];
}
