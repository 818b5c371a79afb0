#include "support/fixture.h"
#include "support/test.h"

static fixture *f;

static const char source[] =
    "static method pruned (II)I  0 istore 2  top: iload 0 ifle end  iload 0 istore 2  iinc 0 -1 goto top  "
    "end: iload 1 ireturn\n"
    "static method restored (II)I\n"
    "  outer: iload 0 ifle end  inner: iload 1 istore 1  iinc 0 -1  iload 0 3 irem ifne inner  goto outer  "
    "end: iload 1 ireturn\n"
    "static method irreducible (II)I  iload 0 ifeq b\n"
    "  a: iload 1 istore 1  iinc 0 -1  iload 0 iflt end  b: iload 1 istore 1  iinc 0 -2  iload 0 ifge a  "
    "end: iload 1 ireturn\n"
    "static method parallel (I)I  1 istore 1  iload 0 ifeq a  2 istore 1  iload 0 ifle a  a: iload 1 "
    "ireturn\n"
    "static method zeros (I)D  0.0D -0.0D dadd NaND NaND dadd dadd 0.0D dadd  0 0L 0.0F pop pop2 pop "
    "dreturn\n"
    "static method mixed (I)Ljava/lang/Object;  try t0 t1 h ArithmeticException\n"
    "  t0: 60 iload 0 idiv pop  t1: aconst_null  h: areturn\n"
    "static method before (I)I  try t0 t1 h any  1 istore 1  t0: 60 iload 0 idiv istore 1  70 iload 0 idiv "
    "istore 1\n"
    "  t1: 0 ireturn  h: pop iload 1 ireturn\n"
    "static method uncovered (I)I  60 iload 0 idiv  70 iload 0 idiv  iadd ireturn\n"
    "static method undeclared ()V  try t0 t1 h java/io/IOException  t0: invokestatic undeclared ()V  t1: "
    "return  h: return\n"
    "static method linking (Ljava/lang/Object;)V  try t0 t1 h NoClassDefFoundError  try t0 t1 h "
    "java/io/IOException\n"
    "  t0: getstatic a/Gone.x I pop  aload 0 instanceof a/Gone pop  a/Gone.class pop  \"text\" pop  t1: "
    "return  h: return\n"
    "static method phantom ()V  try t0 t1 h a/Gone  t0: getstatic a/Gone.x I pop  t1: return  h: return\n"
    "static method exact (I)V  try t0 t1 h ArithmeticException  try t0 t1 g any  t0: 1 iload 0 idiv  t1: "
    "return  h: return  g: return\n"
    "static method unbalanced (Ljava/lang/Object;)V  try t0 h h IllegalMonitorStateException  aload 0 "
    "monitorenter  t0: return  h: athrow\n"
    "static method endless ()V  top: goto top\n";

static unsigned count_of(const char *method, ph_opcode op)
{
    const ph_ir *ir = fixture_ir(f, method, 0);
    unsigned count = 0;
    ph_each_value(v, ir)
        count += ph_op(ir, v) == op;
    return count;
}

static void only_what_is_used_gets_a_phi(void **state)
{
    assert_int_equal(count_of("Test.pruned", PH_PHI), 1);
}

static void a_value_that_never_changes_gets_none(void **state)
{
    assert_contains(fixture_text(f, "Test.restored", 0), "return v2");
    assert_contains(fixture_text(f, "Test.irreducible", 0), "return v2");
    assert_int_equal(count_of("Test.irreducible", PH_PHI), 2);
}

static void two_edges_between_two_blocks_are_two(void **state)
{
    assert_contains(fixture_text(f, "Test.parallel", 0), "phi [b1: 1] [b2: 2] [b2: 2]");
}

static void constants_are_told_apart_by_type_and_bits(void **state)
{
    assert_int_equal(count_of("Test.zeros", PH_DOUBLE), 3);
    assert_int_equal(fixture_ir(f, "Test.zeros", 0)->blocks[0].first_phi, 2 + 6);
}

static void normal_flow_may_reach_a_handler(void **state)
{
    assert_contains(fixture_text(f, "Test.mixed", 0), "phi [b1: v5] [b2: null]");
}

static void a_handler_sees_the_locals_from_before_the_thrower(void **state)
{
    assert_contains(fixture_text(f, "Test.before", 0), "v6 = idiv 60, v1");
    assert_contains(fixture_text(f, "Test.before", 0), "phi [b1: 1] [b2: v6]");
}

static void only_a_handler_ends_a_block(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Test.uncovered", 0);
    assert_int_equal(ir->block_count, 3);
    assert_int_equal(ph_out_count(ir, 1), 2);
    assert_int_not_equal(ph_way_out(ir, 1), PH_NO_EDGE);
}

static void no_live_handler_is_lost(void **state)
{
    assert_int_equal(count_of("Test.undeclared", PH_CATCH), 1);
    assert_int_equal(count_of("Test.linking", PH_CATCH), 3);
    assert_lacks(fixture_text(f, "Test.linking", 0), "IOException");
    assert_int_equal(count_of("Test.phantom", PH_CATCH), 1);
    assert_int_equal(count_of("Test.unbalanced", PH_CATCH), 1);
}

static void what_is_surely_caught_goes_no_further(void **state)
{
    assert_contains(fixture_text(f, "Test.exact", 0), "-> b2, catch java.lang.ArithmeticException b3\n");
}

static void an_endless_loop_leaves_the_exit_unreached(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Test.endless", 0);
    assert_int_equal(ph_in_count(ir, ph_exit(ir)), 0);
    assert_int_equal(ph_in_count(ir, 1), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_used_gets_a_phi),
        cmocka_unit_test(a_value_that_never_changes_gets_none),
        cmocka_unit_test(two_edges_between_two_blocks_are_two),
        cmocka_unit_test(constants_are_told_apart_by_type_and_bits),
        cmocka_unit_test(normal_flow_may_reach_a_handler),
        cmocka_unit_test(a_handler_sees_the_locals_from_before_the_thrower),
        cmocka_unit_test(only_a_handler_ends_a_block),
        cmocka_unit_test(no_live_handler_is_lost),
        cmocka_unit_test(what_is_surely_caught_goes_no_further),
        cmocka_unit_test(an_endless_loop_leaves_the_exit_unreached),
    };
    f = fixture_assemble(source);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
