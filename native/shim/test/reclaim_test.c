/* An owner gets its memory back from borrowers, with no plugin. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lent_chip.h"

TEST(an_owner_reclaims_only_the_loan_that_it_needs_and_marks_it_as_the_sample_shows) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *first = loan_of(8), *second = loan_of(4);
    list_loans(ENDLESS_GRACE, 0);
    struct worker victim = borrower_in(first, 8), survivor = borrower_in(second, 3);
    CHECK_EQ(allocate(owner, 16 * GIB), 0);
    CHECK(!is_marked(1));
    uint64_t start = clock_now();
    CHECK_EQ(allocate(owner, 8 * GIB), 0);
    CHECK_EQ(end_of(victim.pid), -SIGTERM);
    CHECK(!is_marked(2) && allocate(survivor, GIB) == 0);
    CHECK_EQ(strlen(worker_log(owner)), 0);

    uint64_t expected[3], at;
    read_hex_sample("slot-v2-lending", (unsigned char *)expected);
    const char *file = read_file(slot_file(0, 0), NULL);
    CHECK(memcmp(file + 4096, &expected[0], 8) == 0 && memcmp(file + 4624, &expected[1], 8) == 0);
    memcpy(&at, file + 4632, sizeof at);
    CHECK(at >= start && at <= clock_now());
}

TEST(the_reserve_of_an_owners_new_process_is_reclaimed_too) {
    struct worker owner = worker_on_device_0(owner_of(20));
    const char *loan = loan_of(8), *late = share_of(0, GIB, 128 * MIB);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 8);
    CHECK_EQ(allocate(owner, 20 * GIB), 0);
    worker_on_device_0(tenant("0", late));
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
}

TEST(two_owners_that_each_fit_beside_a_loan_reclaim_it_together) {
    struct worker one = worker_on_device_0(owner_of(14)), other = worker_on_device_0(owner_of(14));
    const char *loan = loan_of(10);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 10);
    send_allocation(one, 14);
    send_allocation(other, 14);
    CHECK(worker_receive(one) == 0 && worker_receive(other) == 0);
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
}

TEST(memory_that_an_owner_has_freed_or_died_with_reclaims_nothing) {
    struct environment container = owner_of(28);
    struct worker dead = worker_on_device_0(container), owner = worker_on_device_0(container);
    void **address = SCRATCH(void *);
    MUST(owner, "aclrtMallocAlign32", address, 28 * GIB);
    MUST(owner, "aclrtFree", *address);
    CHECK_EQ(allocate(dead, 28 * GIB), 0);
    MUST(dead, "fork_an_idler");
    worker_kill(dead);
    const char *loan = loan_of(20);
    list_loans(ENDLESS_GRACE, 0);
    borrower_in(loan, 20);
    struct worker restarted = worker_on_device_0(container);
    CHECK(allocate(restarted, 8 * GIB) == 0 && !is_marked(1));
}

TEST(an_owner_that_reclaims_from_a_stopped_borrower_says_so_once_and_holds_no_lock) {
    struct environment container = owner_of(28);
    struct worker owner = worker_on_device_0(container);
    const char *loan = loan_of(8);
    list_loans(0, 0);
    struct worker borrower = borrower_in(loan, 8);
    CHECK(kill(borrower.pid, SIGSTOP) == 0 && waitpid(borrower.pid, NULL, WUNTRACED) > 0);
    char *name = strcpy(scratch(32), "aclrtMallocAlign32");
    MUST(owner, "in_background", name, OWN_WORD, 24 * GIB);
    while (!strstr(worker_log(owner), "has not returned within its grace period"))
        poll(NULL, 0, 20);
    for (int i = 0; i < 20; i++, poll(NULL, 0, 5))
        CHECK_EQ(free_memory(owner), 4 * GIB); /* which takes the process lock */
    struct worker sibling = worker_in(container);
    CHECK_EQ(
        CALL(sibling, "aclrtGetDeviceInfo", 0, DEVICE_ATTRIBUTE_TOTAL_MEMORY, SCRATCH(int64_t)),
        0); /* and this the account's */
    SEND(owner, "join_background");
    CHECK(!has_answered(owner));
    worker_kill(borrower);
    CHECK_EQ(worker_receive(owner), 0);
    CHECK_EQ(occurrences(worker_log(owner), "\n"), 1);
}

TEST(an_owner_reclaims_further_loans_if_the_chip_has_less_than_the_charges_say) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *first = loan_of(2), *second = loan_of(2), *third = loan_of(2);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrowers[] = {borrower_in(first, 2), borrower_in(second, 2),
                                 borrower_in(third, 2)};
    unlimited_process(4);
    CHECK_EQ(allocate(owner, 22 * GIB), 0);
    CHECK(end_of(borrowers[0].pid) == -SIGTERM && end_of(borrowers[1].pid) == -SIGTERM);
    CHECK(!is_marked(3));
}

TEST(an_owner_waits_for_reclaimed_memory_that_the_driver_frees_late) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    struct worker borrower = borrower_in(loan, 1), driver = unlimited_process(7);
    send_allocation(owner, 28);
    CHECK_EQ(end_of(borrower.pid), -SIGTERM);
    CHECK_EQ(unlink("slots0/loans"), 0);
    CHECK_EQ(poll(&(struct pollfd){.fd = owner.from, .events = POLLIN}, 1, 200), 0);
    worker_kill(driver);
    CHECK_EQ(worker_receive(owner), 0);
}

