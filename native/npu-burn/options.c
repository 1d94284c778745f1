#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options options = {.kernel_us = 200,
                          .seconds = 5,
                          .request_kernels = 10,
                          .seed = 1,
                          .peak_seconds = 2,
                          .save_seconds = -1};

static const char help[] =
    "usage: npu-burn [OPTION]...\n"
    "  --alloc SIZE         allocate that much on every device, such as 6Gi\n"
    "  --fill               take all the memory, count an earlier run's marks, and mark it\n"
    "  --seconds 5          keep every device busy that long, then print the result\n"
    "  --kernel-us 200      the length of a kernel\n"
    "  --cores N            the cores that a kernel takes; all by default\n"
    "  --hold               after the result, keep the memory until SIGTERM\n"
    "  --forever            after the result, keep device 0 busy\n"
    "  --progress           print the work done, every second\n"
    "  --duty PERCENT       serve requests that arrive at random and take that part of the time,\n"
    "                       and print their latencies every second\n"
    "  --request-kernels 10 the kernels of a request\n"
    "  --seed 1             of the arrivals\n"
    "  --peak SIZE          after the result, allocate that much more on device 0 at each SIGUSR1\n"
    "  --peak-every SECONDS also at this interval\n"
    "  --peak-seconds 2     how long a peak is held\n"
    "  --save-seconds N     print each SIGTERM, and exit with 143 that long after the first\n"
    "  --ignore-term        print each SIGTERM, and go on\n";

static _Noreturn void usage(const char *word, const char *problem) {
    fprintf(stderr, "npu-burn: '%s' %s\n%s", word, problem, help);
    exit(2);
}

static double parse_number(const char *text, double least, bool sized) {
    static const char *const suffixes[] = {"", "Ki", "Mi", "Gi", "Ti"};
    char *suffix;
    double number = strtod(text, &suffix);
    for (int i = 0; suffix != text && i < (sized ? 5 : 1); i++, number *= 1024)
        if (strcmp(suffix, suffixes[i]) == 0 && number >= least && number < (sized ? 1e18 : 1e9))
            return number;
    usage(text, sized ? "is not a size; use bytes, Ki, Mi, Gi or Ti" : "is not a usable number");
}

static bool parse_flag(const char *name) {
    bool *flag = strcmp(name, "--hold") == 0          ? &options.hold
                 : strcmp(name, "--fill") == 0        ? &options.fill
                 : strcmp(name, "--forever") == 0     ? &options.forever
                 : strcmp(name, "--progress") == 0    ? &options.progress
                 : strcmp(name, "--ignore-term") == 0 ? &options.ignore_term
                                                      : NULL;
    if (flag)
        *flag = true;
    return flag;
}

static bool parse_value(const char *name, const char *value) {
    if (strcmp(name, "--cores") == 0)
        options.cores = (uint32_t)parse_number(value, 1, false);
    else if (strcmp(name, "--alloc") == 0)
        options.bytes = (uint64_t)parse_number(value, 0, true);
    else if (strcmp(name, "--kernel-us") == 0)
        options.kernel_us = (uint64_t)parse_number(value, 1, false);
    else if (strcmp(name, "--seconds") == 0)
        options.seconds = parse_number(value, 0, false);
    else if (strcmp(name, "--duty") == 0)
        options.duty = parse_number(value, 0.001, false);
    else if (strcmp(name, "--request-kernels") == 0)
        options.request_kernels = (uint64_t)parse_number(value, 1, false);
    else if (strcmp(name, "--seed") == 0)
        options.seed = (uint64_t)parse_number(value, 0, false);
    else if (strcmp(name, "--peak") == 0)
        options.peak_bytes = (uint64_t)parse_number(value, 1, true);
    else if (strcmp(name, "--peak-every") == 0)
        options.peak_every = parse_number(value, 0.001, false);
    else if (strcmp(name, "--peak-seconds") == 0)
        options.peak_seconds = parse_number(value, 0, false);
    else if (strcmp(name, "--save-seconds") == 0)
        options.save_seconds = parse_number(value, 0, false);
    else
        return false;
    return true;
}

void options_parse(char **words) {
    for (; *words; words++) {
        if (parse_flag(*words))
            continue;
        if (!words[1] || !parse_value(words[0], words[1]))
            usage(*words, "is not an option, or lacks its value");
        words++;
    }
    if (options.duty > 100)
        usage("--duty", "is a percentage; use 100 or less");
    if (options.peak_every > 0 && options.peak_bytes == 0)
        usage("--peak-every", "needs --peak");
    if (options.peak_bytes > 0 && !options.hold && !options.forever)
        usage("--peak", "begins after the result; add --hold or --forever");
    if (options.ignore_term && options.save_seconds >= 0)
        usage("--ignore-term", "contradicts --save-seconds; use one of them");
}
