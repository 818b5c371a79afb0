/* Which operand becomes which parameter. On the way from a call to a callee, a lambda or a proxy may
 * rearrange them:
 *
 *     Function<String, Integer> f = text -> parse(text, radix);     captures `radix` as operand 0
 *     f.apply(word);                                                has `f` as operand 0, and `word` as 1
 *
 * The lambda's method takes (radix, text), so its sources are operand 0 of the first line and operand 1 of
 * the second.
 */
#include "finished.h"

#include <phial/resolution.h>

/* A node, and how the call got there. */
typedef struct way {
    uint32_t node;
    const ph_call *adapter; /* the last lambda or proxy, or NULL */
    bool is_indirect;       /* there was another before it, so what the adapter is given is not followed */
    bool is_through_proxy;
} way;

static bool is_plain(const ph_call *call)
{
    return call->caller && call->passing == PH_PASSES_BY_KIND && call->kind <= PH_CALLS_INTERFACE;
}

static ph_argument_source source_at(const ph_call *call, ph_source_kind kind, uint32_t operand, uint32_t item)
{
    return (ph_argument_source){kind, call->caller, call->bci, operand, item};
}

static ph_argument_source passed_by(const ph_call *call, uint32_t index)
{
    if (index < call->constructs)
        return source_at(call, PH_FROM_NEW_OBJECT, 0, 0);
    index -= call->constructs;
    if (call->passing == PH_PASSES_ITEMS)
        return index < call->has_receiver
                   ? source_at(call, PH_FROM_OPERAND, call->position - 1U, 0)
                   : source_at(call, PH_FROM_ITEM, call->position, index - call->has_receiver);
    bool is_seen = is_plain(call) || call->passing != PH_PASSES_BY_KIND;
    return is_seen ? source_at(call, PH_FROM_OPERAND,
                               index + (call->passing == PH_PASSES_FROM ? call->position : 0U), 0)
                   : (ph_argument_source){0};
}

static ph_argument_source source_of(const ph_call *call, way w, uint32_t index)
{
    enum { PROXY = 1, ARGUMENTS = 3 }; /* among the parameters of InvocationHandler.invoke */
    if (!w.adapter)
        return passed_by(call, index);
    if (w.adapter->passing == PH_PASSES_CAPTURES) {
        if (index < w.adapter->constructs)
            return source_at(call, PH_FROM_NEW_OBJECT, 0, 0);
        uint32_t own_count = (uint32_t)w.adapter->constructs + w.adapter->position;
        return index < own_count ? passed_by(w.adapter, index)
               : w.is_indirect   ? (ph_argument_source){0}
                                 : passed_by(call, index - own_count + 1);
    }
    if (w.is_indirect || !is_plain(call) || (index != PROXY && index != ARGUMENTS))
        return (ph_argument_source){0};
    return source_at(call, index == PROXY ? PH_FROM_OPERAND : PH_FROM_OPERANDS, index == ARGUMENTS, 0);
}

static ph_call_edge edge_to(const ph_call *call, way w, const ph_method *callee, ph_arena *arena)
{
    /* A method handle may gather its arguments into an array. */
    bool gathers = ph_is_signature_polymorphic(callee) ||
                   (call->kind == PH_CALLS_HANDLE && callee->flags & PH_ACC_VARARGS);
    bool is_seen = !gathers && (is_plain(call) || call->passing != PH_PASSES_BY_KIND);
    ph_call_edge edge = {call, callee,
                         .gives_result = is_seen && call->kind != PH_CALLS_DYNAMIC && callee->name[0] != '<',
                         w.is_indirect, w.is_through_proxy};
    for (uint32_t i = 0; i < callee->signature->parameter_count + (callee->flags & PH_ACC_STATIC ? 0U : 1U);
         i++)
        ph_push(arena, &edge.sources, gathers ? (ph_argument_source){0} : source_of(call, w, i));
    return edge;
}

