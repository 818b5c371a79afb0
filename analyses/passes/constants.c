/* Sparse conditional constant propagation (Wegman and Zadeck, 1991). A fact points to a constant. */
#include <phial/arithmetic.h>
#include <phial/constants.h>

static const ph_constant varying = {PH_NONE};

static const ph_constant *constant_in(ph_fact fact)
{
    return ph_fact_pointer(fact);
}

static bool is_known(ph_fact fact)
{
    return constant_in(fact) != &varying;
}

/* Method types, handles and dynamic constants may be equal without looking so. */
static ph_fact of_constant(const ph_solver *s, ph_constant constant)
{
    bool is_comparable = constant.op >= PH_NULL && constant.op <= PH_CLASS;
    return ph_pointer_fact(is_comparable ? ph_copy(s->arena, &constant, sizeof constant) : &varying);
}

static ph_fact of_arithmetic(const ph_solver *s, ph_value v)
{
    ph_opcode op = ph_op(s->ir, v);
    ph_fact a = ph_arg_fact(s, v, 0);
    ph_fact b = ph_arg_fact(s, v, ph_arg_count(s->ir, v) - 1);
    if (is_known(b) && ph_divides_by_zero(op, constant_in(b)->as))
        return 0;
    if (!is_known(a) || !is_known(b))
        return ph_pointer_fact(&varying);
    ph_detail result = ph_compute(op, constant_in(a)->as, constant_in(b)->as);
    return of_constant(s, (ph_constant){ph_number_opcode(ph_kind_of(s->ir, v)), result});
}

static ph_fact eval(const ph_solver *s, ph_value v)
{
    ph_opcode op = ph_op(s->ir, v);
    if (ph_is_arithmetic(op))
        return of_arithmetic(s, v);
    if (op == PH_CHECKCAST)
        return ph_arg_fact(s, v, 0);
    if (op == PH_INSTANCEOF && constant_in(ph_arg_fact(s, v, 0))->op == PH_NULL)
        return of_constant(s, ph_int_constant(0));
    return of_constant(s, ph_constant_of(s->ir, v));
}

static bool equals(const ph_solver *s, ph_fact a, ph_fact b)
{
    return is_known(a) && is_known(b) && ph_constant_equals(*constant_in(a), *constant_in(b));
}

static ph_fact join(const ph_solver *s, ph_fact a, ph_fact b)
{
    return equals(s, a, b) ? a : ph_pointer_fact(&varying);
}

/* Strings are interned, so equal reference constants are one object. */
static ph_fact assume(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    if (rel == PH_INSTANCEOF || !is_known(y))
        return x;
    if (!is_known(x))
        return rel == PH_EQ ? y : x;
    bool are_integers = constant_in(x)->op == PH_INT || constant_in(x)->op == PH_LONG;
    ph_rel outcome = are_integers
                         ? ph_compare_integers(constant_in(x)->as.integer, constant_in(y)->as.integer)
                     : equals(s, x, y) ? PH_EQ
                                       : PH_NE;
    return rel & outcome ? x : 0;
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_solve(
        cx, &(ph_domain){
                .eval = eval, .join = join, .assume = assume, .of_constant = of_constant, .equals = equals});
}

const ph_solver *ph_need_constants(ph_context *cx)
{
    return ph_need(cx, &ph_constants_pass);
}

ph_constant ph_constant_value(const ph_solver *constants, ph_value v)
{
    return ph_fact_of(constants, v) ? *constant_in(ph_fact_of(constants, v)) : varying;
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    ph_constant constant = ph_constant_value(facts, v);
    if (constant.op != PH_NONE) {
        ph_put(text, "always ");
        ph_put_constant(text, constant);
    }
}

PH_PASS(constants, .doc = "values that are always the same constant", .is_local = true, .pi = PH_PI_CONSTANTS,
        .compute = compute, .annotate = annotate, .run = ph_report_own_facts);
