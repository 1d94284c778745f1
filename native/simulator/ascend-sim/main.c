/* ascend-sim: sets up a simulated host, and acts on it as an administrator or a fault would. */
#include <stdio.h>
#include <string.h>

#include "dcmi.h"
#include "hardware_events.h"
#include "install.h"
#include "options.h"
#include "simulator/model/engine.h"
#include "simulator/model/reset.h"
#include "simulator/model/usage.h"
#include "simulator/model/vnpu.h"

/* Generated from the DCMI headers by the build. */
static const char *const dcmi_calls[] = {
#include "dcmi_calls.inc"
};

static int chip_option(const struct store *store) {
    return (int)option_number("--chip", 0, (long)store->state->chip_count - 1);
}

static void print_vnpus(const struct state *state, int chip) {
    const char *separator = "";
    for (struct device device = {chip, 0}; device.slot < VNPU_SLOTS; device.slot++) {
        const struct vnpu_template *template = template_of(state, device);
        if (!template)
            continue;
        printf("%s{\"id\":%u,\"template\":\"%s\",\"group\":", separator, device_number(device),
               template->name);
        uint32_t group = state->chips[chip].vnpus[device.slot].group;
        if (group == DCMI_VDEV_CHOOSE)
            printf("null}");
        else
            printf("%u}", group);
        separator = ",";
    }
}

static void status(struct store *store) {
    const struct state *state = store->state;
    printf("{\"model\":\"%s\",\"chips\":[", model_of(state)->name);
    for (int chip = 0; chip < (int)state->chip_count; chip++) {
        printf("%s\n{\"index\":%d,\"shareFlag\":%s,\"health\":%u,\"resets\":%u,\"booting\":%s,"
               "\"vnpus\":[",
               chip ? "," : "", chip, state->chips[chip].share_flag ? "true" : "false",
               state->chips[chip].health, state->chips[chip].resets,
               is_booting(state, chip) ? "true" : "false");
        print_vnpus(state, chip);
        printf("]}");
    }
    puts("\n]}");
}

static void exit_if_refused(struct vnpu_result result) {
    if (result.code != DCMI_OK)
        die("refused with %d: %s; see 'ascend-sim status'", result.code, result.reason);
}

static void create_vnpu(struct store *store) {
    struct vnpu_request request = {option_text("--template"), DCMI_VDEV_CHOOSE, DCMI_VDEV_CHOOSE};
    exit_if_refused(vnpu_create(store, chip_option(store), &request));
    printf("%u\n", request.id);
}

static void destroy_vnpu(struct store *store) {
    uint32_t id = (uint32_t)option_number("--id", 0, DCMI_VDEV_ALL);
    exit_if_refused(vnpu_destroy(store, chip_option(store), id));
}

static void set_if_given(const char *option, uint32_t *setting) {
    if (option_given(option))
        *setting = (uint32_t)option_number(option, 0, 1);
}

static void mode(struct store *store) {
    set_if_given("--multi-die-policy", &store->state->multi_die_policy);
    set_if_given("--vdevice-mode", &store->state->vdevice_mode);
    set_if_given("--work-mode", &store->state->work_mode);
    set_if_given("--old-kernel", &store->state->old_kernel);
    set_if_given("--missing-tools", &store->state->missing_tools);
    set_if_given("--stale-memory", &store->state->stale_memory);
    if (option_given("--vm"))
        store->state->vm =
            option_choice("--vm", (const char *const[]){"none", "undetected", "detected", NULL});
    if (option_given("--boot-ms"))
        set_boot_time(store->state, (uint32_t)option_number("--boot-ms", 0, 3600 * 1000));
}

static void super_pod(struct store *store) {
    if (!has_super_pods(store->state))
        die("a simulated %s cannot be in a super-pod; install A3 or 950",
            model_of(store->state)->name);
    store->state->super_pod = (struct super_pod){
        (uint32_t)option_number("--size", 0, 65535), (uint32_t)option_number("--id", 0, INT32_MAX),
        (uint32_t)option_number("--server-index", 0, 1023)};
}

