/* The edges of ordinary instructions, of calls, and of the JDK's containers. */
#include "flow_builder.h"
#include <phial/hierarchy.h>
#include <phial/jdk.h>
#include <phial/resolution.h>
#include <phial/source.h>

static const ph_type *static_type(const flow_builder *b, ph_value v)
{
    const ph_ir *ir = b->ir;
    const ph_common_types *common = ph_common(ph_program_universe(b->g->program));
    return ph_callee(ir, v)            ? ph_callee(ir, v)->signature->result
           : ph_call_site(ir, v)       ? ph_call_site(ir, v)->signature->result
           : ph_accessed_field(ir, v)  ? ph_accessed_field(ir, v)->type
           : ph_op(ir, v) == PH_CLASS  ? common->class_
           : ph_op(ir, v) == PH_STRING ? common->string
           : ph_is_constant(ir, v)     ? common->null
           : ph_named_type(ir, v)      ? ph_named_type(ir, v)
                                       : common->object;
}

flow_id ph_flow_value(flow_builder *b, ph_value v)
{
    if (!v || ph_kind_of(b->ir, v) != PH_KIND_REFERENCE)
        return 0;
    if (!b->nodes[v])
        b->nodes[v] = v <= ph_parameter_count(b->ir)
                          ? ph_flow_formal(b->g, b->ir->method, v)
                          : ph_flow_new_node(b->g, static_type(b, v), b->ir->method->owner);
    return b->nodes[v];
}

static void connect(flow_builder *b, flow_id from, flow_id to, flow_edge_kind kind)
{
    ph_flow_add_edge(b->g, (flow_edge){from, to, .kind = (uint8_t)kind});
}

void ph_flow_link(flow_builder *b, ph_value from, ph_value to, flow_edge_kind kind)
{
    flow_id first = ph_flow_value(b, from);
    connect(b, first, ph_flow_value(b, to), kind);
}

void ph_flow_convert(flow_builder *b, ph_value from, ph_value to, flow_edge conversion)
{
    conversion.from = ph_flow_value(b, from);
    conversion.to = ph_flow_value(b, to);
    conversion.kind = EDGE_CONVERT;
    conversion.keeps |= ~(uint32_t)ALL_USES;
    ph_flow_add_edge(b->g, conversion);
}

void ph_flow_add_source(flow_builder *b, ph_value v, flow_source source)
{
    source.node = ph_flow_value(b, v);
    source.method = b->ir->method;
    source.text.chars = source.text.length ? ph_copy_string(b->g->arena, source.text) : "";
    source.suffix.chars = source.suffix.length ? ph_copy_string(b->g->arena, source.suffix) : "";
    if (source.node)
        ph_push(b->g->arena, &b->g->sources, source);
}

static void insert(flow_builder *b, ph_value item, ph_value container)
{
    flow_id node = ph_flow_value(b, container);
    if (!node || !ph_flow_value(b, item))
        return;
    ph_flow_link(b, item, container, EDGE_INSERT);
    b->g->nodes.items[node].is_written = true;
}

/* ---- Calls ---- */

static bool is_followed(const ph_class *class_)
{
    return ph_is_input(class_) || !ph_is_in_jdk(class_);
}

static void pass(flow_builder *b, ph_value argument, const ph_method *callee, uint32_t number,
                 ph_value result)
{
    flow_edge edge = {ph_flow_value(b, argument), .kind = EDGE_CALL};
    edge.to = edge.from ? ph_flow_formal(b->g, callee, number) : 0;
    edge.result = ph_flow_value(b, result);
    ph_flow_add_edge(b->g, edge);
    if (edge.to && result && ph_is_own(b->g, b->ir->method->owner) && !ph_is_own(b->g, callee->owner))
        ph_push(b->g->arena, &b->g->operands,
                (flow_operand){edge.from, edge.to, b->ir->method, callee, ph_line_of(b->ir, result)});
}

static void take_result(flow_builder *b, const ph_method *callee, ph_value result)
{
    flow_id node = ph_flow_value(b, result);
    connect(b, ph_flow_formal(b->g, callee, 0), node, EDGE_RETURN);
}

