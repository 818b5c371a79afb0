#include <phial/call_graph.h>
#include <phial/parallel.h>
#include <phial/runner.h>
#include <phial/supergraph.h>

typedef struct procedure_facts {
    ph_procedure shown;
    const ph_targets_of_site **targets; /* by value */
    const ph_callers_of_procedure *callers;
} procedure_facts;

struct ph_supergraph {
    ph_context *cx;
    ph_arena *arena, *scratch;
    const ph_call_graph *calls;
    ph_method_filter *includes;
    ph_map procedures; /* by method */
    uint32_t procedure_count;

    ph_map entry_points; /* a set of methods, once it is needed */

    bool has_lambdas;
    ph_map bodies; /* the ph_calls of a lambda in all its contexts, by the method and bci that make it */
    ph_map makers; /* such ph_calls, by a method that they run */
    ph_map lambda_targets; /* by procedure and value */
};

bool ph_is_own_method(const ph_method *method)
{
    return ph_is_own_code(method->owner);
}

bool ph_is_outside_jdk(const ph_method *method)
{
    return !ph_is_in_jdk(method->owner) || ph_is_input(method->owner);
}

ph_supergraph *ph_new_supergraph(ph_context *cx, ph_method_filter *includes)
{
    ph_supergraph graph = {cx, ph_arena_of(cx), ph_lasting_arena_of(cx), ph_need_call_graph(cx), includes};
    return ph_copy(graph.arena, &graph, sizeof graph);
}

static bool is_included(const ph_supergraph *graph, const ph_method *method)
{
    return method && method->code_offset && (!graph->includes || graph->includes(method));
}

const ph_procedure *ph_procedure_of(ph_supergraph *graph, const ph_method *method)
{
    procedure_facts *known = ph_map_get(&graph->procedures, (uintptr_t)method, 0);
    if (known || !is_included(graph, method) || !ph_is_reachable(graph->calls, method))
        return known ? &known->shown : NULL;
    ph_reader *reader = ph_reader_of(graph->cx);
    const ph_ir *ir = ph_cached_ir(reader, method);
    if (!ir)
        return NULL;
    known = ph_new(graph->arena, procedure_facts, 1);
    known->shown = (ph_procedure){method, ir, ph_cached_uses(reader, ir), graph->procedure_count++};
    *ph_map_slot(graph->arena, &graph->procedures, (uintptr_t)method, 0) = known;
    return &known->shown;
}

/* ---- Building IR ahead ---- */

typedef struct prefetch {
    ph_cache *cache;
    ph_methods methods;
} prefetch;

enum { BATCH = 256 }; /* methods, which mostly share their classes */

static bool build_batch(void *user, unsigned worker, size_t index)
{
    const prefetch *work = user;
    ph_reader *reader = ph_open_reader(work->cache);
    for (size_t i = index * BATCH; i < PH_MIN((index + 1) * BATCH, work->methods.count); i++) {
        const ph_ir *ir = ph_cached_ir(reader, work->methods.items[i]);
        if (ir)
            ph_cached_uses(reader, ir);
    }
    ph_close_reader(reader);
    return true;
}

/* The supergraph keeps all the IR that it has read, so dropping any from the cache would free nothing. */
ph_procedures ph_all_procedures(ph_supergraph *graph, ph_method_filter *selects)
{
    prefetch work = {ph_cache_of(graph->cx)};
    ph_methods reachable = ph_reachable_methods(graph->calls);
    ph_each(method, &reachable)
        if (is_included(graph, *method) && (!selects || selects(*method)))
            ph_push(graph->arena, &work.methods, *method);
    ph_set_cache_budget(work.cache, SIZE_MAX);
    ph_parallel_for(ph_run_options_of(graph->cx)->threads, (work.methods.count + BATCH - 1) / BATCH,
                    build_batch, &work);
    ph_procedures all = {0};
    ph_each(method, &work.methods) {
        const ph_procedure *one = ph_procedure_of(graph, *method);
        if (one)
            ph_push(graph->arena, &all, one);
    }
    return all;
}

/* ---- Callees ---- */

static ph_call_edge kept(const ph_supergraph *graph, ph_call_edge edge)
{
    edge.sources.items =
        ph_copy(graph->arena, edge.sources.items, edge.sources.count * sizeof(ph_argument_source));
    edge.sources.capacity = edge.sources.count;
    return edge;
}