TEST(an_owner_waits_for_the_memory_of_a_borrower_that_has_ended_long_after_its_reclaim) {
    struct worker owner = worker_on_device_0(owner_of(28)), driver = unlimited_process(8);
    loan_of(8);
    list_loans(0, 1U << 1);
    uint64_t mark[] = {FIRST_LOAN_ID + 1, 1};
    CHECK_EQ(pwrite(open(slot_file(0, 1), O_WRONLY), mark, sizeof mark, 4624), sizeof mark);
    send_allocation(owner, 28);
    CHECK_EQ(poll(&(struct pollfd){.fd = owner.from, .events = POLLIN}, 1, 200), 0);
    worker_kill(driver);
    CHECK_EQ(worker_receive(owner), 0);
}

TEST(an_owner_that_was_stopped_during_a_reclaim_tries_again_before_it_gives_up) {
    enum { LONGER_THAN_ITS_PATIENCE_MS = 5100 };
    struct worker owner = worker_on_device_0(owner_of(28)), other = unlimited_process(7);
    const char *loan = loan_of(1);
    list_loans(0, 0);
    struct worker borrower = borrower_in(loan, 1);
    CHECK(kill(borrower.pid, SIGSTOP) == 0 && waitpid(borrower.pid, NULL, WUNTRACED) > 0);
    send_allocation(owner, 27);
    await_mark(1);
    CHECK(kill(owner.pid, SIGSTOP) == 0 && waitpid(owner.pid, NULL, WUNTRACED) > 0);
    worker_kill(borrower);
    worker_kill(other);
    CHECK_EQ(unlink("slots0/loans"), 0);
    poll(NULL, 0, LONGER_THAN_ITS_PATIENCE_MS);
    CHECK_EQ(kill(owner.pid, SIGCONT), 0);
    CHECK_EQ(worker_receive(owner), 0);
}

TEST(an_owner_gives_up_when_nothing_is_left_to_reclaim) {
    struct worker owner = worker_on_device_0(owner_of(28));
    unlimited_process(8);
    CHECK_EQ(allocate(owner, 28 * GIB), CANN_NO_MEMORY);
    loan_of(1);
    list_loans(0, 0);
    CHECK_EQ(allocate(owner, 27 * GIB), CANN_NO_MEMORY);
    CHECK(is_marked(1));
    CHECK_EQ(free_memory(owner), 28 * GIB);
}

TEST(an_owner_gives_up_although_each_recalled_loan_is_replaced) {
    struct worker owner = worker_on_device_0(owner_of(28));
    unlimited_process(8);
    loan_of(1);
    list_loans(0, 0);
    send_allocation(owner, 27);
    await_mark(1);
    for (int id = 1; !has_answered(owner); id++, poll(NULL, 0, 100)) {
        write_file("loans", text("version=1\nmemory=%" PRId64 "\ngraceSeconds=0\n"
                                 "loan=1 %d 1024 0\nend\n",
                                 28 * GIB, id));
        CHECK_EQ(rename("loans", "slots0/loans"), 0);
    }
    CHECK_EQ(worker_receive(owner), CANN_NO_MEMORY);
}

TEST(a_damaged_list_reclaims_every_loan_and_fails_no_owner) {
    struct worker owner = worker_on_device_0(owner_of(28));
    const char *loan = loan_of(8);
    list_loans(1, 0);
    struct worker borrower = borrower_in(loan, 8);
    CALL(borrower, "signal", SIGTERM, SIG_IGN);
    write_file("slots0/loans", "version=1\nloan=");
    CHECK_EQ(allocate(owner, 28 * GIB), 0);
    CHECK_EQ(end_of(borrower.pid), -SIGKILL);
    CHECK_EQ(occurrences(worker_log(owner), "loans is truncated"), 1);
}

TEST(exported_memory_reclaims_no_loan_that_fits_however_many_processes_import_it) {
    struct environment container = owner_of(28);
    struct worker exporter = worker_on_device_0(container),
                  importers[] = {worker_on_device_0(container), worker_on_device_0(container)};
    const char *loan = loan_of(8);
    list_loans(ENDLESS_GRACE, 0);
    borrower_in(loan, 8);
    struct acl_physical_props *props = SCRATCH(struct acl_physical_props);
    *props = (struct acl_physical_props){.side = SIDE_DEVICE, .kind = 4};
    uint64_t *handle = SCRATCH(uint64_t), *shared = SCRATCH(uint64_t);
    MUST(exporter, "aclrtMallocPhysical", handle, 16 * GIB, props);
    MUST(exporter, "aclrtMemExportToShareableHandle", *handle, 0, 0, shared);
    for (size_t i = 0; i < COUNT(importers); i++) {
        MUST(importers[i], "aclrtMemImportFromShareableHandle", *shared, 0, handle);
        CHECK(allocate(importers[i], GIB) == 0 && !is_marked(1));
    }
    worker_kill(exporter);
    for (size_t i = 0; i < COUNT(importers); i++)
        CHECK(allocate(importers[i], GIB) == 0 && !is_marked(1));
}
