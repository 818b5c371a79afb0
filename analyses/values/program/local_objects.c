/* Objects whose fields change, while they are local. Each field is a cell.
 *
 * Only *accessors* are understood: methods that do nothing but move parameters and constants into the fields
 * of `this`, and return one of those or a field. So are most getters, setters and the constructors of such
 * classes. Any other call is an escape. This file also hands the calls on local collections to
 * local_collections.c.
 */
#include "program.h"

#include <phial/ascent.h>

enum { MOST_FIELDS = 16, LONGEST_ACCESSOR = 64, MOST_CONSTRUCTORS = 4 };

/* ---- Fields ---- */

/* The number of instance fields, or 0 unless some can change. The JVM has a hand in the JDK's classes. */
static uint32_t field_count_of(ph_query *q, const ph_type *type)
{
    uint32_t count = 0;
    bool can_change = false;
    for (; type != q->common->object;) {
        const ph_class *class_ = ph_present_class(q->finder.program, type)
                                     ? ph_load(q->finder.program, type, PH_SIGNATURES)
                                     : NULL;
        if (!class_ || ph_is_opaque(class_) || class_->is_circular || ph_is_in_jdk(class_) ||
            !class_->superclass || ph_declared_method(q->finder.program, class_, "finalize", "()V"))
            return 0;
        ph_each_field(field, class_) {
            count += !(field->flags & PH_ACC_STATIC);
            can_change |= !(field->flags & (PH_ACC_STATIC | PH_ACC_FINAL));
        }
        type = class_->superclass->type;
    }
    return can_change && count <= MOST_FIELDS ? count : 0;
}

/* Gives the field of each cell. */
static const ph_field *field_in(ph_query *q, const ph_instance *object, uint32_t cell)
{
    for (const ph_type *type = object->head.type;;) {
        const ph_class *class_ = ph_load(q->finder.program, type, PH_SIGNATURES);
        ph_each_field(field, class_)
            if (!(field->flags & PH_ACC_STATIC) && cell-- == 0)
                return field;
        type = class_->superclass->type;
    }
}

/* Past the last cell if the object has no such field. */
static uint32_t cell_of(ph_query *q, const ph_instance *object, const ph_field_ref *ref)
{
    const ph_field *field = ph_is_on_class_path(q->finder.program, ref->owner)
                                ? ph_resolve_field(q->finder.program, ref, q->arena).field
                                : NULL;
    uint32_t cell = 0;
    while (cell < ph_cell_count(object) && field_in(q, object, cell) != field)
        cell++;
    return cell;
}

static bool has_fields(const ph_instance *object)
{
    return object->constructor;
}

/* ---- Accessors ---- */

static bool is_operand(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_PARAMETER || (ph_is_constant(ir, v) && !ph_needs_resolving(ph_op(ir, v)));
}

/* Whether the method has that form. Its constructor call has yet to be checked. */
static bool is_accessor(const ph_ir *ir)
{
    if (!ir || ir->block_count != 3 || ir->value_count > LONGEST_ACCESSOR ||
        ir->method->flags & PH_ACC_STATIC)
        return false;
    ph_each_instruction(v, ir) {
        ph_opcode op = ph_op(ir, v);
        bool is_on_this = op == PH_GETFIELD || op == PH_PUTFIELD || ph_is_constructor_call(ir, v);
        if (is_on_this ? ph_op(ir, ph_arg(ir, v, 0)) != PH_THIS : op != PH_RETURN)
            return false;
        for (uint32_t i = is_on_this; i < ph_arg_count(ir, v); i++)
            if (!is_operand(ir, ph_arg(ir, v, i)) && ph_op(ir, ph_arg(ir, v, i)) != PH_GETFIELD)
                return false;
    }
    return true;
}

static const ph_ir *accessor_for(ph_query *q, const ph_method *method)
{
    const ph_ir *ir = method && method->code_offset ? ph_cached_ir(q->members.reader, method) : NULL;
    return is_accessor(ir) ? ir : NULL;
}

static bool stores(const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_PUTFIELD)
            return true;
    return false;
}

/* Changes the cells. Gives the result, which for a void method is any set; or NULL if it is not understood.
 */
