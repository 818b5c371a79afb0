/* Answering a client's questions within the budget. */
#include "program/program.h"

typedef struct request {
    const ph_ir *ir;
    ph_question *questions;
    uint32_t count;
} request;

static ph_walk *plan(ph_query *q, void *user)
{
    const request *r = user;
    return ph_plan_walk(q, r->ir, r->questions, r->count);
}

void ph_spell_out_answer(ph_query *q, const ph_ir *ir, ph_question *question)
{
    q->focus = (ph_point){ir, question->at};
    ph_each(scenario, &question->scenarios) {
        const ph_possible **sets = ph_new(q->arena, const ph_possible *, scenario->count);
        for (uint32_t i = 0; i < scenario->count; i++)
            sets[i] = ph_spelled_out(q, scenario->items[i]);
        scenario->items = sets;
    }
}

static void answer_with_anything(ph_query q, const ph_ir *ir, ph_question *question)
{
    const ph_possible **sets = ph_new(q.arena, const ph_possible *, question->count);
    for (uint32_t i = 0; i < question->count; i++)
        sets[i] = ph_anything(&q, ph_kind_of(ir, question->values[i]),
                              (ph_loss){PH_LOST_TO_BUDGET, .at = {ir, question->at}});
    question->scenarios.count = 0;
    ph_push(q.arena, &question->scenarios, (ph_scenario){sets, question->count});
}

const char *ph_answer_questions(const ph_query *settings, const ph_ir *ir, ph_question *questions,
                                uint32_t count)
{
    const char *spent = NULL;
    const ph_walk *w =
        count ? ph_walk_within_budget(settings, plan, &(request){ir, questions, count}, &spent) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (w)
            ph_spell_out_answer(w->q, w->ir, &questions[i]);
        else
            answer_with_anything(*settings, ir, &questions[i]);
    }
    return spent;
}

const ph_values *ph_find_values(const ph_query *settings, const ph_ir *ir)
{
    const char *spent;
    ph_walk *w = ph_walk_within_budget(settings, plan, &(request){ir}, &spent);
    ph_query q = w ? *w->q : *settings;
    const ph_possible **sets = w ? w->observed : ph_new(q.arena, const ph_possible *, ir->value_count);
    ph_each_value(v, ir) {
        q.focus = (ph_point){ir, v};
        if (ph_has(ir, v, PH_IS_CONSTANT))
            sets[v] = ph_just_constant(&q, ph_constant_of(ir, v));
        else if (!sets[v])
            sets[v] = w ? ph_nothing(ph_kind_of(ir, v))
                        : ph_anything(&q, ph_kind_of(ir, v), ph_loss_here(&q, PH_LOST_TO_BUDGET));
    }
    return ph_copy(q.arena, &(ph_values){w, sets}, sizeof(ph_values));
}

const ph_possible *ph_possible_of(const ph_values *values, ph_value v)
{
    return values->of[v];
}

bool ph_may_take(const ph_values *values, ph_edge e)
{
    const ph_walk *w = values->walk;
    if (!w || e != ph_way_out(w->ir, w->ir->edges[e].from))
        return !w || w->on_edge[e].count;
    ph_each_in_edge(in, w->ir, w->ir->edges[e].from)
        if (w->on_edge[in].count)
            return true;
    return w->ir->edges[e].from == PH_ENTRY;
}
