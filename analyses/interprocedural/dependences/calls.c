/* Calls in a dependence graph.
 *
 * Where code that is not followed calls a lambda or an object of the program, the object itself carries the
 * data. The library's model stores into its ARGUMENT, and loads its CALLBACK_RESULT. Where the object is
 * made, a call that may run at any time connects those two to the method. So `list.forEach(a)` passes the
 * list's elements to `a` alone, though the call graph has one forEach for all lambdas. */
#include "domain.h"
#include <phial/resolution.h>

/* A call through a type of the JDK with more callees gets the library's model for all but those in the
 * inputs. */
enum { MOST_LIBRARY_CALLEES = 8 };

bool ph_dep_is_modelled_type(analysis *a, const ph_type *type)
{
    return type->sort != PH_TYPE_CLASS || ph_dep_is_modelled(a, ph_load(a->program, type, PH_HIERARCHY));
}

static bool has_unseen_source(const ph_call_edge *edge)
{
    ph_each(source, &edge->sources)
        if (source->kind == PH_FROM_UNSEEN_CODE)
            return true;
    return edge->is_indirect;
}

static uint32_t argument_of_callback(procedure_graph *g, uint32_t object, const ph_type *type, ph_value at)
{
    uint32_t argument = ph_add_node(g);
    ph_dep_add_access(
        g, (dependence){LOADS, object, argument, at, ph_dep_selector(g->analysis, ARGUMENT, NULL, 0), true});
    g->nodes.items[argument].type = type->kind == PH_KIND_REFERENCE ? type : NULL;
    return argument;
}

static uint32_t control_of(procedure_graph *g, const call *c)
{
    if (!(g->analysis->problem.follows & PH_CONTROLS))
        return 0;
    uint32_t control = ph_dep_effect_node(g, c->at);
    /* Whether a callback runs depends on what the library has to give it. */
    if (c->is_timeless)
        ph_dep_add(g, PH_CONTROLS,
                   argument_of_callback(g, c->at ? c->at : 1, g->analysis->common->object, c->at), control,
                   c->at);
    if (c->operand_count && c->edges.count > 1 && c->at && ph_dereferenced(g->ir, c->at))
        ph_dep_add(g, PH_SELECTS, c->operands[0], control, c->at);
    return control;
}

static void add_call(procedure_graph *g, call c)
{
    c.control = c.edges.count ? control_of(g, &c) : 0;
    if (c.edges.count)
        ph_push(g->analysis->arena, &g->calls, c);
}

/* A setter overwrites its field as a store does. */
static void note_setter(procedure_graph *g, const call *c)
{
    analysis *a = g->analysis;
    const ph_method *callee = c->edges.items[0].callee;
    bool is_direct = ph_dereferenced(g->ir, c->at) && ph_callee(g->ir, c->at)->name == callee->name &&
                     c->edges.items[0].call->kind <= PH_CALLS_INTERFACE && c->edges.items[0].sources.count &&
                     ph_is_passed_at(c->edges.items[0].sources.items, g->ir, c->at) &&
                     !c->edges.items[0].sources.items->operand;
    const ph_procedure *setter =
        is_direct && ph_is_own_code(callee->owner) ? ph_procedure_of(a->supergraph, callee) : NULL;
    if (!setter || setter->ir->block_count != 3)
        return;
    ph_each_in_block(v, setter->ir, 1) {
        if (ph_has(setter->ir, v, PH_READS | PH_IS_CALL))
            return;
        const ph_field *field =
            ph_op(setter->ir, v) == PH_PUTFIELD && ph_arg(setter->ir, v, 0) == 1
                ? ph_resolve_field(a->program, ph_accessed_field(setter->ir, v), a->scratch).field
                : NULL;
        if (field)
            ph_dep_note_overwrite(g, c->at, c->operands[0], ph_dep_selector(a, FIELD, field, 0));
    }
}

