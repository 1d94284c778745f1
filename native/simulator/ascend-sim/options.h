/* The command line of ascend-sim. Invalid input exits with a message that gives the remedy. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include <stdbool.h>

/* `synopsis` is the command's usage line, and so also the list of options that it accepts. */
void options_parse(const char *command, const char *synopsis, int count, char **words);

bool option_given(const char *name);
const char *option_text(const char *name);
long option_number(const char *name, long minimum, long maximum);
/* The position of the value among the words, which end with NULL. */
unsigned option_choice(const char *name, const char *const *words);

__attribute__((noreturn)) void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
