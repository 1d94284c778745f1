/* hccn_tool -i CHIP -ip -g: the query from which multi-node jobs learn a chip's address. */
#include <stdio.h>
#include <string.h>

#include "caller.h"

static bool print_setting(FILE *settings, const char *key, const char *chip, const char *label) {
    char line[128], prefix[64];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, "%s_%.8s=", key, chip);
    rewind(settings);
    while (fgets(line, sizeof line, settings))
        if (strncmp(line, prefix, length) == 0)
            return printf("%s:%s", label, line + length) > 0;
    return false;
}

int main(int argc, char **argv) {
    if (argc != 5 || strcmp(argv[1], "-i") || strcmp(argv[3], "-ip") || strcmp(argv[4], "-g")) {
        fputs("the simulated hccn_tool knows only 'hccn_tool -i CHIP -ip -g'\n", stderr);
        return 2;
    }
    if (caller_lock())
        caller_unlock();
    char path[PATH_MAX];
    FILE *settings = fopen(path_under(path, caller.store.root, "etc/hccn.conf"), "r");
    if (!settings) {
        perror(path);
        return 1;
    }
    bool found = print_setting(settings, "address", argv[2], "ipaddr") &&
                 print_setting(settings, "netmask", argv[2], "netmask");
    fclose(settings);
    if (!found)
        fprintf(stderr, "%s has no address for chip %s; give a physical id\n", path, argv[2]);
    return !found;
}