static void demand_return(flow_builder *b, flow_id result)
{
    for (flow_view view = 0; view < VIEW_COUNT; view++)
        ph_flow_demand(b->g, result, DIRECTLY, view, (uint32_t)RETURNED << view, NULL);
}

/* The calls of one method reference that have many callees share a dispatcher, which is like a method that
 * calls them all. The edges then grow with the sum of calls and callees, and not with their product. */
typedef struct dispatcher {
    flow_id *formals; /* the result, and then the operands */
    bool calls_own;
    ph_map callees, delegates; /* sets */
} dispatcher;

static dispatcher *dispatcher_for(flow_builder *b, ph_value call)
{
    const ph_method_ref *ref = ph_callee(b->ir, call);
    ph_arena *arena = b->g->arena;
    ph_map *overloads =
        ph_map_ensure(arena, &b->dispatchers, (uintptr_t)ref->owner, (uintptr_t)ref->name, sizeof *overloads);
    dispatcher *d =
        ph_map_ensure(arena, overloads, (uintptr_t)ref->signature, ph_arg_count(b->ir, call), sizeof *d);
    if (d->formals)
        return d;
    d->formals = ph_new(arena, flow_id, ph_arg_count(b->ir, call) + 1);
    d->formals[0] = ph_flow_new_node(b->g, ref->signature->result, NULL);
    uint32_t receivers = ph_arg_count(b->ir, call) - ref->signature->parameter_count;
    for (uint32_t i = 0; i < ph_arg_count(b->ir, call); i++)
        d->formals[i + 1] = ph_flow_new_node(
            b->g, i < receivers ? ref->owner : ref->signature->parameters[i - receivers], NULL);
    demand_return(b, d->formals[0]);
    return d;
}

static bool is_passed(const ph_call *call, const ph_argument_source *source)
{
    return source->kind == PH_FROM_OPERAND && source->method == call->caller && source->bci == call->bci;
}

static bool gives_result(const ph_call_edge *edge)
{
    return edge->gives_result || (edge->sources.count && edge->sources.items->kind == PH_FROM_NEW_OBJECT);
}

static void link_dispatcher(flow_builder *b, const dispatcher *d, const ph_call_edge *edge)
{
    ph_each(source, &edge->sources)
        if (is_passed(edge->call, source)) {
            flow_id parameter =
                ph_flow_formal(b->g, edge->callee, (uint32_t)(source - edge->sources.items) + 1);
            ph_flow_add_edge(b->g, (flow_edge){d->formals[source->operand + 1], parameter, .kind = EDGE_CALL,
                                               .result = d->formals[0]});
        }
    if (gives_result(edge))
        connect(b, ph_flow_formal(b->g, edge->callee, 0), d->formals[0], EDGE_RETURN);
}

static void link_through_dispatcher(flow_builder *b, ph_value v, dispatcher *d, ph_call_edges edges)
{
    ph_each(edge, &edges)
        if (is_followed(edge->callee->owner) &&
            ph_map_add(b->g->arena, &d->callees, (uintptr_t)edge->callee, 0))
            link_dispatcher(b, d, edge);
    flow_id result = ph_flow_value(b, v);
    for (uint32_t i = 0; i < ph_arg_count(b->ir, v); i++)
        ph_flow_add_edge(b->g, (flow_edge){ph_flow_value(b, ph_arg(b->ir, v, i)), d->formals[i + 1],
                                           .kind = EDGE_CALL, .result = result});
    connect(b, d->formals[0], result, EDGE_RETURN);
}

static void link_callee(flow_builder *b, ph_value v, const ph_call_edge *edge)
{
    ph_each(source, &edge->sources)
        if (is_passed(edge->call, source))
            pass(b, ph_arg(b->ir, v, source->operand), edge->callee,
                 (uint32_t)(source - edge->sources.items) + 1, v);
    if (gives_result(edge))
        take_result(b, edge->callee, v);
}

/* The nodes that the call shares with others, if all its callees lie behind those. */
static ph_span delegates_of(const flow_builder *b, const ph_call *call)
{
    const ph_call_graph_parts *parts = ph_parts_of(b->calls);
    uint32_t node = (uint32_t)((const ph_call_node *)call - parts->nodes);
    return ph_successors(&parts->callees, node).count ? (ph_span){0} : ph_successors(&parts->delegates, node);
}

