/* The complete text form: what people type, their mistakes, and the way there and back. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

static ph_arena arena;
static const char *folder;

static int set_up(void **state)
{
    folder = make_temporary_folder(&arena);
    return 0;
}

static int tear_down(void **state)
{
    remove_folder(folder);
    ph_arena_free(&arena);
    return 0;
}

static const char *file_of(const char *text)
{
    const char *path = ph_format(&arena, "%s/input", folder);
    write_file(&arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
    return path;
}

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

static void check_round_trip(const char *input, const char *derivations)
{
    const char *first =
        output_of(run_phial(&arena, "ir", "--complete", "--pi", "all", "--derive", derivations, input));
    assert_contains(first, "b1:\n");
    assert_true(strcmp(output_of(run_phial(&arena, "ir", "--complete", file_of(first))), first) == 0);
}

static void printed_text_reads_back_as_itself(void **state)
{
    check_round_trip(BINARY_DIR "/tests/shapes", "fold");
    check_round_trip(FIXTURE_CLASSES("newvalue"), "newvalue");
    check_round_trip(SOURCE_DIR "/tests/fuzz/corpus/class/OddNames.class", "lower");
#ifndef PHIAL_SANITIZED
    check_round_trip("jrt:java.net.http", "lower");
#endif
}

/* The join stands before one of its predecessors, which reverse postorder does not allow. */
#define ABSOLUTE                                                                                             \
    "method static Demo.abs(I)I\n"                                                                           \
    "  x = parameter\n"                                                                                      \
    "test: ; a comment\n"                                                                                    \
    "  if x < 0 -> negate, done\n"                                                                           \
    "done:\n"                                                                                                \
    "  result = phi [negate: minus] [test: x]\n"                                                             \
    "  return result\n"                                                                                      \
    "negate:\n"                                                                                              \
    "  line 7\n"                                                                                             \
    "  minus = ineg x as y\n"                                                                                \
    "    -> done\n"

static void typed_text_is_an_input_of_the_commands(void **state)
{
    const char *path = file_of(ABSOLUTE);
    assert_string_equal(output_of(run_phial(&arena, "eval", "-m", "Demo.abs", "--arg=-4", path)), "4\n");
    assert_contains(output_of(run_phial(&arena, "ir", path)),
                    "b2:\n  v4 = ineg v1                                           ; line 7, y\n");
    assert_contains(output_of(run_phial(&arena, "dot", path)), "ineg");
    path = file_of("method static Demo.load()V\n invokestatic "
                   "java.lang.Class.forName(Ljava/lang/String;)Ljava/lang/Class; "
                   "\"java.util.List\"\n return\n");
    assert_contains(output_of(run_phial(&arena, "reflect", path)), "resolved: \"java.util.List\"");
}

static void an_editors_marks_change_nothing(void **state)
{
    ph_text text = {&arena};
    ph_put(&text, "\xEF\xBB\xBF\r\n");
    for (const char *c = ABSOLUTE; c[1]; c++)
        ph_put(&text, *c == '\n' ? "\r\n" : *c == ' ' ? "\t" : (char[]){*c, '\0'});
    const char *clean = output_of(run_phial(&arena, "ir", file_of(ABSOLUTE)));
    assert_string_equal(output_of(run_phial(&arena, "ir", file_of(ph_text_chars(&text)))), clean);
}

