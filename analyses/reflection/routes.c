#include "routes.h"

const ph_wrapper *ph_wrapper_called(ph_inquiry *q, const ph_survey *survey, const ph_method_ref *callee)
{
    /* Under a name and a signature stands any wrapper that has them, which spares resolving most calls. */
    if (!callee || !ph_map_get(&survey->wrappers, (uintptr_t)callee->name, (uintptr_t)callee->signature) ||
        !ph_is_on_class_path(q->finder.program, callee->owner))
        return NULL;
    const ph_method *resolved = ph_resolve_method(q->finder.program, callee, q->arena).method;
    return resolved ? ph_map_get(&survey->wrappers, (uintptr_t)resolved, 0) : NULL;
}

static bool passes_arguments_on(const ph_walk *w)
{
    for (ph_value v = 1; v <= ph_parameter_count(w->ir); v++)
        if (ph_op(w->ir, v) == PH_PARAMETER && ph_interest_in(&w->slice, v) == PH_DEMANDED)
            return true;
    return false;
}

/* ---- One step ---- */

static ph_question question_at(ph_inquiry *q, const ph_ir *ir, ph_value call, const ph_route *route)
{
    return route->next ? ph_question_of_arguments(q, ir, call, route->next->parameters)
                       : ph_question_about(ir, call, route->api, q->arena);
}

/* The code of a subroutine has several instructions for one call. */
static ph_questions questions_at(ph_inquiry *q, const ph_ir *ir, const ph_route *route)
{
    ph_questions questions = {0};
    for (ph_value v = 0; (v = ph_next_at_bci(ir, route->bci, v));)
        if (ph_callee(ir, v) && ph_method_of(ir, v) == ir->method)
            ph_push(q->arena, &questions, question_at(q, ir, v, route));
    return questions;
}

static ph_walk *plan_step(ph_inquiry *q, const ph_ir *ir, const ph_route *route, ph_questions questions)
{
    ph_walk *w = ph_plan_walk(q, ir, questions.items, questions.count);
    w->is_remote = route->next;
    w->destination = route->next ? PH_TO_CALLEE : PH_TO_CLIENT;
    return w;
}

/* Adds the entries to the route's next method, or the operands. */
static void pass_on(ph_inquiry *q, const ph_ir *ir, const ph_route *route, ph_question *question,
                    ph_scenarios *passed)
{
    if (route->next) {
        ph_add_entries(q, ir, question, route->next->parameters, passed);
        return;
    }
    ph_spell_out_answer(q, ir, question);
    ph_each(scenario, &question->scenarios)
        ph_push(q->arena, passed, *scenario);
}

/* Replaces the entries to the route's method by what it passes on. */
static bool take_step(ph_inquiry *q, const ph_route *route, ph_scenarios *scenarios)
{
    const ph_ir *ir = ph_body_of(q, route->method);
    ph_questions questions = ir ? questions_at(q, ir, route) : (ph_questions){0};
    if (!questions.count ||
        !ph_run_walk(plan_step(q, ir, route, questions), scenarios->items, scenarios->count))
        return false;
    *scenarios = (ph_scenarios){0};
    ph_each(question, &questions)
        pass_on(q, ir, route, question, scenarios);
    return true;
}

/* ---- The first step, which many routes share ---- */

typedef struct first_step {
    ph_span parameters, next_parameters;
    ph_scenarios passed;
    bool is_done;
    struct first_step *other; /* from the same call, for other parameters */
} first_step;

static uintptr_t key_of(const ph_inquiry *q, const ph_route *route, uint32_t bci, ph_start start)
{
    return (uintptr_t)bci << 8 | (unsigned)!route->next << 4 | q->precision << 2 | start;
}

static first_step *find_first_step(ph_inquiry *q, const ph_ir *ir, const ph_route *route, uint32_t bci,
                                   ph_start start)
{
    ph_span wanted = route->next ? route->next->parameters : (ph_span){0};
    first_step *step = ph_map_get(&q->first_steps, (uintptr_t)ir, key_of(q, route, bci, start));
    while (step && (step->next_parameters.count != wanted.count ||
                    (wanted.count && memcmp(step->next_parameters.items, wanted.items,
                                            wanted.count * sizeof *wanted.items) != 0)))
        step = step->other;
    return step;
}

