/* Lowering. Every field is stored, so the memory needs no zeroing, and the fence keeps the stores before
 * whatever publishes the object, as the end of a constructor does for final fields (JLS 17.5). */
#include "editing.h"

/* Only a constructor of its class has the right to store a final field. */
static void store(ph_context *cx, ph_value at, const ph_field *field, ph_value object, ph_value stored)
{
    ph_field_ref ref = {field->owner->type, field->name, field->type};
    ph_insert_before(
        ph_editor(cx), at,
        (ph_instruction){PH_PUTFIELD, .as.field = ph_copy(ph_arena_of(cx), &ref, sizeof ref),
                         .args = (ph_value[]){object, stored}, .arg_count = 2,
                         .method = ph_declared_method(ph_program_of(cx), field->owner, "<init>", NULL)});
}

static void lower(ph_context *cx, const ph_ir *ir, ph_value v)
{
    ph_rewriter *r = ph_editor(cx);
    const ph_layout *layout = ph_layout_of(ir, v);
    ph_value object =
        ph_insert_before(r, v, (ph_instruction){PH_ALLOCATE, PH_KIND_REFERENCE, {.type = layout->type}});
    for (uint32_t i = 0; i < layout->field_count; i++)
        store(cx, v, layout->fields[i], object, ph_arg(ir, v, i));
    ph_insert_before(r, v, (ph_instruction){PH_FENCE, .args = &object, .arg_count = 1});
    ph_replace_value(r, v, object);
    ph_remove_instruction(r, v);
}

const ph_ir *ph_lower_newvalues(ph_context *cx, const ph_ir *ir)
{
    cx = ph_context_with(cx, ir);
    ph_each_instruction(v, ir)
        if (ph_layout_of(ir, v))
            lower(cx, ir, v);
    return ph_edited(cx);
}

PH_PASS(lower, .doc = "each newvalue as an allocation without zeroing, its stores and a fence",
        .is_local = true, .derive = ph_lower_newvalues);