static void mixing(struct store *store) {
    const char *name = option_text("--model");
    for (uint32_t model = 0; model < MIXINGS; model++) {
        if (strcmp(mixing_names[model], name) == 0) {
            store->state->mixing = model;
            return;
        }
    }
    die("--model is '%s'; use one-queue, interleaved or overlapping", name);
}

static struct injection *injection_option(struct store *store) {
    enum { CALLS = sizeof dcmi_calls / sizeof *dcmi_calls };
    _Static_assert((int)CALLS <= (int)MAX_INJECTIONS, "each call has a fault record");
    const char *name = option_text("--call");
    for (int i = 0; i < CALLS; i++) {
        if (strcmp(dcmi_calls[i], name) == 0) {
            strcpy(store->state->injections[i].call, dcmi_calls[i]);
            return &store->state->injections[i];
        }
    }
    die("--call is '%s'; name a function of DCMI, such as dcmi_create_vdevice", name);
}

static void fail(struct store *store) {
    struct injection *injection = injection_option(store);
    int32_t code = (int32_t)option_number("--code", INT32_MIN, 0);
    injection->times =
        option_given("--times") ? (uint32_t)option_number("--times", 0, INT32_MAX) : 1;
    injection->skip = option_given("--skip") ? (uint32_t)option_number("--skip", 0, INT32_MAX) : 0;
    injection->code = code;
    injection->fail_after_effect = option_given("--after-effect");
}

static void delay(struct store *store) {
    struct injection *injection = injection_option(store);
    injection->delay_ms = (uint32_t)option_number("--ms", 0, 3600 * 1000);
    injection->delay_after_effect = option_given("--after-effect");
}

static const struct command {
    const char *name, *synopsis;
    void (*run)(struct store *store);
} commands[] = {
    {"install",
     "--root DIR --chips COUNTxMODEL [--driver-version 25.5.0] [--board-id 0xID] [--logic-shift N]",
     install},
    {"status", "--root DIR", status},
    {"create-vnpu", "--root DIR --chip N --template NAME", create_vnpu},
    {"destroy-vnpu", "--root DIR --chip N --id ID", destroy_vnpu},
    {"health",
     "--root DIR --chip N --level 0..3 [--code 0xFAULT] [--no-event] [--one-off] [--persistent]",
     set_health},
    {"link",
     "--root DIR --chip N --kind hccs|roce|ub --state up|degraded|down [--mb-per-second N] "
     "[--no-event] [--persistent]",
     set_link},
    {"count", "--root DIR --chip N --counter NAME --add N", add_to_counter},
    {"super-pod", "--root DIR --id N --size N --server-index N", super_pod},
    {"reboot", "--root DIR [--keep-vnpus]", reboot_host},
    {"mode",
     "--root DIR [--multi-die-policy 0|1] [--vdevice-mode 0|1] [--work-mode 0|1] [--vm "
     "none|undetected|detected] [--old-kernel 0|1] [--missing-tools 0|1] [--boot-ms N] "
     "[--stale-memory 0|1]",
     mode},
    {"mixing", "--root DIR --model one-queue|interleaved|overlapping", mixing},
    {"fail", "--root DIR --call NAME --code CODE [--skip N] [--times N] [--after-effect]", fail},
    {"delay", "--root DIR --call NAME --ms N [--after-effect]", delay},
    {0},
};

static void run(const struct command *command) {
    static struct store store;
    const char *root = option_text("--root");
    if (!*root || strlen(root) >= sizeof store.root / 2)
        die("--root is empty or too long; name a folder");
    strcpy(store.root, root);
    /* The lock ends with the program. */
    if (command->run != install && !store_lock(&store))
        die("%s is not a simulated host of this version; run 'ascend-sim install' first", root);
    command->run(&store);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(command->name, name) == 0) {
            options_parse(name, command->synopsis, argc - 2, argv + 2);
            run(command);
            return 0;
        }
    }
    bool asked = strcmp(name, "--help") == 0;
    for (const struct command *command = commands; command->name; command++)
        fprintf(asked ? stdout : stderr, "usage: ascend-sim %s %s\n", command->name,
                command->synopsis);
    return asked ? 0 : 2;
}
