#include "lent_chip.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static int slots_taken;
static int64_t loan_bytes[CHIP_SLOTS];

static const char *next_share(const char *policy, int cores, int gib) {
    if (slots_taken++ == 0)
        sharing_host();
    return share_with((struct share_spec){0, gib * GIB, 0, policy, cores, MAX_PROCESSES});
}

struct environment owner_of(int gib) {
    return tenant("0", next_share("elastic", 30, gib));
}

const char *loan_of(int gib) {
    int slot = slots_taken;
    const char *share = next_share("best-effort", 0, gib);
    add_to_quota(share, text("loan=%d", FIRST_LOAN_ID + slot));
    loan_bytes[slot] = gib * GIB;
    return share;
}

void list_loans(int grace_seconds, uint32_t recalled) {
    const char *list =
        text("version=1\nmemory=%" PRId64 "\ngraceSeconds=%d\n", 28 * GIB, grace_seconds);
    for (int slot = 0; slot < CHIP_SLOTS; slot++)
        if (loan_bytes[slot])
            list = text("%sloan=%d %d %" PRId64 " %u\n", list, slot, FIRST_LOAN_ID + slot,
                        loan_bytes[slot], recalled >> slot & 1);
    write_file("loans", text("%send\n", list));
    CHECK_EQ(rename("loans", "slots0/loans"), 0);
}

static struct worker holding(struct environment container, int gib) {
    struct worker worker = worker_on_device_0(container);
    CHECK_EQ(allocate(worker, gib * GIB), 0);
    return worker;
}

struct worker borrower_in(const char *loan, int gib) {
    return holding(tenant("0", loan), gib);
}

struct worker unlimited_process(int gib) {
    return holding(container_with("0"), gib);
}

bool is_marked(int slot) {
    bool marked = false;
    for (int writer = 0; writer < CHIP_SLOTS; writer++) {
        int64_t id;
        char *file = read_file(slot_file(0, writer), NULL);
        memcpy(&id, file + 4608 + 16 * slot, sizeof id);
        marked |= id == FIRST_LOAN_ID + slot;
        free(file);
    }
    return marked;
}

void await_mark(int slot) {
    while (!is_marked(slot))
        poll(NULL, 0, 2);
}

int end_of(pid_t pid) {
    int status;
    CHECK_EQ(waitpid(pid, &status, 0), pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

bool has_answered(struct worker worker) {
    return poll(&(struct pollfd){.fd = worker.from, .events = POLLIN}, 1, 0) > 0;
}

void send_allocation(struct worker worker, int gib) {
    SEND(worker, "aclrtMallocAlign32", SCRATCH(void *), gib * GIB, POLICY_HUGE_FIRST);
}
