/* Views of the control-flow graph: whole, pruned by an edge filter, or reversed.
 *
 * A view copies no instruction and renumbers nothing, so arrays indexed by value, block or edge serve every
 * view of a method. The arena that is given owns the view, which borrows the IR.
 *
 *     const ph_view *view = ph_view_normal(ir, arena);
 *     ph_each_of(b, view->order)
 *         ph_each_of(e, ph_edges_from(view, b))
 *             visit(b, ph_edge_target(view, e));
 */
#ifndef PHIAL_VIEW_H
#define PHIAL_VIEW_H

#include <phial/bitset.h>
#include <phial/graph.h>
#include <phial/ir.h>

PH_BEGIN_API

typedef struct ph_view {
    const ph_ir *ir;
    /* What the entry reaches by the edges that the filter keeps, and the exit. A block need not lead to the
     * exit, so endless loops stay. A phi keeps the operands of the edges that remain. */
    ph_bitset blocks, edges;
    bool is_reversed;
    ph_span order; /* the blocks in reverse postorder from the root; an exit that is not reached is last */
    const uint32_t *rank; /* by block: its place in `order`, or PH_NO_NODE */

    /* In a reversed view, one block from each part that control cannot leave: a block whose edges were all
     * pruned, or the last block of an endless loop. They count as successors of the root, though no edge says
     * so. Thus the root reaches every block. */
    ph_span dead_ends;

    ph_graph graph;             /* from block to block, in the view's direction, with arcs to the dead ends */
    ph_graph leaving, entering; /* from block to edge; see ph_edges_from and ph_edges_into */
} ph_view;

/* Says whether to keep an edge. It is asked at most once for each. */
typedef bool ph_edge_filter(const ph_ir *ir, ph_edge e, const void *user);

const ph_view *ph_view_filtered(const ph_ir *ir, ph_edge_filter *keeps, const void *user, ph_arena *arena);

/* Every edge. */
const ph_view *ph_view_all(const ph_ir *ir, ph_arena *arena);

/* No exceptional edges, and so no handlers, unless normal flow reaches them too. */
const ph_view *ph_view_normal(const ph_ir *ir, ph_arena *arena);

/* The same blocks and edges, each followed the other way. It borrows from `view`. */
const ph_view *ph_view_reversed(const ph_view *view, ph_arena *arena);

static inline bool ph_has_block(const ph_view *view, ph_block b)
{
    return ph_bitset_has(view->blocks, b);
}

static inline bool ph_has_edge(const ph_view *view, ph_edge e)
{
    return ph_bitset_has(view->edges, e);
}

/* Whether the block or the edge that defines `v` remains. Parameters and constants always do. */
static inline bool ph_has_value(const ph_view *view, ph_value v)
{
    ph_edge e = ph_edge_of(view->ir, v);
    ph_block b = ph_block_of(view->ir, v);
    return e != PH_NO_EDGE ? ph_has_edge(view, e) : b == PH_NO_BLOCK || ph_has_block(view, b);
}

/* Whether an operand of a value that remains does too. Only a phi can lose any. */
static inline bool ph_has_arg(const ph_view *view, ph_value v, uint32_t index)
{
    const ph_ir *ir = view->ir;
    return index < ph_arg_count(ir, v) &&
           (ph_op(ir, v) != PH_PHI || ph_has_edge(view, ph_in_edge(ir, ph_block_of(ir, v), index)));
}

/* ---- These follow the view's direction. ---- */

/* The entry, or in a reversed view the exit. */
static inline ph_block ph_root(const ph_view *view)
{
    return view->order.items[0];
}

static inline ph_span ph_edges_from(const ph_view *view, ph_block b)
{
    return ph_successors(&view->leaving, b);
}

static inline ph_span ph_edges_into(const ph_view *view, ph_block b)
{
    return ph_successors(&view->entering, b);
}

static inline ph_block ph_edge_source(const ph_view *view, ph_edge e)
{
    return view->is_reversed ? view->ir->edges[e].to : view->ir->edges[e].from;
}

static inline ph_block ph_edge_target(const ph_view *view, ph_edge e)
{
    return view->is_reversed ? view->ir->edges[e].from : view->ir->edges[e].to;
}

PH_END_API
#endif
