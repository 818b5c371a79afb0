/* Findings and lines in the code that the compilers of Kotlin and Scala write. */
#include "support/passes.h"
#include "support/test.h"

#include <phial/dead_code.h>
#include <phial/nullness.h>
#include <phial/source.h>

static void assert_output(const ph_pass *pass, const char *source, const char *expected)
{
    fixture *f = fixture_assemble(source);
    assert_string_equal(run_pass(f, pass, NULL, 0), expected);
    fixture_close(f);
}

static void report_calls(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        if (ph_callee(ir, v))
            ph_report(cx, v, "%s", ph_callee(ir, v)->name);
}

static const ph_pass calls = {"calls", .run = report_calls};

#define FILES "*F\\n+ 1 A.kt\\nAKt\\n+ 2 B.kt\\nBKt\\n"
#define KOTLIN(debug)                                                                                        \
    "class AKt source A.kt smap \"SMAP\\nA.kt\\nKotlin\\n*S Kotlin\\n" FILES                                 \
    "*L\\n1#1,9:1\\n70#2,2:10\\n2#1:12\\n1#2:13\\n*S KotlinDebug\\n*F\\n+ 1 A.kt\\nAKt\\n*L\\n" debug        \
    "*E\\n\" "
#define CALLS                                                                                                \
    "static method m ()V line 4 invokestatic a ()V line 11 invokestatic b ()V line 12 invokestatic c ()V "   \
    "line 8 invokestatic d ()V line 13 invokestatic e ()V return"
#define FAILS "aconst_null arraylength pop return "

static void inlined_code_has_the_line_of_its_call(void **state)
{
    const char *expected = "A.kt:4: a\nA.kt:5: b\nA.kt:6: c\nA.kt:8: d\nA.kt:8: e\n";
    assert_output(&calls, KOTLIN("5#1:10,2\\n6#1:12\\n") CALLS, expected);
    assert_output(&calls, KOTLIN("6#1:12\\n5#1,2:10\\n") CALLS, expected);
}

static void a_copied_class_belongs_to_the_file_of_its_caller(void **state)
{
    assert_output(&calls,
                  "class BKt$f$$inlined$g$1 source A.kt smap \"SMAP\\nA.kt\\nKotlin\\n*S Kotlin\\n" FILES
                  "*L\\n1#1,9:1\\n70#2,2:10\\n*E\\n\" "
                  "static method m ()V line 4 invokestatic a ()V line 11 invokestatic b ()V return",
                  "B.kt:71: a\nB.kt:71: b\n");
}

static void a_map_of_another_file_or_a_damaged_one_changes_nothing(void **state)
{
    const char *expected = "A.java:4: a\nA.java:11: b\nA.java:12: c\nA.java:8: d\nA.java:13: e\n";
    assert_output(&calls,
                  "class A source A.java smap \"SMAP\\nA.java\\nJSP\\n*S JSP\\n*F\\n0 "
                  "a.jsp\\n*L\\n1,20:1\\n*E\\n\" " CALLS,
                  expected);
    assert_output(&calls, "class A source A.java smap \"SMAP\\n\\n\\n*S\\n*L\\n:,\" " CALLS, expected);
}

static void copies_and_templates_have_no_findings(void **state)
{
    assert_output(
        &ph_nullness_pass,
        KOTLIN("5#1:10,2\\n6#1:12\\n") "static method own ()V line 2 " FAILS
                                       "static method caller ()V line 12 " FAILS
                                       "static method own$$forInline ()V line 2 " FAILS
                                       "static method own$mIc$sp ()V line 2 " FAILS
                                       "static method reified ()V line 3 1 \"T\" "
                                       "invokestatic kotlin/jvm/internal/Intrinsics.reifiedOperationMarker "
                                       "(ILjava/lang/String;)V " FAILS,
        "A.kt:2: the reference is always null here\n");
}

static void only_in_java_is_a_thrown_null_the_programmers(void **state)
{
#define THROWS                                                                                               \
    "static method m ()V line 1 aconst_null athrow static method n ()V line 2 aconst_null astore 0 aload 0 " \
    "athrow"
    assert_output(&ph_nullness_pass, "class A source A.scala " THROWS,
                  "A.scala:2: the reference is always null here\n");
    assert_output(
        &ph_nullness_pass, "class A source A.java " THROWS,
        "A.java:1: the reference is always null here\nA.java:2: the reference is always null here\n");
}

static void dead_code_leaves_out_the_tests_of_a_compiler(void **state)
{
    assert_output(&ph_dead_code_pass,
                  "class A source A.scala "
                  "method pattern ()V line 1 aload 0 ifnonnull end invokestatic a ()V end: return "
                  "method match ()V line 2 aload 0 ifnonnull end line 3 new scala/MatchError dup "
                  "init scala/MatchError athrow end: return "
                  "method inlined ()V line 4 0 ifeq end line 5 invokestatic a ()V end: return "
                  "method own ()V line 6 aload 0 ifnonnull end line 7 invokestatic a ()V end: return",
                  "A.scala:7: this code never runs, as the test at line 6 always goes the other way\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_code_has_the_line_of_its_call),
        cmocka_unit_test(a_copied_class_belongs_to_the_file_of_its_caller),
        cmocka_unit_test(a_map_of_another_file_or_a_damaged_one_changes_nothing),
        cmocka_unit_test(copies_and_templates_have_no_findings),
        cmocka_unit_test(only_in_java_is_a_thrown_null_the_programmers),
        cmocka_unit_test(dead_code_leaves_out_the_tests_of_a_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
