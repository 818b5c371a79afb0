/* Which values may still be used. Constants are never live, a phi uses each operand at the end of its edge,
 * and a pi does not use its bound. */
#ifndef PHIAL_LIVENESS_H
#define PHIAL_LIVENESS_H

#include <phial/dataflow.h>

PH_BEGIN_API

/* A backward flow whose states are sets of values: ph_state_at and ph_visit_states give those that are live
 * after a definition. */
const ph_dataflow *ph_need_liveness(ph_context *cx);
extern const ph_pass ph_liveness_pass;

/* Whether the value is live above the block's phis. */
bool ph_is_live_in(const ph_dataflow *liveness, ph_block b, ph_value v);

PH_END_API
#endif
