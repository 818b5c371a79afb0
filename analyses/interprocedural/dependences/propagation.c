/* Access paths as a client of the tabulation solver. A fact may enter and leave a procedure by any port: an
 * object that gets the data in a callee comes back by its parameter, and the search for an origin goes in by
 * the result. */
#include "domain.h"

/* On average over a procedure. Past it, the facts there forget their time and their context. */
enum { MOST_TIMED_FACTS_OF_NODE = 100 };
/* In one procedure, and in all of the user's own. Past either, a fact with a path enters for all callers at
 * once. */
enum { MOST_FACTS_WITH_CALLERS = 20000, MOST_OWN_FACTS_WITH_CALLERS = 2 * MOST_PRECISE_OWN_FACTS };

static fact fact_of(const ph_path_edge *edge)
{
    return *(const fact *)edge->fact;
}

static void note_move(const analysis *a, const procedure_graph *g, ph_value at, fact before, fact after)
{
    if (a->problem.moves && at && (!before.path || !after.path))
        a->problem.moves(g->procedure, at, a->problem.user);
}

static bool is_allowed(const procedure_graph *g, uint32_t node, ph_value at, fact *f)
{
    const ph_dependence_problem *problem = &g->analysis->problem;
    return f->path || !problem->allows || problem->is_backward || !at || node >= g->ir->value_count ||
           problem->allows(g->procedure, node, at, &f->labels, problem->user);
}

/* Fits a fact to the node's type and to the limits. Returns false if it ends here. */
static bool settle(analysis *a, const ph_method *in, const ph_type *type, fact *f, ph_value at)
{
    if (!ph_dep_may_hold(a, type, *f))
        return false;
    if (!f->path)
        f->data = PH_MAX(f->data, ph_dep_data_of_type(a, type)) & 3;
    /* Once facts are many, a value has one for all the kinds of holder that it may be. */
    if (f->path && type && (!f->path->holder || (type != a->common->object && ph_dep_is_coarse(a, true))))
        f->path = ph_dep_held_by(a, f->path, type);
    return ph_dep_limit(a, in, f, at);
}

/* A path leaves out the search for aliases. */
static ph_value shown_at(ph_value at, fact before, fact after)
{
    return !before.path || !after.path || (after.since == at && before.since != at) ? at : 0;
}

static void arrive(procedure_graph *g, uint32_t node, ph_value at, fact before, const fact_list *facts)
{
    analysis *a = g->analysis;
    for (uint32_t i = 0; i < facts->count; i++) {
        fact f = facts->items[i];
        ph_value shown = shown_at(at, before, f);
        if (ph_dep_may_hold(a, g->nodes.items[node].type, f))
            note_move(a, g, at, before, f);
        if (f.path && ++g->fact_count > (uint64_t)MOST_TIMED_FACTS_OF_NODE * g->nodes.count)
            f = (fact){f.path, f.labels, AT_ANY_TIME, 0, f.seeks_origin, f.data};
        if (!node)
            ph_dep_publish(a, f, at, NULL, 0);
        else if (settle(a, g->procedure->method, g->nodes.items[node].type, &f, shown))
            ph_propagate(a->tabulation, (ph_transition){node, ph_dep_intern(a, f), shown});
    }
}

/* ---- What binds a call to a callee ---- */

typedef enum port_role {
    RESULT_PORT = 256,
    EXCEPTION_PORT,
    CONTROL_PORT
} port_role; /* after the parameters */

/* A dependence between a caller's node and a port, of which only the caller's end is set. */
typedef struct binding {
    dependence dependence;
    uint32_t node;
    bool goes_in;
} binding;

static binding into_parameter(const call *c, unsigned kind, uint32_t operand, selector *s)
{
    return (binding){
        {(uint16_t)kind, .selector = s}, operand < c->operand_count ? c->operands[operand] : 0, true};
}