/* Any interface may have a proxy, and then leads to every handler that any library has. */
static bool is_to_library_handler(const ph_call_edge *edge)
{
    return edge->is_through_proxy && !ph_is_own_code(edge->callee->owner);
}

static bool is_followed(const analysis *a, const ph_call_edge *edge, bool keeps_libraries)
{
    return ph_is_own_code(edge->callee->owner) ||
           (keeps_libraries && !is_to_library_handler(edge) && !has_unseen_source(edge) &&
            !ph_dep_is_left_out(a, edge->callee->owner));
}

/* Leaves in `c` the edges that are followed. Returns whether the library's model must stand for others. */
static bool choose_edges(procedure_graph *g, const ph_modelled_call *m, const ph_targets_of_site *targets,
                         call *c)
{
    analysis *a = g->analysis;
    bool keeps_libraries = !ph_dep_is_modelled_type(a, m->callee->owner) ||
                           (targets->edges.count <= MOST_LIBRARY_CALLEES && !ph_dep_has_contract(a, m));
    bool needs_model = targets->unseen;
    uint32_t count = 0;
    ph_each(edge, &targets->edges) {
        count += is_followed(a, edge, keeps_libraries);
        needs_model |= edge->call->kind != PH_CALLS_DYNAMIC && has_unseen_source(edge);
    }
    if (count == targets->edges.count) {
        c->edges = targets->edges;
        return needs_model;
    }
    ph_each(edge, &targets->edges)
        if (is_followed(a, edge, keeps_libraries))
            ph_push(a->arena, &c->edges, *edge);
    return true;
}

/* Then the callees that are seen tell better than a signature what the receiver keeps. */
static bool is_implemented_in_library(procedure_graph *g, const ph_modelled_call *m, const call *c)
{
    ph_each(edge, &c->edges)
        if (edge->callee->name == m->callee->name && !ph_is_own_code(edge->callee->owner))
            return !ph_dep_is_modelled_type(g->analysis, m->callee->owner);
    return false;
}

static void add_modelled_call(procedure_graph *g, const ph_modelled_call *m,
                              const ph_targets_of_site *targets, call c)
{
    const ph_dependence_problem *problem = &g->analysis->problem;
    ph_call_treatment treatment =
        problem->model ? problem->model(g, g->procedure, m, problem->user) : PH_FOLLOW_CALL;
    if (treatment == PH_SKIP_CALL)
        return;
    if (treatment == PH_TREAT_AS_LIBRARY || choose_edges(g, m, targets, &c))
        ph_dep_model_library_call(g, m, !is_implemented_in_library(g, m, &c));
    else if (c.edges.count == 1 && !c.is_timeless)
        note_setter(g, &c);
    bool is_indirect = false;
    ph_each(edge, &targets->edges)
        is_indirect |= edge->is_indirect && !is_to_library_handler(edge);
    if (is_indirect && !m->is_static && treatment == PH_FOLLOW_CALL)
        ph_dep_call_back_receiver(g, m);
    add_call(g, c);
}

/* ---- Lambdas, and other call sites of invokedynamic ---- */

static uint32_t outcome_of_callback(procedure_graph *g, uint32_t object, selector_kind kind, ph_value at)
{
    uint32_t result = ph_add_node(g);
    ph_dep_add_access(
        g, (dependence){STORES, result, object, at, ph_dep_selector(g->analysis, kind, NULL, 0), true});
    return result;
}

/* A lambda of the inputs that only followed code calls needs no call where it is made. */
static bool may_be_called_back(procedure_graph *g, const ph_targets_of_site *targets)
{
    analysis *a = g->analysis;
    const ph_method *body =
        targets->edges.count == 1 && !targets->unseen ? targets->edges.items[0].callee : NULL;
    const ph_procedure *own = body && body->flags & PH_ACC_SYNTHETIC && ph_is_own_code(body->owner)
                                  ? ph_procedure_of(a->supergraph, body)
                                  : NULL;
    if (!own)
        return true;
    const ph_callers_of_procedure *callers = ph_callers_of(a->supergraph, own);
    ph_each(caller, &callers->calls)
        if (has_unseen_source(caller->edge) || ph_dep_is_left_out(a, caller->procedure->method->owner))
            return true;
    return callers->is_called_back || callers->is_entry_point;
}