// NOLINTNEXTLINE(misc-no-recursion): `depth` counts down
static const ph_possible *run_accessor(ph_query *q, const ph_ir *ir, const ph_instance *object,
                                       ph_sets arguments, const ph_possible **cells, uint32_t depth)
{
    if (!ir || !depth || ph_parameter_count(ir) != 1 + arguments.count)
        return NULL;
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, ir->value_count);
    ph_charge(q, ir->value_count);
    for (uint32_t i = 0; i < arguments.count; i++)
        sets[2 + i] = arguments.items[i];
    ph_each_constant(v, ir)
        sets[v] = ph_just_constant(q, ph_constant_of(ir, v));
    ph_each_instruction(v, ir) {
        const ph_field_ref *field = ph_accessed_field(ir, v);
        uint32_t cell = field ? cell_of(q, object, field) : 0;
        if (cell == ph_cell_count(object))
            return NULL;
        if (ph_op(ir, v) == PH_RETURN)
            return ph_arg(ir, v, 0) ? ph_as_stored(q, sets[ph_arg(ir, v, 0)], ir->method->signature->result)
                                    : ph_nothing(PH_KIND_VOID);
        if (ph_op(ir, v) == PH_GETFIELD) {
            sets[v] = cells[cell];
        } else if (field) {
            cells[cell] = ph_as_stored(q, sets[ph_arg(ir, v, 1)], field->type);
        } else if (ph_callee(ir, v)->owner != q->common->object) {
            const ph_possible **passed = ph_new(q->arena, const ph_possible *, ph_arg_count(ir, v));
            for (uint32_t i = 1; i < ph_arg_count(ir, v); i++)
                passed[i] = sets[ph_arg(ir, v, i)];
            if (!run_accessor(
                    q, accessor_for(q, ph_present_method(q->finder.program, ph_callee(ir, v), q->arena)),
                    object, (ph_sets){passed + 1, ph_arg_count(ir, v) - 1}, cells, depth - 1))
                return NULL;
        }
    }
    return NULL;
}

/* ---- For the slice ---- */

bool ph_may_be_local_type(ph_query *q, const ph_type *type)
{
    return ph_is_local_collection_type(type) || field_count_of(q, type);
}

bool ph_changes_local_object(ph_query *q, const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    if (!callee || ph_op(ir, v) == PH_INVOKESTATIC)
        return ph_op(ir, v) == PH_PUTFIELD;
    if (ph_changes_collection(callee))
        return true;
    const ph_method *target = callee->signature->result->kind == PH_KIND_VOID
                                  ? ph_present_method(q->finder.program, callee, q->arena)
                                  : NULL;
    return target && !ph_is_in_jdk(target->owner) && accessor_for(q, target);
}

/* ---- Instructions ---- */

const ph_possible *ph_stored_arg(ph_walk *w, ph_value v, uint32_t index)
{
    const ph_possible *set = ph_current_arg(w, v, index);
    ph_export(w, &set, 1, PH_TO_HEAP);
    return ph_through_line(w->q, set, w->ir->method, ph_line_of(w->ir, v));
}

const ph_possible *ph_new_local_object(ph_walk *w, ph_value call, ph_instance made)
{
    ph_query *q = w->q;
    made.site = ph_root_of(&w->slice, ph_arg(w->ir, call, 0));
    if (!w->slice.marks[made.site].holding)
        return NULL;
    if (ph_is_local_collection_type(made.head.type))
        return ph_new_local_collection(w, made.site, ph_callee(w->ir, call));
    made.length = (int32_t)field_count_of(q, made.head.type);
    const ph_possible **cells = ph_new(q->arena, const ph_possible *, made.length);
    for (int32_t i = 0; i < made.length; i++)
        cells[i] = ph_default_of(q, field_in(q, &made, (uint32_t)i)->type->kind);
    return made.length && run_accessor(q, accessor_for(q, made.constructor), &made, made.captured, cells,
                                       MOST_CONSTRUCTORS)
               ? ph_just(q, ph_allocate_local(w, made, cells))
               : NULL;
}

