/* What happens when a query runs out of steps: it is tried again with less ambition.
 *
 * Fewer paths come first, since they cost most and seldom decide an answer. Then it looks less far into other
 * methods, and only then does it give up a precision. The budgets step down through powers of four, so a
 * query with a larger one ends up trying what one with a smaller would.
 */
#include "program/program.h"

/* The greatest power of four below a number, or 0. */
static uint32_t next_lower(uint32_t budget)
{
    uint32_t lower = budget > 1;
    while (lower && lower * 4 < budget)
        lower *= 4;
    return lower;
}

static bool economize(ph_query *q)
{
    if (q->precision != PH_BY_FLOW && q->most_paths > 1)
        q->most_paths = next_lower(q->most_paths);
    else if (q->precision == PH_BY_PROGRAM && q->most_depth > 1)
        q->most_depth = next_lower(q->most_depth);
    else
        return false;
    return true;
}

ph_query *ph_cheaper_query(ph_query *q)
{
    ph_query fresh = {0};
    memcpy(&fresh, q, offsetof(ph_query, steps_left));
    fresh.members = (ph_member_view){q->members.reader, q->members.arena, q->members.reflected};
    if (!q->cheaper && economize(&fresh))
        q->cheaper = ph_copy(q->arena, &fresh, sizeof fresh);
    return q->cheaper;
}

ph_walk *ph_walk_within_budget(const ph_query *settings, ph_walk_planner *plan, void *user,
                               const char **spent)
{
    for (int precision = (int)settings->precision; precision >= (int)PH_BY_FLOW; precision--) {
        ph_query cheaper = *settings;
        cheaper.precision = (ph_precision)precision;
        cheaper.steps_left = cheaper.most_steps;
        cheaper.whole = precision == PH_BY_PROGRAM ? cheaper.whole : NULL;
        do {
            ph_walk *w = plan(ph_copy(settings->arena, &cheaper, sizeof cheaper), user);
            if (cheaper.whole ? ph_run_from_callers(w) : ph_run_walk(w, NULL, 0))
                return w;
            *spent = "steps";
        } while (economize(&cheaper));
    }
    return NULL;
}
