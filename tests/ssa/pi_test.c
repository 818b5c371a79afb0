#include "support/fixture.h"
#include "support/test.h"

#include <phial/verify.h>

static fixture *f;

static void null_tests_name_both_outcomes(void **state)
{
    assert_contains(fixture_text(f, "Samples.len", PH_PI_NULL), "to b2: v6 = pi v1 != null");
    assert_lacks(fixture_text(f, "Samples.len", PH_PI_ALL & ~PH_PI_NULL), "pi");
}

static void instanceof_is_looked_through(void **state)
{
    const char *text = fixture_text(f, "Samples.narrow", PH_PI_INSTANCEOF);
    assert_contains(text, "pi v1 instanceof java.lang.CharSequence");
    assert_contains(text, "pi v1 !instanceof java.lang.CharSequence");
    const ph_ir *ir = fixture_ir(f, "Samples.narrow", PH_PI_INSTANCEOF);
    assert_int_equal(ph_op(ir, ph_cause(ir, find_value(ir, PH_PI, 0))), PH_INSTANCEOF);
}

static void a_failed_float_test_admits_nan(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.below", PH_PI_COMPARE);
    assert_int_equal(ph_relation(ir, find_value(ir, PH_PI, 0)), PH_GE | PH_UNORDERED);
    assert_int_equal(ph_relation(ir, find_value(ir, PH_PI, 1)), PH_LT);
    assert_int_equal(ph_bound(ir, find_value(ir, PH_PI, 1)), 2);
}

static void both_sides_of_a_comparison_are_renamed(void **state)
{
    const char *text = fixture_text(f, "Samples.between", PH_PI_COMPARE);
    assert_contains(text, "pi v1 >= v2");
    assert_contains(text, "pi v2 > v1");
}

static void a_phi_of_different_pis_stays(void **state)
{
    const char *text = fixture_text(f, "Samples.choose", PH_PI_SWITCH);
    assert_contains(text, "pi v1 == 1");
    assert_contains(text, "pi v1 == 2");
    assert_contains(text, "phi [b1: v");
    assert_contains(text, "pi v1 matches no case");
    assert_lacks(text, "pi v1 == 7");
}

static void equals_is_no_identity(void **state)
{
    const char *text = fixture_text(f, "Samples.same", PH_PI_EQUALS);
    assert_contains(text, "pi v2 equals v1");
    assert_contains(text, "pi v1 !equals v2");
    assert_contains(text, " equals \"x\"");
}

static void a_dereference_proves_only_once_it_completes(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.twice", PH_PI_DEREF);
    ph_value pi = find_value(ir, PH_PI, 0);
    assert_int_equal(ph_cause(ir, pi), pi - 1);
    assert_int_equal(ph_edge_of(ir, pi), PH_NO_EDGE);
    assert_int_equal(ph_arg(ir, find_value(ir, PH_INVOKEVIRTUAL, 1), 0), pi);

    ir = fixture_ir(f, "Samples.guarded", PH_PI_DEREF);
    pi = find_value(ir, PH_PI, 0);
    assert_int_equal(ir->edges[ph_edge_of(ir, pi)].kind, PH_EDGE_FALL);
    ph_value in_handler = ph_arg(ir, find_value(ir, PH_INVOKEVIRTUAL, 2), 0);
    assert_int_equal(ph_arg(ir, in_handler, 0), 1);
    assert_int_equal(ph_arg(ir, in_handler, 1), pi);
}

static void pis_leave_the_graph_as_it_is(void **state)
{
    const ph_class *samples = ph_find_class(f->program, "Samples");
    ph_each_method(method, samples) {
        const ph_ir *plain = ph_build_ir(f->workspace, method, NULL, NULL);
        const ph_ir *with_pis = ph_build_ir(f->workspace, method, &(ph_pi_options){PH_PI_ALL}, NULL);
        assert_int_equal(plain->edge_count, with_pis->edge_count);
        ph_each_edge(e, plain) {
            assert_int_equal(plain->edges[e].from, with_pis->edges[e].from);
            assert_int_equal(plain->edges[e].to, with_pis->edges[e].to);
        }
    }
}

/* An index that was used is not negative. */
static void after_indexing(ph_pi_site *site, const ph_ir *ir, ph_value v, void *user)
{
    if (ph_has(ir, v, PH_INDEXES))
        ph_add_pi(site, ph_arg(ir, v, 1), PH_GE, ph_pi_constant(site, ph_int_constant(0)), v);
}

static void count_edges(ph_pi_site *site, const ph_ir *ir, ph_value branch, ph_edge edge, void *user)
{
    *(int *)user += ph_op(ir, branch) == PH_IF;
}

static void a_policy_of_the_user_composes_with_the_others(void **state)
{
    int edges = 0;
    ph_pi_options options = {PH_PI_COMPARE, &(ph_pi_policy){count_edges, after_indexing, &edges}, 1};
    const ph_ir *ir = ph_build_ir(f->workspace, fixture_method(f, "Samples.sum"), &options, NULL);
    assert_true(ph_verify(ir, &f->arena, NULL));
    ph_value index = ph_arg(ir, find_value(ir, PH_IADD, 1), 0);
    assert_int_equal(ph_relation(ir, index), PH_GE);
    assert_int_equal(ph_op(ir, ph_cause(ir, index)), PH_IALOAD);
    assert_int_equal(ph_relation(ir, ph_arg(ir, index, 0)), PH_LT);
    assert_int_equal(edges, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_tests_name_both_outcomes),
        cmocka_unit_test(instanceof_is_looked_through),
        cmocka_unit_test(a_failed_float_test_admits_nan),
        cmocka_unit_test(both_sides_of_a_comparison_are_renamed),
        cmocka_unit_test(a_phi_of_different_pis_stays),
        cmocka_unit_test(equals_is_no_identity),
        cmocka_unit_test(a_dereference_proves_only_once_it_completes),
        cmocka_unit_test(pis_leave_the_graph_as_it_is),
        cmocka_unit_test(a_policy_of_the_user_composes_with_the_others),
    };
    f = fixture_java("ir");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
