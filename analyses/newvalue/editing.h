/* A rewriter that is made only if there is something to edit, which for most methods there is not. */
#ifndef PHIAL_NEWVALUE_EDITING_H
#define PHIAL_NEWVALUE_EDITING_H

#include <phial/arithmetic.h>
#include <phial/newvalue.h>
#include <phial/rewriter.h>

typedef struct ph_editing {
    ph_context *cx;
    const ph_ir *ir;
    ph_rewriter *rewriter; /* or NULL */
} ph_editing;

static inline ph_rewriter *ph_editor(ph_editing *e)
{
    if (!e->rewriter)
        e->rewriter = ph_rewriter_new(e->ir, ph_arena_of(e->cx));
    return e->rewriter;
}

static inline const ph_ir *ph_edited(const ph_editing *e)
{
    ph_error error;
    const ph_ir *ir = e->rewriter ? ph_rewriter_finish(e->rewriter, ph_arena_of(e->cx), &error) : e->ir;
    if (!ir)
        ph_give_up(e->cx, "its IR cannot be derived: %s", error.cause);
    return ir;
}

/* What a field holds until it is written. */
static inline ph_value ph_zero_for(ph_editing *e, const ph_field *field)
{
    ph_kind kind = field->type->kind;
    ph_constant zero = {kind == PH_KIND_REFERENCE ? PH_NULL : ph_number_opcode(kind)};
    return ph_rewriter_constant(ph_editor(e), zero);
}

static inline ph_instruction ph_new_value(const ph_layout *layout, const ph_value *args)
{
    return (ph_instruction){PH_NEWVALUE, PH_KIND_REFERENCE, {.layout = layout}, args, layout->field_count};
}

/* The first step of ph_simplify_newvalues: loads, casts and type tests of objects that are made here. */
void ph_forward_loads(ph_editing *e);

#endif