/* An assumed call stands for many places, so it only shows as unseen code. */
static void add_targets(ph_supergraph *graph, ph_targets_of_site *targets, const ph_call *call, ph_map *seen)
{
    targets->is_reachable = true;
    const char *reason = call->kind == PH_CALLS_ASSUMED ? "it may run what is found by name"
                                                        : ph_unseen_targets(call, graph->scratch);
    targets->unseen = targets->unseen ? targets->unseen : reason;
    ph_call_edges edges = call->kind == PH_CALLS_ASSUMED
                              ? (ph_call_edges){0}
                              : ph_edges_of_call(graph->calls, call, graph->scratch);
    if (!edges.count && !targets->unseen && call->kind <= PH_CALLS_INTERFACE)
        targets->unseen = "no callee is known";
    ph_each(edge, &edges) {
        if (!is_included(graph, edge->callee) && !targets->unseen && call->kind != PH_CALLS_INITIALIZER)
            targets->unseen = edge->callee->code_offset ? "a callee is filtered out" : "a callee is native";
        else if (is_included(graph, edge->callee) &&
                 (!seen || ph_map_add(graph->scratch, seen, (uintptr_t)edge->callee, 0)))
            ph_push(graph->arena, &targets->edges, kept(graph, *edge));
    }
}

static ph_calls calls_at(const ph_supergraph *graph, const ph_method *method, uint32_t bci)
{
    ph_calls all = ph_calls_in(graph->calls, method);
    uint32_t first = 0;
    for (uint32_t end = all.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        all.items[middle]->bci < bci ? (void)(first = middle + 1) : (void)(end = middle);
    }
    ph_calls found = {all.items + first};
    while (first + found.count < all.count && found.items[found.count]->bci == bci)
        found.count++;
    return found;
}

static bool may_call(const ph_ir *ir, ph_value v)
{
    return ph_has(ir, v, PH_IS_CALL | PH_INITIALIZES) || ph_op(ir, v) == PH_RESOLVE;
}

const ph_targets_of_site *ph_targets_at(ph_supergraph *graph, const ph_procedure *procedure, ph_value at)
{
    static const ph_targets_of_site none;
    procedure_facts *caller = (procedure_facts *)procedure;
    if (!may_call(procedure->ir, at))
        return &none;
    if (!caller->targets)
        caller->targets = ph_new(graph->arena, const ph_targets_of_site *, procedure->ir->value_count);
    if (caller->targets[at])
        return caller->targets[at];
    ph_targets_of_site *targets = ph_new(graph->arena, ph_targets_of_site, 1);
    ph_calls calls = calls_at(graph, procedure->method, ph_bci(procedure->ir, at));
    ph_mark mark = ph_arena_mark(graph->scratch);
    bool is_resolved = false;
    ph_each(call, &calls)
        is_resolved |= (*call)->kind == PH_CALLS_REFLECTION && (*call)->passing != PH_PASSES_BY_KIND;
    /* The targets of a reflective call stand for the JDK's code that leads to them. */
    ph_each(call, &calls)
        if (!is_resolved || (*call)->kind > PH_CALLS_INTERFACE || ph_unseen_targets(*call, graph->scratch))
            add_targets(graph, targets, *call, NULL);
    ph_arena_rewind(graph->scratch, mark);
    return caller->targets[at] = targets;
}

/* ---- Lambdas ---- */

static void index_lambdas(ph_supergraph *graph)
{
    if (graph->has_lambdas)
        return;
    graph->has_lambdas = true;
    const ph_call_graph_parts *parts = ph_parts_of(graph->calls);
    for (uint32_t i = parts->first_call[parts->methods.count]; i < parts->callees.node_count; i++) {
        const ph_call *call = &parts->nodes[i].call;
        if (call->passing != PH_PASSES_CAPTURES || !is_included(graph, call->caller))
            continue;
        ph_calls *bodies =
            ph_map_ensure(graph->arena, &graph->bodies, (uintptr_t)call->caller, call->bci, sizeof *bodies);
        ph_push(graph->arena, bodies, call);
        ph_mark mark = ph_arena_mark(graph->scratch);
        ph_methods callees = ph_callees(graph->calls, call, graph->scratch);
        ph_each(callee, &callees) {
            ph_calls *makers =
                ph_map_ensure(graph->arena, &graph->makers, (uintptr_t)*callee, 0, sizeof *makers);
            if (ph_map_add(graph->arena, &graph->makers, (uintptr_t)*callee, (uintptr_t)bodies))
                ph_push(graph->arena, makers, call);
        }
        ph_arena_rewind(graph->scratch, mark);
    }
}

