#include "loans.h"

#include "clock.h"
#include "key_values.h"

enum { LOANS_VERSION = 1, LONGEST_GRACE_SECONDS = 24 * 3600 };

static bool add_loan(struct loans *loans, struct span line) {
    enum { SLOT, ID, BYTES, RECALLED, FIELDS };
    uint64_t field[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        if ((i > 0 && *line.start++ != ' ') || !read_number(&line.start, line.end, &field[i]))
            return false;
    if (line.start != line.end || field[SLOT] >= CHIP_SLOTS || loans->listed >> field[SLOT] & 1 ||
        field[ID] == 0 || field[RECALLED] > 1)
        return false;
    loans->list[loans->count++] = (struct loan){(unsigned)field[SLOT], field[ID], field[BYTES]};
    loans->listed |= 1U << field[SLOT];
    loans->recalled_by_plugin |= (uint32_t)field[RECALLED] << field[SLOT];
    return true;
}

const char *loans_parse(const char *start, size_t length, struct loans *loans) {
    struct span text = {start, start + length}, line;
    uint64_t seconds;
    *loans = (struct loans){0};
    const char *problem = check_version(text, LOANS_VERSION);
    if (problem)
        return problem;
    if (!find_number(text, "memory", 1, &loans->memory))
        return "has no valid memory";
    if (!find_number(text, "graceSeconds", 0, &seconds))
        return "has no valid graceSeconds";
    loans->grace = min_u64(seconds, LONGEST_GRACE_SECONDS) * SECOND;
    while (next_value(&text, "loan", &line))
        if (!add_loan(loans, line))
            return "has an invalid loan";
    return NULL;
}

bool loans_fit(const struct loans *loans, uint32_t set, uint64_t charges) {
    for (const struct loan *loan = loans->list; loan < loans->list + loans->count; loan++)
        if (set >> loan->slot & 1)
            charges = saturating_add(charges, loan->bytes);
    return charges <= loans->memory;
}

/* A large loan late in the list can make earlier ones unnecessary. The later of those stay first.
 */
uint32_t loans_to_recall(const struct loans *loans, uint32_t recalled, uint64_t charges) {
    uint32_t candidates = loans->listed & ~recalled, staying = candidates;
    unsigned taken = 0;
    while (taken < loans->count && !loans_fit(loans, staying, charges))
        staying &= ~(1U << loans->list[taken++].slot);
    while (taken-- > 0) {
        uint32_t loan = candidates & 1U << loans->list[taken].slot;
        if (loans_fit(loans, staying | loan, charges))
            staying |= loan;
    }
    return candidates & ~staying;
}

uint32_t loans_first_of(const struct loans *loans, uint32_t set) {
    for (const struct loan *loan = loans->list; loan < loans->list + loans->count; loan++)
        if (set >> loan->slot & 1)
            return 1U << loan->slot;
    return 0;
}
