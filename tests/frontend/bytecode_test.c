#include "support/fixture.h"
#include "support/test.h"

#include <phial/text.h>

static const char *text_of(ph_arena *arena, const char *code)
{
    fixture *f = fixture_assemble(ph_format(arena, "version 55  static method run (I)I %s", code));
    const char *text = ph_format(arena, "%s", fixture_text(f, "Test.run", PH_PI_ALL));
    fixture_close(f);
    return text;
}

static void each_form_has_its_ir(void **state)
{
    static const char *const cases[][2] = {
        {"iload 0 istore 300  iinc 300 -30000  iload 300 ireturn", "iadd v1, -30000"},
        {"2 3 multianewarray [[[J 2 arraylength ireturn", "newarray long[][][] 2, 3"},
        {"1 anewarray [I pop 0 ireturn", "newarray int[][] 1"},
        {"1 2L dup2_x1 pop2 pop l2i ireturn", "l2i 2L"},
        {"goto_w end  end: 2.0F f2i ireturn", "f2i 2.0F"},
        {"methodtype (I)V pop 0 ireturn", "resolve (I)V"},
        {"handle getstatic System.out Ljava/io/PrintStream; pop 0 ireturn",
         "resolve {getstatic java.lang.System.out}"},
        {"dynamic outer J boot ()V { 1 dynamic inner I boot ()V { } } l2i ireturn",
         "l2i {outer: long by Test.boot [1, {inner: int by Test.boot}]}"},
        {"7L iload 0 invokedynamic go (JI)I boot ()V { \"x\" } ireturn",
         "invokedynamic go(JI)I by Test.boot [\"x\"] 7L, v1"},
        {"iload 0 lookupswitch d -  d: 0 ireturn", "switch v1 -> default b2"},
        {"0 ireturn  iadd lload 9 athrow", "return 0"},
        /* Subroutines: two callers, a wide ret, a return from two levels, and an address that is stored late.
         */
        {"jsr s jsr s iload 0 ireturn  s: astore 300 iinc 0 1 ret 300", "v6 = iadd v5, 1"},
        {"jsr_w a 1 ireturn  a: astore 1 jsr b 2 ireturn  b: astore 2 ret 1", "return 1"},
        {"5 jsr s ireturn  s: swap ineg swap astore 1 ret 1", "ineg 5"},
        /* An outer address that waits on the stack, through a loop and other instructions, or is overwritten.
         */
        {"jsr a 1 ireturn  a: iinc 0 -1 iload 0 ifgt a  jsr b 2 ireturn  b: pop astore 1 ret 1", "return 1"},
        {"jsr a 1 ireturn  a: astore 1 jsr b 2 ireturn  b: nop astore 1 ret 1", "return 2"},
        {"jsr a 1 ireturn  a: nop astore 1 jsr b 2 ireturn  b: nop astore 2 ret 1", "return 1"},
        {"jsr a 1 ireturn  a: 7L invokestatic f (J)I newarray int dup2 pop astore 1 pop2 ret 1", "return 1"},
    };
    ph_arena arena = {0};
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        assert_contains(text_of(&arena, cases[i][0]), cases[i][1]);
    ph_arena_free(&arena);
}

static void malformed_code_is_refused_with_its_place_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"nop raw cb", "at bytecode 1: 203 is no opcode"},
        {"raw 11", "at bytecode 0: sipush is malformed or cut short"},
        {"raw c400", "wide is malformed"},
        {"0 raw aa0000000000000000000500000001", "tableswitch is malformed"},
        {"iload 0 lookupswitch a 2=a,1=a  a: 0 ireturn", "do not ascend"},
        {"sipush 7 goto @1", "at bytecode 3: it jumps to 1, where no instruction begins"},
        {"try @0 @9 @0 any  0 ireturn", "row 1 of the exception table"},
        {"iload 0 pop", "falls off the end"},
        {"iload 0 ifeq @0", "falls off the end"},
        {"1 iadd ireturn", "at bytecode 1: the stack underflows"},
        {"stack 1  1 2 iadd ireturn", "past max_stack"},
        {"locals 1  1 istore 1 0 ireturn", "local 1 is past max_locals"},
        {"locals 0  0 ireturn", "local 0 is past max_locals"},
        {"1.0F ireturn", "the stack holds float where int is needed"},
        {"1L pop 0 ireturn", "split a long"},
        {"1L lreturn", "lreturn in a method whose result is int"},
        {"iload 1 ireturn", "local 1 is used as int"},
        {"iload 0 ifeq a  1 istore 1  a: iload 1 ireturn", "local 1 is used as int"},
        {"top: iload 0 ifeq end  1.0F fstore 0 goto top  end: 0 ireturn", "local 0 is used as int"},
        {"iload 0 ifeq a  1  a: 0 ireturn", "paths meet with 0 and with 1 words"},
        {"raw b8ffff 0 ireturn", "invokestatic refers to constant 65535"},
        {"invokestatic f (Q)V 0 ireturn", "invokestatic refers to constant"},
        {"1 raw bc02 0 ireturn", "newarray names no array type"},
        {"1 1 multianewarray [I 2 0 ireturn", "no array type with 2 dimensions"},
        {"ret 0", "ret finds no return address"},
    };
    ph_arena arena = {0};
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        fixture *f = fixture_assemble(
            ph_format(&arena, "static method run (I)I %s  static method good ()V return", cases[i][0]));
        assert_contains(fixture_refusal(f, "Test.run"), cases[i][1]);
        assert_non_null(fixture_ir(f, "Test.good", 0));
        fixture_close(f);
    }
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_has_its_ir),
        cmocka_unit_test(malformed_code_is_refused_with_its_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
