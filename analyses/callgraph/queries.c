/* Asking a finished graph. A call's callees are its own and those of the nodes to which it delegates. */
#include "finished.h"

#include <stdlib.h>

const char *ph_call_kind_name(ph_call_kind kind)
{
    static const char *const names[] = {"static", "special",     "virtual",    "interface", "dynamic",
                                        "handle", "initializer", "reflection", "runtime",   "assumed"};
    return names[kind];
}

const ph_call_graph *ph_finish_call_graph(const ph_call_graph_parts *parts, ph_arena *arena)
{
    uint32_t node_count = parts->callees.node_count;
    ph_call_graph *graph = ph_new(arena, ph_call_graph, 1);
    *graph = (ph_call_graph){*parts, ph_new_uninitialized(arena, const ph_call *, node_count),
                             .callers = ph_reverse_graph(arena, &parts->callees, parts->methods.count),
                             ph_reverse_graph(arena, &parts->delegates, node_count)};
    for (uint32_t i = 0; i < node_count; i++) {
        parts->nodes[i].graph = graph;
        graph->calls[i] = &parts->nodes[i].call;
    }
    for (uint32_t i = 0; i < parts->methods.count; i++) {
        const ph_class *owner = parts->methods.items[i]->owner;
        uint32_t *row =
            ph_map_ensure(arena, &graph->numbers, (uintptr_t)owner, 0, owner->method_count * sizeof *row);
        row[parts->methods.items[i] - owner->methods] = i + 1;
    }
    return graph;
}

const ph_call_graph_parts *ph_parts_of(const ph_call_graph *graph)
{
    return &graph->parts;
}

static uint32_t node_of(const ph_call_graph *graph, const ph_call *call)
{
    return (uint32_t)((const ph_call_node *)call - graph->parts.nodes);
}

ph_methods ph_reachable_methods(const ph_call_graph *graph)
{
    return graph->parts.methods;
}

bool ph_is_reachable(const ph_call_graph *graph, const ph_method *method)
{
    return rank_of(graph, method) != PH_NO_NODE;
}

ph_calls ph_calls_in(const ph_call_graph *graph, const ph_method *method)
{
    const uint32_t *first = graph->parts.first_call;
    uint32_t rank = rank_of(graph, method);
    if (rank == PH_NO_NODE)
        return (ph_calls){graph->calls, method ? 0 : first[0]};
    return (ph_calls){graph->calls + first[rank], first[rank + 1] - first[rank]};
}

/* The nodes and all that they lead to, but for those in `seen`, to which they are added. */
static numbers closure_of(const ph_graph *arcs, ph_span starts, ph_map *seen, ph_arena *arena)
{
    numbers all = {0};
    ph_each_of(start, starts)
        ph_push(arena, &all, start);
    for (uint32_t i = 0; i < all.count; i++)
        ph_each_of(next, ph_successors(arcs, all.items[i]))
            if (ph_map_add(arena, seen, next + 1, 0))
                ph_push(arena, &all, next);
    return all;
}

static numbers delegates_of(const ph_call *call, ph_map *seen, ph_arena *arena)
{
    const ph_call_graph *graph = ((const ph_call_node *)call)->graph;
    return closure_of(&graph->parts.delegates, (ph_span){&(uint32_t){node_of(graph, call)}, 1}, seen, arena);
}

