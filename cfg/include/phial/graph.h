/* Directed graphs over numbered nodes, for algorithms that serve control flow and value flow alike. */
#ifndef PHIAL_GRAPH_H
#define PHIAL_GRAPH_H

#include <phial/arena.h>

PH_BEGIN_API

#define PH_NO_NODE UINT32_MAX

typedef struct ph_arc {
    uint32_t from, to;
} ph_arc;

/* The successors of node n are successors[first[n]] up to successors[first[n + 1]]. */
typedef struct ph_graph {
    uint32_t node_count;
    const uint32_t *first, *successors;
} ph_graph;

/* A borrowed list of nodes, blocks or edges. */
typedef struct ph_span {
    const uint32_t *items;
    uint32_t count;
} ph_span;

/* Loops over the numbers in a span, which is evaluated once. */
#define ph_each_of(item, span)                                                                               \
    for (ph_span item##_all = (span), *item##_once = &item##_all; item##_once; item##_once = NULL)           \
        for (uint32_t item##_at = 0, item = 0;                                                               \
             item##_at < item##_all.count && ((item) = item##_all.items[item##_at], 1); item##_at++)

static inline ph_span ph_successors(const ph_graph *graph, uint32_t node)
{
    ph_span span = {graph->successors + graph->first[node], graph->first[node + 1] - graph->first[node]};
    return span;
}

/* The graph of these arcs, owned by the arena. Successors keep the order of the arcs. */
ph_graph ph_graph_of_arcs(ph_arena *arena, uint32_t node_count, const ph_arc *arcs, uint32_t arc_count);

/* The graph with its arcs turned round, in which successors ascend. They must be below `node_count`, which is
 * that of the result. The arena owns it. */
ph_graph ph_reverse_graph(ph_arena *arena, const ph_graph *graph, uint32_t node_count);

/* Fills `order` with the nodes that `root` reaches, in the reverse postorder of a search that takes each
 * node's successors from last to first, and returns their number. `arena` is for scratch. */
uint32_t ph_reverse_postorder(ph_arena *arena, const ph_graph *graph, uint32_t root, uint32_t *order);

/* Each node's immediate dominator; PH_NO_NODE for the root and for what it does not reach. Takes near-linear
 * time on any graph. The arena owns the result. */
uint32_t *ph_immediate_dominators(ph_arena *arena, const ph_graph *graph, uint32_t root);

/* Trees, laid out so that each subtree is a range of the preorder. The arrays are indexed by node. */
typedef struct ph_forest {
    const uint32_t *parent;   /* PH_NO_NODE for a root, and for a node that is in no tree */
    const uint32_t *position; /* in `preorder`; PH_NO_NODE for a node that is in no tree */
    const uint32_t *size;     /* of its subtree, with itself; 0 for a node that is in no tree */
    ph_span preorder;
} ph_forest;

/* The forest of the nodes in `members`, where a parent must stand before its children. Siblings keep their
 * order. The arena owns the result, which borrows `parent`. */
ph_forest ph_forest_of(ph_arena *arena, uint32_t node_count, const uint32_t *parent, ph_span members);

/* Whether `node` is `top` or lies below it. Takes constant time. */
static inline bool ph_in_subtree(const ph_forest *forest, uint32_t top, uint32_t node)
{
    return forest->position[node] - forest->position[top] < forest->size[top];
}

/* `top` and all below it, in preorder. */
static inline ph_span ph_subtree(const ph_forest *forest, uint32_t top)
{
    ph_span span = {forest->preorder.items + (forest->size[top] ? forest->position[top] : 0),
                    forest->size[top]};
    return span;
}

#define ph_each_child(child, forest, node)                                                                   \
    for (uint32_t child##_at = 1, child = 0;                                                                 \
         child##_at < (forest)->size[node] && ((child) = ph_subtree(forest, node).items[child##_at], 1);     \
         child##_at += (forest)->size[child])

PH_END_API
#endif
