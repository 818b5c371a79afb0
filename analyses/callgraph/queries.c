/* Asking a finished graph. A call's callees are its own and those of the selectors and lambdas to which it
 * delegates. */
#include "engine.h"
#include <stdlib.h>

typedef PH_VECTOR(const site *) site_list;

const char *ph_call_kind_name(ph_call_kind kind)
{
    static const char *const names[] = {"static", "special",     "virtual",    "interface", "dynamic",
                                        "handle", "initializer", "reflection", "runtime"};
    return names[kind];
}

static const reached *reached_for(const ph_call_graph *graph, const ph_method *method)
{
    return ph_map_get(&graph->methods, (uintptr_t)method, 0);
}

ph_methods ph_reachable_methods(const ph_call_graph *graph)
{
    return graph->sorted;
}

bool ph_is_reachable(const ph_call_graph *graph, const ph_method *method)
{
    return reached_for(graph, method);
}

ph_calls ph_calls_in(const ph_call_graph *graph, const ph_method *method)
{
    return !method                      ? graph->roots
           : reached_for(graph, method) ? reached_for(graph, method)->calls
                                        : (ph_calls){0};
}

/* The call and all to which it delegates, but for those in `seen`, to which they are added. */
static site_list closure_of(const ph_call *call, ph_map *seen, ph_arena *arena)
{
    site_list all = {0};
    ph_push(arena, &all, (const site *)call);
    for (uint32_t i = 0; i < all.count; i++)
        ph_each(delegate, &all.items[i]->delegates) {
            void **is_seen = ph_map_slot(arena, seen, (uintptr_t)*delegate, 0);
            if (!*is_seen)
                ph_push(arena, &all, *is_seen = *delegate);
        }
    return all;
}

const char *ph_unseen_targets(const ph_call *call, ph_arena *arena)
{
    site_list sites = closure_of(call, &(ph_map){0}, arena);
    ph_each(s, &sites)
        if ((*s)->call.reason)
            return (*s)->call.reason;
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

ph_methods ph_callees(const ph_call_graph *graph, const ph_call *call, ph_arena *arena)
{
    PH_VECTOR(uint32_t) ranks = {0};
    site_list sites = closure_of(call, &(ph_map){0}, arena);
    ph_each(s, &sites)
        ph_each(callee, &(*s)->callees)
            ph_push(arena, &ranks, (*callee)->rank);
    if (ranks.count > 1)
        qsort(ranks.items, ranks.count, sizeof(uint32_t), ascending);
    ph_methods callees = {0};
    for (uint32_t i = 0; i < ranks.count; i++)
        if (i == 0 || ranks.items[i] != ranks.items[i - 1])
            ph_push(arena, &callees, graph->sorted.items[ranks.items[i]]);
    return callees;
}

static bool leads_to(const ph_call *call, const ph_method *method, ph_map *ruled_out, ph_arena *arena)
{
    site_list sites = closure_of(call, ruled_out, arena);
    ph_each(s, &sites)
        ph_each(callee, &(*s)->callees)
            if ((*callee)->method == method) {
                ph_each(tried, &sites)
                    *ph_map_slot(arena, ruled_out, (uintptr_t)*tried, 0) = NULL;
                return true;
            }
    return false;
}

ph_calls ph_callers(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    ph_calls callers = {0};
    ph_map ruled_out = {0};
    ph_each(m, &graph->reachable)
        ph_each(call, &(*m)->calls)
            if (leads_to(*call, method, &ruled_out, arena))
                ph_push(arena, &callers, *call);
    return callers;
}

typedef struct search {
    ph_arena *arena;
    const ph_call **first_call; /* by rank */
    PH_VECTOR(const reached *) queue;
    ph_map seen;
} search;

static void visit(search *s, const ph_call *call)
{
    site_list sites = closure_of(call, &s->seen, s->arena);
    ph_each(one, &sites)
        ph_each(callee, &(*one)->callees)
            if (!s->first_call[(*callee)->rank]) {
                s->first_call[(*callee)->rank] = call;
                ph_push(s->arena, &s->queue, *callee);
            }
}

ph_calls ph_why_reachable(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    const reached *goal = reached_for(graph, method);
    search s = {arena, ph_new(arena, const ph_call *, graph->sorted.count)};
    for (uint32_t root = 0, next = 0; goal && !s.first_call[goal->rank] && root < graph->roots.count;) {
        for (uint32_t end = root < graph->own_root_count ? graph->own_root_count : graph->roots.count;
             root < end; root++)
            visit(&s, graph->roots.items[root]);
        for (; next < s.queue.count && !s.first_call[goal->rank]; next++)
            ph_each(call, &s.queue.items[next]->calls)
                visit(&s, *call);
    }

    ph_calls chain = {0};
    for (const reached *m = goal; m && s.first_call[m->rank]; m = reached_for(graph, ph_last(&chain)->caller))
        ph_push(arena, &chain, s.first_call[m->rank]);
    for (uint32_t i = 0; i < chain.count / 2; i++) {
        const ph_call *call = chain.items[i];
        chain.items[i] = chain.items[chain.count - 1 - i];
        chain.items[chain.count - 1 - i] = call;
    }
    return chain;
}

const ph_ir *ph_call_graph_ir(ph_context *cx, const ph_method *method, ph_error *error)
{
    return ph_build_ir(ph_workspace_of(cx), method, NULL, error);
}

ph_points_to_set ph_points_to(const ph_call_graph *graph, const ph_method *method, ph_value v,
                              ph_arena *arena)
{
    const reached *m = reached_for(graph, method);
    const node *n = m && v < m->value_count ? m->nodes[v] : NULL;
    ph_points_to_set set = {.is_saturated = n && n->is_saturated};
    if (n)
        ph_each(o, n->is_saturated ? &n->filter->escaped : &n->objects)
            ph_push(arena, &set.objects, &(*o)->allocation);
    return set;
}