const ph_targets_of_site *ph_targets_of_lambda(ph_supergraph *graph, const ph_procedure *procedure,
                                               ph_value made)
{
    ph_targets_of_site *targets = ph_map_get(&graph->lambda_targets, (uintptr_t)procedure, made);
    if (targets)
        return targets;
    index_lambdas(graph);
    targets =
        ph_map_ensure(graph->arena, &graph->lambda_targets, (uintptr_t)procedure, made, sizeof *targets);
    const ph_calls *bodies =
        ph_map_get(&graph->bodies, (uintptr_t)procedure->method, ph_bci(procedure->ir, made));
    ph_mark mark = ph_arena_mark(graph->scratch);
    ph_map seen = {0};
    for (uint32_t i = 0; bodies && i < bodies->count; i++)
        add_targets(graph, targets, bodies->items[i], &seen);
    ph_arena_rewind(graph->scratch, mark);
    ph_each(edge, &targets->edges)
        edge->gives_result = edge->callee->name[0] != '<';
    return targets;
}

/* ---- Callers ---- */

/* The code of a subroutine has several instructions at one bci. */
static void add_callers(ph_supergraph *graph, ph_caller_list *list, const ph_call *call,
                        const ph_call_edge *edge)
{
    const ph_procedure *caller = ph_procedure_of(graph, call->caller);
    for (ph_value at = 0; caller && (at = ph_next_at_bci(caller->ir, call->bci, at));)
        if (may_call(caller->ir, at))
            ph_push(graph->arena, list, (ph_caller){caller, at, edge});
}

static void add_makers(ph_supergraph *graph, ph_caller_list *list, const ph_method *method)
{
    index_lambdas(graph);
    const ph_calls *makers = ph_map_get(&graph->makers, (uintptr_t)method, 0);
    for (uint32_t i = 0; makers && i < makers->count; i++)
        add_callers(graph, list, makers->items[i], NULL);
    ph_each(maker, list) {
        const ph_call_edges *edges = &ph_targets_of_lambda(graph, maker->procedure, maker->at)->edges;
        ph_each(edge, edges)
            if (edge->callee == method)
                maker->edge = edge;
    }
}

static bool is_entry_point(ph_supergraph *graph, const ph_method *method)
{
    ph_calls roots = graph->entry_points.count ? (ph_calls){0} : ph_calls_in(graph->calls, NULL);
    ph_each(root, &roots) {
        ph_mark mark = ph_arena_mark(graph->scratch);
        ph_methods callees = ph_callees(graph->calls, *root, graph->scratch);
        ph_each(callee, &callees)
            ph_map_add(graph->arena, &graph->entry_points, (uintptr_t)*callee, 0);
        ph_arena_rewind(graph->scratch, mark);
    }
    return ph_map_get(&graph->entry_points, (uintptr_t)method, 0);
}

const ph_callers_of_procedure *ph_callers_of(ph_supergraph *graph, const ph_procedure *procedure)
{
    procedure_facts *callee = (procedure_facts *)procedure;
    if (callee->callers)
        return callee->callers;
    ph_callers_of_procedure *callers = ph_new(graph->arena, ph_callers_of_procedure, 1);
    callers->is_entry_point = is_entry_point(graph, procedure->method);
    ph_mark mark = ph_arena_mark(graph->scratch);
    ph_call_edges edges = ph_edges_to_method(graph->calls, procedure->method, graph->scratch);
    ph_each(edge, &edges) {
        const ph_call *call = edge->call;
        if (call->kind == PH_CALLS_ASSUMED) {
            callers->is_entry_point = true;
        } else if (!is_included(graph, call->caller) || call->bci == PH_NO_BCI) {
            callers->is_called_back = true;
        } else {
            ph_call_edge own = kept(graph, *edge);
            add_callers(graph, &callers->calls, call, ph_copy(graph->arena, &own, sizeof own));
        }
    }
    ph_arena_rewind(graph->scratch, mark);
    add_makers(graph, &callers->lambdas, procedure->method);
    return callee->callers = callers;
}
