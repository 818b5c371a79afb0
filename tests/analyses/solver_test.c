/* The sparse solver, under domains as naive as a first attempt would be. */
#include "support/passes.h"
#include "support/test.h"
#include <phial/arithmetic.h>

/* ---- Nullness ---- */

enum { NIL = 1, OBJ = 2, ANY = NIL | OBJ };

static ph_fact eval_nullness(const ph_solver *s, ph_value v)
{
    switch (ph_op(s->ir, v)) {
    case PH_NULL: return NIL;
    case PH_CHECKCAST: return ph_arg_fact(s, v, 0);
    default: return ph_has(s->ir, v, PH_NEVER_NULL) ? OBJ : ANY;
    }
}

static ph_fact assume_nullness(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    if (rel == PH_EQ)
        return x & y;
    return rel == PH_INSTANCEOF || (rel == PH_NE && y == NIL) ? x & OBJ : x;
}

static const ph_domain nullness = {.eval = eval_nullness, .assume = assume_nullness, .join = ph_join_bits};

/* ---- Signs, as the outcomes of comparing with 0 ---- */

enum { ANY_SIGN = PH_NE | PH_EQ };

static ph_fact sign_of(const ph_solver *s, ph_constant constant)
{
    return constant.op == PH_INT || constant.op == PH_LONG ? ph_compare_integers(constant.as.integer, 0)
           : constant.op == PH_FLOAT && !constant.as.bits  ? PH_EQ
                                                           : ANY_SIGN;
}

static ph_fact eval_sign(const ph_solver *s, ph_value v)
{
    if (ph_op(s->ir, v) == PH_IDIV && ph_arg_fact(s, v, 1) == PH_EQ)
        return 0;
    return sign_of(s, ph_constant_of(s->ir, v));
}

static ph_fact assume_sign(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    assert_in_range(rel, PH_LT, PH_GE);
    return y == PH_EQ ? x & rel : rel == PH_EQ ? x & y : x;
}

static uint32_t thrown_by_signs(const ph_solver *s, ph_value v, uint32_t flags)
{
    return ph_op(s->ir, v) == PH_IDIV && !(ph_arg_fact(s, v, 1) & PH_EQ) ? 0 : flags;
}

static const ph_domain signs = {.eval = eval_sign,
                                .assume = assume_sign,
                                .join = ph_join_bits,
                                .of_constant = sign_of,
                                .throws = thrown_by_signs};

/* ---- Upper bounds of counters, behind pointers ---- */

enum { UNBOUNDED = INT32_MAX };

static ph_fact at_most(const ph_solver *s, int64_t bound)
{
    bound = PH_MIN(bound, UNBOUNDED);
    return ph_pointer_fact(ph_copy(s->arena, &bound, sizeof bound));
}

static int64_t bound_of(ph_fact fact)
{
    return *(const int64_t *)ph_fact_pointer(fact);
}

static ph_fact eval_bound(const ph_solver *s, ph_value v)
{
    int64_t number = 0;
    if (ph_op(s->ir, v) == PH_IADD)
        return at_most(s, bound_of(ph_arg_fact(s, v, 0)) + bound_of(ph_arg_fact(s, v, 1)));
    return at_most(s, ph_as_integer(s->ir, v, &number) ? number : UNBOUNDED);
}

static ph_fact join_bounds(const ph_solver *s, ph_fact a, ph_fact b)
{
    return at_most(s, PH_MAX(bound_of(a), bound_of(b)));
}

/* It takes the other side for a constant. */
static ph_fact assume_bound(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    if (rel == PH_GT && bound_of(x) <= bound_of(y) && bound_of(y) != UNBOUNDED)
        return 0;
    return rel == PH_LT ? at_most(s, PH_MIN(bound_of(x), bound_of(y) - 1)) : x;
}

static bool are_equal_bounds(const ph_solver *s, ph_fact a, ph_fact b)
{
    return bound_of(a) == bound_of(b);
}

static ph_fact widen_bound(const ph_solver *s, ph_fact before, ph_fact after)
{
    return at_most(s, UNBOUNDED);
}

static ph_fact narrow_bound(const ph_solver *s, ph_fact before, ph_fact after)
{
    return after;
}

static const ph_domain bounds = {.eval = eval_bound,
                                 .assume = assume_bound,
                                 .join = join_bounds,
                                 .equals = are_equal_bounds,
                                 .widen = widen_bound,
                                 .narrow = narrow_bound};

/* ---- The tests. Each method marks its places with calls, and the pass names those that are reached. ---- */

static const ph_domain *domain;

static void name_reached_calls(ph_context *cx, const ph_ir *ir)
{
    const ph_solver *s = ph_solve(cx, domain);
    const ph_view *view = ph_view_solved(s);
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_INVOKESTATIC && ph_reached(s, v)) {
            assert_true(ph_has_value(view, v));
            ph_put(ph_output(cx), ph_callee(ir, v)->name);
        }
}

