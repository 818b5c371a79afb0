/* The arguments of a method whose callers can all be seen. */
#include "program.h"

/* ---- From arguments to parameters ---- */

ph_span ph_needed_parameters(const ph_walk *w)
{
    PH_VECTOR(ph_value) needed = {0};
    /* A constructor's receiver is not yet what its caller will make of it. */
    for (ph_value v = 1 + (w->ir->method->name[0] == '<'); v <= ph_parameter_count(w->ir); v++)
        if (ph_is_worth_tracing(w, v, ph_type_of_parameter(w->ir->method, v)))
            ph_push(w->q->arena, &needed, v);
    return (ph_span){needed.items, needed.count};
}

/* The operands of a lambda's call site are the first parameters of its target. */
ph_question ph_question_of_arguments(ph_query *q, const ph_ir *ir, ph_value call, ph_span parameters)
{
    const ph_handle *target = ph_call_site(ir, call) ? ph_lambda_target(ph_call_site(ir, call)) : NULL;
    uint32_t first = target && target->kind == PH_REF_NEW_INVOKE_SPECIAL ? 2 : 1;
    ph_value *values = ph_new(q->arena, ph_value, parameters.count);
    ph_question question = {call, values};
    ph_each_of(parameter, parameters)
        if (parameter - first < ph_arg_count(ir, call))
            values[question.count++] = ph_arg(ir, call, parameter - first);
    return question;
}

void ph_add_entries(ph_query *q, const ph_ir *ir, const ph_question *question, ph_span parameters,
                    ph_scenarios *entries)
{
    uint32_t count = parameters.count ? ph_last(&parameters) : 0;
    ph_each(scenario, &question->scenarios) {
        const ph_possible **sets = ph_new(q->arena, const ph_possible *, count);
        for (uint32_t i = 0; i < scenario->count; i++)
            sets[parameters.items[i] - 1] =
                ph_through_line(q, scenario->items[i], ir->method, ph_line_of(ir, question->at));
        const ph_decision *decisions =
            ph_with_decision(q, scenario->decisions, (ph_decision){{ir, question->at}, PH_NO_EDGE});
        ph_push(q->arena, entries, (ph_scenario){sets, count, decisions, scenario->merged_by});
    }
}

/* ---- Finding the callers ---- */

typedef struct search {
    ph_query *q;
    const ph_method *callee;
    ph_methods callers;
    uint32_t handles;     /* in instructions; each must turn out to be a lambda's */
    const char *exposure; /* why there may be callers besides those in code */
    bool is_recursive;
    bool has_handle; /* in any constant pool */
} search;

/* A class that is missing could lead to it. */
static bool may_mean(ph_query *q, const ph_method_ref *ref, const ph_method *method)
{
    if (!ref || ref->name != method->name || ref->signature != method->signature)
        return false;
    ph_method_link link = ph_resolve_method(q->finder.program, ref, q->arena);
    return link.method == method || link.linkage == PH_LINKAGE_UNKNOWN;
}

static void search_in(search *s, const ph_scope *scope)
{
    ph_each_mention(m, scope, s->callee->name) {
        if (ph_opcodes[m->op].detail != PH_DETAIL_METHOD || !may_mean(s->q, m->named.method, s->callee))
            continue;
        s->has_handle |= m->is_handle;
        s->handles += m->is_handle && m->in;
        if (m->in && (!s->callers.count || ph_last(&s->callers) != m->in))
            ph_push(s->q->arena, &s->callers, m->in);
    }
}

static bool search_nest(search *s, const ph_class *class_, ph_map *searched)
{
    const ph_scope *nest = ph_nest_of(s->q->members.reader, class_);
    if (ph_map_add(s->q->arena, searched, (uintptr_t)nest, 0))
        search_in(s, nest);
    return nest->is_complete;
}

/* The JDK calls these private methods by reflection that nobody could resolve. */
static bool is_for_serialization(ph_query *q, const ph_method *method)
{
    const ph_class *superclass = method->owner->superclass;
    if (method->name[0] == '<')
        return superclass && ph_type_is(superclass->type, "java/lang/Record") &&
               ph_may_be_deserialized(q, method->owner);
    return ph_method_has_trait(method->owner->type, method->name, PH_METHOD_SERVES_STREAM) ||
           strcmp(method->name, "$deserializeLambda$") == 0;
}

