/* Following a chain of calls down to a reflective one: what each call passes is the entry to the next method.
 */
#include "program.h"

ph_question ph_question_about(const ph_ir *ir, ph_value call, const ph_reflective_api *api, ph_arena *arena)
{
    ph_value *values = ph_new(arena, ph_value, ph_arg_count(ir, call));
    ph_question question = {call, values};
    for (uint32_t i = 0; api->operands[i]; i++)
        if (ph_operand_matters(api->operands[i]))
            values[question.count++] = ph_arg(ir, call, i);
    return question;
}

static bool passes_arguments_on(const ph_walk *w)
{
    for (ph_value v = 1; v <= ph_parameter_count(w->ir); v++)
        if (ph_op(w->ir, v) == PH_PARAMETER && ph_interest_in(&w->slice, v) == PH_DEMANDED)
            return true;
    return false;
}

/* ---- One step ---- */

static ph_question question_at(ph_query *q, const ph_ir *ir, ph_value call, const ph_call_chain *chain)
{
    return chain->next ? ph_question_of_arguments(q, ir, call, chain->next->parameters)
                       : ph_question_about(ir, call, chain->api, q->arena);
}

/* The code of a subroutine has several instructions for one call. */
static ph_questions questions_at(ph_query *q, const ph_ir *ir, const ph_call_chain *chain)
{
    ph_questions questions = {0};
    for (ph_value v = 0; (v = ph_next_at_bci(ir, chain->bci, v));)
        if (ph_callee(ir, v) && ph_method_of(ir, v) == ir->method)
            ph_push(q->arena, &questions, question_at(q, ir, v, chain));
    return questions;
}

static ph_walk *plan_step(ph_query *q, const ph_ir *ir, const ph_call_chain *chain, ph_questions questions)
{
    ph_walk *w = ph_plan_walk(q, ir, questions.items, questions.count);
    w->is_remote = chain->next;
    w->destination = chain->next ? PH_TO_CALLEE : PH_TO_CLIENT;
    return w;
}

/* Adds the entries to the chain's next method, or the operands. */
static void pass_on(ph_query *q, const ph_ir *ir, const ph_call_chain *chain, ph_question *question,
                    ph_scenarios *passed)
{
    if (chain->next) {
        ph_add_entries(q, ir, question, chain->next->parameters, passed);
        return;
    }
    ph_spell_out_answer(q, ir, question);
    ph_each(scenario, &question->scenarios)
        ph_push(q->arena, passed, *scenario);
}

static bool may_reach_omission(ph_query *q, const ph_ir *ir, ph_scenarios entries, const ph_map *omitted)
{
    if (!ph_map_get(omitted, (uintptr_t)ir->method, PH_ANY_BCI))
        return false;
    ph_questions questions = {0};
    ph_each_instruction(v, ir)
        if (ph_callee(ir, v) && ph_map_get(omitted, (uintptr_t)ir->method, ph_bci(ir, v)))
            ph_push(q->arena, &questions, (ph_question){v});
    ph_walk *w = ph_plan_walk(q, ir, questions.items, questions.count);
    w->is_remote = true;
    bool may_reach = !ph_run_walk(w, entries.items, entries.count);
    ph_each(question, &questions)
        may_reach |= question->scenarios.count > 0;
    return may_reach;
}

/* Replaces the entries to the chain's method by what it passes on. */
static bool take_step(ph_query *q, const ph_call_chain *chain, ph_scenarios *scenarios,
                      ph_omissions *omissions)
{
    const ph_ir *ir = ph_cached_ir(q->members.reader, chain->method);
    ph_questions questions = ir ? questions_at(q, ir, chain) : (ph_questions){0};
    if (questions.count && omissions && !omissions->are_reached)
        omissions->are_reached = may_reach_omission(q, ir, *scenarios, omissions->calls);
    if (!questions.count ||
        !ph_run_walk(plan_step(q, ir, chain, questions), scenarios->items, scenarios->count))
        return false;
    *scenarios = (ph_scenarios){0};
    ph_each(question, &questions)
        pass_on(q, ir, chain, question, scenarios);
    return true;
}

/* ---- The first step, which many chains share ---- */

typedef struct first_step {
    ph_span parameters;
    ph_scenarios passed;
    bool is_taken, is_done;
} first_step;