static bool has_delegates(const dispatcher *d, ph_span delegates)
{
    ph_each_of(node, delegates)
        if (!ph_map_get(&d->delegates, node + 1, 0))
            return false;
    return delegates.count;
}

/* Returns whether any of them is the application's. */
static bool link_callees(flow_builder *b, ph_value v)
{
    enum { MOST_DIRECT_CALLEES = 8 };
    const ph_call *call = ph_map_get(&b->calls_by_bci, ph_bci(b->ir, v) + 1, 0);
    ph_span delegates = call ? delegates_of(b, call) : (ph_span){0};
    dispatcher *d = delegates.count ? dispatcher_for(b, v) : NULL;
    if (d && has_delegates(d, delegates)) {
        link_through_dispatcher(b, v, d, (ph_call_edges){0});
        return d->calls_own;
    }
    ph_mark mark = ph_arena_mark(&b->scratch);
    ph_call_edges edges = call ? ph_edges_of_call(b->calls, call, &b->scratch) : (ph_call_edges){0};
    bool calls_own = false;
    ph_each(edge, &edges) {
        calls_own = calls_own || ph_is_own(b->g, edge->callee->owner);
        if (edges.count <= MOST_DIRECT_CALLEES && is_followed(edge->callee->owner))
            link_callee(b, v, edge);
    }
    if (edges.count > MOST_DIRECT_CALLEES) {
        d = dispatcher_for(b, v);
        d->calls_own |= calls_own;
        link_through_dispatcher(b, v, d, edges);
        ph_each_of(node, delegates)
            ph_map_add(b->g->arena, &d->delegates, node + 1, 0);
    }
    ph_arena_rewind(&b->scratch, mark);
    return calls_own;
}

/* The method behind a lambda, if that is followed. `first` is the number of its first capture. */
static const ph_method *lambda_body(flow_builder *b, ph_value v, uint32_t *first)
{
    const ph_handle *target = ph_call_site(b->ir, v) ? ph_lambda_target(ph_call_site(b->ir, v)) : NULL;
    const ph_method *body =
        target ? ph_resolve_method(b->g->program, target->method, &b->scratch).method : NULL;
    *first = target && target->kind == PH_REF_NEW_INVOKE_SPECIAL ? 2 : 1;
    return body && is_followed(body->owner) ? body : NULL;
}

static void link_captures(flow_builder *b, ph_value v)
{
    uint32_t first;
    const ph_method *body = lambda_body(b, v, &first);
    if (body && body->name[0] == '<')
        ph_push(b->g->arena, &b->g->sources,
                (flow_source){SOURCE_OBJECT, ph_flow_formal(b->g, body, 0), .method = b->ir->method,
                              body->owner->type});
    for (uint32_t i = 0; body && i < ph_arg_count(b->ir, v); i++) {
        flow_id capture = ph_flow_value(b, ph_arg(b->ir, v, i));
        connect(b, capture, ph_flow_formal(b->g, body, first + i), EDGE_STORE);
    }
}

/* A container hands its contents and the other operands to a function, and keeps or gives what that returns.
 */
static bool link_callback(flow_builder *b, ph_value call, ph_value function)
{
    enum { MOST_PARAMETERS = 2 };
    uint32_t first;
    const ph_method *body = lambda_body(b, function, &first);
    const ph_class *made = ph_op(b->ir, function) == PH_NEW
                               ? ph_load_if_present(b->g->program, ph_named_type(b->ir, function))
                               : NULL;
    const ph_method *action =
        made ? ph_declared_method(b->g->program, made, "run", "()Ljava/lang/Object;") : NULL;
    if (made && !action)
        action = ph_declared_method(b->g->program, made, "call", "()Ljava/lang/Object;");
    if (body || action)
        take_result(b, body ? body : action, call);
    for (uint32_t i = 0; body && i < ph_arg_count(b->ir, call); i++)
        for (uint32_t k = 0; ph_arg(b->ir, call, i) != function && k < MOST_PARAMETERS; k++)
            pass(b, ph_arg(b->ir, call, i), body, first + ph_arg_count(b->ir, function) + k, call);
    return body || action;
}

