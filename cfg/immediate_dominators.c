/* Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005), in O(m log n).
 *
 * Its second phase, as published, climbs the tree one parent at a time, which is quadratic on a long chain
 * whose nodes all lead to the same join. Here it climbs by skew-binary jump pointers (Myers, 1983).
 */
#include <phial/graph.h>

/* Indexed by preorder number, from 1, and so are all its members but `node`. */
typedef struct vertex {
    uint32_t node, parent;
    uint32_t ancestor;   /* in the compressed forest of the vertices that are done */
    uint32_t least_semi; /* on the path up to `ancestor` */
    uint32_t semi, dominator;
    uint32_t jump, depth; /* in the dominator tree */
    uint32_t first_predecessor, next_arc;
} vertex;

/* Lists end at 0. */
typedef struct predecessor {
    uint32_t from, next;
} predecessor;

/* Numbers what the root reaches and lists its predecessors. Returns the last number. */
static uint32_t search(const ph_graph *graph, uint32_t root, uint32_t *number_of, vertex *vertices,
                       predecessor *predecessors)
{
    uint32_t count = 1;
    uint32_t listed = 0;
    number_of[root] = 1;
    vertices[1] = (vertex){.node = root, .jump = 1, .next_arc = graph->first[root]};
    for (uint32_t v = 1; v;) {
        if (vertices[v].next_arc == graph->first[vertices[v].node + 1]) {
            v = vertices[v].parent;
            continue;
        }
        uint32_t next = graph->successors[vertices[v].next_arc++];
        if (number_of[next]) {
            vertex *target = &vertices[number_of[next]];
            predecessors[++listed] = (predecessor){v, target->first_predecessor};
            target->first_predecessor = listed;
        } else {
            /* The parent goes in no list: it is the first candidate for the semidominator. */
            vertices[++count] =
                (vertex){.node = next, .parent = v, .ancestor = v, .next_arc = graph->first[next]};
            v = number_of[next] = count;
        }
    }
    return count;
}

/* The least semidominator among `v` and its ancestors that are numbered above `limit`. */
static uint32_t least_semi_above(vertex *vertices, uint32_t v, uint32_t limit)
{
    /* Path halving, which needs neither recursion nor a stack. */
    uint32_t least = UINT32_MAX;
    for (; v > limit; v = vertices[v].ancestor) {
        vertex *at = &vertices[v];
        if (at->ancestor > limit) {
            at->least_semi = PH_MIN(at->least_semi, vertices[at->ancestor].least_semi);
            at->ancestor = vertices[at->ancestor].ancestor;
        }
        least = PH_MIN(least, at->least_semi);
    }
    return least;
}

static void find_semidominators(vertex *vertices, uint32_t count, const predecessor *predecessors)
{
    for (uint32_t v = count; v > 1; v--) {
        uint32_t semi = vertices[v].parent;
        for (uint32_t i = vertices[v].first_predecessor; i; i = predecessors[i].next) {
            uint32_t from = predecessors[i].from;
            uint32_t candidate = from <= v ? from : least_semi_above(vertices, from, v);
            semi = PH_MIN(semi, candidate);
        }
        vertices[v].semi = vertices[v].least_semi = semi;
    }
}

/* The dominator is the nearest common ancestor of the parent and the semidominator in the tree so far. */
static void attach_to_dominator(vertex *vertices, vertex *v)
{
    uint32_t above = v->parent;
    while (above > v->semi)
        above = vertices[above].jump > v->semi ? vertices[above].jump : vertices[above].dominator;

    const vertex *dominator = &vertices[above];
    const vertex *hop = &vertices[dominator->jump];
    v->dominator = above;
    v->depth = dominator->depth + 1;
    v->jump = dominator->depth - hop->depth == hop->depth - vertices[hop->jump].depth ? hop->jump : above;
}

uint32_t *ph_immediate_dominators(ph_arena *arena, const ph_graph *graph, uint32_t root)
{
    uint32_t node_count = graph->node_count;
    uint32_t *dominators = ph_new_uninitialized(arena, uint32_t, node_count);
    memset(dominators, 0xFF, node_count * sizeof *dominators);

    ph_mark mark = ph_arena_mark(arena);
    vertex *vertices = ph_new_uninitialized(arena, vertex, node_count + 1);
    predecessor *predecessors = ph_new_uninitialized(arena, predecessor, graph->first[node_count] + 1);
    uint32_t count = search(graph, root, ph_new(arena, uint32_t, node_count), vertices, predecessors);
    find_semidominators(vertices, count, predecessors);
    for (uint32_t v = 2; v <= count; v++) {
        attach_to_dominator(vertices, &vertices[v]);
        dominators[vertices[v].node] = vertices[vertices[v].dominator].node;
    }
    ph_arena_rewind(arena, mark);
    return dominators;
}
