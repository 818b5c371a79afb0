/* Asking about another method. Each question has a budget of its own, so one that is hopeless costs only
 * its own answer. */
#include "program.h"

#include <pthread.h>

/* The part of the whole budget that one value may take. One that only decides branches also looks less deep.
 */
enum { SHARE_FOR_ANSWERS = 40, SHARE_FOR_TESTS = 1000, DEPTH_FOR_TESTS = 4 };

bool ph_is_worth_tracing(const ph_walk *w, ph_value v, const ph_type *type)
{
    ph_interest interest = ph_interest_in(&w->slice, v);
    return interest == PH_DEMANDED ||
           (interest && (type->kind != PH_KIND_REFERENCE || ph_is_final_type(w->q, type)));
}

ph_budget ph_budget_for(const ph_walk *w, ph_value v)
{
    ph_budget most = {w->depth, PH_MIN(w->q->steps_left / 2, w->q->most_steps / SHARE_FOR_ANSWERS)};
    if (ph_interest_in(&w->slice, v) == PH_DEMANDED)
        return most;
    return (ph_budget){PH_MIN(most.depth, DEPTH_FOR_TESTS),
                       PH_MIN(most.steps, w->q->most_steps / SHARE_FOR_TESTS)};
}

const ph_possible *ph_past_budget(ph_query *q, const ph_possible *unknown, ph_budget budget)
{
    ph_possible blamed = *unknown;
    blamed.loss.is_past_budget = budget.steps <= 0;
    return ph_keep(q, blamed);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth counts down
bool ph_run_subquery(ph_query *q, ph_subquery *subquery, ph_budget *budget)
{
    if (!budget->depth || budget->steps <= 0)
        return false;
    if (!subquery->questions.count)
        return true;
    bool is_for_an_answer = budget->steps > q->most_steps / SHARE_FOR_TESTS;
    int64_t withheld = q->steps_left - budget->steps;
    q->steps_left = budget->steps;
    ph_walk *w = ph_plan_walk(q, subquery->ir, subquery->questions.items, subquery->questions.count);
    w->depth = budget->depth - 1;
    w->destination = subquery->destination;
    w->is_remote = true;
    bool is_done = subquery->entries.count ? ph_run_walk(w, subquery->entries.items, subquery->entries.count)
                                           : ph_run_from_callers(w);
    budget->steps = q->steps_left;
    q->steps_left += withheld;
    if (!is_done && is_for_an_answer && q->has_run_out)
        *q->has_run_out = true;
    return is_done;
}

const ph_possible *ph_ask_for_values(ph_query *q, ph_subquery *subquery, ph_budget *budget,
                                     const ph_type *type, const char **merged_by)
{
    if (!ph_run_subquery(q, subquery, budget))
        return NULL;
    ph_union all = ph_begin_union(q, type->kind);
    ph_each(question, &subquery->questions)
        ph_each(scenario, &question->scenarios) {
            ph_unite(&all, ph_through_line(q, ph_as_stored(q, scenario->items[0], type), subquery->ir->method,
                                           ph_line_of(subquery->ir, question->at)));
            if (!*merged_by && scenario->items[0]->count > 1)
                *merged_by = scenario->merged_by;
        }
    return ph_end_union(&all);
}

/* The slices of one IR, by all else that they depend on. Any thread may add one. */
typedef struct slices {
    pthread_mutex_t lock;
    ph_dictionary by_questions;
} slices;

static const void *derive_slices(ph_reader *reader, const void *ir)
{
    return ph_copy(&reader->arena, &(slices){PTHREAD_MUTEX_INITIALIZER}, sizeof(slices));
}

ph_slice ph_recall_slice(ph_query *q, const ph_ir *ir, const ph_question *questions, uint32_t count)
{
    ph_reader *reader = q->members.reader;
    if (!q->whole || !questions || ph_cached_ir(reader, ir->method) != ir)
        return ph_slice_for(q, ir, questions, count);
    ph_text key = {q->arena};
    ph_put_char(&key, (char)q->precision);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t head[] = {questions[i].at, questions[i].count};
        ph_put_bytes(&key, (const char *)head, sizeof head);
        ph_put_bytes(&key, (const char *)questions[i].values, questions[i].count * sizeof(ph_value));
    }
    slices *made = (slices *)ph_cached(reader, derive_slices, ir);
    pthread_mutex_lock(&made->lock);
    const ph_slice *known = ph_dictionary_get(&made->by_questions, ph_text_string(&key));
    ph_slice slice = known ? *known : ph_slice_for(q, ir, questions, count);
    if (known) {
        ph_charge_for_slice(q, known);
    } else if (!ph_is_exhausted(q)) {
        slice = ph_copy_of_slice(&slice, &reader->arena);
        ph_string kept = {ph_copy(&reader->arena, key.chars, key.length), key.length};
        *ph_dictionary_slot(&reader->arena, &made->by_questions, kept) =
            ph_copy(&reader->arena, &slice, sizeof slice);
    }
    pthread_mutex_unlock(&made->lock);
    return slice;
}
