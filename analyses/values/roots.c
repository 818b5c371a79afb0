/* Finding the values that are the same at run time, by numbering them along the dominator tree. */
#include "slice.h"
#include <phial/arithmetic.h>
#include <phial/dominators.h>

typedef struct numbering {
    ph_query *q;
    const ph_ir *ir;
    ph_slice_mark *marks;
    ph_map latest;                   /* by operation and operands */
    const ph_dominators *dominators; /* NULL until two computations are alike */
} numbering;

static ph_value root_of_arg(const numbering *n, ph_value v, uint32_t index)
{
    return index < ph_arg_count(n->ir, v) ? n->marks[ph_arg(n->ir, v, index)].root : 0;
}

/* An operand that comes round a loop has no root yet, and so keeps the phi. */
static ph_value root_of_phi(const numbering *n, ph_value phi)
{
    ph_value first = root_of_arg(n, phi, 0);
    for (uint32_t i = 1; i < ph_arg_count(n->ir, phi); i++)
        if (root_of_arg(n, phi, i) != first)
            return phi;
    return first ? first : phi;
}

/* A test of a string, whose other operand, if it has one, is as immutable. */
static bool is_pure_test(const numbering *n, ph_value v)
{
    const ph_method_ref *callee = ph_callee(n->ir, v);
    if (!callee || callee->owner != n->q->common->string || ph_kind_of(n->ir, v) != PH_KIND_INT ||
        ph_arg_count(n->ir, v) > 2 || ph_op(n->ir, v) != PH_INVOKEVIRTUAL)
        return false;
    bool reads_any_text = callee->signature->parameter_count &&
                          ph_type_is(callee->signature->parameters[0], "java/lang/CharSequence");
    return (!reads_any_text || ph_is_constant(n->ir, ph_arg(n->ir, v, 1))) && ph_find_model(callee, false);
}

static ph_value earlier_equal(numbering *n, ph_value v)
{
    const ph_ir *ir = n->ir;
    ph_opcode op = ph_op(ir, v);
    bool has_detail = op == PH_INSTANCEOF || is_pure_test(n, v);
    if (!has_detail && !ph_is_arithmetic(op) && op != PH_ARRAYLENGTH)
        return v;
    uint64_t operands = (uint64_t)root_of_arg(n, v, 0) << 32 | root_of_arg(n, v, 1);
    void **latest = ph_map_slot(n->q->arena, &n->latest, has_detail ? ir->records[v].as.bits : op, operands);
    ph_value earlier = (ph_value)(uintptr_t)*latest;
    if (earlier && !n->dominators)
        n->dominators = ph_compute_dominators(ph_view_all(ir, n->q->arena), n->q->arena);
    if (earlier && ph_is_defined_before(n->dominators, earlier, v))
        return earlier;
    *latest = (void *)(uintptr_t)v;
    return v;
}

ph_slice_mark *ph_find_roots(ph_query *q, const ph_ir *ir)
{
    numbering n = {q, ir, ph_new(q->arena, ph_slice_mark, ir->value_count)};
    ph_each_value(v, ir) {
        ph_value passed = ph_passed_through(ir, v);
        n.marks[v].root = passed                       ? n.marks[passed].root
                          : ph_op(ir, v) == PH_PHI     ? root_of_phi(&n, v)
                          : q->precision == PH_BY_FLOW ? v
                                                       : earlier_equal(&n, v);
    }
    return n.marks;
}
