/* Calling a client's flow functions, and keeping its results. */
#include "ifds.h"

void ph_generate(ph_ifds *s, ph_ifds_fact fact)
{
    s->receiver->take(s, s->receiver, fact);
}

static void take_from_instruction(ph_ifds *s, const receiver *self, ph_ifds_fact fact)
{
    const ph_ir *ir = self->procedure->ir;
    if (fact.value >= ir->value_count)
        ph_give_up(s->cx, "ph_generate was given v%u, which is no value of %s", fact.value,
                   ph_method_name(ph_arena_of(s->cx), ir->method));
    ph_transition to = {fact.value ? fact.value : ph_ifds_next_point(s, ir, self->at), fact.detail, self->at,
                        fact.function};
    if (!s->current) {
        ph_seed(s->tabulation, self->procedure, to);
        return;
    }
    /* A path shows only where a fact about the state changes. */
    if (!fact.value && s->current->node >= ir->value_count && fact.detail == s->current->fact)
        to.at = 0;
    ph_propagate(s->tabulation, to);
    if (!fact.value && !s->problem.is_backward && ph_has(ir, self->at, PH_IS_CALL))
        ph_ifds_throw_state(s, self, fact);
}

void ph_ifds_meet(ph_ifds *s, ph_value at, ph_ifds_fact fact)
{
    const ph_procedure *in = s->current->procedure;
    const ph_targets_of_site *targets = ph_targets_at(s->graph, in, at);
    if (ph_has(in->ir, at, PH_IS_CALL) && !targets->is_reachable)
        return;
    s->receiver = &(receiver){take_from_instruction, in, at};
    s->problem.normal(s, in->ir, at, fact);
    if (targets->unseen)
        s->problem.unseen(s, in->ir, at, fact);
    s->receiver = NULL;
}

static void pass_through(ph_ifds *s, ph_edge_flow_function *function, const ph_path_edge *from,
                         const receiver *to)
{
    const receiver *outer = s->receiver;
    ph_ifds_fact fact = {from->node < from->procedure->ir->value_count ? from->node : 0, from->fact};
    s->receiver = to;
    function ? function(s, to->call->edge, fact) : ph_generate(s, fact);
    s->receiver = outer;
}

static void take_in_callee(ph_ifds *s, const receiver *self, ph_ifds_fact fact)
{
    ph_enter_callee(s->tabulation, self->call, self->procedure,
                    (ph_transition){self->node, fact.detail, self->at, fact.function});
}

void ph_ifds_enter(ph_ifds *s, ph_value at, const ph_call_edge *edge, uint32_t node)
{
    ph_caller call = {s->current->procedure, at, edge};
    pass_through(s, s->problem.on_call, s->current,
                 &(receiver){take_in_callee, ph_procedure_of(s->graph, edge->callee), at, node, &call});
}

void ph_ifds_take_at_node(ph_ifds *s, const receiver *self, ph_ifds_fact fact)
{
    ph_propagate(s->tabulation, (ph_transition){self->node, fact.detail, self->at, fact.function});
}

void ph_ifds_return(ph_ifds *s, const ph_path_edge *summary, const receiver *to)
{
    pass_through(s, s->problem.on_return, summary, to);
}

void ph_ifds_leave(ph_ifds *s)
{
    if (!ph_leave_procedure(s->tabulation))
        ph_each(call, &ph_callers_of(s->graph, s->current->procedure)->calls)
            ph_return_to(s->tabulation, call);
}

static bool is_about_value(const ph_path_edge *edge)
{
    const ph_ir *ir = edge->procedure->ir;
    return edge->node < ir->value_count || edge->node == node_of_port(ir, RESULT_PORT) ||
           edge->node == node_of_port(ir, EXCEPTION_PORT);
}

static void step(ph_tabulation *t, const ph_path_edge *edge, void *user)
{
    ph_ifds *s = user;
    s->current = edge;
    is_about_value(edge) ? ph_ifds_step_value(s, edge) : ph_ifds_step_state(s, edge);
}

static void on_return(ph_tabulation *t, const ph_path_edge *summary, const ph_caller *call,
                      const ph_path_edge *passed, void *user)
{
    is_about_value(summary) ? ph_ifds_return_value(user, summary, call)
                            : ph_ifds_return_state(user, summary, call);
}

