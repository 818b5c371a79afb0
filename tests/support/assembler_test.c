/* The JVM and javap say whether the assembler writes what it was told. */
#include "support/assembler.h"
#include "support/command.h"
#include "support/files.h"
#include "support/test.h"

static const char *output_of(ph_arena *arena, const char *source, bool run)
{
    const char *folder = make_temporary_folder(arena);
    assembled_classes classes = assemble(arena, source);
    ph_each(class_, &classes)
        write_file(arena, ph_format(arena, "%s/%s.class", folder, class_->name), class_->bytes);
    command_result result = run ? run_program(arena, "java", "-cp", folder, "Test")
                                : run_program(arena, "javap", "-p", "-v", "-cp", folder, "Test");
    remove_folder(folder);
    assert_string_equal(result.err, "");
    return result.out;
}

static void the_jvm_runs_the_code(void **state)
{
    ph_arena arena = {0};
    const char *source =
        "static field big J = 5000000000L\n"
        "static method show (J)V  getstatic System.out Ljava/io/PrintStream; lload 0\n"
        "  invokevirtual java/io/PrintStream.println (J)V return\n"
        "public static method main ([Ljava/lang/String;)V  try t0 t1 caught ArithmeticException\n"
        "        getstatic big J invokestatic show (J)V  // a comment\n"
        "        70000 istore 300 iinc 300 -200 iload 300 i2l invokestatic show (J)V\n"
        "        2 tableswitch 1 wrong wrong,next\n"
        "next:   -7 lookupswitch wrong -7=t0,9=wrong\n"
        "t0:     1 0 idiv t1: pop\n"
        "wrong:  return\n"
        "caught: pop jsr sub  2.5D -2.0F f2d dmul d2l invokestatic show (J)V\n"
        "        2 3 multianewarray [[I 2 arraylength newarray long arraylength i2l invokestatic show (J)V\n"
        "        new Other dup init Other  invokeinterface Runnable.run ()V return\n"
        "sub:    astore 1 \"a \\\"\\u0000\\ud800\" invokeinterface CharSequence.length ()I i2l\n"
        "        invokestatic show (J)V ret 1\n"
        "class Other implements Runnable\n"
        "method <init> ()V  aload 0 init Object return\n"
        "public method run ()V  raw 0a invokestatic Test.show (J)V return";
    assert_string_equal(output_of(&arena, source, true), "5000000000\n69800\n5\n-5\n2\n1\n");
    ph_arena_free(&arena);
}

static void javap_reads_the_tables(void **state)
{
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source, "version 55 source Demo.java  method f (D)V stack 9  var x D a b 1\n"
                    "nop line 12 a: String.class wide dload 1 b: methodtype ()V handle getstatic a/B.c I\n"
                    "dynamic k J a/B.make ()V { 1 } invokedynamic site ()V a/B.link ()V { \"recipe\" }");
    for (int i = 0; i < 300; i++)
        ph_put_format(&source, " %d", 100000 + i);
    const char *listing = output_of(&arena, ph_text_chars(&source), false);
    const char *const expected[] = {"major version: 55",
                                    "SourceFile: \"Demo.java\"",
                                    "stack=9, locals=3",
                                    "line 12: 1",
                                    "1       6     1     x   D",
                                    "// class java/lang/String",
                                    "3: dload_w",
                                    "// MethodType ()V",
                                    "REF_getStatic a/B.c:I",
                                    "11: ldc2_w",
                                    "// Dynamic #0:k:J",
                                    "// InvokeDynamic #1:site:()V",
                                    "REF_invokeStatic a/B.link:()V",
                                    "ldc_w"};
    for (size_t i = 0; i < PH_COUNT(expected); i++)
        assert_contains(listing, expected[i]);
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_jvm_runs_the_code),
        cmocka_unit_test(javap_reads_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
