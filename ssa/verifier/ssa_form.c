/* That the form is SSA, pruned, and free of trivial phis. */
#include "checks.h"

static bool is_phi_or_pi(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_PHI || ph_op(ir, v) == PH_PI;
}

static void check_dominance(verifier *check, const ph_dominators *dominators, ph_value v)
{
    const ph_ir *ir = check->ir;
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
        ph_value operand = ph_arg(ir, v, i);
        REQUIRE(check, ph_kind_of(ir, operand) != PH_KIND_VOID, "v%u: its operand v%u is void", v, operand);
        REQUIRE(check, ph_dominates_use(dominators, operand, v, i),
                "v%u: the definition of its operand v%u does not dominate it", v, operand);
    }
    if (ph_op(ir, v) == PH_PI)
        REQUIRE(check, ph_is_defined_before(dominators, ph_cause(ir, v), v),
                "v%u: its cause v%u need not have completed before it", v, ph_cause(ir, v));
}

static bool is_trivial(const ph_ir *ir, ph_value phi)
{
    ph_value only = 0;
    for (uint32_t i = 0; i < ph_arg_count(ir, phi); i++) {
        ph_value operand = ph_arg(ir, phi, i);
        if (operand == phi || operand == only)
            continue;
        if (only)
            return false;
        only = operand;
    }
    return true;
}

/* Adds the phis and pis that `user` needs, directly or through others. `pending` has room for every value. */
static void mark_needed(const ph_ir *ir, ph_value user, ph_bitset needed, ph_value *pending)
{
    uint32_t pending_count = 0;
    pending[pending_count++] = user;
    while (pending_count > 0) {
        ph_value v = pending[--pending_count];
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            if (is_phi_or_pi(ir, ph_arg(ir, v, i)) && ph_bitset_add(needed, ph_arg(ir, v, i)))
                pending[pending_count++] = ph_arg(ir, v, i);
    }
}

void ph_check_ssa(verifier *check, const ph_dominators *dominators)
{
    const ph_ir *ir = check->ir;
    ph_bitset needed = ph_bitset_new(check->scratch, ir->value_count);
    ph_value *pending = ph_new_uninitialized(check->scratch, ph_value, ir->value_count);
    ph_each_instruction(v, ir) {
        check_dominance(check, dominators, v);
        if (!is_phi_or_pi(ir, v))
            mark_needed(ir, v, needed, pending);
    }
    ph_each_instruction(v, ir) {
        REQUIRE(check, !is_phi_or_pi(ir, v) || ph_bitset_has(needed, v), "v%u: this %s reaches no real use",
                v, ph_opcodes[ph_op(ir, v)].name);
        REQUIRE(check, ph_op(ir, v) != PH_PHI || !is_trivial(ir, v), "v%u: this phi merges just one value",
                v);
    }
}