/* Where a method calls the same thing again and again, a walk for each call would take quadratic time. */
static ph_questions with_similar_calls(ph_inquiry *q, const ph_ir *ir, const ph_route *route,
                                       ph_questions own)
{
    enum { FEW_CALLS = 8, STEPS_PER_CALL = 500 };
    ph_questions all = {0};
    ph_each_instruction(v, ir)
        if (own.count && ph_callee(ir, v) == ph_callee(ir, own.items->at) &&
            ph_op(ir, v) == ph_op(ir, own.items->at) && ph_method_of(ir, v) == ir->method)
            ph_push(q->arena, &all, question_at(q, ir, v, route));
    if (all.count <= FEW_CALLS)
        return own;
    q->steps_left += (int64_t)all.count * STEPS_PER_CALL;
    return all;
}

static void take_first_steps(ph_inquiry *q, const ph_ir *ir, const ph_route *route, ph_start start)
{
    ph_questions questions = with_similar_calls(q, ir, route, questions_at(q, ir, route));
    ph_walk *w = questions.count ? plan_step(q, ir, route, questions) : NULL;
    bool is_needed = w && (start != PH_IF_IT_TAKES_ARGUMENTS || passes_arguments_on(w));
    if (is_needed)
        w->is_remote |= start == PH_IF_IT_TAKES_ARGUMENTS;
    first_step blank = {w ? ph_needed_parameters(w) : (ph_span){0},
                        route->next ? route->next->parameters : (ph_span){0}};
    blank.is_done =
        !is_needed || (start == PH_FROM_CALLERS ? ph_run_from_callers(w) : ph_run_walk(w, NULL, 0));
    for (uint32_t i = 0; i <= questions.count; i++) {
        uint32_t bci = i < questions.count ? ph_bci(ir, questions.items[i].at) : route->bci;
        first_step *step = find_first_step(q, ir, route, bci, start);
        if (!step) {
            void **slot = ph_map_slot(q->arena, &q->first_steps, (uintptr_t)ir, key_of(q, route, bci, start));
            blank.other = *slot;
            step = *slot = ph_copy(q->arena, &blank, sizeof blank);
        }
        if (i < questions.count && blank.is_done)
            pass_on(q, ir, route, &questions.items[i], &step->passed);
    }
}

/* ---- A whole route ---- */

/* Whether nothing is known of the argument that a route awaits, so that following it would be for nothing. */
static bool is_hopeless(ph_inquiry *q, const ph_route *route, const ph_scenario *entry)
{
    ph_value parameter = route->awaited.parameter;
    const ph_possible *argument = parameter <= entry->count ? entry->items[parameter - 1] : NULL;
    bool has_class = argument && argument->type != ph_type_of_parameter(route->method, parameter) &&
                     ph_is_final_type(q, argument->type);
    return argument && !argument->count && !has_class;
}

/* Makes the entry into operands that are unknown for the argument's reason. */
static ph_scenario as_unknown_operands(ph_inquiry *q, const ph_route *route, const ph_scenario *entry)
{
    uint32_t count = 0;
    for (const char *role = route->api->operands; *role; role++)
        count += ph_operand_matters(*role);
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i == route->awaited.operand
                      ? ph_anything(q, PH_KIND_REFERENCE, entry->items[route->awaited.parameter - 1]->loss)
                      : ph_nothing(PH_KIND_REFERENCE);
    return (ph_scenario){sets, count};
}

