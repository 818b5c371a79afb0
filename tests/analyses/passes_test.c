/* The built-in passes, on the sources in tests/fixtures/passes and on shapes that javac does not write. */
#include "support/command.h"
#include "support/passes.h"
#include "support/test.h"
#include <phial/constants.h>
#include <phial/dead_code.h>
#include <phial/escape.h>
#include <phial/liveness.h>

#define SOURCES SOURCE_DIR "/tests/fixtures/passes/"

static fixture *f;

static int open_fixture(void **state)
{
    f = fixture_java("passes");
    return 0;
}

static int close_fixture(void **state)
{
    fixture_close(f);
    return 0;
}

static void check_wants(const char *pass, const char *source)
{
    command_result result = run_phial(&f->arena, "test", pass, source);
    if (result.status)
        fail_msg("%s%s", result.out, result.err);
}

static const char *annotated(const char *pass, const char *method)
{
    return run_phial(&f->arena, "ir", "--annotate", pass, "-m", method, f->input).out;
}

static const char *on_assembly(const ph_pass *pass, const char *source)
{
    fixture *own = fixture_assemble(source);
    const char *output = ph_copy_string(&f->arena, ph_string_of(run_pass(own, pass, NULL, 0)));
    fixture_close(own);
    return output;
}

static void findings_are_those_wanted(void **state)
{
    check_wants("nullness", SOURCES "Nulls.java");
    check_wants("dead-code", SOURCES "Dead.java");
    check_wants("ranges", SOURCES "Bounds.java");
    assert_contains(annotated("dead_code", "Dead.wasted"), "product, unused");
}

static void one_caller_of_a_subroutine_is_not_all(void **state)
{
    const char *source = "static method m (Z)V iload 0 ifeq other aconst_null astore 1 jsr sub return "
                         "other: \"s\" astore 1 jsr sub return "
                         "sub: astore 2 aload 1 ifnonnull use invokestatic note ()V "
                         "use: aload 1 invokevirtual String.length ()I pop ret 2";
    assert_string_equal(on_assembly(&ph_nullness_pass, source), "");
    assert_string_equal(on_assembly(&ph_dead_code_pass, source), "");
}

static void constants_follow_only_live_edges(void **state)
{
    const char *facts = on_assembly(
        &ph_constants_pass, "static method m (I)F 1 istore 1 loop: iload 1 1 if_icmpeq same 2 istore 1 "
                            "same: iinc 0 -1 iload 0 ifgt loop iload 1 2147483647 iadd i2f freturn");
    assert_contains(facts, "always -2147483648\n");
    assert_contains(facts, "always -2.1474836E9");
    assert_string_equal(on_assembly(&ph_constants_pass,
                                    "static method m (Z)F iload 0 ifeq other 0.0F goto join "
                                    "other: -0.0F join: fneg freturn"),
                        "");
}

static bool wants_all;

static void check_accesses(ph_context *cx, const ph_ir *ir)
{
    ph_value last = 0;
    bool are_all_proved = true;
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_INDEXES)) {
            are_all_proved &= ph_bitset_has(ph_need_ranges(cx)->in_bounds, v);
            last = v;
        }
    bool is_right = wants_all ? are_all_proved : !ph_bitset_has(ph_need_ranges(cx)->in_bounds, last);
    ph_put(ph_output(cx), is_right ? "." : ir->method->name);
}

static void bounds_are_proved_unless_they_can_fail(void **state)
{
    const ph_pass pass = {"accesses", .pi = PH_PI_RANGES, .run = check_accesses};
    for (unsigned pis = 0; pis <= PH_PI_ALL; pis += PH_PI_ALL) {
        wants_all = true;
        assert_string_equal(run_pass(f, &pass, "Bounds.safe*", pis), "...............");
        wants_all = false;
        assert_string_equal(run_pass(f, &pass, "Bounds.risky*", pis), "............");
    }
    assert_contains(annotated("ranges", "Bounds.safeMask"), "[0, 15]");
    assert_contains(run_pass(f, &ph_ranges_pass, "Bounds.safePairs", 0), ": accesses 2, in_bounds 2\n");
}

static void feasible_edges_lack_what_both_analyses_disprove(void **state)
{
    const char *method = "Dead.needlessHandler";
    assert_contains(run_phial(&f->arena, "ir", "--edges", "all", "-m", method, f->input).out, "Dead.note");
    const char *pruned = run_phial(&f->arena, "ir", "--edges", "feasible", "-m", method, f->input).out;
    assert_contains(pruned, "iaload");
    assert_lacks(pruned, "Dead.note");
    assert_lacks(run_phial(&f->arena, "dot", "--edges", "feasible", "-m", method, f->input).out, "Dead.note");
}

static void check_allocations(ph_context *cx, const ph_ir *ir)
{
    bool is_right = true;
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_ALLOCATES))
            is_right &= (ph_escapes_at(ph_need_escapes(cx), v) != 0) == wants_all;
    ph_put(ph_output(cx), is_right ? "." : ir->method->name);
}

static void objects_escape_only_by_the_ways_out(void **state)
{
    const ph_pass pass = {"allocations", .run = check_allocations};
    wants_all = false;
    assert_string_equal(run_pass(f, &pass, "Escapes.stays*", 0), "....");
    wants_all = true;
    assert_string_equal(run_pass(f, &pass, "Escapes.leaves*", PH_PI_ALL), "........");
    assert_contains(run_pass(f, &ph_escape_pass, "Escapes.onlyTheInner", 0), "allocations 2, escaping 1");
    assert_contains(annotated("escape", "Escapes.leavesCalled"),
                    "escapes: passed to Escapes$Box.show()V at line 22");
}

static void name_the_live(ph_context *cx, const ph_ir *ir)
{
    ph_report_facts(cx, &ph_liveness_pass);
}

static void a_value_lives_until_its_handler_has_used_it(void **state)
{
    const char *source = "static method m (III)I from: iload 0 ineg invokestatic f (I)I to: ireturn "
                         "h: iload 1 ireturn try from to h any";
    const char *facts = on_assembly(&(ph_pass){"live", .run = name_the_live}, source);
    assert_contains(facts, "  v1: live\n  v2: live\n  v4: live v2 v4\n  v5: live v5\n");
    assert_contains(on_assembly(&ph_liveness_pass, source), "Test.m(III)I: most_live 2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_are_those_wanted),
        cmocka_unit_test(one_caller_of_a_subroutine_is_not_all),
        cmocka_unit_test(constants_follow_only_live_edges),
        cmocka_unit_test(bounds_are_proved_unless_they_can_fail),
        cmocka_unit_test(feasible_edges_lack_what_both_analyses_disprove),
        cmocka_unit_test(objects_escape_only_by_the_ways_out),
        cmocka_unit_test(a_value_lives_until_its_handler_has_used_it),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
