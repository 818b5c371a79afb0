/* Arrays that leave a method and keep their contents, because all the code that gets them only reads. */
#include "heap/immutability.h"
#include "program.h"

/* `v` is a value of the IR that the library's index has for the method. */
static bool is_only_read(ph_inquiry *q, const ph_ir *ir, ph_value v)
{
    enum { MOST_USES = 200 };
    uint32_t work = MOST_USES;
    bool is_safe = ir && ph_protection_from_uses(&q->library->code, ir, v, &work) > 0;
    ph_charge(q, MOST_USES - work);
    return is_safe;
}

bool ph_callee_only_reads(ph_walk *w, ph_value call, uint32_t index)
{
    ph_inquiry *q = w->q;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    const ph_slice_mark *argument = &w->slice.marks[ph_root_of(&w->slice, ph_arg(w->ir, call, index))];
    if (q->precision != PH_BY_PROGRAM || !callee || argument->holding != PH_HOLDS_OBJECT ||
        !ph_is_on_class_path(q->finder.program, callee->owner))
        return false;
    const ph_method *target = ph_resolve_method(q->finder.program, callee, q->arena).method;
    const ph_ir *ir = target && ph_is_bound(target) ? ph_indexed_ir(&q->library->code, target) : NULL;
    return ir && ph_parameter_count(ir) == ph_arg_count(w->ir, call) &&
           ph_type_of_parameter(target, 1 + index)->sort == PH_TYPE_ARRAY && is_only_read(q, ir, 1 + index);
}

bool ph_is_only_read_from(ph_inquiry *q, const ph_field *field)
{
    if (!(field->flags & PH_ACC_PRIVATE) || field->type->sort != PH_TYPE_ARRAY ||
        ph_why_field_is_exposed(q, field))
        return false;
    const code_scope *nest = ph_code_of_nest(q, field->owner);
    const ph_method *checked = NULL;
    ph_each_mention(m, nest, field->name) {
        if ((m->op != PH_GETFIELD && m->op != PH_GETSTATIC) || (m->in == checked && !m->is_handle))
            continue;
        const ph_ir *ir = m->is_handle ? NULL : ph_indexed_ir(&q->library->code, checked = m->in);
        if (!ir)
            return false;
        ph_each_instruction(v, ir)
            if (ph_has(ir, v, PH_READS) && ph_accesses(q, ir, v, field) && !is_only_read(q, ir, v))
                return false;
    }
    return true;
}

bool ph_stores_fresh_table(const ph_ir *ir, ph_value store)
{
    ph_value array = ph_arg(ir, store, ph_arg_count(ir, store) - 1);
    if (ph_op(ir, array) != PH_NEWARRAY || ph_block_of(ir, array) != ph_block_of(ir, store))
        return false;
    ph_each_instruction(v, ir)
        for (uint32_t i = 0; i < ph_arg_count(ir, v) && v != store; i++)
            if (ph_arg(ir, v, i) == array && !(i == 0 && v < store && ph_has(ir, v, PH_INDEXES)))
                return false;
    return true;
}
