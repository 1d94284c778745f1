/* The list of loans, and the choice of those that are recalled. */
#include "shim/loans.h"

#include "shares.h"

static const char *problem_with(const char *line) {
    const char *list = text("version=1\nmemory=9\ngraceSeconds=0\nloan=4 1 1 0\n%s\nend\n", line);
    const char *problem = loans_parse(list, strlen(list), &(struct loans){0});
    return problem ? problem : "none";
}

TEST(the_samples_of_a_loan_are_read) {
    struct loans loans;
    CHECK(!loans_parse(sample("loans-v1"), strlen(sample("loans-v1")), &loans));
    CHECK(loans.memory == 28 * GIB && loans.grace == 5 * SECOND && loans.count == 2);
    CHECK(loans.list[0].slot == 19 && loans.list[0].id == 8812 && loans.list[0].bytes == 4 * GIB);
    CHECK(loans.list[1].slot == 18 && loans.list[1].id == 8790 && loans.list[1].bytes == 8 * GIB);
    CHECK_EQ(loans.recalled_by_plugin, 1 << 18);
    struct quota quota;
    CHECK(!quota_parse(sample("quota-v1-loan"), strlen(sample("quota-v1-loan")), &quota));
    CHECK_EQ(quota.loan, 8812);
    CHECK(!quota_parse(sample("quota-v1"), strlen(sample("quota-v1")), &quota));
    CHECK_EQ(quota.loan, 0);
}

TEST(a_list_of_loans_may_have_unknown_keys_but_no_bad_values) {
    CHECK_HAS(problem_with("colour=blue"), "none");
    CHECK_HAS(problem_with("loan=0 9223372036854775807 1 1"), "none");
    CHECK_HAS(problem_with("memory=9"), "memory");
    const char *lines[] = {"",        "1 2 3",   "1 2 3 0 0", "20 2 3 0",
                           "4 2 3 0", "1 0 3 0", "1 2 3 2",   "1 2 -3 0"};
    for (size_t i = 0; i < COUNT(lines); i++)
        CHECK_HAS(problem_with(text("loan=%s", lines[i])), "invalid loan");
    for (size_t length = 0; length < strlen(sample("loans-v1")); length++)
        CHECK(loans_parse(sample("loans-v1"), length, &(struct loans){0}));
}

TEST(loans_are_recalled_in_order_but_none_that_is_not_needed) {
    enum { A = 1 << 7, B = 1 << 3, C = 1 << 5 };
    struct loans loans = {
        .memory = 20, .listed = A | B | C, .count = 3, .list = {{7, 1, 2}, {3, 2, 2}, {5, 3, 8}}};
    const struct {
        uint32_t recalled;
        uint64_t charges;
        uint32_t victims;
    } cases[] = {
        {0, 8, 0},
        {0, 9, A},
        {0, 12, A | B},
        {0, 13, C},
        {0, 17, A | C},
        {0, 20, A | B | C},
        {0, UINT64_MAX, A | B | C},
        {A, 10, 0},
        {A, 11, B},
        {C, 17, A},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        now_testing(text("case %zu", i));
        CHECK_EQ(loans_to_recall(&loans, cases[i].recalled, cases[i].charges), cases[i].victims);
    }
}