/* The arcs that leave a node, of those that lead on to one method. */
typedef struct arcs {
    numbers callees, delegates;
} arcs;

/* By node plus one. A shared node may have many arcs, and a search for one method must not try them all. */
static ph_map arcs_toward(const ph_call_graph *graph, uint32_t rank, ph_arena *arena)
{
    ph_map all = {0};
    numbers met = {0};
    ph_each_of(node, ph_successors(&graph->callers, rank)) {
        ph_push(arena, &((arcs *)ph_map_ensure(arena, &all, node + 1, 0, sizeof(arcs)))->callees, rank);
        ph_push(arena, &met, node);
    }
    for (uint32_t i = 0; i < met.count; i++)
        ph_each_of(node, ph_successors(&graph->delegators, met.items[i])) {
            arcs *own = ph_map_ensure(arena, &all, node + 1, 0, sizeof *own);
            if (!own->callees.count && !own->delegates.count)
                ph_push(arena, &met, node);
            ph_push(arena, &own->delegates, met.items[i]);
        }
    return all;
}

/* One instruction may make an adapter in each of its contexts, and those all pass the same operands. */
static uintptr_t key_of(way w, ph_map *places, ph_arena *arena)
{
    const void *place = w.adapter
                            ? ph_map_ensure(arena, places, (uintptr_t)w.adapter->caller + w.adapter->passing,
                                            w.adapter->bci, sizeof(uintptr_t))
                            : NULL;
    return (uintptr_t)place + w.is_indirect + (w.is_through_proxy ? 2 : 0);
}

/* With `only`, just along those arcs. */
static void add_edges(const ph_call_graph *graph, const ph_call *call, const ph_map *only,
                      ph_call_edges *edges, ph_arena *arena)
{
    const ph_call_graph_parts *parts = ph_parts_of(graph);
    PH_VECTOR(way) ways = {0};
    ph_map seen = {0};
    ph_map places = {0};
    ph_push(arena, &ways, (way){(uint32_t)((const ph_call_node *)call - parts->nodes)});
    for (uint32_t i = 0; i < ways.count; i++) {
        way w = ways.items[i];
        const arcs *own = only ? ph_map_get(only, w.node + 1, 0) : NULL;
        ph_span callees =
            own ? (ph_span){own->callees.items, own->callees.count} : ph_successors(&parts->callees, w.node);
        ph_span delegates = own ? (ph_span){own->delegates.items, own->delegates.count}
                                : ph_successors(&parts->delegates, w.node);
        uintptr_t key = key_of(w, &places, arena);
        ph_each_of(rank, callees)
            if (ph_map_add(arena, &seen, key, (uintptr_t)parts->methods.items[rank]))
                ph_push(arena, edges, edge_to(call, w, parts->methods.items[rank], arena));
        ph_each_of(node, delegates) {
            const ph_call *next = &parts->nodes[node].call;
            way on = next->passing >= PH_PASSES_CAPTURES ? (way){node, next, w.adapter}
                                                         : (way){node, w.adapter, w.is_indirect};
            on.is_through_proxy = w.is_through_proxy || next->passing == PH_PASSES_TO_HANDLER;
            if (ph_map_add(arena, &seen, key_of(on, &places, arena), (uintptr_t)next))
                ph_push(arena, &ways, on);
        }
    }
}

ph_call_edges ph_edges_of_call(const ph_call_graph *graph, const ph_call *call, ph_arena *arena)
{
    ph_call_edges edges = {0};
    add_edges(graph, call, NULL, &edges, arena);
    return edges;
}

ph_call_edges ph_edges_to_method(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    ph_call_edges edges = {0};
    ph_calls callers = ph_callers(graph, method, arena);
    ph_map only = callers.count ? arcs_toward(graph, rank_of(graph, method), arena) : (ph_map){0};
    ph_each(call, &callers)
        add_edges(graph, *call, &only, &edges, arena);
    return edges;
}