static void link_container_call(flow_builder *b, ph_value v)
{
    const ph_method_ref *callee = ph_callee(b->ir, v);
    ph_value first = ph_arg(b->ir, v, 0);
    bool is_static = ph_op(b->ir, v) == PH_INVOKESTATIC;
    bool inserts = ph_is_listed(callee->name, PH_ONE_OF("<init>", "add*", "com*", "merge", "offer*", "push",
                                                        "put*", "replace", "set*"));
    bool only_compares = ph_is_listed(callee->name, PH_ONE_OF("get", "getProperty", "remove"));
    if (ph_is_listed(callee->name, PH_ONE_OF("getOrDefault", "getProperty")))
        ph_flow_link(b, ph_arg(b->ir, v, 2), v, EDGE_COPY);
    ph_flow_link(b, first, v, is_static ? EDGE_INSERT : EDGE_COPY);
    for (uint32_t i = !is_static; i < ph_arg_count(b->ir, v); i++) {
        ph_value operand = ph_arg(b->ir, v, i);
        if (link_callback(b, v, operand))
            insert(b, inserts ? v : 0, first);
        else if (inserts)
            insert(b, operand, first);
        else if (!only_compares)
            ph_flow_link(b, operand, v, EDGE_INSERT);
    }
}

/* As in `executor.submit(task)`, whose result holds what the task returns. */
static bool link_task(flow_builder *b, ph_value call)
{
    bool has_task = false;
    if (ph_flow_is_container(b->g, ph_callee(b->ir, call)->signature->result))
        for (uint32_t i = ph_dereferenced(b->ir, call) ? 1 : 0; i < ph_arg_count(b->ir, call); i++)
            has_task |= link_callback(b, call, ph_arg(b->ir, call, i));
    return has_task;
}

static bool is_below(const ph_class *class_, const char *name)
{
    while (class_ && !ph_type_is(class_->type, name))
        class_ = class_->superclass;
    return class_;
}

/* Returns whether the result comes only from the operands. */
static bool link_by_model(flow_builder *b, ph_value v, const ph_class *owner)
{
    const ph_method_ref *callee = ph_callee(b->ir, v);
    ph_value first = ph_arg(b->ir, v, 0);
    if (ph_method_ref_is(callee, "java/lang/System", "arraycopy", NULL))
        insert(b, first, ph_arg(b->ir, v, 2));
    else if (ph_method_has_trait(callee->owner, callee->name, PH_METHOD_KEEPS_NAME))
        ph_flow_convert(b, first, v, (flow_edge){.from_view = AS_NAME, AS_NAME, .keeps = ALL_USES});
    else if (strcmp(callee->name, "get") == 0 && is_below(owner, "java/lang/ClassValue"))
        connect(b, ph_flow_value(b, ph_arg(b->ir, v, 1)), b->class_values, EDGE_STORE);
    else if (ph_flow_is_container(b->g, callee->owner))
        link_container_call(b, v);
    else
        return owner && !is_followed(owner) && link_task(b, v);
    /* Properties are mostly read from files. */
    return !ph_type_is(callee->owner, "java/util/Properties");
}

static void add_cast(flow_builder *b, ph_value v, ph_value operand, const ph_type *type)
{
    if (ph_is_own(b->g, b->ir->method->owner))
        ph_flow_add_source(b, v,
                           (flow_source){SOURCE_CAST, .operand = ph_flow_value(b, operand), .type = type});
}

/* A method such as `<T> T read(String text, Class<T> type)` casts its result for the caller. */
static void add_casts_by_class(flow_builder *b, ph_value call)
{
    for (uint32_t i = 0; ph_type_is(ph_callee(b->ir, call)->signature->result, "java/lang/Object") &&
                         i < ph_arg_count(b->ir, call);
         i++)
        if (ph_op(b->ir, ph_arg(b->ir, call, i)) == PH_CLASS)
            add_cast(b, call, call, ph_constant_of(b->ir, ph_arg(b->ir, call, i)).as.type);
}

