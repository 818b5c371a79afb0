/* What each instruction but a call does to a path. */
#include "program/program.h"
#include <phial/arithmetic.h>

/* ---- Escape ---- */

static bool spares(ph_walk *w, ph_value v, uint32_t index)
{
    switch (ph_op(w->ir, v)) {
    case PH_PI:
    case PH_IF:
    case PH_INSTANCEOF:
    case PH_CHECKCAST:
    case PH_ARRAYLENGTH:
    case PH_MONITORENTER:
    case PH_MONITOREXIT: return true;
    default:
        return ph_has(w->ir, v, PH_IS_CALL)
                   ? ph_call_spares(w, v, index)
                   : ph_has(w->ir, v, PH_INDEXES) && (index == 0 || w->slice.marks[v].is_applied);
    }
}

/* What spares an array or a builder may still run the code of any other object, as concatenation does. */
static void release_operand(ph_walk *w, ph_value v, uint32_t index)
{
    const ph_possible *objects = ph_current_arg(w, v, index);
    if (!ph_has_locals(objects))
        return;
    bool is_spared = spares(w, v, index);
    bool runs_no_code = !ph_has(w->ir, v, PH_IS_CALL) ||
                        ph_classify_call(w->q, w->ir, v)->sort == PH_GET_CLASS_CALL ||
                        (index == 0 && ph_passed_through(w->ir, v));
    for (uint32_t i = 0; i < objects->count; i++) {
        const ph_instance *object = ph_local_of(objects->items[i]);
        ph_loss loss;
        if (!object || (ph_has_members(object)
                            ? (is_spared && runs_no_code) || (index == 0 && ph_is_understood_on(w, v, object))
                            : is_spared))
            continue;
        const ph_possible *const *cells =
            ph_is_builder_type(object->head.type) ? ph_cells_of(w, object, &loss) : NULL;
        if (cells && ph_callee_only_appends(w, v, index)) {
            const ph_possible *text = ph_concatenated(
                w->q, cells[0], ph_any_text(w->q, (ph_loss){PH_LOST_WITH_BUILDER, .at = {w->ir, v}}));
            ph_set_cells(w, object, ph_copy(w->q->arena, &text, sizeof text));
        } else {
            ph_let_escape(w, ph_alternative(w->q, objects, i), v);
        }
    }
}

void ph_release_operands(ph_walk *w, ph_value v)
{
    for (uint32_t i = 0; w->now.contents && i < ph_arg_count(w->ir, v); i++) {
        ph_holding holding = w->slice.marks[ph_root_of(&w->slice, ph_arg(w->ir, v, i))].holding;
        if (holding)
            release_operand(w, v, i);
        /* A clone shares what the array holds, and nothing follows that through the clone. */
        if (holding == PH_HOLDS_NESTED_OBJECTS && ph_has(w->ir, v, PH_IS_CALL) &&
            ph_classify_call(w->q, w->ir, v)->sort == PH_ARRAY_CLONE_CALL)
            ph_let_elements_escape(w, ph_current_arg(w, v, i), v);
    }
}

/* ---- Checks ---- */

static const ph_possible *lengths_of(ph_query *q, const ph_possible *arrays)
{
    const ph_possible *any =
        ph_between(q, PH_KIND_INT, (ph_interval){0, INT32_MAX}, ph_loss_among(q, (ph_sets){&arrays, 1}));
    ph_union lengths = ph_begin_union(q, PH_KIND_INT);
    ph_each(item, arrays) {
        if (item->kind == PH_KNOWN_NULL)
            continue;
        if (!ph_instance_of(*item) || ph_instance_of(*item)->length < 0)
            return any;
        ph_unite_item(&lengths, ph_known_int(ph_instance_of(*item)->length), true);
    }
    return arrays->is_open ? any : ph_end_union(&lengths);
}

static bool may_be(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y)
{
    return !ph_is_impossible(ph_where_ordered(q, x, rel, y));
}

uint32_t ph_may_throw(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    uint32_t flags = ph_opcodes[ph_op(w->ir, v)].flags & PH_THROWS;
    if (flags & PH_THROWS_OTHER)
        return flags;
    if (flags & PH_THROWS_NULL_POINTER && !ph_may_be_null(ph_current_arg(w, v, 0)))
        flags &= ~PH_THROWS_NULL_POINTER;
    if (flags & PH_THROWS_CLASS_CAST &&
        ph_is_impossible(ph_where_not_null(
            q, ph_where_instance(q, ph_current_arg(w, v, 0), ph_named_type(w->ir, v), false))))
        flags &= ~PH_THROWS_CLASS_CAST;
    if (!(flags & (PH_THROWS_ARITHMETIC | PH_THROWS_OUT_OF_BOUNDS)))
        return flags;
    const ph_possible *number = ph_current_arg(w, v, 1);
    const ph_possible *zero = ph_default_of(q, number->kind);
    bool may_fail = flags & PH_THROWS_ARITHMETIC
                        ? may_be(q, number, PH_EQ, zero)
                        : may_be(q, number, PH_LT, zero) ||
                              may_be(q, number, PH_GE, lengths_of(q, ph_current_arg(w, v, 0)));
    return may_fail ? flags : flags & ~(PH_THROWS_ARITHMETIC | PH_THROWS_OUT_OF_BOUNDS);
}