static binding parameter_binding(const procedure_graph *g, const call *c, const ph_argument_source *source,
                                 uint32_t index)
{
    analysis *a = g->analysis;
    if (source->kind == PH_FROM_OPERANDS)
        return into_parameter(c, STORES, source->operand + index, ph_dep_selector(a, ELEMENT, NULL, 0));
    if (index || source->kind == PH_FROM_UNSEEN_CODE)
        return (binding){0};
    if (source->kind == PH_FROM_NEW_OBJECT)
        return (binding){{ASSIGNS}, c->result, true};
    if (source->kind == PH_FROM_ITEM)
        return into_parameter(c, LOADS, source->operand, ph_dep_selector(a, INDEX, NULL, source->item));
    if (!c->at || ph_is_passed_at(source, g->ir, c->at))
        return into_parameter(c, ASSIGNS, source->operand, NULL);
    return into_parameter(c, LOADS, 0,
                          ph_dep_selector(a, CAPTURE, source->method, source->bci << 8 | source->operand));
}

/* A port may have several bindings, counted by `index`. Past the last, the node is 0. */
static binding binding_of(const procedure_graph *g, const call *c, const ph_call_edge *edge, uint32_t role,
                          uint32_t index)
{
    if (role < RESULT_PORT)
        return parameter_binding(g, c, &edge->sources.items[role], index);
    if (index)
        return (binding){0};
    return role == CONTROL_PORT ? (binding){{PH_CONTROLS}, c->control, true}
                                : (binding){{ASSIGNS},
                                            role == EXCEPTION_PORT ? c->exception
                                            : edge->gives_result   ? c->result
                                                                   : 0};
}

static uint32_t port_of(const ph_ir *callee, uint32_t role)
{
    return role < RESULT_PORT ? 1 + role : result_port(callee) + role - RESULT_PORT;
}

static const ph_type *type_of_port(const ph_method *callee, uint32_t role)
{
    return role < RESULT_PORT    ? ph_type_of_parameter(callee, 1 + role)
           : role == RESULT_PORT ? callee->signature->result
                                 : NULL;
}

/* ---- Entering ---- */

static void enter_by(procedure_graph *g, const call *c, const ph_call_edge *edge, uint32_t role,
                     const binding *b, fact f)
{
    analysis *a = g->analysis;
    fact_list facts;
    facts.count = 0;
    (b->goes_in ? ph_dep_with_flow : ph_dep_against_flow)(a, NULL, &b->dependence, f, &facts);
    ph_each(entering, &facts) {
        ph_value shown = f.since == NOT_YET || f.seeks_origin ? 0 : c->at;
        const ph_procedure *callee =
            settle(a, edge->callee, type_of_port(edge->callee, role), entering, shown)
                ? ph_procedure_of(a->supergraph, edge->callee)
                : NULL;
        if (callee && entering->path &&
            (ph_dep_graph_of(a, callee)->fact_count > MOST_FACTS_WITH_CALLERS ||
             a->own_fact_count > MOST_OWN_FACTS_WITH_CALLERS)) {
            fact merged = {entering->path,         entering->labels, AT_ANY_TIME, 0,
                           entering->seeks_origin, entering->data};
            ph_jump(a->tabulation, callee,
                    (ph_transition){port_of(callee->ir, role), ph_dep_intern(a, merged), shown});
            continue;
        }
        const context_list *contexts =
            callee ? ph_dep_contexts_of_callee(a, c, edge, f.context) : &(context_list){0};
        ph_each(context, contexts) {
            entering->context = *context;
            note_move(a, g, c->at, f, *entering);
            ph_enter_callee(a->tabulation, &(ph_caller){g->procedure, c->at, edge}, callee,
                            (ph_transition){port_of(callee->ir, role), ph_dep_intern(a, *entering), shown});
        }
    }
}

/* A fact that has just come out of a call was there only at the callee's end. But the callee may also know
 * the object by another name, and read it afterwards, whatever it has stored under that name before. */