static void link_call(flow_builder *b, ph_value v)
{
    const ph_method_ref *callee = ph_callee(b->ir, v);
    const ph_method *method = b->ir->method;
    if (ph_flow_add_lookup(b, v) || ph_flow_add_class_query(b, v) || ph_flow_add_concatenation(b, v))
        return;
    const ph_class *owner =
        callee->owner->sort == PH_TYPE_CLASS ? ph_load_if_present(b->g->program, callee->owner) : NULL;
    b->g->lacks_library |= !owner && callee->owner->sort == PH_TYPE_CLASS && ph_is_own(b->g, method->owner);
    if (ph_method_has_trait(callee->owner, callee->name, PH_METHOD_LISTS_FILES))
        ph_push(b->g->arena, &b->g->listers, method);
    add_casts_by_class(b, v);
    if (owner && !is_followed(owner) && ph_is_own(b->g, method->owner))
        ph_flow_add_source(b, v, (flow_source){SOURCE_RESULT, .bci = ph_bci(b->ir, v)});
    bool is_modelled = link_by_model(b, v, owner);
    bool has_callees = owner && (is_followed(owner) || (!is_modelled && owner->superclass));
    bool is_known = (has_callees && link_callees(b, v)) || is_modelled;
    if (!is_known && ph_is_own(b->g, method->owner) && ph_flow_value(b, v))
        ph_push(b->g->arena, &b->g->unknown, b->nodes[v]);
}

/* ---- Methods ---- */

static void link_field(flow_builder *b, ph_value v, bool stores)
{
    flow_id value = ph_flow_value(b, stores ? ph_arg(b->ir, v, ph_arg_count(b->ir, v) - 1) : v);
    const ph_field *field =
        value ? ph_resolve_field(b->g->program, ph_accessed_field(b->ir, v), &b->scratch).field : NULL;
    flow_id node = field ? ph_flow_field(b->g, field) : 0;
    connect(b, stores ? value : node, stores ? node : value, stores ? EDGE_STORE : EDGE_LOAD);
}

static void link_value(flow_builder *b, ph_value v)
{
    const ph_ir *ir = b->ir;
    switch (ph_op(ir, v)) {
    case PH_CLASS:
        ph_flow_add_source(b, v, (flow_source){SOURCE_CLASS, .type = ph_constant_of(ir, v).as.type});
        break;
    case PH_STRING:
        ph_flow_add_source(b, v, (flow_source){SOURCE_STRING, .text = *ph_as_string(ir, v)});
        break;
    case PH_NEW:
    case PH_NEWARRAY:
        ph_flow_add_source(b, v, (flow_source){SOURCE_OBJECT, .type = ph_named_type(ir, v)});
        break;
    case PH_CHECKCAST:
        ph_flow_link(b, ph_arg(ir, v, 0), v, EDGE_COPY);
        add_cast(b, v, ph_arg(ir, v, 0), ph_named_type(ir, v));
        break;
    case PH_PHI:
    case PH_AALOAD:
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            ph_flow_link(b, ph_arg(ir, v, i), v, EDGE_COPY);
        break;
    case PH_AASTORE: insert(b, ph_arg(ir, v, 2), ph_arg(ir, v, 0)); break;
    case PH_GETFIELD:
    case PH_GETSTATIC: link_field(b, v, false); break;
    case PH_PUTFIELD:
    case PH_PUTSTATIC: link_field(b, v, true); break;
    case PH_ATHROW:
        if (ph_is_own(b->g, ir->method->owner))
            connect(b, ph_flow_value(b, ph_arg(ir, v, 0)), b->thrown, EDGE_STORE);
        break;
    case PH_CATCH:
        if (ph_is_own(b->g, ir->method->owner))
            connect(b, b->thrown, ph_flow_value(b, v), EDGE_LOAD);
        break;
    case PH_RETURN: {
        flow_id result = ph_flow_value(b, ph_arg(ir, v, 0));
        connect(b, result, ph_flow_formal(b->g, ir->method, 0), EDGE_COPY);
        break;
    }
    case PH_INVOKEDYNAMIC:
        if (!ph_flow_add_concatenation(b, v))
            link_captures(b, v);
        break;
    default:
        if (ph_callee(ir, v))
            link_call(b, v);
    }
}

