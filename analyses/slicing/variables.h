/* SSA form has no instruction for `int x = 5` or `y = x`, but a reader looks for those lines in a slice. The
 * bindings of the source map, and the loads in the bytecode, bring them back. */
#ifndef PHIAL_ANALYSES_SLICING_VARIABLES_H
#define PHIAL_ANALYSES_SLICING_VARIABLES_H

#include <phial/supergraph.h>

/* What a slice has of one procedure. */
typedef struct sliced {
    const ph_procedure *procedure;
    ph_bitset values;
    ph_map has_line;
    PH_VECTOR(uint32_t) lines;
} sliced;

/* Returns whether the line is new. */
bool ph_slice_add_line(sliced *part, uint32_t line, ph_arena *arena);

/* 0 for the binding of a phi, which no line assigns. */
static inline uint32_t line_of_binding(const ph_ir *ir, const ph_binding *binding)
{
    return !binding->before && ph_op(ir, binding->value) == PH_PHI
               ? 0
               : ph_line_at(&ir->source, binding->bci ? binding->bci - 1U : 0);
}

/* Adds the assignments that its lines read; or, going forward, those that pass its values on. */
void ph_slice_add_assignments(ph_context *cx, sliced *part, bool is_forward);

/* Whether the instruction may get the constant from a variable that a line of the slice assigns it to. */
bool ph_slice_reads_assignment(ph_context *cx, const sliced *part, ph_value constant, ph_value at);

#endif
