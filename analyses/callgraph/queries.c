/* Asking a finished graph. A call's callees are its own and those of the selectors and lambdas to which it
 * delegates. */
#include "engine.h"
#include <phial/selection.h>
#include <stdlib.h>

typedef PH_VECTOR(const site *) site_list;

const char *ph_call_kind_name(ph_call_kind kind)
{
    static const char *const names[] = {"static", "special",     "virtual",    "interface", "dynamic",
                                        "handle", "initializer", "reflection", "runtime",   "assumed"};
    return names[kind];
}

static const reached *reached_for(const ph_call_graph *graph, const ph_method *method)
{
    const cone *c = method ? ph_map_get(&graph->cones, (uintptr_t)method->owner->type, 0) : NULL;
    return c && c->methods ? c->methods[method - method->owner->methods] : NULL;
}

static const char *loader_name(const ph_type *type)
{
    return ph_loader_of(type) ? ph_loader_of(type)->name : "";
}

static int by_name_and_loader(const void *left, const void *right)
{
    const ph_type *a = (*(cone *const *)left)->type;
    const ph_type *b = (*(cone *const *)right)->type;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(loader_name(a), loader_name(b));
}

static int by_bci(const void *left, const void *right)
{
    const ph_call *a = *(const ph_call *const *)left;
    const ph_call *b = *(const ph_call *const *)right;
    return a->bci != b->bci ? (a->bci > b->bci) - (a->bci < b->bci)
                            : ((const site *)a)->serial - ((const site *)b)->serial;
}

void ph_cg_put_in_order(engine *e)
{
    if (e->owners.count)
        qsort(e->owners.items, e->owners.count, sizeof(cone *), by_name_and_loader);
    ph_each(owner, &e->owners)
        for (uint32_t i = 0; i < (*owner)->type->loaded->method_count; i++) {
            reached *m = (*owner)->methods[i];
            if (!m)
                continue;
            m->rank = e->sorted.count;
            ph_push(e->arena, &e->reachable, m);
            ph_push(e->arena, &e->sorted, m->method);
            if (m->has_calls_out_of_order)
                qsort(m->calls.items, m->calls.count, sizeof(ph_call *), by_bci);
        }
}

static void add_matches(const ph_class *class_, const char *glob, ph_methods *matches, ph_arena *arena)
{
    ph_each_method(method, class_)
        if (ph_method_matches(method, glob, arena))
            ph_push(arena, matches, method);
}

