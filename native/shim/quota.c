#include "quota.h"

#include "key_values.h"

enum { QUOTA_VERSION = 1 };

static bool find_policy(struct span text, enum policy *policy) {
    static const char *const names[] = {"fixed-share", "elastic", "best-effort"};
    struct span value;
    for (*policy = FIXED_SHARE; *policy <= BEST_EFFORT; ++*policy)
        if (find_value(text, "policy", &value) && span_equals(value, names[*policy]))
            return true;
    return false;
}

const char *quota_parse(const char *start, size_t length, struct quota *quota) {
    struct span text = {start, start + length};
    const char *problem = check_version(text, QUOTA_VERSION);
    if (problem)
        return problem;
    if (!find_number(text, "chip", 0, &quota->chip))
        return "has no valid chip";
    if (!find_number(text, "slot", 0, &quota->slot) || quota->slot >= CHIP_SLOTS)
        return "has no valid slot";
    if (!find_number(text, "memory", 1, &quota->memory))
        return "has no valid memory";
    if (!find_policy(text, &quota->policy))
        return "has no valid policy";
    if (!find_number(text, "cores", 0, &quota->cores) || quota->cores > 100 ||
        (quota->cores == 0) != (quota->policy == BEST_EFFORT))
        return "has no valid cores for its policy";
    if (!find_number(text, "processReserve", 0, &quota->process_reserve))
        return "has no valid processReserve";
    if (!find_number(text, "maxProcesses", 1, &quota->max_processes))
        return "has no valid maxProcesses";
    if (!find_number(text, "processes", 1, &quota->processes))
        quota->processes = 0;
    uint64_t flag;
    quota->latency_sensitive = find_number(text, "latencySensitive", 1, &flag);
    /* Unlike the other optional keys, a bad value would turn a borrower into an owner. */
    quota->loan = 0;
    if (has_key(text, "loan") &&
        (!find_number(text, "loan", 1, &quota->loan) || quota->policy != BEST_EFFORT))
        return "has no valid loan for its policy";
    return NULL;
}
