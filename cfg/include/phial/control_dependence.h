/* Control dependence (Ferrante, Ottenstein and Warren, 1987), on edges.
 *
 * A block depends on an edge if taking the edge makes it certain to be entered, while before that it was not.
 * In a view with exceptional edges, whatever follows a block that may throw depends on its falling through;
 * ph_view_normal leaves only what the branches decide.
 */
#ifndef PHIAL_CONTROL_DEPENDENCE_H
#define PHIAL_CONTROL_DEPENDENCE_H

#include <phial/dominators.h>

PH_BEGIN_API

typedef struct ph_control_dependence {
    ph_graph dependents;  /* from edge to block */
    ph_graph controllers; /* from block to edge */
} ph_control_dependence;

/* Takes time in proportion to the view and the result, which the arena owns. */
const ph_control_dependence *ph_compute_control_dependence(const ph_dominators *post_dominators,
                                                           ph_arena *arena);

/* The edges on which a block depends, in ascending order. A block with none is entered once in every run. */
static inline ph_span ph_controlling_edges(const ph_control_dependence *dependence, ph_block b)
{
    return ph_successors(&dependence->controllers, b);
}

/* The blocks that depend on an edge, in the order in which they follow it. */
static inline ph_span ph_dependent_blocks(const ph_control_dependence *dependence, ph_edge e)
{
    return ph_successors(&dependence->dependents, e);
}

PH_END_API
#endif
