/* What the questions of phial/points_to.h share. */
#ifndef PHIAL_ANALYSES_POINTS_TO_QUESTIONS_H
#define PHIAL_ANALYSES_POINTS_TO_QUESTIONS_H

#include "engine.h"

/* Gives up on the current method unless the graph is one of points-to analysis. */
const engine *ph_cg_solution_of(const ph_call_graph *graph, ph_context *cx);

/* NULL if the method is not reachable in that context. */
const reached *ph_cg_reached_in(const engine *e, const ph_method *method, const ph_calling_context *context);

/* Only the sites of invoke instructions are kept apart by context. */
static inline bool ph_cg_depends_on_context(const ph_call *call)
{
    return call->caller && call->kind <= PH_CALLS_INTERFACE;
}

typedef PH_VECTOR(const reached *) reached_list;

/* Adds those of the site and of all to which it delegates, but for those in `seen`. */
void ph_cg_add_callees(const site *s, ph_map *seen, reached_list *callees, ph_arena *arena);

/* A value in the numbering of the solver. */
typedef struct solved_value {
    const ph_method *method;
    ph_value value;
} solved_value;

typedef PH_VECTOR(solved_value) solved_values;

/* Those that together hold the objects of a reference of the current method. */
solved_values ph_cg_solved_values(ph_context *cx, ph_value v);

/* Loops over the method in each context in which it was analysed. */
#define ph_cg_each_context(m, e, method)                                                                     \
    for (const reached *m = ph_cg_reached(e, method); m; (m) = (m)->next_clone)                              \
        if ((m)->is_called)

#endif
