/* Arrays that leave a method and keep their contents, because all the code that gets them only reads. */
#include "program.h"

bool ph_callee_only_reads(ph_walk *w, ph_value call, uint32_t index)
{
    ph_query *q = w->q;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    const ph_slice_mark *argument = &w->slice.marks[ph_root_of(&w->slice, ph_arg(w->ir, call, index))];
    if (q->precision != PH_BY_PROGRAM || !callee || argument->holding != PH_HOLDS_OBJECT)
        return false;
    const ph_method *target = ph_present_method(q->finder.program, callee, q->arena);
    const ph_ir *ir = target && ph_is_bound(target) ? ph_cached_ir(q->members.reader, target) : NULL;
    if (!ir || ph_parameter_count(ir) != ph_arg_count(w->ir, call) ||
        ph_type_of_parameter(target, 1 + index)->sort != PH_TYPE_ARRAY)
        return false;
    enum { MOST_USES = 200 };
    uint32_t work = MOST_USES;
    bool is_safe = ph_protection_from_uses(q->members.reader, ir, 1 + index, &work);
    ph_charge(q, MOST_USES - work);
    return is_safe;
}

bool ph_is_only_read_from(ph_query *q, const ph_field *field)
{
    return field->flags & PH_ACC_PRIVATE && field->type->sort == PH_TYPE_ARRAY &&
           ph_protection_of(&q->members, field);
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