static bool passes_cast(ph_walk *w, ph_value cast)
{
    ph_query *q = w->q;
    const ph_possible *before = ph_current(w, cast);
    const ph_possible *after = ph_where_instance(q, before, ph_named_type(w->ir, cast), true);
    if (before->is_open && before->may_be_null && after->is_open)
        after = ph_with_nullness(q, after, true);
    if (ph_lists(before, (ph_known){PH_KNOWN_NULL}) || (ph_may_be_null(before) && !ph_may_be_null(after)))
        after = ph_either(q, after, ph_just(q, (ph_known){PH_KNOWN_NULL}));
    ph_set_current(w, cast, after);
    return !ph_is_impossible(after);
}

static bool passes_bounds_check(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    const ph_possible *lengths = lengths_of(q, ph_current_arg(w, v, 0));
    if (lengths->is_open)
        return true;
    const ph_possible *natural =
        ph_where_ordered(q, ph_current_arg(w, v, 1), PH_GE, ph_default_of(q, PH_KIND_INT));
    return ph_narrow_to(w, ph_arg(w->ir, v, 1), ph_where_ordered(q, natural, PH_LT, lengths));
}

bool ph_assume_checks_pass(ph_walk *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
        if (ph_interest_in(&w->slice, ph_arg(ir, v, i)) && ph_is_impossible(ph_current_arg(w, v, i)))
            return false;
    if (ph_op(ir, v) == PH_CHECKCAST)
        return passes_cast(w, v);
    ph_value reference = ph_op(ir, v) == PH_INVOKESTATIC ? ph_passed_through(ir, v) : ph_dereferenced(ir, v);
    if (reference && !ph_narrow_to(w, reference, ph_where_not_null(w->q, ph_current(w, reference))))
        return false;
    return !ph_has(ir, v, PH_INDEXES) || passes_bounds_check(w, v);
}

/* ---- Numbers ---- */

static const ph_possible *compute_each(ph_walk *w, ph_value v, ph_product product)
{
    ph_opcode op = ph_op(w->ir, v);
    ph_union results = ph_begin_union(w->q, ph_kind_of(w->ir, v));
    while (ph_next_tuple(&product)) {
        ph_detail a = {product.tuple.items[0].as.bits};
        ph_detail b = {ph_last(&product.tuple).as.bits};
        if (!ph_divides_by_zero(op, b))
            ph_unite_item(&results, ph_known_number(results.all.kind, ph_compute(op, a, b).integer), true);
    }
    return ph_end_union(&results);
}

static const ph_possible *compute(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    ph_kind kind = ph_kind_of(w->ir, v);
    const ph_possible *both[] = {ph_current_arg(w, v, 0), ph_current_arg(w, v, ph_arg_count(w->ir, v) - 1)};
    ph_sets operands = {both, ph_arg_count(w->ir, v)};
    const ph_possible *result;
    if (!both[0]->is_open && !both[1]->is_open &&
        (operands.count == 1 || !ph_are_too_many(q, (uint64_t)both[0]->count * both[1]->count))) {
        result = compute_each(w, v, ph_product_of(both, operands.count, q->arena));
    } else if (ph_is_integral(kind) && ph_is_integral(both[0]->kind)) {
        ph_interval range =
            ph_interval_of_result(ph_op(w->ir, v), ph_bounds_of(both[0]), ph_bounds_of(both[1]));
        result = ph_between(q, kind, range, ph_loss_among(q, operands));
    } else {
        result = ph_anything(q, kind, ph_loss_among(q, operands));
    }
    return ph_derived_from(q, result, operands);
}

static const ph_possible *test_instance(ph_walk *w, ph_value v)
{
    const ph_possible *object = ph_current_arg(w, v, 0);
    const ph_type *type = ph_named_type(w->ir, v);
    ph_interval truth = {ph_is_impossible(ph_where_instance(w->q, object, type, false)),
                         !ph_is_impossible(ph_where_instance(w->q, object, type, true))};
    return ph_between(w->q, PH_KIND_INT, truth, ph_loss_here(w->q, PH_LOST_AT_SOURCE));
}

/* ---- Arrays and objects ---- */

