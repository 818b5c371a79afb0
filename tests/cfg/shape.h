/* Control-flow graphs without instructions, which is all that views and their analyses look at. */
#ifndef PHIAL_TESTS_CFG_SHAPE_H
#define PHIAL_TESTS_CFG_SHAPE_H

#include "support/random.h"

#include <phial/vector.h>
#include <phial/view.h>

enum { MOST_BLOCKS = 14, ROUNDS = 3000, DEEP = 100000 };

typedef PH_VECTOR(ph_arc) arc_list;

/* Edges are numbered by their source, and then as in the list. */
static inline const ph_ir *shape_of(ph_arena *arena, uint32_t block_count, arc_list arcs)
{
    ph_graph out = ph_graph_of_arcs(arena, block_count, arcs.items, arcs.count);
    ph_edge_record *edges = ph_new(arena, ph_edge_record, arcs.count + 1);
    ph_arc *target_to_edge = ph_new(arena, ph_arc, arcs.count);
    for (ph_block b = 0; b < block_count; b++) {
        for (ph_edge e = out.first[b]; e < out.first[b + 1]; e++) {
            edges[e] = (ph_edge_record){b, out.successors[e]};
            target_to_edge[e] = (ph_arc){out.successors[e], e};
        }
    }
    ph_graph in = ph_graph_of_arcs(arena, block_count, target_to_edge, arcs.count);
    ph_block_record *blocks = ph_new(arena, ph_block_record, block_count + 1);
    for (ph_block b = 0; b <= block_count; b++)
        blocks[b] = (ph_block_record){.first_out = out.first[b], .first_in = in.first[b]};
    ph_ir ir = {.blocks = blocks,
                .edges = edges,
                .in_edges = in.successors,
                .block_count = block_count,
                .edge_count = arcs.count};
    return ph_copy(arena, &ir, sizeof ir);
}

static inline bool is_in_mask(const ph_ir *ir, ph_edge e, const void *mask)
{
    return *(const uint64_t *)mask >> e & 1;
}

/* It may have parallel edges, irreducible and endless loops, and parts that are cut off. Gives the mask of
 * the edges that the filter kept. */
static inline const ph_view *random_view(ph_arena *arena, uint64_t *seed, uint64_t *kept)
{
    uint32_t block_count = 3 + random_below(seed, MOST_BLOCKS - 2);
    arc_list arcs = {0};
    ph_push(arena, &arcs, (ph_arc){PH_ENTRY, 1});
    for (ph_block b = 1; b + 1 < block_count; b++)
        for (uint32_t count = 1 + random_below(seed, 3); count > 0; count--)
            ph_push(arena, &arcs,
                    (ph_arc){b, random_below(seed, 2) ? b + 1 : 1 + random_below(seed, block_count - 1)});
    *kept = UINT64_MAX;
    for (uint32_t count = random_below(seed, 3); count > 0; count--)
        *kept &= ~((uint64_t)1 << random_below(seed, arcs.count));
    return ph_view_filtered(shape_of(arena, block_count, arcs), is_in_mask, kept, arena);
}

/* Sets of blocks are masks. */
static inline uint32_t mask_of(ph_span blocks)
{
    uint32_t mask = 0;
    ph_each_of(b, blocks)
        mask |= 1U << b;
    return mask;
}

/* What the blocks in `start` reach in the view's direction, within `allowed` and without one edge. */
static inline uint32_t reach(const ph_view *view, uint32_t start, uint32_t allowed, ph_edge avoided)
{
    uint32_t reached = start & allowed;
    for (uint32_t before = 0; before != reached;) {
        before = reached;
        ph_each_bit(e, view->edges)
            if (e != avoided && reached >> ph_edge_source(view, e) & 1)
                reached |= 1U << ph_edge_target(view, e) & allowed;
    }
    return reached;
}

/* DEEP blocks in a row, each also with an edge back to its mirror image, so that the loops nest. */
static inline const ph_view *deep_view(ph_arena *arena)
{
    arc_list arcs = {0};
    for (ph_block b = PH_ENTRY; b <= DEEP; b++) {
        ph_push(arena, &arcs, (ph_arc){b, b + 1});
        if (b > DEEP / 2)
            ph_push(arena, &arcs, (ph_arc){b, DEEP + 1 - b});
    }
    return ph_view_all(shape_of(arena, DEEP + 2, arcs), arena);
}

#endif
