/* Asking about another method. Each question has an allowance of its own, so one that is hopeless costs only
 * its own answer. */
#include "program.h"

/* The part of the whole budget that one value may take. One that only decides branches also looks less deep.
 */
enum { SHARE_FOR_ANSWERS = 40, SHARE_FOR_TESTS = 1000, DEPTH_FOR_TESTS = 4 };

bool ph_is_worth_tracing(const ph_walk *w, ph_value v, const ph_type *type)
{
    ph_interest interest = ph_interest_in(&w->slice, v);
    return interest == PH_DEMANDED ||
           (interest && (type->kind != PH_KIND_REFERENCE || ph_is_final_type(w->q, type)));
}

ph_allowance ph_allowance_for(const ph_walk *w, ph_value v)
{
    ph_allowance most = {w->depth, PH_MIN(w->q->steps_left / 2, w->q->most_steps / SHARE_FOR_ANSWERS)};
    if (ph_interest_in(&w->slice, v) == PH_DEMANDED)
        return most;
    return (ph_allowance){PH_MIN(most.depth, DEPTH_FOR_TESTS),
                          PH_MIN(most.steps, w->q->most_steps / SHARE_FOR_TESTS)};
}

// NOLINTNEXTLINE(misc-no-recursion): the depth counts down
bool ph_make_excursion(ph_inquiry *q, ph_excursion *excursion, ph_allowance *allowance)
{
    if (!allowance->depth || allowance->steps <= 0)
        return false;
    if (!excursion->questions.count)
        return true;
    int64_t withheld = q->steps_left - allowance->steps;
    q->steps_left = allowance->steps;
    ph_walk *w = ph_plan_walk(q, excursion->ir, excursion->questions.items, excursion->questions.count);
    w->depth = allowance->depth - 1;
    w->destination = excursion->destination;
    w->is_remote = true;
    bool is_done = excursion->entries.count
                       ? ph_run_walk(w, excursion->entries.items, excursion->entries.count)
                       : ph_run_from_callers(w);
    allowance->steps = q->steps_left;
    q->steps_left += withheld;
    return is_done;
}

const ph_possible *ph_first_values(ph_inquiry *q, const ph_excursion *excursion, const ph_type *type)
{
    ph_union all = ph_begin_union(q, type->kind);
    ph_each(question, &excursion->questions)
        ph_each(scenario, &question->scenarios)
            ph_unite(&all, ph_through_line(q, ph_as_stored(q, scenario->items[0], type),
                                           excursion->ir->method, ph_line_of(excursion->ir, question->at)));
    return ph_end_union(&all);
}

const char *ph_merged_by(const ph_excursion *excursion)
{
    ph_each(question, &excursion->questions)
        ph_each(scenario, &question->scenarios)
            if (scenario->merged_by && scenario->items[0]->count > 1)
                return scenario->merged_by;
    return NULL;
}

const ph_ir *ph_body_of(ph_inquiry *q, const ph_method *method)
{
    void **body = ph_map_slot(&q->library->arena, &q->library->bodies, (uintptr_t)method, 0);
    if (!*body && method->code_offset)
        *body = (void *)ph_build_ir(q->library->code.workspace, method, NULL, NULL);
    return *body;
}