/* The JDK calls these with a Class or a Method, and the graph has no edges from its code. */
static void link_callback_of_jdk(flow_builder *b, const ph_method *method)
{
    enum { METHOD = 3 }; /* among the parameters of InvocationHandler.invoke */
    const ph_signature *signature = method->signature;
    uint32_t count = ph_parameter_count(b->ir);
    if (strcmp(method->name, "computeValue") == 0 && is_below(method->owner, "java/lang/ClassValue"))
        connect(b, b->class_values, ph_flow_formal(b->g, method, 2), EDGE_LOAD);
    if (signature->parameter_count >= METHOD &&
        strstr(signature->descriptor, "Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)"))
        ph_push(b->g->arena, &b->g->handled_methods, ph_flow_formal(b->g, method, count - 1));
}

static void link_method(flow_builder *b, const ph_method *method)
{
    b->nodes = ph_new(&b->scratch, flow_id, b->ir->value_count);
    b->calls_by_bci = (ph_map){0};
    ph_calls calls = ph_calls_in(b->calls, method);
    ph_each(call, &calls)
        if ((*call)->kind <= PH_CALLS_INTERFACE)
            *ph_map_slot(&b->scratch, &b->calls_by_bci, (uintptr_t)(*call)->bci + 1, 0) = (void *)*call;
    demand_return(b, ph_flow_formal(b->g, method, 0));
    link_callback_of_jdk(b, method);
    ph_each_value(v, b->ir)
        link_value(b, v);
    ph_arena_reset(&b->scratch);
}

static void note_entry_points(flow_graph *g, const ph_call_graph *calls, ph_arena *scratch)
{
    ph_calls entries = ph_calls_in(calls, NULL);
    ph_each(entry, &entries) {
        ph_arena_reset(scratch);
        ph_methods methods = ph_callees(calls, *entry, scratch);
        ph_each(method, &methods)
            for (uint32_t i = 1; ph_is_own(g, (*method)->owner) && i <= (*method)->signature->parameter_count;
                 i++)
                ph_push(g->arena, &g->unknown,
                        ph_flow_formal(g, *method, i + !((*method)->flags & PH_ACC_STATIC)));
    }
}

/* A vector that grows leaves its old copies in the arena, while room that is never written costs nothing. */
static void reserve_graph(flow_graph *g, ph_methods methods)
{
    enum { NODES_A_METHOD = 12, EDGES_A_METHOD = 20, SOURCES_A_METHOD = 2 };
    uint32_t count = 0;
    ph_each(method, &methods)
        count += is_followed((*method)->owner);
    ph_reserve(g->arena, &g->nodes, count * NODES_A_METHOD);
    ph_reserve(g->arena, &g->edges, count * EDGES_A_METHOD);
    ph_reserve(g->arena, &g->sources, count * SOURCES_A_METHOD);
}

/* A method without IR is left out here, and the call graph has reported it. */
void ph_flow_build(flow_graph *g, const ph_call_graph *calls, const ph_map *sites)
{
    ph_push(g->arena, &g->nodes, (flow_node){0});
    ph_push(g->arena, &g->edges, (flow_edge){0});
    if (!calls)
        return;
    const ph_common_types *common = ph_common(ph_program_universe(g->program));
    flow_builder b = {
        g, calls, sites, {.allocator = g->arena->allocator}, ph_flow_new_node(g, common->class_, NULL)};
    b.thrown = ph_flow_new_node(g, common->throwable, NULL);
    ph_workspace *workspace = ph_workspace_new(g->program);
    ph_methods methods = ph_reachable_methods(calls);
    reserve_graph(g, methods);
    ph_each(method, &methods) {
        if (method > methods.items && method[-1]->owner != (*method)->owner)
            ph_workspace_clear(workspace);
        if ((*method)->code_offset && is_followed((*method)->owner) &&
            (b.ir = ph_build_ir(workspace, *method, NULL, NULL)))
            link_method(&b, *method);
    }
    ph_workspace_free(workspace);
    note_entry_points(g, calls, &b.scratch);
    ph_arena_free(&b.scratch);
    ph_flow_link_aliases(g);
}
