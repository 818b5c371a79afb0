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

/* Takes the entries to the route's first method, and leaves those to the next, or the operands. */
static bool take_step(ph_inquiry *q, const ph_ir *ir, ph_route *route, ph_start start,
                      ph_scenarios *scenarios)
{
    ph_questions questions = {0};
    for (ph_value v = 0; (v = ph_next_at_bci(ir, route->bci, v));)
        if (ph_callee(ir, v) && ph_method_of(ir, v) == ir->method)
            ph_push(q->arena, &questions,
                    route->next ? ph_question_of_arguments(q, ir, v, route->next->parameters)
                                : ph_question_about(ir, v, route->api, q->arena));
    ph_scenarios entries = *scenarios;
    *scenarios = (ph_scenarios){0};
    if (!questions.count)
        return true;
    ph_walk *w = ph_plan_walk(q, ir, questions.items, questions.count);
    w->is_remote = route->next || start == PH_IF_IT_TAKES_ARGUMENTS;
    w->destination = route->next ? PH_TO_CALLEE : PH_TO_CLIENT;
    route->parameters = ph_needed_parameters(w);
    if (start == PH_IF_IT_TAKES_ARGUMENTS && !passes_arguments_on(w))
        return true;
    if (!(start == PH_FROM_CALLERS ? ph_run_from_callers(w) : ph_run_walk(w, entries.items, entries.count)))
        return false;
    ph_each(question, &questions) {
        if (route->next) {
            ph_add_entries(q, ir, question, route->next->parameters, scenarios);
            continue;
        }
        ph_spell_out_answer(q, ir, question);
        ph_each(scenario, &question->scenarios)
            ph_push(q->arena, scenarios, *scenario);
    }
    return true;
}

typedef struct first_step {
    ph_span parameters, next_parameters;
    ph_scenarios passed;
    bool is_done;
    const struct first_step *other;
} first_step;

static bool are_equal(ph_span a, ph_span b)
{
    return a.count == b.count && (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

/* The routes of one wrapper mostly need the same arguments. */
static const first_step *take_first_step(ph_inquiry *q, const ph_ir *ir, ph_route *route, ph_start start)
{
    uintptr_t key = (uintptr_t)route->bci << 2 | start;
    const first_step *known = route->next ? ph_map_get(&q->first_steps, (uintptr_t)ir, key) : NULL;
    for (const first_step *at = known; at; at = at->other)
        if (are_equal(at->next_parameters, route->next->parameters))
            return at;
    first_step *made = ph_new(q->arena, first_step, 1);
    made->is_done = take_step(q, ir, route, start, &made->passed);
    made->parameters = route->parameters;
    if (route->next) {
        made->next_parameters = route->next->parameters;
        made->other = known;
        *ph_map_slot(q->arena, &q->first_steps, (uintptr_t)ir, key) = made;
    }
    return made;
}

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
    const first_step *first = take_first_step(q, ir, route, start);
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
        ph_route step = *next;
        if (passed.count)
            is_done =
                (ir = ph_body_of(q, step.method)) && take_step(q, ir, &step, PH_FROM_ANY_ARGUMENTS, &passed);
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