const char *ph_unseen_targets(const ph_call *call, ph_arena *arena)
{
    const ph_call_node *all = ((const ph_call_node *)call)->graph->parts.nodes;
    numbers nodes = delegates_of(call, &(ph_map){0}, arena);
    ph_each(node, &nodes)
        if (all[*node].call.reason)
            return all[*node].call.reason;
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Going through a set of all numbers takes as long as sorting a 2048th of them. */
static void sort_without_repeats(numbers *list, uint32_t limit, ph_arena *arena)
{
    uint32_t count = PH_MIN(list->count, 1);
    if (list->count > PH_MAX(limit / 2048, 1)) {
        ph_bitset all = ph_bitset_new(arena, limit);
        ph_each(number, list)
            ph_bitset_add(all, *number);
        count = 0;
        ph_each_bit(number, all)
            list->items[count++] = number;
    } else if (list->count > 1) {
        qsort(list->items, list->count, sizeof *list->items, ascending);
        ph_each(number, list)
            if (*number != list->items[count - 1])
                list->items[count++] = *number;
    }
    list->count = count;
}

ph_methods ph_callees(const ph_call_graph *graph, const ph_call *call, ph_arena *arena)
{
    numbers ranks = {0};
    numbers nodes = delegates_of(call, &(ph_map){0}, arena);
    ph_each(node, &nodes)
        ph_each_of(rank, ph_successors(&graph->parts.callees, *node))
            ph_push(arena, &ranks, rank);
    sort_without_repeats(&ranks, graph->parts.methods.count, arena);
    ph_methods callees = {0};
    ph_reserve(arena, &callees, ranks.count);
    ph_each(rank, &ranks)
        ph_push(arena, &callees, graph->parts.methods.items[*rank]);
    return callees;
}

ph_calls ph_callers(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    ph_calls callers = {0};
    if (!ph_is_reachable(graph, method))
        return callers;
    const uint32_t *first = graph->parts.first_call;
    numbers nodes = closure_of(&graph->delegators, ph_successors(&graph->callers, rank_of(graph, method)),
                               &(ph_map){0}, arena);
    sort_without_repeats(&nodes, graph->delegators.node_count, arena);
    ph_each(node, &nodes)
        if (*node >= first[0] && *node < first[graph->parts.methods.count])
            ph_push(arena, &callers, graph->calls[*node]);
    return callers;
}

typedef struct search {
    const ph_call_graph *graph;
    ph_arena *arena;
    bool assumes;
    const ph_call **first_call; /* by rank */
    numbers queue;
    ph_map seen;
} search;

static void visit(search *s, uint32_t first, uint32_t end)
{
    for (const ph_call *const *call = s->graph->calls + first; call < s->graph->calls + end; call++) {
        numbers nodes = (*call)->kind != PH_CALLS_ASSUMED || s->assumes
                            ? delegates_of(*call, &s->seen, s->arena)
                            : (numbers){0};
        ph_each(node, &nodes)
            ph_each_of(rank, ph_successors(&s->graph->parts.callees, *node))
                if (!s->first_call[rank]) {
                    s->first_call[rank] = *call;
                    ph_push(s->arena, &s->queue, rank);
                }
    }
}

static search search_for(const ph_call_graph *graph, uint32_t goal, bool assumes, ph_arena *arena)
{
    const uint32_t *first = graph->parts.first_call;
    const uint32_t roots[] = {0, graph->parts.own_root_count, first[0]};
    search s = {graph, arena, assumes, ph_new(arena, const ph_call *, graph->parts.methods.count)};
    for (uint32_t group = 0, next = 0; group < 2 && !s.first_call[goal]; group++)
        for (visit(&s, roots[group], roots[group + 1]); next < s.queue.count && !s.first_call[goal]; next++)
            visit(&s, first[s.queue.items[next]], first[s.queue.items[next] + 1]);
    return s;
}

ph_calls ph_why_reachable(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    uint32_t goal = rank_of(graph, method);
    if (goal == PH_NO_NODE)
        return (ph_calls){0};
    search s = search_for(graph, goal, false, arena);
    if (!s.first_call[goal])
        s = search_for(graph, goal, true, arena);
    ph_calls chain = {0};
    for (uint32_t at = goal; at != PH_NO_NODE && s.first_call[at];
         at = rank_of(graph, ph_last(&chain)->caller))
        ph_push(arena, &chain, s.first_call[at]);
    for (uint32_t i = 0; i < chain.count / 2; i++) {
        const ph_call *call = chain.items[i];
        chain.items[i] = chain.items[chain.count - 1 - i];
        chain.items[chain.count - 1 - i] = call;
    }
    return chain;
}
