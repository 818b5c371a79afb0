#include <phial/graph.h>

ph_graph ph_graph_of_arcs(ph_arena *arena, uint32_t node_count, const ph_arc *arcs, uint32_t arc_count)
{
    uint32_t *first = ph_new(arena, uint32_t, node_count + 1);
    uint32_t *successors = ph_new_uninitialized(arena, uint32_t, arc_count);

    /* A counting sort: each entry starts at the end of its range and walks down as the range is filled. */
    for (uint32_t i = 0; i < arc_count; i++)
        first[arcs[i].from]++;
    for (uint32_t node = 1; node <= node_count; node++)
        first[node] += first[node - 1];
    for (uint32_t i = arc_count; i-- > 0;)
        successors[--first[arcs[i].from]] = arcs[i].to;
    return (ph_graph){node_count, first, successors};
}

uint32_t ph_reverse_postorder(ph_arena *arena, const ph_graph *graph, uint32_t root, uint32_t *order)
{
    /* For a node that was seen, one more than the end of its successors that are still to be tried. */
    uint32_t *untried = ph_new(arena, uint32_t, graph->node_count);

    /* The search path grows from the front of `order`, and finished nodes fill it from the back. */
    uint32_t depth = 0;
    uint32_t finished = graph->node_count;
    order[depth++] = root;
    untried[root] = graph->first[root + 1] + 1;
    while (depth > 0) {
        uint32_t node = order[depth - 1];
        if (untried[node] - 1 == graph->first[node]) {
            order[--finished] = order[--depth];
            continue;
        }
        uint32_t next = graph->successors[--untried[node] - 1];
        if (!untried[next]) {
            untried[next] = graph->first[next + 1] + 1;
            order[depth++] = next;
        }
    }
    uint32_t count = graph->node_count - finished;
    memmove(order, order + finished, count * sizeof *order);
    return count;
}

ph_forest ph_forest_of(ph_arena *arena, uint32_t node_count, const uint32_t *parent, ph_span members)
{
    uint32_t *size = ph_new(arena, uint32_t, node_count);
    uint32_t *position = ph_new_uninitialized(arena, uint32_t, node_count);
    uint32_t *preorder = ph_new_uninitialized(arena, uint32_t, members.count);
    memset(position, 0xFF, node_count * sizeof *position);

    /* Upwards, `position` first counts the nodes under the later siblings. */
    uint32_t in_later_trees = 0;
    for (uint32_t i = members.count; i-- > 0;) {
        uint32_t node = members.items[i];
        uint32_t *later = parent[node] == PH_NO_NODE ? &in_later_trees : &size[parent[node]];
        position[node] = *later;
        *later += ++size[node];
    }
    ph_each_of(node, members) {
        uint32_t above = parent[node];
        uint32_t end = above == PH_NO_NODE ? members.count : position[above] + size[above];
        position[node] = end - position[node] - size[node];
        preorder[position[node]] = node;
    }
    return (ph_forest){parent, position, size, {preorder, members.count}};
}

ph_graph ph_reverse_graph(ph_arena *arena, const ph_graph *graph, uint32_t node_count)
{
    uint32_t arc_count = graph->first[graph->node_count];
    uint32_t *first = ph_new(arena, uint32_t, node_count + 2);
    uint32_t *successors = ph_new_uninitialized(arena, uint32_t, arc_count);
    for (uint32_t i = 0; i < arc_count; i++)
        first[graph->successors[i] + 2]++;
    for (uint32_t node = 0; node < node_count; node++)
        first[node + 2] += first[node + 1];
    for (uint32_t from = 0; from < graph->node_count; from++)
        ph_each_of(to, ph_successors(graph, from))
            successors[first[to + 1]++] = from;
    return (ph_graph){node_count, first, successors};
}