bool ph_follow_route(ph_inquiry *q, const ph_ir *ir, ph_route *route, ph_start start, ph_scenarios *operands)
{
    if (!find_first_step(q, ir, route, route->bci, start))
        take_first_steps(q, ir, route, start);
    const first_step *first = find_first_step(q, ir, route, route->bci, start);
    ph_scenarios passed = first->passed;
    route->parameters = first->parameters;
    *operands = (ph_scenarios){0};
    bool is_done = first->is_done;
    for (const ph_route *next = route->next; next && is_done; next = next->next) {
        ph_scenarios entries = passed;
        passed = (ph_scenarios){0};
        ph_each(entry, &entries) {
            if (is_hopeless(q, next, entry))
                ph_push(q->arena, operands, as_unknown_operands(q, next, entry));
            else
                ph_push(q->arena, &passed, *entry);
        }
        is_done = !passed.count || take_step(q, next, &passed);
    }
    ph_each(scenario, &passed)
        ph_push(q->arena, operands, *scenario);
    return is_done;
}

/* ---- Records ---- */

static bool have_same_chain(const ph_route *a, const ph_route *b)
{
    for (; a && b && a->method == b->method && a->api == b->api; a = a->next)
        b = b->next;
    return !a && !b;
}

static ph_via chain_of(const ph_route *route, ph_arena *arena)
{
    PH_VECTOR(const ph_method *) methods = {0};
    for (; route; route = route->next)
        ph_push(arena, &methods, route->method);
    return (ph_via){methods.items, methods.count};
}

/* One record stands for all routes through the same methods. */
static ph_reflective_call judge_chain(ph_inquiry *q, const ph_survey *survey, const ph_ir *ir, ph_value v,
                                      const ph_wrapper *wrapper, const ph_route *chain)
{
    ph_reflective_call call = {chain->api, ph_bci(ir, v), ph_line_of(ir, v), PH_CALL_UNRESOLVED,
                               .via = chain_of(chain, q->arena)};
    ph_scenarios all = {0};
    const char *gap = NULL;
    ph_each(method, &call.via) {
        if (((const ph_wrapper *)ph_map_get(&survey->wrappers, (uintptr_t)*method, 0))->has_more)
            gap = "wrapper with recursion or too many routes";
    }

    ph_each(route, &wrapper->routes) {
        ph_scenarios operands = {0};
        q->steps_left = ph_steps_for_route(q);
        if (have_same_chain(*route, chain) &&
            !ph_follow_route(q, ir, &(ph_route){ir->method, call.bci, *route, chain->api}, PH_FROM_CALLERS,
                             &operands)) {
            gap = "work budget spent";
            continue;
        }
        ph_each(scenario, &operands)
            ph_push(q->arena, &all, *scenario);
    }
    ph_judge_call(q, ir->method, &call, all.items, all.count);
    if (gap && !call.reason.cause) {
        call.status = call.values.count ? PH_CALL_PARTIAL : PH_CALL_UNRESOLVED;
        call.reason.cause = gap;
    }
    call.is_beyond_strict = q->explains && call.status == PH_CALL_RESOLVED;
    return call;
}

static void insert_by_bci(ph_reflective_calls *calls, ph_reflective_call call, ph_arena *arena)
{
    ph_push(arena, calls, call);
    ph_reflective_call *at = &ph_last(calls);
    for (; at > calls->items && at[-1].bci > call.bci; at--)
        *at = at[-1];
    *at = call;
}

void ph_add_wrapped_calls(ph_context *cx, ph_reflective_calls *calls)
{
    const ph_ir *ir = ph_ir_of(cx);
    const ph_survey *survey = ph_need_survey(cx);
    if (!ph_map_get(&survey->callers, (uintptr_t)ir->method, 0))
        return;
    ph_inquiry q = ph_begin_program_inquiry(cx);
    ph_bitset done = ph_bitset_new(q.arena, UINT16_MAX + 1);
    ph_each_instruction(v, ir) {
        const ph_wrapper *wrapper = ph_wrapper_called(&q, survey, ph_callee(ir, v));
        if (!wrapper || ph_method_of(ir, v) != ir->method || !ph_bitset_add(done, ph_bci(ir, v)))
            continue;
        ph_each(route, &wrapper->routes) {
            const ph_route *const *first = wrapper->routes.items;
            while (!have_same_chain(*first, *route))
                first++;
            if (first == route)
                insert_by_bci(calls, judge_chain(&q, survey, ir, v, wrapper, *route), q.arena);
        }
    }
}
