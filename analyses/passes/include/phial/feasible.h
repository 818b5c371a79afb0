/* The control flow that remains once nullness and ranges have both had their say. */
#ifndef PHIAL_FEASIBLE_H
#define PHIAL_FEASIBLE_H

#include <phial/nullness.h>
#include <phial/ranges.h>

PH_BEGIN_API

/* The pis that it gains from. */
enum { PH_PI_FEASIBLE = PH_PI_NULLNESS | PH_PI_RANGES };

/* Ask it with ph_reached and ph_edge_reached. A value has a fact if it may complete. */
const ph_solver *ph_need_feasible(ph_context *cx);

/* The CFG without the exceptions that cannot be thrown and the branches that cannot be taken. It lives until
 * the current method is done. */
const ph_view *ph_view_feasible(ph_context *cx);

PH_END_API
#endif