static ph_known new_array(ph_walk *w, ph_value v, int64_t length)
{
    const ph_type *type = ph_named_type(w->ir, v);
    if (length < 0 || length > PH_MOST_CELLS || ph_arg_count(w->ir, v) > 1)
        return ph_new_instance(
            w->q,
            (ph_instance){{type, true}, (int32_t)length, .loss = ph_loss_here(w->q, PH_LOST_AT_SOURCE)});
    const ph_possible **cells = ph_new_uninitialized(w->q->arena, const ph_possible *, length);
    const ph_possible *initial = ph_default_of(w->q, type->component->kind);
    for (int64_t i = 0; i < length; i++)
        cells[i] = initial;
    return ph_allocate_local(w, (ph_instance){{type, true}, (int32_t)length, v}, cells);
}

static const ph_possible *new_arrays(ph_walk *w, ph_value v)
{
    const ph_possible *lengths = ph_current_arg(w, v, 0);
    if (lengths->is_open)
        return ph_just(w->q, new_array(w, v, -1));
    ph_union arrays = ph_begin_union(w->q, PH_KIND_REFERENCE);
    ph_each(length, lengths) {
        if (length->as.integer >= 0)
            ph_unite_item(&arrays, new_array(w, v, length->as.integer), true);
    }
    return ph_end_union(&arrays);
}

static const ph_possible *new_object(ph_walk *w, ph_value v)
{
    const ph_type *type = ph_named_type(w->ir, v);
    if (type == w->q->common->string)
        return ph_any_text(w->q, ph_loss_here(w->q, PH_LOST_AT_SOURCE));
    if (!ph_is_builder_type(type))
        return ph_just(
            w->q, ph_new_instance(
                      w->q, (ph_instance){{type, true}, -1, .loss = ph_loss_here(w->q, PH_LOST_AT_SOURCE)}));
    const ph_possible *text = ph_just(w->q, ph_known_string(w->q->arena, ph_string_of("")));
    return ph_just(w->q, ph_allocate_local(w, (ph_instance){{type, true}, -1, v},
                                           ph_copy(w->q->arena, &text, sizeof text)));
}

static bool may_select(const ph_possible *index, uint32_t cell)
{
    return index->is_open ? index->low <= cell && cell <= index->high
                          : ph_lists(index, ph_known_int((int32_t)cell));
}

/* The cells that an index may select lie in this range, which may be empty. */
static ph_interval cells_under(const ph_possible *index, const ph_instance *array)
{
    ph_interval bounds = ph_bounds_of(index);
    return (ph_interval){PH_MAX(bounds.low, 0), PH_MIN(bounds.high, array->length - 1)};
}

static const ph_possible *any_element(ph_walk *w, ph_value load, const ph_type *array, ph_loss loss)
{
    const ph_type *const *primitive = w->q->common->primitive;
    switch (ph_op(w->ir, load)) {
    case PH_BALOAD: return ph_anything_of(w->q, primitive[PH_TYPE_BYTE], loss);
    case PH_CALOAD: return ph_anything_of(w->q, primitive[PH_TYPE_CHAR], loss);
    case PH_SALOAD: return ph_anything_of(w->q, primitive[PH_TYPE_SHORT], loss);
    default:
        if (array && array->sort == PH_TYPE_ARRAY && array->component->kind == ph_kind_of(w->ir, load))
            return ph_anything_of(w->q, array->component, loss);
        return ph_anything(w->q, ph_kind_of(w->ir, load), loss);
    }
}

static const ph_possible *load(ph_walk *w, ph_value v)
{
    const ph_possible *arrays = ph_current_arg(w, v, 0);
    const ph_possible *index = ph_current_arg(w, v, 1);
    ph_union elements = ph_begin_union(w->q, ph_kind_of(w->ir, v));
    if (arrays->is_open)
        ph_unite(&elements, any_element(w, v, arrays->type, arrays->loss));
    ph_each(item, arrays) {
        const ph_instance *array = ph_instance_of(*item);
        if (!array || array->head.type->sort != PH_TYPE_ARRAY ||
            array->head.type->component->kind != elements.all.kind)
            continue;
        ph_loss loss;
        const ph_possible *const *cells = ph_cells_of(w, array, &loss);
        ph_interval range = cells_under(index, array);
        if (!cells)
            ph_unite(&elements, any_element(w, v, array->head.type, loss));
        for (int64_t i = range.low; cells && i <= range.high; i++)
            if (may_select(index, (uint32_t)i))
                ph_unite(&elements, cells[i]);
    }
    return ph_end_union(&elements);
}