ph_ifds *ph_solve_ifds(ph_context *cx, const ph_ifds_problem *problem)
{
    if (!problem->seed || !problem->normal || !problem->unseen)
        ph_give_up(cx, "an IFDS problem needs `seed`, `normal`, and `unseen`, which says what code outside "
                       "the supergraph does");
    if (problem->functions && !problem->any_value)
        ph_give_up(cx, "an IDE problem needs `any_value`");
    ph_ifds *s = ph_copy(ph_arena_of(cx), &(ph_ifds){cx, *problem, ph_new_supergraph(cx, problem->includes)},
                         sizeof *s);
    s->tabulation = ph_new_tabulation(
        cx, (ph_tabulation_client){step, on_return, problem->functions, problem->budget, s});
    s->procedures = ph_all_procedures(s->graph, NULL);
    ph_each(procedure, &s->procedures)
        ph_each_value(v, (*procedure)->ir) {
            s->receiver = &(receiver){take_from_instruction, *procedure, v};
            problem->seed(s, (*procedure)->ir, v);
        }
    s->receiver = NULL;
    s->is_complete = ph_tabulate(s->tabulation);
    ph_report_findings(cx, &s->findings);
    return s;
}

/* ---- For flow functions ---- */

void ph_report_flow(ph_ifds *s, const char *format, ...)
{
    if (!s->current || !s->receiver || s->receiver->take != take_from_instruction)
        ph_give_up(s->cx, "ph_report_flow may be called only from `normal` and `unseen`");
    ph_arena *arena = ph_arena_of(s->cx);
    ph_text text = {arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    const ph_ir *ir = s->current->procedure->ir;
    ph_value at = s->receiver->at;
    if (!ph_map_add(arena, &s->reported, (uintptr_t)&ir->records[at],
                    (uintptr_t)ph_hash(text.chars, text.length)))
        return;
    ph_finding finding = {ir, at, ph_text_chars(&text), .path = ph_path_to(s->tabulation, s->current)};
    ph_push(arena, &finding.path, (ph_finding_step){ir->method, ph_line_of(ir, at), finding.message});
    ph_push(arena, &s->findings, finding);
}

bool ph_has_unseen_callers(ph_ifds *s, const ph_method *method)
{
    const ph_procedure *procedure = ph_procedure_of(s->graph, method);
    if (!procedure)
        return true;
    const ph_callers_of_procedure *callers = ph_callers_of(s->graph, procedure);
    ph_each(call, &callers->calls)
        ph_each(source, &call->edge->sources)
            if (source->kind == PH_FROM_UNSEEN_CODE)
                return true;
    return callers->is_entry_point || callers->is_called_back;
}

bool ph_has_unseen_targets(ph_ifds *s, const ph_method *method, ph_value at)
{
    const ph_procedure *procedure = ph_procedure_of(s->graph, method);
    return !procedure || ph_targets_at(s->graph, procedure, at)->unseen;
}

ph_context *ph_context_of_ifds(const ph_ifds *s)
{
    return s->cx;
}

void *ph_user_of_ifds(const ph_ifds *s)
{
    return s->problem.user;
}

/* ---- Results ---- */

bool ph_is_complete(const ph_ifds *s)
{
    return s->is_complete;
}

ph_procedures ph_solved_procedures(const ph_ifds *s)
{
    return s->procedures;
}

static void index_facts(ph_ifds *s)
{
    ph_arena *arena = ph_arena_of(s->cx);
    ph_map positions = {0};
    ph_path_edges all = ph_all_path_edges(s->tabulation);
    ph_each(edge, &all) {
        ph_ifds_facts *facts =
            ph_map_ensure(arena, &s->facts, (uintptr_t)(*edge)->procedure, (*edge)->node, sizeof *facts);
        const void *value = s->problem.functions ? ph_value_of_path_edge(s->tabulation, *edge) : NULL;
        void **position = ph_map_slot(arena, &positions, (uintptr_t)facts, (*edge)->fact);
        if (!*position) {
            ph_push(arena, facts,
                    (ph_ifds_fact){is_about_value(*edge) ? (*edge)->node : 0, (*edge)->fact, value});
            *position = (void *)(uintptr_t)facts->count;
        } else if (s->problem.functions) {
            ph_ifds_fact *known = &facts->items[(uintptr_t)*position - 1];
            known->function = s->problem.functions->join(arena, known->function, value);
        }
    }
}

static ph_ifds_facts facts_at(ph_ifds *s, const ph_method *method, ph_value v, bool are_about_state)
{
    if (!s->facts.count)
        index_facts(s);
    const ph_procedure *procedure = ph_procedure_of(s->graph, method);
    const ph_ifds_facts *facts =
        procedure && v < procedure->ir->value_count
            ? ph_map_get(&s->facts, (uintptr_t)procedure, are_about_state ? point_at(procedure->ir, v) : v)
            : NULL;
    return facts ? *facts : (ph_ifds_facts){0};
}

ph_ifds_facts ph_facts_about(ph_ifds *s, const ph_method *method, ph_value v)
{
    return facts_at(s, method, v, false);
}

ph_ifds_facts ph_state_facts_at(ph_ifds *s, const ph_method *method, ph_value at)
{
    return facts_at(s, method, at, true);
}
