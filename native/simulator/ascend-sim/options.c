#include "options.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *command, *synopsis;
    int count;
    char **words;
} line;

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ascend-sim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

static _Noreturn void die_with_usage(const char *option, const char *problem) {
    die("%s %s; usage: ascend-sim %s %s", option, problem, line.command, line.synopsis);
}

/* In a synopsis, a space follows an option that takes a value, and a bracket one that does not. */
static bool takes_value(const char *option) {
    const char *match = strncmp(option, "--", 2) == 0 ? strstr(line.synopsis, option) : NULL;
    const char *next = match ? match + strlen(option) : "";
    if (*next != ' ' && *next != ']')
        die_with_usage(option, "is not an option");
    return *next == ' ';
}

void options_parse(const char *command, const char *synopsis, int count, char **words) {
    line.command = command;
    line.synopsis = synopsis;
    line.count = count;
    line.words = words;
    for (int i = 0; i < count; i++)
        if (takes_value(words[i]) && ++i == count)
            die_with_usage(words[i - 1], "needs a value");
}

static int position_of(const char *name) {
    for (int i = 0; i < line.count; i += 1 + takes_value(line.words[i]))
        if (strcmp(line.words[i], name) == 0)
            return i;
    return -1;
}

bool option_given(const char *name) {
    return position_of(name) >= 0;
}

const char *option_text(const char *name) {
    if (!option_given(name))
        die_with_usage(name, "is missing");
    return line.words[position_of(name) + 1];
}

long option_number(const char *name, long minimum, long maximum) {
    const char *text = option_text(name);
    char *end;
    errno = 0;
    long number = strtol(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno || end == text || *end || number < minimum || number > maximum)
        die("%s is '%s'; give a number from %ld to %ld", name, text, minimum, maximum);
    return number;
}

unsigned option_choice(const char *name, const char *const *words) {
    char choices[512] = "";
    for (unsigned i = 0; words[i]; i++) {
        if (strcmp(words[i], option_text(name)) == 0)
            return i;
        strcat(strcat(choices, " "), words[i]);
    }
    die("%s is '%s'; give one of:%s", name, option_text(name), choices);
}
