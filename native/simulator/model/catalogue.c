#include "catalogue.h"

#include <string.h>

static const struct memory_mb ddr_24g = {21527, 1840, 21527 - 1840};
static const struct memory_mb ddr_48g = {44280, 1600, 44280 - 1600};
static const struct memory_mb hbm_910a = {32768, 2048, 30 * 1024};
static const struct memory_mb hbm_32g = {32768, 2900, 28 * 1024};
static const struct memory_mb hbm_64g = {65536, 3400, 60 * 1024};
static const struct memory_mb hbm_128g = {131072, 3400, 124 * 1024};

/* clang-format off */
/*                                     cores CPUs VPC VENC VDEC JPEGD JPEGE PNGD */
static const float units_310p[]     = {  8,   7,  12,   3,  12,   16,    8,   0};
static const float units_910a[]     = { 32,  14,  16,   0,  16,   16,    8,  24};
static const float units_24_cores[] = { 24,   6,  10,   0,   2,   28,    4,   0};
static const float units_950[]      = { 32,   6,   0,   0,   0,    0,    0,   0};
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

static const struct board card   = {true,   1, 0};
static const struct board alone  = {false,  1, 0};
static const struct board rings  = {false,  4, 0};
static const struct board mesh   = {false,  8, 0};
static const struct board a3     = {false, 16, 0x18};
static const struct board a850   = {false,  8, 0x25};
static const struct board single = {true,   1, 0x68};
static const struct board pair   = {true,   2, 0x6B};
static const struct board four   = {true,   4, 0x6C};

/* The board ids of 310P, 910A and `unknown` are made up. */
const struct model models[] = {
    {"310P3",      "310P3",       FAMILY_310P,    1, 0x64, &card,   &ddr_24g,  units_310p,     for_310p},
    {"310P3-48g",  "310P3",       FAMILY_310P,    1, 0x65, &card,   &ddr_48g,  units_310p,     for_310p},
    {"310P3-duo",  "310P3",       FAMILY_310P,    2, 0x66, &card,   &ddr_48g,  units_310p,     for_310p},
    {"910A",       "910A",        FAMILY_910A,    1, 0x02, &rings,  &hbm_910a, units_910a,     for_910a},
    {"910B1",      "910B1",       FAMILY_910B,    1, 0x30, &mesh,   &hbm_64g,  units_24_cores, NULL},
    {"910B2",      "910B2",       FAMILY_910B,    1, 0x31, &mesh,   &hbm_64g,  units_24_cores, NULL},
    {"910B3",      "910B3",       FAMILY_910B,    1, 0x32, &mesh,   &hbm_64g,  units_20_cores, NULL},
    {"910B4",      "910B4",       FAMILY_910B,    1, 0x34, &mesh,   &hbm_32g,  units_20_cores, NULL},
    {"910B4-1",    "910B4-1",     FAMILY_910B,    1, 0x38, &mesh,   &hbm_64g,  units_20_cores, NULL},
    {"910B4-card", "910B4",       FAMILY_910B,    1, 0x28, &card,   &hbm_32g,  units_20_cores, NULL},
    {"A3",         "Ascend910",   FAMILY_A3,      2, 0xB0, &a3,     &hbm_64g,  units_24_cores, for_910b2},
    {"950",        "Ascend950PR", FAMILY_950,     1, 0x28, &a850,   &hbm_128g, units_950,      none},
    {"950-single", "Ascend950PR", FAMILY_950,     1, 0x1A, &single, &hbm_128g, units_950,      none},
    {"950-pair",   "Ascend950PR", FAMILY_950,     1, 0x1A, &pair,   &hbm_128g, units_950,      none},
    {"950-four",   "Ascend950PR", FAMILY_950,     1, 0x1A, &four,   &hbm_128g, units_950,      none},
    {"unknown",    "999X",        FAMILY_UNKNOWN, 1, 0xEE, &alone,  &hbm_64g,  units_24_cores, none},
    {0},
};
/* clang-format on */

const struct model *model_named(const char *name) {
    for (const struct model *model = models; model->name; model++)
        if (strcmp(model->name, name) == 0)
            return model;
    return NULL;
}

const struct vnpu_template *templates_on_board(const struct model *model, uint32_t board_id) {
    static const struct {
        const struct vnpu_template *templates;
        uint32_t ids[13]; /* ends with 0 */
    } boards[] = {
        {for_910b2, {0x13, 0x30, 0x31, 0x39, 0x3A, 0x43, 0x50, 0x51}},
        {for_910b3, {0x10, 0x12, 0x32, 0x38, 0x3B, 0x3E, 0x42, 0x53}},
        {for_910b4, {0x11, 0x28, 0x29, 0x33, 0x34, 0x37, 0x3C, 0x3D, 0x40, 0x41, 0x52, 0x54}},
    };
    if (model->templates)
        return model->templates;
    for (size_t i = 0; i < sizeof boards / sizeof *boards; i++)
        for (const uint32_t *id = boards[i].ids; *id; id++)
            if (*id == board_id)
                return boards[i].templates;
    return none;
}

const struct vnpu_template *template_named(const struct vnpu_template *list, const char *name) {
    for (const struct vnpu_template *template = list; template->name; template ++)
        if (strcmp(template->name, name) == 0)
            return template;
    return NULL;
}

uint32_t template_memory_mb(const struct model *model, const struct vnpu_template *template) {
    return model->memory->allocatable * (uint32_t) template->units[CORES] /
           (uint32_t)model->units[CORES];
}
