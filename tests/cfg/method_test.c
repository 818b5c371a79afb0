/* Views and dominance on real instructions. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/dominators.h>
#include <phial/loops.h>

static void the_normal_view_loses_handlers_and_their_phi_operands(void **state)
{
    fixture *f = fixture_java("dot");
    const ph_ir *ir = fixture_ir(f, "Demo.len", 0);
    const ph_view *view = ph_view_normal(ir, &f->arena);
    ph_value exception = find_value(ir, PH_CATCH, 0);
    assert_false(ph_has_value(view, exception));
    assert_false(ph_has_block(view, ir->edges[ph_edge_of(ir, exception)].to));
    assert_true(ph_has_value(view, 1) && ph_has_value(view, ph_cause(ir, exception)));

    ph_value phi = find_value(ir, PH_PHI, 0);
    assert_int_equal(ph_arg_count(ir, phi), 3);
    for (uint32_t i = 0; i < 3; i++) {
        int64_t number;
        bool is_of_handler = ph_as_integer(ir, ph_arg(ir, phi, i), &number) && number == -1;
        assert_int_equal(ph_has_arg(view, phi, i), !is_of_handler);
    }
    fixture_close(f);
}

static void an_endless_loop_stays_and_has_post_dominators(void **state)
{
    fixture *f = fixture_java("dot");
    const ph_ir *ir = fixture_ir(f, "Demo.spin", 0);
    const ph_view *view = ph_view_normal(ir, &f->arena);
    const ph_loops *loops = ph_compute_loops(view, &f->arena);
    assert_int_equal(view->order.count, ir->block_count);
    assert_int_equal(loops->count, 1);
    assert_int_equal(ph_loop_exits(loops, loops->items, &f->arena).count, 0);

    const ph_dominators *post_dominators = ph_compute_post_dominators(view, &f->arena);
    ph_block increment = ph_block_of(ir, find_value(ir, PH_IADD, 0));
    assert_int_equal(ph_immediate_dominator(post_dominators, loops->items->header), increment);
    assert_int_equal(ph_immediate_dominator(post_dominators, increment), ph_exit(ir));
    fixture_close(f);
}

static void a_result_is_not_defined_where_its_instruction_threw(void **state)
{
    fixture *f =
        fixture_assemble("static method f (I)I  try t0 t1 caught ArithmeticException\n"
                         "iload 0 ineg  t0: iload 0 idiv t1: i2b ireturn  caught: pop iload 0 i2c ireturn");
    const ph_ir *ir = fixture_ir(f, "Test.f", 0);
    const ph_dominators *dominators = ph_compute_dominators(ph_view_all(ir, &f->arena), &f->arena);
    ph_value negated = find_value(ir, PH_INEG, 0);
    ph_value quotient = find_value(ir, PH_IDIV, 0);
    ph_value exception = find_value(ir, PH_CATCH, 0);
    ph_value after = find_value(ir, PH_I2B, 0);
    ph_value in_handler = find_value(ir, PH_I2C, 0);
    assert_true(ph_dominates(dominators, ph_block_of(ir, quotient), ph_block_of(ir, in_handler)));
    assert_true(ph_is_defined_before(dominators, quotient, after));
    assert_false(ph_is_defined_before(dominators, quotient, in_handler));
    assert_true(ph_is_defined_before(dominators, negated, in_handler));
    assert_true(ph_is_defined_before(dominators, exception, in_handler));
    assert_false(ph_is_defined_before(dominators, exception, after));
    assert_false(ph_is_defined_after_edge(dominators, quotient, ph_edge_of(ir, exception)));
    assert_true(ph_is_defined_after_edge(dominators, negated, ph_edge_of(ir, exception)));
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_normal_view_loses_handlers_and_their_phi_operands),
        cmocka_unit_test(an_endless_loop_stays_and_has_post_dominators),
        cmocka_unit_test(a_result_is_not_defined_where_its_instruction_threw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