static void enter_callees(procedure_graph *g, const call *c, uint32_t node, fact f)
{
    validity state = !f.path || c->is_timeless ? HOLDS : ph_dep_validity(g, f, c->at, node, f.path->first);
    bool is_own = f.path && f.since == c->at && !c->is_timeless;
    uint32_t known_role = is_own ? f.returned_by - 1U : UINT32_MAX;
    /* Going backward, the call may still give the object another name, by which it is written later. */
    if ((state == IS_OVERWRITTEN && !g->analysis->problem.is_backward) || !is_allowed(g, node, c->at, &f))
        return;
    f.since = c->is_timeless || f.since == AT_ANY_TIME ? AT_ANY_TIME
              : is_own || f.since == DURING_CALL       ? DURING_CALL
              : state == HOLDS                         ? SINCE_ENTRY
                                                       : NOT_YET;
    bool goes_against_flow = f.path ? f.seeks_origin : g->analysis->problem.is_backward;
    bool is_result = node == c->result || node == c->exception;
    if (goes_against_flow && !is_result)
        return;
    ph_each(edge, &c->edges) {
        uint32_t first = goes_against_flow ? RESULT_PORT : 0;
        for (uint32_t role = first; role <= CONTROL_PORT; role++) {
            role = role == edge->sources.count ? RESULT_PORT : role;
            binding b;
            /* Under the same name, it can only be left from an earlier iteration. */
            if (role == known_role && state != HOLDS)
                continue;
            fact entering = f;
            entering.since = role == known_role ? SINCE_ENTRY : f.since;
            for (uint32_t index = 0; (b = binding_of(g, c, edge, role, index)).node; index++)
                if (b.node == node)
                    enter_by(g, c, edge, role, &b, entering);
        }
    }
}

/* ---- Leaving ---- */

static uint32_t time_in_caller(const call *c, fact f, const ph_path_edge *passed)
{
    if (c->is_timeless || f.since == AT_ANY_TIME)
        return AT_ANY_TIME;
    bool is_unchanged = f.path && (f.since == SINCE_ENTRY || f.since == NOT_YET || f.since == DURING_CALL);
    return is_unchanged && passed && fact_of(passed).path ? fact_of(passed).since : c->at;
}

static void on_return(ph_tabulation *t, const ph_path_edge *summary, const ph_caller *caller,
                      const ph_path_edge *passed, void *user)
{
    analysis *a = user;
    procedure_graph *g = ph_dep_graph_of(a, caller->procedure);
    const call *c = ph_dep_call_of(g, caller);
    if (!c)
        return;
    const ph_ir *callee = summary->procedure->ir;
    uint32_t role = summary->node < result_port(callee) ? summary->node - 1
                                                        : RESULT_PORT + summary->node - result_port(callee);
    fact before = fact_of(summary);
    fact f = before;
    f.since = time_in_caller(c, f, passed) & NOT_YET;
    f.context = passed ? fact_of(passed).context : NULL;
    binding b;
    for (uint32_t index = 0; (b = binding_of(g, c, caller->edge, role, index)).node; index++) {
        fact_list facts;
        facts.count = 0;
        b.dependence.at = f.since;
        (b.goes_in ? ph_dep_against_flow : ph_dep_with_flow)(a, NULL, &b.dependence, f, &facts);
        ph_each(returned, &facts)
            returned->returned_by =
                role < RESULT_PORT && returned->since == c->at && b.dependence.kind == ASSIGNS
                    ? (role + 1) & 0xFF
                    : 0;
        before.since = NOT_YET;
        arrive(g, b.node, c->at, before, &facts);
    }
}

/* A request's attributes end with it, unless it is handed on to another entry point. */
static bool keeps_to_itself(const procedure_graph *g, ph_value parameter)
{
    const ph_type *type = g->nodes.items[parameter].type;
    ph_each_instruction(v, g->ir)
        if (ph_callee(g->ir, v) &&
            ph_is_listed(ph_callee(g->ir, v)->name, PH_ONE_OF("doFilter", "forward", "include")))
            return false;
    return type && type->sort == PH_TYPE_CLASS && strstr(type->name, "Request") &&
           strcmp(g->ir->method->name, "preHandle") != 0;
}

/* An entry point's receiver outlives the call, and the objects that it had before may be shared with other
 * receivers. The attributes of a session outlive it too. */