static void add_lambda(procedure_graph *g, ph_value made, const ph_handle *target)
{
    analysis *a = g->analysis;
    const ph_ir *ir = g->ir;
    for (uint32_t i = 0; i < ph_arg_count(ir, made); i++)
        ph_dep_add_access(g,
                          (dependence){STORES, ph_arg(ir, made, i), made, made,
                                       ph_dep_selector(a, CAPTURE, ir->method, ph_bci(ir, made) << 8 | i)});
    const ph_targets_of_site *targets = ph_targets_of_lambda(a->supergraph, g->procedure, made);
    if (targets->is_reachable && !may_be_called_back(g, targets))
        return;
    bool constructs = target->kind == PH_REF_NEW_INVOKE_SPECIAL;
    bool is_static = target->kind == PH_REF_INVOKE_STATIC;
    const ph_signature *signature = target->method->signature;
    uint32_t count = signature->parameter_count + !is_static;
    uint32_t *operands = ph_new(a->arena, uint32_t, count);
    uint32_t result = outcome_of_callback(g, made, CALLBACK_RESULT, made);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = i < constructs ? result
                      : i - constructs < ph_arg_count(ir, made)
                          ? ph_arg(ir, made, i - constructs)
                          : argument_of_callback(g, made,
                                                 i || is_static ? signature->parameters[i - !is_static]
                                                                : target->method->owner,
                                                 made);
    ph_modelled_call m = {made,
                          target->method,
                          is_static,
                          operands,
                          count,
                          constructs ? ph_add_node(g) : result,
                          outcome_of_callback(g, made, CALLBACK_EXCEPTION, made)};
    uint32_t first = g->dependences.count;
    add_modelled_call(
        g, &m, targets,
        (call){made, operands + constructs, count - constructs, result, m.exception, .is_timeless = true});
    for (uint32_t i = first; i < g->dependences.count; i++)
        g->dependences.items[i].is_timeless = true;
}

/* A concatenation, a record's method, or a switch on types. */
static void add_dynamic_call(procedure_graph *g, ph_value at)
{
    const ph_handle *bootstrap = ph_call_site(g->ir, at)->bootstrap->handle;
    bool is_of_record =
        bootstrap->method && ph_type_is(bootstrap->method->owner, "java/lang/runtime/ObjectMethods");
    for (uint32_t i = 0; i < ph_arg_count(g->ir, at); i++) {
        uint32_t operand = is_of_record ? ph_add_node(g) : ph_arg(g->ir, at, i);
        if (is_of_record)
            ph_dep_add_access(g, (dependence){LOADS, ph_arg(g->ir, at, i), operand, at,
                                              ph_dep_selector(g->analysis, ANY_FIELD, NULL, 0)});
        ph_dep_add(g, ph_kind_of(g->ir, at) == PH_KIND_REFERENCE ? PH_DERIVES : PH_MEASURES,
                   ph_node_of_all_within(g, operand, at), at, at);
    }
}

void ph_dep_add_call(procedure_graph *g, ph_value at)
{
    const ph_ir *ir = g->ir;
    const ph_targets_of_site *targets = ph_targets_at(g->analysis->supergraph, g->procedure, at);
    if (!targets->is_reachable)
        return;
    if (ph_call_site(ir, at)) {
        const ph_handle *target = ph_lambda_target(ph_call_site(ir, at));
        target ? add_lambda(g, at, target) : add_dynamic_call(g, at);
    } else if (ph_callee(ir, at)) {
        ph_modelled_call m = {at,
                              ph_callee(ir, at),
                              ph_op(ir, at) == PH_INVOKESTATIC,
                              ph_args(ir, at),
                              ph_arg_count(ir, at),
                              at,
                              ph_dep_exception_node(g, at)};
        add_modelled_call(g, &m, targets, (call){at, m.operands, m.operand_count, at, m.exception});
    }
}

