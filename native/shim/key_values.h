/* The text format of the files that the plugin writes: `key=value` lines, then the line `end`. */
#ifndef SHIM_KEY_VALUES_H
#define SHIM_KEY_VALUES_H

#include <stdbool.h>
#include <stdint.h>

struct span {
    const char *start, *end;
};

/* Reads decimal digits and moves past them. False if there are none, or too many for an int64. */
bool read_number(const char **cursor, const char *end, uint64_t *number);
bool span_equals(struct span span, const char *word);

/* Returns NULL if the text is complete and of a known version; otherwise what is wrong with it. */
const char *check_version(struct span text, uint64_t newest);

/* The rest need a complete text. This one moves its start past the next line with the key. */
bool next_value(struct span *text, const char *key, struct span *value);
bool has_key(struct span text, const char *key);
/* These are false unless exactly one line has the key. */
bool find_value(struct span text, const char *key, struct span *value);
bool find_number(struct span text, const char *key, uint64_t minimum, uint64_t *number);

#endif