static void check(const ph_domain *chosen, unsigned pis, const char *code, const char *reached)
{
    domain = chosen;
    fixture *f = fixture_assemble(code);
    const char *output = run_pass(f, &(ph_pass){"marks", .run = name_reached_calls}, NULL, pis);
    if (*reached == '!')
        assert_contains(ph_text_chars(&f->messages), reached + 1);
    else
        assert_string_equal(output, reached);
    fixture_close(f);
}

#define MARK(name) " invokestatic " #name " ()V "

static void pis_and_constants_kill_edges(void **state)
{
    const char *twice = "static method m (Ljava/lang/Object;)V aload 0 ifnull end aload 0 ifnonnull ok" MARK(
        a) "ok:" MARK(b) "end: return";
    check(&nullness, PH_PI_NULL, twice, "b");
    check(&nullness, 0, twice, "ab");
    check(&nullness, 0, "static method m ()V aconst_null instanceof String ifeq no" MARK(a) "no: return", "");
}

/* The instanceof is ANY throughout, and only its operand rises. */
static void an_edge_opens_when_what_was_looked_through_rises(void **state)
{
    check(&nullness, 0,
          "static method m ()V aconst_null astore 0 loop: aload 0 instanceof String ifeq no" MARK(
              a) "return no: \"s\" astore 0 goto loop",
          "a");
    check(&signs, PH_PI_ALL,
          "static method m ()V 0L lstore 0 loop: lload 0 0L lcmp istore 2 iload 2 iflt end iload 2 ifle "
          "no" MARK(a) "end: return no: 1L lstore 0 goto loop",
          "a");
}

static void floats_and_equals_never_reach_assume(void **state)
{
    check(&signs, PH_PI_ALL,
          "static method m (F)V fload 0 0.0F fcmpl ifeq end fload 0 0.0F fcmpl ifgt end "
          "fload 0 0.0F fcmpg iflt end" MARK(a) "end: return",
          "a");
    check(&signs, PH_PI_ALL,
          "static method m (Ljava/lang/String;)V aload 0 \"x\" invokevirtual String.equals "
          "(Ljava/lang/Object;)Z ifeq no" MARK(a) "no:" MARK(b) "return",
          "ab");
}

static void a_switch_takes_only_possible_cases(void **state)
{
    const char *code = "static method m ()V 0 lookupswitch other 0=zero,7=seven zero:" MARK(
        a) "return seven:" MARK(b) "return other:" MARK(c) "return";
    check(&signs, 0, code, "a");
    check(
        &signs, PH_PI_ALL,
        "static method m (I)V iload 0 lookupswitch other 0=end other: iload 0 ifne end" MARK(a) "end: return",
        "");
}

static void bottom_does_not_complete_and_a_safe_instruction_does_not_throw(void **state)
{
    check(&signs, 0,
          "static method m ()V from: 1 0 idiv to:" MARK(a) "return h:" MARK(b) "return try from to h any",
          "b");
    check(&signs, 0,
          "static method m ()V from: 1 2 idiv to:" MARK(a) "return h:" MARK(b) "return try from to h any",
          "a");
    check(&signs, 0, "static method m ()V" MARK(a) "1 0 idiv" MARK(b) "return", "a");
}

#define COUNT_TO_A_MILLION                                                                                   \
    "static method m ()V 0 istore 0 loop: iload 0 1000000 if_icmpge done iinc 0 1 goto loop "                \
    "done: iload 0 1000000 if_icmple end" MARK(a) "end:" MARK(b) "return"

static void narrowing_wins_back_what_widening_lost(void **state)
{
    check(&bounds, PH_PI_COMPARE, COUNT_TO_A_MILLION, "b");
    ph_domain without_narrowing = bounds;
    without_narrowing.narrow = NULL;
    check(&without_narrowing, PH_PI_COMPARE, COUNT_TO_A_MILLION, "ab");
}

static ph_fact flip(const ph_solver *s, ph_value v)
{
    return ph_op(s->ir, v) == PH_IADD && ph_arg_fact(s, v, 0) == 1 ? 2 : 1;
}

static ph_fact take_the_newer(const ph_solver *s, ph_fact a, ph_fact b)
{
    return b;
}

static void a_domain_that_never_settles_fails_the_method(void **state)
{
    ph_domain without_widening = bounds;
    without_widening.widen = NULL;
    check(&without_widening, PH_PI_COMPARE, COUNT_TO_A_MILLION, "!does not settle");
    check(&(ph_domain){.eval = flip, .join = take_the_newer}, 0, COUNT_TO_A_MILLION, "!does not settle");
    check(&(ph_domain){.eval = flip, .join = ph_join_bits}, 0, COUNT_TO_A_MILLION, "ab");
    check(&(ph_domain){.eval = flip}, 0, COUNT_TO_A_MILLION, "!needs both eval and join");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pis_and_constants_kill_edges),
        cmocka_unit_test(an_edge_opens_when_what_was_looked_through_rises),
        cmocka_unit_test(floats_and_equals_never_reach_assume),
        cmocka_unit_test(a_switch_takes_only_possible_cases),
        cmocka_unit_test(bottom_does_not_complete_and_a_safe_instruction_does_not_throw),
        cmocka_unit_test(narrowing_wins_back_what_widening_lost),
        cmocka_unit_test(a_domain_that_never_settles_fails_the_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