static const ph_ir *accessor_called(ph_walk *w, ph_value call, const ph_instance *object)
{
    ph_query *q = w->q;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    const ph_method *resolved = ph_present_method(q->finder.program, callee, q->arena);
    if (!resolved || (ph_op(w->ir, call) == PH_INVOKESPECIAL && !(resolved->flags & PH_ACC_PRIVATE)))
        return NULL;
    const ph_ir *ir = accessor_for(
        q, ph_is_bound(resolved)
               ? resolved
               : ph_select_virtual(q->finder.program, callee, resolved, object->head.type, q->arena).method);
    if (ir)
        ph_each_instruction(v, ir)
            if (!ph_accessed_field(ir, v)
                    ? ph_op(ir, v) != PH_RETURN
                    : cell_of(q, object, ph_accessed_field(ir, v)) == ph_cell_count(object))
                return NULL;
    return ir && ph_parameter_count(ir) == ph_arg_count(w->ir, call) ? ir : NULL;
}

bool ph_is_understood_on(ph_walk *w, ph_value v, const ph_instance *object)
{
    const ph_field_ref *field = ph_accessed_field(w->ir, v);
    bool is_applied = w->slice.marks[v].is_applied;
    if (field)
        return ph_dereferenced(w->ir, v) && has_fields(object) &&
               (is_applied || ph_op(w->ir, v) == PH_GETFIELD) &&
               cell_of(w->q, object, field) < ph_cell_count(object);
    if (!ph_callee(w->ir, v) || ph_op(w->ir, v) == PH_INVOKESTATIC)
        return false;
    if (ph_classify_call(w->q, w->ir, v)->sort != PH_OPAQUE_CALL)
        return false;
    if (!has_fields(object))
        return ph_op(w->ir, v) != PH_INVOKESPECIAL && ph_is_collection_call(w, v, object);
    const ph_ir *accessor = accessor_called(w, v, object);
    return accessor && (is_applied || !stores(accessor));
}

static const ph_possible *act_on_fields(ph_walk *w, ph_value v, const ph_instance *object,
                                        const ph_possible *const **cells)
{
    ph_query *q = w->q;
    const ph_field_ref *field = ph_accessed_field(w->ir, v);
    if (ph_op(w->ir, v) == PH_GETFIELD)
        return (*cells)[cell_of(q, object, field)];
    const ph_possible **changed = ph_copy(q->arena, *cells, ph_cell_count(object) * sizeof *changed);
    *cells = changed;
    if (field) {
        changed[cell_of(q, object, field)] = ph_as_stored(q, ph_stored_arg(w, v, 1), field->type);
        return ph_nothing(PH_KIND_VOID);
    }
    uint32_t count = ph_arg_count(w->ir, v) - 1;
    const ph_possible **arguments = ph_new(q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = ph_stored_arg(w, v, 1 + i);
    return run_accessor(q, accessor_called(w, v, object), object, (ph_sets){arguments, count}, changed, 1);
}

const ph_possible *ph_act_on_locals(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    ph_value receiver = ph_dereferenced(w->ir, v);
    if (!w->now.contents || !receiver || !w->slice.marks[ph_root_of(&w->slice, receiver)].holding)
        return NULL;
    const ph_possible *objects = ph_where_not_null(q, ph_current(w, receiver));
    ph_union results = ph_begin_union(q, ph_kind_of(w->ir, v));
    bool is_known = !objects->is_open;
    ph_each(item, objects) {
        const ph_instance *object = ph_local_of(*item);
        ph_loss loss;
        const ph_possible *const *old =
            object && ph_has_members(object) ? ph_cells_of(w, object, &loss) : NULL;
        const ph_possible *const *cells = old;
        if (!old || !ph_is_understood_on(w, v, object)) {
            is_known = false;
            continue;
        }
        ph_unite(&results, has_fields(object) ? act_on_fields(w, v, object, &cells)
                                              : ph_call_on_collection(w, v, *item, &cells));
        if (cells == old)
            continue;
        const ph_possible **either =
            ph_sole_value(objects).kind ? NULL : ph_new(q->arena, const ph_possible *, ph_cell_count(object));
        for (uint32_t i = 0; either && i < ph_cell_count(object); i++)
            either[i] = ph_either(q, old[i], cells[i]);
        ph_set_cells(w, object, either ? either : cells);
    }
    /* A view that was made has to stay in sight, or its escape would not be seen. */
    if (!is_known && ph_has_locals(&(ph_possible){results.items.items, results.items.count}))
        ph_unite(&results, ph_unknown_of(q, ph_callee(w->ir, v)->signature->result));
    else if (!is_known)
        return NULL;
    return ph_end_union(&results);
}