static void a_mistake_has_its_place_and_spoils_only_its_method(void **state)
{
    static const char *const cases[][2] = {
        {" y = iadd x, z\n return y", "line 3, column 14: z is not defined"},
        {" unused \"caf\xE9\"", "line 3, column 13: this character is not in UTF-8"},
        {" y = iad x, 1", "line 3, column 6: 'iad' is no instruction"},
        {" y = iadd x 1", "line 3, column 13: expected the end of the line, but found '1'"},
        {" y = iadd x, 1L\n return y",
         "line 3, column 2: y: operand 1 of this iadd is long, but should be int"},
        {" return 3000000000", "line 3, column 9: 3000000000 does not fit an int"},
        {" return 0x10", "line 3, column 9: expected a number"},
        {" return 1e99F", "line 3, column 9: 1e99 does not fit a float"},
        {" return x\nfield a: void", "line 4, column 10: no field or value has the type void"},
        {" return x\nfield static a: byte = 300", "line 4, column 24: the value does not fit the type byte"},
        {" return x\nfield public private a: int", "line 4, column 14: 'private' conflicts with 'public'"},
        {" x = ineg x\n return x", "line 3, column 2: x is defined twice"},
        {" if x < 0 -> a, b\na:\n return 0", "line 3, column 17: there is no block b"},
        {" y = ineg x", "line 3, column 6: control falls off the end"},
        {" return x\nlost:\n return x", "line 4, column 1: nothing leads to lost"},
        {"a:\n if x < 0 -> b, c\nb:\n y = ineg x\nc:\n return y", "line 8, column 2: return: "},
        {"a:\n if x < 0 -> b, c\nb:\nc:\n y = phi [a: 1]\n return y",
         "line 7, column 6: the phi has no operand for b"},
        {" é = getstatic A.f\n return é", "line 3, column 19: expected ':' and the field's type"},
        {" invokestatic A.f(Q)V", "line 3, column 18: expected a descriptor"},
        {" athrow \"a\\q\"", "line 3, column 11: an escape is one of"},
        {" return x\nmethod static Bad.m(I)I", "line 4, column 1: m is declared twice"},
        {" return x\nclass Worse extends", "line 4, column 20: expected a type"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        const char *text = ph_format(
            &arena, "method static Bad.m(I)I\n x = parameter\n%s\nclass Demo\n" ABSOLUTE, cases[i][0]);
        command_result result = run_phial(&arena, "ir", file_of(text));
        assert_int_equal(result.status, 1);
        assert_contains(result.err, "/input: ");
        assert_contains(result.err, cases[i][1]);
        assert_contains(result.out, "Demo.abs");
    }
}

static void what_the_jvm_would_reject_is_not_written(void **state)
{
    static const char *const cases[][2] = {
        {" n = invokevirtual java.lang.String.length()I x\n return",
         "which the JVM knows only as java.lang.Object"},
        {" n = invokevirtual java.lang.Object.clone()Ljava/lang/Object; x\n return",
         "which the JVM knows only as"},
        {" n = arraylength x\n return", "which the JVM knows only as java.lang.Object"},
        {" o = new java.lang.Error\n athrow o", "before its constructor has run"},
        {" invokespecial java.lang.Object.<init>()V x\n return", "which is no new object of its class"},
        {" o = allocate Bad\n return", "no bytecode means what"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        const char *text =
            ph_format(&arena, "method static Bad.m(Ljava/lang/Object;)V\n x = parameter\n%s\n", cases[i][0]);
        command_result result =
            run_phial(&arena, "rewrite", "-o", ph_format(&arena, "%s/out.jar", folder), file_of(text));
        assert_int_equal(result.status, 1);
        assert_contains(result.err, cases[i][1]);
        assert_contains(result.err, "the jar lacks Bad.class");
    }
}

static void nestmates_keep_their_private_access(void **state)
{
    const char *path = file_of("class Host hosts Guest\n"
                               "method public static main([Ljava/lang/String;)V\n a = parameter\n "
                               "invokestatic Guest.hidden()V\n return\n"
                               "class Guest nest Host\nmethod private static hidden()V\n return\n");
    const char *printed = output_of(run_phial(&arena, "ir", "--complete", path));
    assert_contains(printed, " hosts Guest ");
    const char *jar = ph_format(&arena, "%s/nest.jar", folder);
    output_of(run_phial(&arena, "rewrite", "-o", jar, file_of(printed)));
    assert_int_equal(run_program(&arena, "java", "-Xint", "-cp", jar, "Host").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_text_reads_back_as_itself),
        cmocka_unit_test(typed_text_is_an_input_of_the_commands),
        cmocka_unit_test(an_editors_marks_change_nothing),
        cmocka_unit_test(a_mistake_has_its_place_and_spoils_only_its_method),
        cmocka_unit_test(what_the_jvm_would_reject_is_not_written),
        cmocka_unit_test(nestmates_keep_their_private_access),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
