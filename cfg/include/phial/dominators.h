/* Dominators and post-dominators of a view, and dominance frontiers. Every query takes constant time.
 *
 * Post-dominators are the dominators of the reversed view, and answer the same queries. A path may also end
 * at one of that view's dead ends, so every block has a post-dominator, in endless loops too.
 *
 * A block that the root does not reach dominates nothing, and nothing dominates it.
 */
#ifndef PHIAL_DOMINATORS_H
#define PHIAL_DOMINATORS_H

#include <phial/view.h>

PH_BEGIN_API

typedef struct ph_dominators {
    const ph_view *view;
    ph_forest tree;            /* ph_each_child(child, &dominators->tree, b) walks it */
    const ph_edge *sole_entry; /* by block: the edge into it that dominates it, or PH_NO_EDGE */
} ph_dominators;

/* Both take near-linear time. The arena owns the result, which borrows the view. */
const ph_dominators *ph_compute_dominators(const ph_view *view, ph_arena *arena);
const ph_dominators *ph_compute_post_dominators(const ph_view *view, ph_arena *arena);

/* PH_NO_BLOCK for the root. */
static inline ph_block ph_immediate_dominator(const ph_dominators *dominators, ph_block b)
{
    return dominators->tree.parent[b];
}

/* Whether every path from the root to `b` passes `a`. A block dominates itself. */
static inline bool ph_dominates(const ph_dominators *dominators, ph_block a, ph_block b)
{
    return ph_in_subtree(&dominators->tree, a, b);
}

/* Whether every path from the root to `b` passes the edge, so that what the edge proves holds in `b`. */
static inline bool ph_edge_dominates(const ph_dominators *dominators, ph_edge e, ph_block b)
{
    ph_block target = ph_edge_target(dominators->view, e);
    return dominators->sole_entry[target] == e && ph_dominates(dominators, target, b);
}

/* ---- Values. These need a view that is not reversed.
 *
 * Parameters and constants are defined everywhere. A pi or a catch is defined by passing its edge. An
 * instruction is defined by completing, which it has not done on its own exceptional edges. ---- */

/* Whether `v` is defined on every path to just before `at`, which is an instruction, a pi or a catch. For a
 * phi, that is the start of its block. */
bool ph_is_defined_before(const ph_dominators *dominators, ph_value v, ph_value at);

/* Whether `v` is defined on every path that has just passed the edge. */
bool ph_is_defined_after_edge(const ph_dominators *dominators, ph_value v, ph_edge e);

/* Whether `v` could stand as this operand of `user`. A phi uses each operand at the end of its edge. */
static inline bool ph_dominates_use(const ph_dominators *dominators, ph_value v, ph_value user,
                                    uint32_t index)
{
    const ph_ir *ir = dominators->view->ir;
    if (ph_op(ir, user) == PH_PHI && index >= ph_arg_count(ir, user))
        return false;
    return ph_op(ir, user) == PH_PHI
               ? ph_is_defined_after_edge(dominators, v, ph_in_edge(ir, ph_block_of(ir, user), index))
               : ph_is_defined_before(dominators, v, user);
}

/* ---- Frontiers ---- */

/* ph_successors(&frontiers, b) are the blocks at which the dominance of `b` ends, in the view's order. Takes
 * time in proportion to the view and the result, which the arena owns. */
ph_graph ph_compute_frontiers(const ph_dominators *dominators, ph_arena *arena);

PH_END_API
#endif
