#include "support/fixture.h"
#include "support/test.h"

#include <phial/inference.h>

static fixture *f;

static const char *type_in(const ph_ir *ir, ph_value v)
{
    ph_text text = {&f->arena};
    ph_types_pass.annotate(&text, ph_infer_types(f->program, ir, &f->arena), v);
    return ph_text_chars(&text);
}

static const char *type_of(const char *method, unsigned pis, ph_opcode op)
{
    const ph_ir *ir = fixture_ir(f, method, pis);
    return type_in(ir, find_value(ir, op, 0));
}

static const char *returned_by(const char *method)
{
    const ph_ir *ir = fixture_ir(f, method, 0);
    return type_in(ir, ph_arg(ir, find_value(ir, PH_RETURN, 0), 0));
}

static void allocations_and_final_classes_are_exact(void **state)
{
    assert_string_equal(type_of("Samples.lists", 0, PH_NEW), "java.util.ArrayList exact");
    assert_string_equal(returned_by("Samples.orNull"), "java.util.ArrayList exact");
    assert_string_equal(type_of("Samples.len", 0, PH_PARAMETER), "java.lang.String exact");
    assert_string_equal(type_of("Samples.cast", 0, PH_PARAMETER), "java.util.List");
}

static void primitives_are_as_the_jvm_has_them(void **state)
{
    assert_string_equal(type_of("Samples.promote", 0, PH_PARAMETER), "int");
    assert_string_equal(type_of("Samples.promote", 0, PH_IADD), "int");
    assert_string_equal(type_of("Samples.promote", 0, PH_LSHL), "long");
}

static void phis_join_classes_interfaces_and_arrays(void **state)
{
    assert_string_equal(
        returned_by("Samples.lists"),
        "java.util.AbstractList & java.io.Serializable & java.lang.Cloneable & java.util.RandomAccess");
    assert_contains(returned_by("Samples.collections"), "java.util.Collection");
    assert_string_equal(returned_by("Samples.unrelated"), "java.lang.Appendable");
    assert_string_equal(returned_by("Samples.matrices"), "java.lang.Object[]");
    assert_string_equal(returned_by("Samples.rows"), "java.lang.Object");
    assert_string_equal(returned_by("Samples.numbers"), "java.lang.Number[]");
    assert_string_equal(type_of("Samples.caught", 0, PH_PHI), "java.lang.Exception");
}

static void types_travel_round_a_loop(void **state)
{
    assert_contains(returned_by("Samples.grow"), "java.util.AbstractCollection & ");
}

static void casts_and_pis_narrow(void **state)
{
    assert_string_equal(returned_by("Samples.cast"), "java.util.List & java.util.RandomAccess");
    const ph_ir *ir = fixture_ir(f, "Samples.narrow", PH_PI_INSTANCEOF);
    assert_string_equal(type_in(ir, ph_arg(ir, find_value(ir, PH_INVOKEVIRTUAL, 0), 0)),
                        "java.lang.CharSequence");
    assert_string_equal(type_in(ir, ph_arg(ir, find_value(ir, PH_INVOKEVIRTUAL, 1), 0)), "java.lang.Object");
}

static void an_element_of_null_is_null(void **state)
{
    fixture *own = fixture_assemble("static method run ()Ljava/lang/Object;  aconst_null 0 aaload areturn");
    const ph_ir *ir = fixture_ir(own, "Test.run", 0);
    assert_int_equal(
        ph_type_of(ph_infer_types(own->program, ir, &own->arena), find_value(ir, PH_AALOAD, 0))->sort,
        PH_TYPE_NULL);
    fixture_close(own);
}

static void a_class_with_a_missing_superclass_hides_nothing(void **state)
{
    fixture *own = fixture_assemble("class Orphan extends a/Gone  class Test "
                                    "static method run (Ljava/lang/Throwable;)Ljava/lang/Throwable; "
                                    "aload 0 instanceof Orphan ifeq end nop  end: aload 0 areturn");
    const ph_ir *ir = fixture_ir(own, "Test.run", PH_PI_INSTANCEOF);
    assert_string_equal(
        ph_type_of(ph_infer_types(own->program, ir, &own->arena), find_value(ir, PH_PHI, 0))->name,
        "java/lang/Throwable");
    fixture_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_and_final_classes_are_exact),
        cmocka_unit_test(primitives_are_as_the_jvm_has_them),
        cmocka_unit_test(phis_join_classes_interfaces_and_arrays),
        cmocka_unit_test(types_travel_round_a_loop),
        cmocka_unit_test(casts_and_pis_narrow),
        cmocka_unit_test(an_element_of_null_is_null),
        cmocka_unit_test(a_class_with_a_missing_superclass_hides_nothing),
    };
    f = fixture_java("ir");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