/* Returns why they cannot all be seen, or NULL. */
static const char *find_callers(search *s)
{
    enum { STEPS_PER_CLASS = 100 };
    ph_query *q = s->q;
    const ph_method *method = s->callee;
    ph_map searched = {0};
    if (!(method->flags & PH_ACC_PRIVATE) && !ph_is_closed_to_callers(q, method))
        return "";
    s->exposure = is_for_serialization(q, method) ? "that serialization may call"
                                                  : ph_exposure_of_method(&q->members, method);
    bool is_complete = search_nest(s, method->owner, &searched);
    ph_each_of(index,
               method->flags & PH_ACC_PRIVATE ? (ph_span){0} : ph_classes_naming(q->whole->index, method)) {
        ph_charge(q, STEPS_PER_CLASS);
        is_complete =
            is_complete && !ph_is_exhausted(q) &&
            search_nest(s, ph_load(q->finder.program, q->whole->index->classes.items[index], PH_SIGNATURES),
                        &searched);
    }
    return !is_complete        ? "whose callers cannot all be read"
           : !s->callers.count ? "that nothing is seen to call"
                               : NULL;
}

/* ---- Asking them ---- */

/* Whether a method calls itself with the very parameters that are demanded. That adds nothing to what the
 * other callers pass, except that those which are only tested may be anything. */
static bool passes_own_parameters(const ph_walk *w, const ph_ir *ir, const ph_question *question,
                                  ph_span parameters)
{
    bool is_same = ir->method == w->ir->method && question->count == parameters.count;
    for (uint32_t i = 0; is_same && i < parameters.count; i++) {
        const ph_slice_mark *mark = &w->slice.marks[parameters.items[i]];
        is_same =
            mark->interest != PH_DEMANDED || (question->values[i] == parameters.items[i] && !mark->holding);
    }
    return is_same;
}

// NOLINTBEGIN(misc-no-recursion): the depth counts down
static bool ask_caller(ph_walk *w, search *s, const ph_method *caller, ph_budget *budget,
                       ph_scenarios *entries)
{
    ph_query *q = w->q;
    ph_span parameters = ph_needed_parameters(w);
    const ph_ir *ir = ph_cached_ir(q->members.reader, caller);
    if (!ir)
        return false;
    ph_subquery calls = {ir, .destination = PH_TO_CALLEE};
    /* A lambda runs later, when its caller may have changed an array that it captured. */
    ph_subquery lambdas = {ir, .destination = PH_TO_HEAP};
    ph_each_instruction(v, ir) {
        const ph_handle *target = ph_call_site(ir, v) ? ph_lambda_target(ph_call_site(ir, v)) : NULL;
        if (!may_mean(q, target ? target->method : ph_callee(ir, v), s->callee))
            continue;
        ph_question question = ph_question_of_arguments(q, ir, v, parameters);
        if (passes_own_parameters(w, ir, &question, parameters))
            s->is_recursive = true;
        else
            ph_push(q->arena, target ? &lambdas.questions : &calls.questions, question);
        s->handles -= target != NULL;
    }
    if (!ph_run_subquery(q, &calls, budget) || !ph_run_subquery(q, &lambdas, budget))
        return false;
    ph_each(question, &calls.questions)
        ph_add_entries(q, ir, question, parameters, entries);
    ph_each(question, &lambdas.questions)
        ph_add_entries(q, ir, question, parameters, entries);
    return true;
}

/* Returns why the entries say nothing, or NULL. */
static const char *ask_callers(ph_walk *w, ph_budget budget, ph_scenarios *entries)
{
    search s = {w->q, w->ir->method};
    const char *obstacle = find_callers(&s);
    w->remark = s.exposure;
    if (obstacle)
        return obstacle;
    bool has_other_handle = s.has_handle && !s.handles;
    ph_each(caller, &s.callers) {
        if (ask_caller(w, &s, *caller, &budget, entries))
            continue;
        w->are_callers_past_budget = budget.steps <= 0 && !s.exposure;
        return "whose callers are past the budget";
    }
    ph_each(entry, entries)
        for (uint32_t i = 0; s.is_recursive && i < entry->count; i++)
            if (ph_interest_in(&w->slice, i + 1) != PH_DEMANDED)
                ((const ph_possible **)entry->items)[i] = NULL;
    if (s.exposure)
        ph_push(w->q->arena, entries, (ph_scenario){0});
    return s.handles || has_other_handle ? "that has a method handle" : NULL;
}

bool ph_run_from_callers(ph_walk *w)
{
    ph_query *q = w->q;
    ph_budget budget = {0};
    ph_each_of(parameter, ph_needed_parameters(w)) {
        ph_budget own = ph_budget_for(w, parameter);
        budget = own.steps > budget.steps ? own : budget;
    }
    if (!budget.depth || ph_map_get(&q->askers, (uintptr_t)w->ir->method, 0))
        return ph_run_walk(w, NULL, 0);
    ph_scenarios entries = {0};
    *ph_map_slot(q->arena, &q->askers, (uintptr_t)w->ir->method, 0) = w;
    const char *obstacle = ask_callers(w, budget, &entries);
    *ph_map_slot(q->arena, &q->askers, (uintptr_t)w->ir->method, 0) = NULL;
    if (!w->remark && obstacle && *obstacle)
        w->remark = obstacle;
    return ph_run_walk(w, entries.items, obstacle ? 0 : entries.count);
}
// NOLINTEND(misc-no-recursion)
