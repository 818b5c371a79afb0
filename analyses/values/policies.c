/* The built-in policies for keeping paths apart. */
#include <phial/ranges.h>
#include <phial/value_sets.h>

static bool changes_an_answer(const ph_meeting *meeting, const ph_difference *difference)
{
    /* Telling the iterations of a loop apart never ends, so it is the first thing to give up. */
    return difference->is_demanded && !(meeting->is_over_budget && difference->is_loop_carried) &&
           ph_items_differ(difference->first, difference->second);
}

/* One path through each block, as in ordinary dataflow analysis. */
static bool never(const ph_meeting *meeting)
{
    return false;
}

/* Paths stay apart only if they differ in a client's state or in a value that is asked for, as in ESP. */
static bool by_values(const ph_meeting *meeting)
{
    ph_each(difference, meeting) {
        if (changes_an_answer(meeting, difference))
            return true;
    }
    return meeting->states_differ;
}

/* Their union would take in numbers that neither has. */
static bool leave_a_gap(const ph_possible *a, const ph_possible *b)
{
    bool are_ranges = a->is_open && b->is_open && ph_is_integral(a->kind);
    return are_ranges &&
           ((a->high < b->low && a->high + 1 < b->low) || (b->high < a->low && b->high + 1 < a->low));
}

/* Paths also stay apart if merging would forget how two values that are tested later go together. A branch
 * that bears on nothing else leaves just one difference, and so costs no path. */
static bool by_tests(const ph_meeting *meeting)
{
    uint32_t lost = 0;
    ph_each(difference, meeting) {
        bool is_count = difference->is_loop_carried && difference->first->kind != PH_KIND_REFERENCE;
        lost += is_count ? 0 : 1 + leave_a_gap(difference->first, difference->second);
    }
    return by_values(meeting) || (lost > 1 && !meeting->is_over_budget);
}

/* The most that paths can win within the budgets. */
static bool always(const ph_meeting *meeting)
{
    return !meeting->is_over_budget || by_values(meeting);
}

const char *const ph_path_policy_names[] = {"none", "values", "tests", "all", NULL};

const ph_path_policy *ph_path_policy_named(const char *name)
{
    static const ph_path_policy policies[] = {
        {"none", never}, {"values", by_values}, {"tests", by_tests}, {"all", always}};
    for (size_t i = 0; i < PH_COUNT(policies); i++)
        if (strcmp(policies[i].name, name) == 0)
            return &policies[i];
    return NULL;
}