const ph_possible *ph_as_stored(ph_query *q, const ph_possible *possible, const ph_type *type)
{
    if (possible->kind != type->kind)
        return ph_unknown_of(q, type);
    if (type->sort < PH_TYPE_BOOLEAN || type->sort > PH_TYPE_SHORT)
        return possible;
    if (possible->is_open) {
        const ph_possible *any = ph_anything_of(q, type, possible->loss);
        return ph_includes(any, possible) ? possible : any;
    }
    ph_union narrowed = ph_begin_union(q, PH_KIND_INT);
    narrowed.all.lineage = possible->lineage;
    ph_each(item, possible)
        ph_unite_item(
            &narrowed,
            ph_known_int((int32_t)ph_narrowed(type->sort, ph_long_number(item->as.integer)).integer), true);
    return ph_end_union(&narrowed);
}

/* The cells of a local object that has not escaped, or NULL. */
static const ph_possible *const *own_cells(ph_walk *w, ph_known item)
{
    ph_loss loss;
    return ph_local_of(item) && item.as.object->type->sort == PH_TYPE_ARRAY
               ? ph_cells_of(w, ph_local_of(item), &loss)
               : NULL;
}

/* Whether all that is loaded from these arrays is followed to its uses. */
static bool can_nest(ph_walk *w, const ph_possible *arrays)
{
    ph_each(item, arrays) {
        if (!own_cells(w, *item) ||
            w->slice.marks[ph_local_of(*item)->site].holding != PH_HOLDS_NESTED_OBJECTS)
            return false;
    }
    return !arrays->is_open;
}

static void store(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    const ph_possible *arrays = ph_where_not_null(q, ph_current_arg(w, v, 0));
    const ph_possible *index = ph_current_arg(w, v, 1);
    const ph_possible *element =
        ph_through_line(q, ph_current_arg(w, v, 2), w->ir->method, ph_line_of(w->ir, v));
    bool is_certain = ph_sole_value(arrays).kind && ph_sole_value(index).kind;
    if (!can_nest(w, arrays)) {
        ph_let_escape(w, element, v);
        ph_export(w, &element, 1, PH_TO_HEAP);
    }
    ph_each(item, arrays) {
        const ph_possible *const *old = own_cells(w, *item);
        const ph_instance *array = ph_local_of(*item);
        if (!old)
            continue;
        const ph_possible **cells = ph_copy(q->arena, old, ph_cell_count(array) * sizeof *old);
        const ph_possible *stored = ph_as_stored(q, element, array->head.type->component);
        ph_interval range = cells_under(index, array);
        for (int64_t i = range.low; i <= range.high; i++)
            if (may_select(index, (uint32_t)i))
                cells[i] = is_certain ? stored : ph_either(q, cells[i], stored);
        ph_charge(q, ph_cell_count(array) / 8);
        ph_set_cells(w, array, cells);
    }
}

static const ph_possible *read_field(ph_walk *w, ph_value v)
{
    const ph_field_ref *field = ph_accessed_field(w->ir, v);
    ph_known primitive = ph_primitive_class_in(ph_program_universe(w->q->finder.program), field);
    if (primitive.kind)
        return ph_just(w->q, primitive);
    return w->q->precision == PH_BY_PROGRAM ? ph_value_of_field(w, v) : ph_unknown_of(w->q, field->type);
}

static const ph_possible *result_of(ph_walk *w, ph_value v)
{
    switch (ph_op(w->ir, v)) {
    case PH_INSTANCEOF: return test_instance(w, v);
    case PH_ARRAYLENGTH: return lengths_of(w->q, ph_current_arg(w, v, 0));
    case PH_NEWARRAY: return new_arrays(w, v);
    case PH_NEW: return new_object(w, v);
    case PH_GETSTATIC:
    case PH_GETFIELD: return read_field(w, v);
    default:
        if (ph_is_arithmetic(ph_op(w->ir, v)))
            return compute(w, v);
        return ph_has(w->ir, v, PH_INDEXES)
                   ? load(w, v)
                   : ph_anything(w->q, ph_kind_of(w->ir, v), ph_loss_here(w->q, PH_LOST_AT_SOURCE));
    }
}

bool ph_execute(ph_walk *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    bool defines = ph_kind_of(ir, v) != PH_KIND_VOID && w->slice.marks[v].interest;
    if (ph_has(ir, v, PH_INDEXES) && ph_has(ir, v, PH_WRITES))
        store(w, v);
    const ph_possible *result = ph_act_on_locals(w, v);
    if (!defines && !ph_has(ir, v, PH_IS_CALL))
        return true;
    if (!result)
        result = ph_has(ir, v, PH_IS_CALL) ? ph_call(w, v) : result_of(w, v);
    if (result && defines)
        ph_set_current(w, v, ph_through_line(w->q, result, ir->method, ph_line_of(ir, v)));
    return result && (ph_has(ir, v, PH_IS_CALL) || !ph_is_impossible(result));
}
