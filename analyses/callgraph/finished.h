/* The indexes of a finished call graph. */
#ifndef PHIAL_CALLGRAPH_FINISHED_H
#define PHIAL_CALLGRAPH_FINISHED_H

#include <phial/call_edges.h>

struct ph_call_graph {
    ph_call_graph_parts parts;
    const ph_call **calls; /* by node */
    ph_map numbers;        /* by class: for each of its methods, one more than its place in the list, or 0 */
    ph_graph callers, delegators; /* the reverse of those in the parts */
};

typedef PH_VECTOR(uint32_t) numbers;

/* PH_NO_NODE if it is not reachable. */
static inline uint32_t rank_of(const ph_call_graph *graph, const ph_method *method)
{
    const uint32_t *row = method ? ph_map_get(&graph->numbers, (uintptr_t)method->owner, 0) : NULL;
    return row ? row[method - method->owner->methods] - 1 : PH_NO_NODE;
}

#endif