ph_methods ph_methods_matching(ph_program *program, const char *glob, ph_arena *arena)
{
    ph_methods matches = {0};
    const char *dot = strrchr(glob, '.');
    ph_classes named = ph_find_classes(
        program, ph_copy_string(arena, (ph_string){glob, dot ? (size_t)(dot - glob) : 0}), arena);
    ph_each(class_, &named)
        add_matches(*class_, glob, &matches, arena);
    ph_input_classes inputs =
        named.count ? (ph_input_classes){0} : ph_candidate_classes(program, (ph_globs){&glob, 1}, arena);
    ph_each(input, &inputs)
        if (ph_type_of_input(program, input))
            add_matches(ph_load(program, ph_type_of_input(program, input), PH_SIGNATURES), glob, &matches,
                        arena);
    return matches;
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

static const reached *callee_of(const site *s, uint32_t position)
{
    return ph_cg_member(s->callees, position);
}

/* The call and all to which it delegates, but for those in `seen`, to which they are added. */
static site_list closure_of(const ph_call *call, ph_map *seen, ph_arena *arena)
{
    site_list all = {0};
    ph_push(arena, &all, (const site *)call);
    for (uint32_t i = 0; i < all.count; i++)
        ph_cg_each(j, all.items[i]->delegates) {
            site *delegate = ph_cg_member(all.items[i]->delegates, j);
            void **is_seen = ph_map_slot(arena, seen, (uintptr_t)delegate, 0);
            if (!*is_seen)
                ph_push(arena, &all, *is_seen = delegate);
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

/* A set of all ranks takes as long to go through as this many callees take to sort. */
static bool are_few(const ph_call_graph *graph, uint32_t callee_count)
{
    return callee_count <= graph->sorted.count / 2048;
}

ph_methods ph_callees(const ph_call_graph *graph, const ph_call *call, ph_arena *arena)
{
    PH_VECTOR(uint32_t) ranks = {0};
    site_list sites = closure_of(call, &(ph_map){0}, arena);
    ph_each(s, &sites)
        ph_cg_each(i, (*s)->callees)
            ph_push(arena, &ranks, callee_of(*s, i)->rank);
    ph_methods callees = {0};
    ph_reserve(arena, &callees, ranks.count);
    if (are_few(graph, ranks.count)) {
        if (ranks.count > 1)
            qsort(ranks.items, ranks.count, sizeof(uint32_t), ascending);
        for (uint32_t i = 0; i < ranks.count; i++)
            if (i == 0 || ranks.items[i] != ranks.items[i - 1])
                ph_push(arena, &callees, graph->sorted.items[ranks.items[i]]);
        return callees;
    }
    ph_bitset all = ph_bitset_new(arena, graph->sorted.count);
    ph_each(rank, &ranks)
        ph_bitset_add(all, *rank);
    ph_each_bit(rank, all)
        ph_push(arena, &callees, graph->sorted.items[rank]);
    return callees;
}

static bool leads_to(const ph_call *call, const ph_method *method, ph_map *ruled_out, ph_arena *arena)
{
    site_list sites = closure_of(call, ruled_out, arena);
    ph_each(s, &sites)
        ph_cg_each(i, (*s)->callees)
            if (callee_of(*s, i)->method == method) {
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
    bool assumes;
    const ph_call **first_call; /* by rank */
    PH_VECTOR(const reached *) queue;
    ph_map seen;
} search;

static void visit(search *s, const ph_call *call)
{
    if (call->kind == PH_CALLS_ASSUMED && !s->assumes)
        return;
    site_list sites = closure_of(call, &s->seen, s->arena);
    ph_each(one, &sites)
        ph_cg_each(i, (*one)->callees)
            if (!s->first_call[callee_of(*one, i)->rank]) {
                s->first_call[callee_of(*one, i)->rank] = call;
                ph_push(s->arena, &s->queue, callee_of(*one, i));
            }
}

static search search_for(const ph_call_graph *graph, const reached *goal, bool assumes, ph_arena *arena)
{
    search s = {arena, assumes, ph_new(arena, const ph_call *, graph->sorted.count)};
    for (uint32_t root = 0, next = 0; !s.first_call[goal->rank] && root < graph->roots.count;) {
        for (uint32_t end = root < graph->own_root_count ? graph->own_root_count : graph->roots.count;
             root < end; root++)
            visit(&s, graph->roots.items[root]);
        for (; next < s.queue.count && !s.first_call[goal->rank]; next++)
            ph_each(call, &s.queue.items[next]->calls)
                visit(&s, *call);
    }
    return s;
}

ph_calls ph_why_reachable(const ph_call_graph *graph, const ph_method *method, ph_arena *arena)
{
    const reached *goal = reached_for(graph, method);
    if (!goal)
        return (ph_calls){0};
    search s = search_for(graph, goal, false, arena);
    if (!s.first_call[goal->rank])
        s = search_for(graph, goal, true, arena);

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
    ph_points_to_set found = {.is_saturated = n && n->is_saturated};
    if (found.is_saturated)
        ph_each(o, &n->filter->escaped)
            ph_push(arena, &found.objects, &(*o)->allocation);
    for (uint32_t i = 0; n && i < n->count; i++)
        ph_push(arena, &found.objects, &ph_cg_object_in(n, i)->allocation);
    return found;
}