/* ---- Objects that a library calls ---- */

static bool overrides_library_method(analysis *a, const ph_method *method)
{
    ph_classes supertypes = ph_supertypes(method->owner, a->scratch);
    ph_each(super, &supertypes)
        if (ph_dep_is_modelled(a, *super) &&
            ph_declared_method(a->program, *super, method->name, method->signature->descriptor))
            return true;
    return false;
}

/* What `equals` and `hashCode` give a library only makes it choose. */
static bool is_callback(analysis *a, const ph_method *method)
{
    return !(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)) && method->code_offset &&
           method->name[0] != '<' &&
           !ph_is_listed(method->name, a->problem.follows & PH_SELECTS
                                           ? PH_ONE_OF("clone")
                                           : PH_ONE_OF("clone", "equals", "hashCode")) &&
           ph_is_reachable(ph_need_call_graph(a->cx), method) &&
           (ph_extends_missing_library(method->owner, a->scratch) || overrides_library_method(a, method));
}

void ph_dep_add_callbacks(procedure_graph *g)
{
    analysis *a = g->analysis;
    ph_each_method(method, g->procedure->method->owner) {
        if (!is_callback(a, method))
            continue;
        uint32_t count = method->signature->parameter_count + 1U;
        uint32_t *operands = ph_new(a->arena, uint32_t, count);
        ph_call_edge edge = {NULL, method, .gives_result = true};
        for (uint32_t i = 0; i < count; i++) {
            operands[i] = i ? argument_of_callback(g, 1, method->signature->parameters[i - 1], 0) : 1;
            ph_push(a->arena, &edge.sources, (ph_argument_source){PH_FROM_OPERAND, .operand = i});
        }
        add_call(g, (call){0, operands, count, outcome_of_callback(g, 1, CALLBACK_RESULT, 0),
                           outcome_of_callback(g, 1, CALLBACK_EXCEPTION, 0),
                           .edges = {ph_copy(a->arena, &edge, sizeof edge), 1}, .is_timeless = true});
    }
}

ph_caller_list ph_dep_callback_sites(analysis *a, const ph_procedure *callee)
{
    ph_caller_list sites = {0};
    ph_mark mark = ph_arena_mark(a->scratch);
    bool is_so = is_callback(a, callee->method);
    ph_arena_rewind(a->scratch, mark);
    ph_each_method(method, callee->method->owner) {
        const ph_procedure *constructor =
            is_so && strcmp(method->name, "<init>") == 0 ? ph_procedure_of(a->supergraph, method) : NULL;
        const procedure_graph *g = constructor ? ph_dep_graph_of(a, constructor) : NULL;
        for (uint32_t i = 0; g && i < g->calls.count && !g->calls.items[i].at; i++)
            if (g->calls.items[i].edges.items->callee == callee->method)
                ph_push(a->arena, &sites, (ph_caller){constructor, 0, g->calls.items[i].edges.items});
    }
    return sites;
}

/* The calls are in the order of their instructions, after the callbacks. */
const call *ph_dep_call_of(const procedure_graph *g, const ph_caller *caller)
{
    uint32_t first = 0;
    for (uint32_t end = g->calls.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        g->calls.items[middle].at < caller->at ? (void)(first = middle + 1) : (void)(end = middle);
    }
    for (const call *c = g->calls.items + first; first < g->calls.count && c->at == caller->at;
         c++, first++) {
        if (caller->edge >= c->edges.items && caller->edge < c->edges.items + c->edges.count)
            return c;
        ph_each(edge, &c->edges)
            if (c->at && edge->callee == caller->edge->callee)
                return c;
    }
    return NULL;
}
