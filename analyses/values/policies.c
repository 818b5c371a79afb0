/* The built-in policies for keeping paths apart. */
#include <phial/ranges.h>
#include <phial/value_sets.h>

static bool changes_an_answer(const ph_meeting *meeting, const ph_difference *difference)
{
    /* Telling the iterations of a loop apart never ends, so it is the first thing to give up. */
    return difference->is_demanded && !(meeting->is_over_budget && difference->is_loop_carried) &&
           ph_items_differ(difference->first, difference->second);
}

/* Paths stay apart only if they give different values to something that is asked for, as in ESP. */
static bool by_values(const ph_meeting *meeting)
{
    ph_each(difference, meeting) {
        if (changes_an_answer(meeting, difference))
            return true;
    }
    return false;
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

const ph_path_policy *ph_path_policy_named(const char *name)
{
    static const ph_path_policy policies[] = {{"tests", by_tests}, {"values", by_values}};
    for (size_t i = 0; i < PH_COUNT(policies); i++)
        if (strcmp(policies[i].name, name) == 0)
            return &policies[i];
    return NULL;
}
