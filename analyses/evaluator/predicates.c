/* Checking what pis claim. */
#include "machine.h"

static ph_rel compare(ph_kind kind, ph_datum a, ph_datum b)
{
    return kind == PH_KIND_FLOAT    ? ph_compare_reals(a.single, b.single)
           : kind == PH_KIND_DOUBLE ? ph_compare_reals(a.real, b.real)
                                    : ph_compare_integers(a.integer, b.integer);
}

/* Whether the call had these two operands, in either order. */
static bool compared(const ph_ir *ir, const ph_datum *values, ph_value call, ph_datum a, ph_datum b)
{
    if (!ph_callee(ir, call) || ph_arg_count(ir, call) != 2)
        return false;
    const ph_object *first = values[ph_arg(ir, call, 0)].object;
    const ph_object *second = values[ph_arg(ir, call, 1)].object;
    return (first == a.object && second == b.object) || (first == b.object && second == a.object);
}

static bool holds(vm *m, const ph_ir *ir, ph_value pi, const ph_datum *values)
{
    ph_rel relation = ph_relation(ir, pi);
    ph_value cause = ph_cause(ir, pi);
    ph_value bound = ph_bound(ir, pi);
    ph_datum value = values[pi];
    switch (relation) {
    case PH_INSTANCEOF:
    case PH_NOT_INSTANCEOF:
        return (value.object && ph_is_instance(m, value.object, ph_constant_of(ir, bound).as.type)) ==
               (relation == PH_INSTANCEOF);
    case PH_EQUALS:
    case PH_NOT_EQUALS:
        return compared(ir, values, cause, value, values[bound]) &&
               (values[cause].integer != 0) == (relation == PH_EQUALS);
    case PH_NO_CASE:
        return ir->edges[ph_switch_edge(ir, ph_block_of(ir, cause), (int32_t)value.integer)].kind !=
               PH_EDGE_CASE;
    default:
        if (ph_kind_of(ir, pi) == PH_KIND_REFERENCE)
            return ph_vm_are_same(m, value.object, values[bound].object) == (relation == PH_EQ);
        return relation & compare(ph_kind_of(ir, pi), value, values[bound]);
    }
}

void ph_vm_check_pi(vm *m, ph_value pi)
{
    const ph_ir *ir = m->frame->routine->ir;
    if (!holds(m, ir, pi, m->frame->values))
        ph_vm_stop(m, PH_FAULTY_IR, "the IR is faulty: the predicate of the pi v%u does not hold", pi);
}