static void leave_entry_point(const procedure_graph *g, ph_value parameter, fact f)
{
    for (const procedure_graph *holder = g; f.path;
         f.path = f.path->is_reversed ? f.path->rest : NULL, holder = NULL)
        if (f.path->first->kind == FIELD ||
            (f.path->first->is_attribute && !(holder && keeps_to_itself(g, parameter))))
            ph_dep_publish(g->analysis, f, 0, f.path->first->is_attribute ? NULL : holder, parameter);
}

/* A framework gives what one entry point throws to another that takes an exception. */
static void go_to_exception_handlers(analysis *a, fact f)
{
    if (!a->exception_handlers.items) {
        ph_reserve(a->arena, &a->exception_handlers, 1);
        ph_procedures own = ph_all_procedures(a->supergraph, ph_is_own_method);
        ph_each(procedure, &own)
            for (ph_value v = 2;
                 v <= ph_parameter_count((*procedure)->ir) && (*procedure)->method->name[0] != '<'; v++)
                if (ph_is_subtype(a->program, ph_type_of_parameter((*procedure)->method, v),
                                  a->common->throwable) == PH_YES &&
                    ph_callers_of(a->supergraph, *procedure)->is_entry_point)
                    ph_push(a->arena, &a->exception_handlers, (ph_path_edge){*procedure, v});
    }
    f = (fact){f.path, f.labels, AT_ANY_TIME, .data = f.data};
    ph_each(handler, &a->exception_handlers)
        if (ph_dep_may_hold(a, ph_type_of_parameter(handler->procedure->method, handler->node), f))
            ph_jump(a->tabulation, handler->procedure, (ph_transition){handler->node, ph_dep_intern(a, f)});
}

/* Every library calls `toString` and the like, on objects about which the call graph knows little. Where the
 * callee is a callback, its object carries the result to those calls that it really gets to. */
static bool is_library_call_of_jdk_method(analysis *a, const ph_caller *caller)
{
    const ph_method_ref *callee = caller->at ? ph_callee(caller->procedure->ir, caller->at) : NULL;
    return callee && !ph_is_own_method(caller->procedure->method) &&
           ph_dep_is_modelled_type(a, callee->owner) &&
           ph_targets_at(a->supergraph, caller->procedure, caller->at)->unseen;
}

static void leave(procedure_graph *g, const ph_path_edge *edge)
{
    analysis *a = g->analysis;
    if (ph_leave_procedure(a->tabulation))
        return;
    /* Without its caller, an exception would get to nearly every handler of a library. */
    if (edge->node == exception_port(g->ir) && !ph_is_own_code(g->procedure->method->owner) &&
        ph_dep_is_coarse(a, false))
        return;
    const ph_callers_of_procedure *callers = ph_callers_of(a->supergraph, g->procedure);
    ph_caller_list sites = ph_dep_callback_sites(a, g->procedure);
    ph_caller_list lists[] = {callers->calls, callers->lambdas, sites};
    for (size_t i = 0; i < PH_COUNT(lists); i++)
        ph_each(caller, &lists[i])
            if (!ph_dep_is_left_out(a, caller->procedure->method->owner) &&
                (!sites.count || !is_library_call_of_jdk_method(a, caller)))
                ph_return_to(a->tabulation, caller);
    if (callers->is_entry_point && edge->node < result_port(g->ir))
        leave_entry_point(g, edge->node, fact_of(edge));
    if (callers->is_entry_point && edge->node == exception_port(g->ir) &&
        !(g->procedure->method->flags & PH_ACC_STATIC))
        go_to_exception_handlers(a, fact_of(edge));
}

static bool leaves(const procedure_graph *g, uint32_t node, fact f)
{
    bool goes_against_flow = f.path ? f.seeks_origin : g->analysis->problem.is_backward;
    if (node == result_port(g->ir) || node == exception_port(g->ir))
        return !goes_against_flow;
    return goes_against_flow &&
           (node <= ph_parameter_count(g->ir) ||
            (g->analysis->problem.follows & PH_CONTROLS && node == node_of_block(g->ir, PH_ENTRY)));
}

