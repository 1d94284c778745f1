#include "quota.h"

#include <string.h>

enum { QUOTA_VERSION = 1 };

struct span {
    const char *start, *end;
};

/* Not strtoull: it accepts signs and spaces, and binds to a version that glibc 2.38 introduced. */
bool read_number(const char **cursor, const char *end, uint64_t *number) {
    const char *start = *cursor;
    for (*number = 0; *cursor < end && **cursor >= '0' && **cursor <= '9'; ++*cursor) {
        uint64_t digit = (uint64_t)(**cursor - '0');
        if (*number > (INT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return *cursor > start;
}

static bool span_equals(struct span span, const char *word) {
    size_t length = strlen(word);
    return (size_t)(span.end - span.start) == length && memcmp(span.start, word, length) == 0;
}

/* False unless exactly one line has the key. The text ends in a newline. */
static bool find_value(struct span text, const char *key, struct span *value) {
    int found = 0;
    for (const char *line = text.start, *end; line < text.end; line = end + 1) {
        end = memchr(line, '\n', (size_t)(text.end - line));
        const char *equals = memchr(line, '=', (size_t)(end - line));
        if (equals && span_equals((struct span){line, equals}, key)) {
            *value = (struct span){equals + 1, end};
            found++;
        }
    }
    return found == 1;
}

static bool find_number(struct span text, const char *key, uint64_t minimum, uint64_t *number) {
    struct span value;
    return find_value(text, key, &value) && read_number(&value.start, value.end, number) &&
           value.start == value.end && *number >= minimum;
}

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
    uint64_t version;
    if (length < 5 || !span_equals((struct span){text.end - 5, text.end}, "\nend\n"))
        return "is truncated";
    if (!find_number(text, "version", 1, &version))
        return "has no valid version";
    if (version > QUOTA_VERSION)
        return "has a newer version than this shim reads";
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
    return NULL;
}
