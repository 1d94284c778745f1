#include "key_values.h"

#include <string.h>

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

bool span_equals(struct span span, const char *word) {
    size_t length = strlen(word);
    return (size_t)(span.end - span.start) == length && memcmp(span.start, word, length) == 0;
}

bool next_value(struct span *text, const char *key, struct span *value) {
    while (text->start < text->end) {
        const char *line = text->start, *end = memchr(line, '\n', (size_t)(text->end - line));
        const char *equals = memchr(line, '=', (size_t)(end - line));
        text->start = end + 1;
        if (equals && span_equals((struct span){line, equals}, key)) {
            *value = (struct span){equals + 1, end};
            return true;
        }
    }
    return false;
}

bool has_key(struct span text, const char *key) {
    return next_value(&text, key, &(struct span){0});
}

bool find_value(struct span text, const char *key, struct span *value) {
    return next_value(&text, key, value) && !has_key(text, key);
}

bool find_number(struct span text, const char *key, uint64_t minimum, uint64_t *number) {
    struct span value;
    return find_value(text, key, &value) && read_number(&value.start, value.end, number) &&
           value.start == value.end && *number >= minimum;
}

const char *check_version(struct span text, uint64_t newest) {
    uint64_t version;
    if (text.end - text.start < 5 || !span_equals((struct span){text.end - 5, text.end}, "\nend\n"))
        return "is truncated";
    if (!find_number(text, "version", 1, &version))
        return "has no valid version";
    return version > newest ? "has a newer version than this shim reads" : NULL;
}
