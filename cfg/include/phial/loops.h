/* The loops of a view, and how they nest.
 *
 * An outermost loop is a greatest set of blocks that all lead to each other. Its header is the first of them
 * in the view's order, and the loops inside it are those that remain without the header (Havlak, 1997). So
 * every cycle lies in a loop, and cycles that share a header are one loop.
 */
#ifndef PHIAL_LOOPS_H
#define PHIAL_LOOPS_H

#include <phial/vector.h>
#include <phial/view.h>

PH_BEGIN_API

typedef struct ph_loop {
    const struct ph_loop *parent; /* NULL for an outermost loop */
    ph_block header;
    uint32_t depth;      /* 1 for an outermost loop */
    bool is_irreducible; /* it can also be entered elsewhere, so the header does not dominate it */
    ph_span blocks;      /* with those of the loops inside it; the header is first */
    ph_span back_edges;  /* from its blocks to its header */
} ph_loop;

/* ph_each(loop, loops) visits each loop just before those inside it. */
typedef struct ph_loops {
    const ph_loop *items;
    uint32_t count;
    const ph_view *view;
    const ph_loop *const *innermost; /* by block */
    ph_forest nesting;               /* of blocks, each below the header of the nearest loop around it */
} ph_loops;

/* Takes near-linear time. The view must not be reversed. The arena owns the result, which borrows the view.
 */
const ph_loops *ph_compute_loops(const ph_view *view, ph_arena *arena);

/* The innermost loop that holds the block, or NULL. */
static inline const ph_loop *ph_loop_of(const ph_loops *loops, ph_block b)
{
    return loops->innermost[b];
}

/* How many loops hold the block. */
static inline uint32_t ph_loop_depth(const ph_loops *loops, ph_block b)
{
    return loops->innermost[b] ? loops->innermost[b]->depth : 0;
}

static inline bool ph_is_loop_header(const ph_loops *loops, ph_block b)
{
    return loops->innermost[b] && loops->innermost[b]->header == b;
}

/* Whether the block is in the loop, or in one inside it. Takes constant time. */
static inline bool ph_in_loop(const ph_loops *loops, const ph_loop *loop, ph_block b)
{
    return ph_in_subtree(&loops->nesting, loop->header, b);
}

/* Whether the edge is a back edge of some loop. Without these, the view has no cycle. */
static inline bool ph_is_back_edge(const ph_loops *loops, ph_edge e)
{
    const ph_view *view = loops->view;
    return ph_has_edge(view, e) && view->rank[ph_edge_target(view, e)] <= view->rank[ph_edge_source(view, e)];
}

/* The edges that leave the loop, none if it is endless. They are found anew, in time proportional to the
 * loop, since one edge can leave many loops. The arena owns the list. */
ph_span ph_loop_exits(const ph_loops *loops, const ph_loop *loop, ph_arena *arena);

PH_END_API
#endif
