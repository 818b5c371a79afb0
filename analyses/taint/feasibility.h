/* What the value analysis rules out. */
#ifndef PHIAL_ANALYSES_TAINT_FEASIBILITY_H
#define PHIAL_ANALYSES_TAINT_FEASIBILITY_H

#include <phial/supergraph.h>

typedef struct feasibility {
    ph_context *cx;
    ph_map contexts, answers;
} feasibility;

/* False if the instruction never runs, or if the value is then sure to be one of some constants. */
bool ph_taint_may_be_input(feasibility *known, const ph_procedure *procedure, ph_value v, ph_value at);

/* Whether the instruction replaces the character throughout the value, or a branch has proved the value to be
 * another. */
bool ph_taint_lacks_character(feasibility *known, const ph_procedure *procedure, ph_value v, ph_value at,
                              char character);

/* Whether the instruction turns the value, a number, into text or a box. */
bool ph_taint_is_spelled_number(const ph_ir *ir, ph_value v, ph_value at);

#endif
