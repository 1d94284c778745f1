#include "namespaces.h"

#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "simulator/model/usage.h"

static int watch = -1;
static bool ended[MAX_CHIPS];

static bool holds_whole(const struct process *process, int chip) {
    return process->live && process->container && process->holds[chip].held &&
           process->holds[chip].slot == WHOLE_CHIP;
}

static void print_heading(FILE *file, int id, uint32_t pid, int chips) {
    fprintf(file,
            "ns_id %d identify 0 root_tgid %u dev_num %d namespace 0000000000000000, udev "
            "list:\nlogic_devid udevid\n",
            id, pid, chips);
}

static void print_records(FILE *file, const struct store *store) {
    enum { FIRST_PRIVILEGED_ID = 128 };
    const struct state *state = store->state;
    int id = 0;
    for (const struct process *process = state->processes;
         process < state->processes + MAX_PROCESSES; process++) {
        int count = 0;
        for (int chip = 0; chip < MAX_CHIPS; chip++)
            count += holds_whole(process, chip);
        if (count == 0)
            continue;
        print_heading(file, id++ % FIRST_PRIVILEGED_ID, (uint32_t)store_pid_of(store, process),
                      count);
        for (int chip = 0, logic_id = 0; chip < MAX_CHIPS; chip++)
            if (holds_whole(process, chip))
                fprintf(file, "%8d %8d\n", logic_id++, chip);
        fputs("\n\n", file);
    }
    print_heading(file, FIRST_PRIVILEGED_ID, 1, (int)state->chip_count);
    for (int chip = 0; chip < (int)state->chip_count; chip++)
        fprintf(file, "%8d %8d\n", host_logic_id(state, chip), chip);
    fputs("\n\n", file);
}

static bool in_a_container(const struct state *state, int chip) {
    return usage_of(state, (struct device){chip, WHOLE_CHIP}, 0).container;
}

static void publish_and_watch(const struct store *store) {
    char path[PATH_MAX];
    FILE *file = fopen(path_under(path, store->root, NAMESPACE_FILE), "we");
    if (!file)
        return;
    print_records(file, store);
    fclose(file);
    for (int chip = 0; chip < MAX_CHIPS; chip++)
        ended[chip] = !in_a_container(store->state, chip);
    if (watch < 0)
        watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(watch, path, IN_ACCESS);
}

static void drop_records_if_read(struct state *state) {
    struct inotify_event event;
    if (watch < 0 || read(watch, &event, sizeof event) <= 0)
        return;
    close(watch);
    watch = -1;
    for (int chip = 0; chip < MAX_CHIPS; chip++)
        if (ended[chip] && !in_a_container(state, chip))
            state->chips[chip].in_a_record = 0;
}

bool namespace_names_chip(const struct store *store, int chip) {
    struct state *state = store->state;
    drop_records_if_read(state);
    bool named =
        in_a_container(state, chip) || (!state->old_kernel && state->chips[chip].in_a_record);
    if (named)
        publish_and_watch(store);
    return named;
}
