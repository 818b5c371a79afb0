/* What the edits of newvalues share. */
#ifndef PHIAL_NEWVALUE_EDITING_H
#define PHIAL_NEWVALUE_EDITING_H

#include <phial/arithmetic.h>
#include <phial/newvalue.h>
#include <phial/rewriter.h>

/* What a field holds until it is written. */
static inline ph_value ph_zero_for(ph_context *cx, const ph_field *field)
{
    ph_kind kind = field->type->kind;
    ph_constant zero = {kind == PH_KIND_REFERENCE ? PH_NULL : ph_number_opcode(kind)};
    return ph_rewriter_constant(ph_editor(cx), zero);
}

static inline ph_instruction ph_new_value(const ph_layout *layout, const ph_value *args)
{
    return (ph_instruction){PH_NEWVALUE, PH_KIND_REFERENCE, {.layout = layout}, args, layout->field_count};
}

/* The first step of ph_simplify_newvalues: loads, casts and type tests of objects that are made here. */
void ph_forward_loads(ph_context *cx, const ph_ir *ir);

#endif
