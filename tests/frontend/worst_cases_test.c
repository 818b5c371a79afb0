/* The worst that a legal class file can hold, under a cap on memory, processor time and stack that quadratic
 * growth or recursion would pass. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

static ph_arena arena;

/* Each # in the pattern is the count so far, from `first`, and each ~ is one less. */
static const char *repeated(int first, int count, const char *pattern)
{
    ph_text text = {&arena};
    for (int i = first; i < first + count; i++)
        for (const char *c = pattern; *c; c++)
            if (*c == '#' || *c == '~')
                ph_put_int(&text, i - (*c == '~'));
            else
                ph_put_char(&text, *c);
    return ph_text_chars(&text);
}

static command_result analysed(const char *source)
{
    fixture *f = fixture_assemble(ph_format(&arena, "%s  class Other static method fine ()V return", source));
#ifdef PHIAL_SANITIZED
    const char *memory = "--as=unlimited";
    const char *time = "--cpu=120";
#else
    const char *memory = "--as=1000000000";
    const char *time = "--cpu=4";
#endif
    command_result result =
        run_program(&arena, "prlimit", memory, time, "--stack=524288", (PHIAL_COMMAND), "stats", "-j1",
                    "--verify", "--types", "--pi", "all", "--format", "jsonl", f->input);
    fixture_close(f);
    return result;
}

static void check_built(const char *source)
{
    command_result result = analysed(source);
    assert_string_equal(result.err, "");
    assert_contains(result.out, "\"failed\":0,");
}

static void check_refused(const char *source)
{
    command_result result = analysed(source);
    assert_contains(result.err, "Test.run(I)I: its SSA form is past the limit");
    assert_contains(result.out, "\"methods\":2,\"failed\":1,");
    assert_int_equal(result.status, 1);
}

#define METHOD(format, ...) ph_format(&arena, "static method run (I)I " format, __VA_ARGS__)

static void branches_fill_the_method(void **state)
{
    check_built(METHOD("%s iload 0 ireturn", repeated(0, 9000, "iload 0 ifeq a# iinc 0 1 a#: ")));
    check_built(METHOD("iload 0 tableswitch 0 a %sa  a: iload 0 ireturn", repeated(0, 16000, "a,")));
}

static void loops_nest_thousands_deep(void **state)
{
    ph_text closers = {&arena};
    for (int i = 2999; i >= 0; i--)
        ph_put_format(&closers, "iinc 0 1 iload 0 ifeq a%d ", i);
    check_built(METHOD("1 istore 1 %s iload 1 istore 1 %s iload 1 ireturn", repeated(0, 3000, "a#: nop "),
                       ph_text_chars(&closers)));
}

static void thousands_of_locals_lie_under_one_handler(void **state)
{
    check_built(METHOD("try t0 t1 h any %s t0: %s t1: 0 ireturn  h: iload 2000 ireturn",
                       repeated(1, 4000, "0 istore # "),
                       repeated(1, 4000, "iload 0 iload 0 idiv istore # ")));
}

static void thousands_of_locals_cross_thousands_of_loops(void **state)
{
    check_built(METHOD("%s %s iload 9 ireturn", repeated(1, 5000, "0 istore # "),
                       repeated(0, 5000, "a#: iinc 0 1 iload 0 ifeq a# ")));
}

static void thousands_of_handlers_follow_one_another(void **state)
{
    check_built(
        METHOD("%s 0 ireturn",
               repeated(0, 6000, "try a# b# h# any  a#: invokestatic f ()V b#: goto n# h#: pop n#: ")));
}

static void a_deep_stack_crosses_every_branch(void **state)
{
    check_built(METHOD("%s %s ireturn", repeated(0, 20000, "1 "), repeated(0, 8000, "iload 0 ifeq a# a#: ")));
}

static void a_type_travels_down_thousands_of_phis(void **state)
{
    check_built(METHOD("%s top: %s \"\" astore 3001  iload 0 ifne top  aload 1 instanceof String ireturn",
                       repeated(1, 3001, "aconst_null astore # "), repeated(2, 3000, "aload # astore ~ ")));
}

static void subroutines_that_are_left_early_do_not_multiply(void **state)
{
    check_built(
        METHOD("%s 0 ireturn", repeated(1, 200, "jsr s# goto n#  s#: astore # iload 0 ifeq n# ret #  n#: ")));
}

static void a_hierarchy_is_ten_thousand_deep(void **state)
{
    check_built(
        ph_format(&arena, "interface I  class C0 %s",
                  repeated(1, 10000,
                           "class C# extends C~ implements I  static method m (ZLC#;LC0;)Ljava/lang/Object;"
                           " iload 0 ifeq a aload 1 goto b a: aload 2 b: checkcast I areturn\n")));
}

static void twenty_million_phi_operands_are_refused(void **state)
{
    check_refused(METHOD("try t0 t1 h any %s t0: %s t1: 0 ireturn  h: 0 %s ireturn",
                         repeated(1, 2000, "0 istore # "),
                         ph_format(&arena, "invokestatic f ()V %s %s", repeated(1, 2000, "1 istore # "),
                                   repeated(0, 11000, "invokestatic f ()V ")),
                         repeated(1, 2000, "iload # iadd ")));
}

static void millions_of_exceptional_edges_are_refused(void **state)
{
    check_refused(METHOD("%s a: %s b: 0 ireturn  h: 1 ireturn",
                         repeated(0, 5000, "try a b h java/io/IOException "),
                         repeated(0, 20000, "invokestatic f ()V ")));
}

static void subroutines_that_double_at_each_level_are_refused(void **state)
{
    check_refused(METHOD("jsr s60 0 ireturn  s0: astore 61 ret 61 %s",
                         repeated(1, 60, "s#: astore # jsr s~ jsr s~ ret # ")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_fill_the_method),
        cmocka_unit_test(loops_nest_thousands_deep),
        cmocka_unit_test(thousands_of_locals_lie_under_one_handler),
        cmocka_unit_test(thousands_of_locals_cross_thousands_of_loops),
        cmocka_unit_test(thousands_of_handlers_follow_one_another),
        cmocka_unit_test(a_deep_stack_crosses_every_branch),
        cmocka_unit_test(a_type_travels_down_thousands_of_phis),
        cmocka_unit_test(subroutines_that_are_left_early_do_not_multiply),
        cmocka_unit_test(a_hierarchy_is_ten_thousand_deep),
        cmocka_unit_test(twenty_million_phi_operands_are_refused),
        cmocka_unit_test(millions_of_exceptional_edges_are_refused),
        cmocka_unit_test(subroutines_that_double_at_each_level_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ph_arena_free(&arena);
    return failed;
}