/* ---- The client ---- */

static bool has_too_many_library_facts(const analysis *a)
{
    return a->fact_count - a->own_fact_count > a->scope->most_facts;
}

static void step(ph_tabulation *t, const ph_path_edge *edge, void *user)
{
    analysis *a = user;
    procedure_graph *g = ph_dep_graph_of(a, edge->procedure);
    uint32_t node = edge->node;
    fact f = fact_of(edge);
    fact_list facts;
    if (has_too_many_library_facts(a))
        ph_stop_tabulation(t);
    if (!f.path && a->problem.reaches)
        a->problem.reaches(edge, f.labels, g->nodes.items[node].watcher, a->problem.user);
    ph_each_of(i, ph_successors(&g->leaving, node)) {
        const dependence *d = &g->dependences.items[i];
        facts.count = 0;
        fact own = f;
        if (is_allowed(g, node, d->at, &own))
            ph_dep_with_flow(a, g, d, own, &facts);
        arrive(g, d->to, d->at, f, &facts);
    }
    ph_each_of(i, ph_successors(&g->entering, node)) {
        const dependence *d = &g->dependences.items[i];
        facts.count = 0;
        ph_dep_against_flow(a, g, d, f, &facts);
        arrive(g, d->from, d->at, f, &facts);
    }
    ph_each_of(i, ph_successors(&g->passing, node))
        enter_callees(g, &g->calls.items[i], node, f);
    if (leaves(g, node, f))
        leave(g, edge);
    if (f.seeks_origin && node != result_port(g->ir) && node != exception_port(g->ir)) {
        f.seeks_origin = false;
        ph_propagate(t, (ph_transition){node, ph_dep_intern(a, f)});
    }
}

void ph_seed_node(ph_dependence_graph *graph, uint32_t node, ph_value at, uint32_t labels)
{
    analysis *a = graph->analysis;
    if (a->takes_seeds)
        ph_seed(
            a->tabulation, graph->procedure,
            (ph_transition){
                node,
                ph_dep_intern(a, (fact){NULL, labels,
                                        .data = ph_dep_data_of_type(a, graph->nodes.items[node].type) & 3}),
                at});
}

void ph_seed_instruction(ph_dependence_graph *graph, ph_value at)
{
    ph_seed_node(graph, at, at, 0);
    for (uint32_t node = graph->ir->value_count; node < graph->nodes.count; node++)
        if (graph->nodes.items[node].effect_of == at)
            ph_seed_node(graph, node, at, 0);
}

static analysis *attempt(ph_context *cx, ph_supergraph *supergraph, ph_procedures starts,
                         const ph_dependence_problem *problem, library_scope *scope)
{
    ph_program *program = ph_program_of(cx);
    analysis *a = ph_new(ph_arena_of(cx), analysis, 1);
    *a = (analysis){cx,
                    program,
                    ph_common(ph_program_universe(program)),
                    ph_arena_of(cx),
                    ph_lasting_arena_of(cx),
                    *problem,
                    supergraph,
                    scope,
                    ph_new_tabulation(cx, (ph_tabulation_client){step, on_return, NULL, problem->budget, a}),
                    .takes_seeds = true,
                    ph_option_of(cx, &ph_callgraph_pass, "algorithm")->number == PH_POINTS_TO};
    if (problem->follows & PH_CONTROLS)
        ph_dep_find_aborts(a);
    ph_each(procedure, &starts)
        ph_dep_graph_of(a, *procedure);
    a->takes_seeds = false;
    ph_tabulate(a->tabulation);
    return a;
}

const ph_tabulation *ph_solve_dependences(ph_context *cx, ph_supergraph *supergraph, ph_procedures starts,
                                          const ph_dependence_problem *problem)
{
    library_scope *scope = ph_dep_widest_scope(cx, starts);
    analysis *a;
    while (has_too_many_library_facts(a = attempt(cx, supergraph, starts, problem, scope)))
        ph_dep_narrow_scope(scope);
    ph_dep_report_scope(cx, scope);
    return a->tabulation;
}
