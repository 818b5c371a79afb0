/* Arrays and builders that leave a method and keep their contents, because all the code that gets them only
 * reads or appends. */
#include "program.h"

enum { MOST_USES = 200 };

/* The one method that an instruction can call, or NULL. */
static const ph_ir *bound_callee(ph_query *q, const ph_ir *caller, ph_value call)
{
    const ph_method_ref *callee = ph_callee(caller, call);
    const ph_method *target = callee ? ph_present_method(q->finder.program, callee, q->arena) : NULL;
    const ph_ir *ir = target && ph_is_bound(target) ? ph_cached_ir(q->members.reader, target) : NULL;
    return ir && ph_parameter_count(ir) == ph_arg_count(caller, call) ? ir : NULL;
}

bool ph_callee_only_reads(ph_walk *w, ph_value call, uint32_t index)
{
    ph_query *q = w->q;
    const ph_slice_mark *argument = &w->slice.marks[ph_root_of(&w->slice, ph_arg(w->ir, call, index))];
    if (q->precision != PH_BY_PROGRAM || argument->holding != PH_HOLDS_OBJECT)
        return false;
    const ph_ir *ir = bound_callee(q, w->ir, call);
    if (!ir || ph_type_of_parameter(ir->method, 1 + index)->sort != PH_TYPE_ARRAY)
        return false;
    uint32_t work = MOST_USES;
    bool is_safe = ph_protection_from_uses(q->members.reader, ir, 1 + index, &work);
    ph_charge(q, MOST_USES - work);
    return is_safe;
}

/* `work` counts down the uses that may be looked at. */
// NOLINTNEXTLINE(misc-no-recursion): so does the work
static bool only_appends_to(ph_query *q, const ph_ir *ir, ph_value builder, uint32_t *work)
{
    ph_each_use(user, ph_cached_uses(q->members.reader, ir), builder) {
        const ph_method_ref *callee = ph_callee(ir, user);
        if (!*work || (!callee && ph_op(ir, user) != PH_IF))
            return false;
        --*work;
        if (!callee)
            continue;
        if (ph_is_builder_type(callee->owner)) {
            if (!ph_is_listed(callee->name, PH_ONE_OF("append", "appendCodePoint", "charAt", "indexOf",
                                                      "length", "toString")) ||
                (ph_passed_through(ir, user) == builder && !only_appends_to(q, ir, user, work)))
                return false;
            continue;
        }
        for (uint32_t i = 0; i < ph_arg_count(ir, user); i++) {
            const ph_ir *inner = ph_arg(ir, user, i) == builder ? bound_callee(q, ir, user) : NULL;
            if (ph_arg(ir, user, i) == builder && !(inner && only_appends_to(q, inner, 1 + i, work)))
                return false;
        }
    }
    return true;
}

bool ph_callee_only_appends(ph_walk *w, ph_value call, uint32_t index)
{
    const ph_ir *ir = w->q->precision == PH_BY_PROGRAM ? bound_callee(w->q, w->ir, call) : NULL;
    uint32_t work = MOST_USES;
    bool is_so = ir && only_appends_to(w->q, ir, 1 + index, &work);
    ph_charge(w->q, MOST_USES - work);
    return is_so;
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