/* That of a chain like this one, which begins at `bci`. It is zeroed until it is taken. */
static first_step *first_step_at(ph_query *q, const ph_ir *ir, const ph_call_chain *chain, uint32_t bci,
                                 ph_start start)
{
    const uintptr_t head[] = {(uintptr_t)ir, bci, !chain->next, q->precision, start};
    ph_span wanted = chain->next ? chain->next->parameters : (ph_span){0};
    ph_text key = {q->arena};
    ph_put_bytes(&key, (const char *)head, sizeof head);
    ph_put_bytes(&key, (const char *)wanted.items, wanted.count * sizeof *wanted.items);
    void **step = ph_dictionary_slot(q->arena, &q->first_steps, ph_text_string(&key));
    return *step ? *step : (*step = ph_new(q->arena, first_step, 1));
}

/* Where a method calls the same thing again and again, a walk for each call would take quadratic time. */
static ph_questions with_similar_calls(ph_query *q, const ph_ir *ir, const ph_call_chain *chain,
                                       ph_questions own)
{
    enum { FEW_CALLS = 8, STEPS_PER_CALL = 500 };
    ph_questions all = {0};
    ph_each_instruction(v, ir)
        if (own.count && ph_callee(ir, v) == ph_callee(ir, own.items->at) &&
            ph_op(ir, v) == ph_op(ir, own.items->at) && ph_method_of(ir, v) == ir->method)
            ph_push(q->arena, &all, question_at(q, ir, v, chain));
    if (all.count <= FEW_CALLS)
        return own;
    q->steps_left += (int64_t)all.count * STEPS_PER_CALL;
    return all;
}

static void take_first_steps(ph_query *q, const ph_ir *ir, const ph_call_chain *chain, ph_start start)
{
    ph_questions questions = with_similar_calls(q, ir, chain, questions_at(q, ir, chain));
    ph_walk *w = questions.count ? plan_step(q, ir, chain, questions) : NULL;
    bool is_needed = w && (start != PH_IF_IT_TAKES_ARGUMENTS || passes_arguments_on(w));
    if (is_needed)
        w->is_remote |= start == PH_IF_IT_TAKES_ARGUMENTS;
    first_step blank = {w ? ph_needed_parameters(w) : (ph_span){0}, .is_taken = true};
    blank.is_done =
        !is_needed || (start == PH_FROM_CALLERS ? ph_run_from_callers(w) : ph_run_walk(w, NULL, 0));
    for (uint32_t i = 0; i <= questions.count; i++) {
        uint32_t bci = i < questions.count ? ph_bci(ir, questions.items[i].at) : chain->bci;
        first_step *step = first_step_at(q, ir, chain, bci, start);
        if (!step->is_taken)
            *step = blank;
        if (i < questions.count && blank.is_done)
            pass_on(q, ir, chain, &questions.items[i], &step->passed);
    }
}

/* ---- A whole chain ---- */

/* Whether nothing is known of the argument that a chain awaits, so that following it would be for nothing. */
static bool lacks_argument(ph_query *q, const ph_call_chain *chain, const ph_scenario *entry)
{
    ph_value parameter = chain->awaited.parameter;
    const ph_possible *argument = parameter <= entry->count ? entry->items[parameter - 1] : NULL;
    bool has_class = argument && argument->type != ph_type_of_parameter(chain->method, parameter) &&
                     ph_is_final_type(q, argument->type);
    return argument && !argument->count && !has_class;
}

/* Makes the entry into operands that are unknown for the argument's reason. */
static ph_scenario as_unknown_operands(ph_query *q, const ph_call_chain *chain, const ph_scenario *entry)
{
    uint32_t count = 0;
    for (const char *role = chain->api->operands; *role; role++)
        count += ph_operand_matters(*role);
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i == chain->awaited.operand
                      ? ph_anything(q, PH_KIND_REFERENCE, entry->items[chain->awaited.parameter - 1]->loss)
                      : ph_nothing(PH_KIND_REFERENCE);
    return (ph_scenario){sets, count};
}

bool ph_follow_chain(ph_query *q, const ph_ir *ir, ph_call_chain *chain, ph_start start,
                     ph_scenarios *operands, ph_omissions *omissions)
{
    const first_step *first = first_step_at(q, ir, chain, chain->bci, start);
    if (!first->is_taken)
        take_first_steps(q, ir, chain, start);
    ph_scenarios passed = first->passed;
    chain->parameters = first->parameters;
    *operands = (ph_scenarios){0};
    bool is_done = first->is_done;
    for (const ph_call_chain *next = chain->next; next && is_done; next = next->next) {
        ph_scenarios entries = passed;
        passed = (ph_scenarios){0};
        ph_each(entry, &entries) {
            if (lacks_argument(q, next, entry))
                ph_push(q->arena, operands, as_unknown_operands(q, next, entry));
            else
                ph_push(q->arena, &passed, *entry);
        }
        is_done = !passed.count || take_step(q, next, &passed, omissions);
    }
    ph_each(scenario, &passed)
        ph_push(q->arena, operands, *scenario);
    return is_done;
}
