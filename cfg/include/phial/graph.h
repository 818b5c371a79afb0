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

/* The graph of these arcs, owned by the arena. Successors keep the order of the arcs. */
ph_graph ph_graph_of_arcs(ph_arena *arena, uint32_t node_count, const ph_arc *arcs, uint32_t arc_count);

/* The same nodes with every arc turned round, owned by the arena. */
ph_graph ph_graph_reversed(ph_arena *arena, const ph_graph *graph);

/* Fills `order` with the nodes that `root` reaches, in the reverse postorder of a search that takes each
 * node's successors from last to first, and returns their number. `arena` is for scratch. */
uint32_t ph_reverse_postorder(ph_arena *arena, const ph_graph *graph, uint32_t root, uint32_t *order);

/* Each node's immediate dominator; PH_NO_NODE for the root and for what it does not reach. Takes near-linear
 * time on any graph. The arena owns the result. */
uint32_t *ph_immediate_dominators(ph_arena *arena, const ph_graph *graph, uint32_t root);

PH_END_API
#endif
