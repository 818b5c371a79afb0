/* The value analysis as a client of the path engine. It needs no state of its own, since it only reads what
 * the paths know: at some instructions, or of every value. */
#include "walk.h"

/* ---- Answering questions ---- */

static void answer(ph_path_solver *s, ph_fact state, ph_value at)
{
    ph_walk *w = ph_walk_of(s);
    ph_question *question = ph_map_get(&w->questions, at, 0);
    const ph_possible **sets = ph_current_all(w, question->values, question->count);
    for (uint32_t i = 0; i < question->count; i++)
        if (ph_is_impossible(sets[i]))
            return;
    w->before_release = w->now.contents;
    ph_export(w, sets, question->count, w->destination);
    ph_push(w->q->arena, &question->scenarios,
            (ph_scenario){sets, question->count, w->now.decisions, w->now.merged_by});
    if (w->figure)
        ph_draw_answer(w, question, sets);
}

static void forget_answers(ph_path_solver *s, ph_block b)
{
    ph_walk *w = ph_walk_of(s);
    ph_each_of(v, ph_successors(&w->slice.visited, b)) {
        ph_question *question = ph_map_get(&w->questions, v, 0);
        if (question)
            question->scenarios.count = 0;
    }
}

/* ---- Observing all values ---- */

static ph_fact observe(ph_path_solver *s, ph_fact state, ph_value v)
{
    ph_walk *w = ph_walk_of(s);
    if (ph_kind_of(w->ir, v) != PH_KIND_VOID)
        w->observed[v] =
            w->observed[v] ? ph_either(w->q, w->observed[v], ph_current(w, v)) : ph_current(w, v);
    return state;
}

static void forget_observations(ph_path_solver *s, ph_block b)
{
    PH_EACH_BETWEEN(v, s->ir->blocks[b].first_phi, s->ir->blocks[b + 1].first_phi)
        ph_walk_of(s)->observed[v] = NULL;
}

ph_walk *ph_plan_walk(ph_query *q, const ph_ir *ir, ph_question *questions, uint32_t count)
{
    static const ph_path_problem answering = {.before = answer, .on_pass = forget_answers};
    static const ph_path_problem observing = {.transfer = observe, .on_pass = forget_observations};
    ph_walk *w = ph_new_walk(q, ir, questions ? &answering : &observing, questions, count);
    if (!questions)
        w->observed = ph_new(q->arena, const ph_possible *, ir->value_count);
    return w;
}
