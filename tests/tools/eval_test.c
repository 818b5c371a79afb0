/* `phial eval` and `phial heap`, as users call them. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

static ph_arena arena;

static int free_arena(void **state)
{
    ph_arena_free(&arena);
    return 0;
}

#define eval(...) run_phial(&arena, "eval", (FIXTURE_CLASSES("evaluator")), "-m", __VA_ARGS__)
#define heap(...) run_phial(&arena, "heap", (FIXTURE_CLASSES("heap")), __VA_ARGS__)

static const char *output_of(command_result result)
{
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    return result.out;
}

static const char *complaint_of(command_result result, int status)
{
    assert_string_equal(result.out, "");
    assert_int_equal(result.status, status);
    return result.err;
}

static void arguments_and_results_are_spelled_as_in_java(void **state)
{
    assert_string_equal(
        output_of(eval("Arguments.all", "--arg=true", "--arg=-128", "--arg=é", "--arg=0x100000000",
                       "--arg=0.1", "--arg=-Infinity", "--arg=a b", "--arg=null")),
        "true -128 é 4294967296 0.1 -Infinity a b null\n");
    assert_string_equal(output_of(eval("Arguments.arrays", "--arg=[[1, 2],[],null]", "--arg=a,b",
                                       "--arg=RUNNABLE", "--arg=java.util.List")),
                        "[[[1, 2], [], null], [a, b], 1, interface java.util.List]\n");
    assert_string_equal(output_of(eval("Arguments.add", "--arg=2", "--pi", "all")), "42\n");
    assert_string_equal(output_of(eval("Arguments.nothing")), "");
    assert_string_equal(
        output_of(run_phial(&arena, "eval", "jrt:", "-m", "java.lang.String.repeat", "--arg=ab", "--arg=2")),
        "abab\n");
}

static void an_exception_is_a_result(void **state)
{
    assert_string_equal(output_of(eval("Arguments.over", "--arg=1", "--arg=0")),
                        "throws:java.lang.ArithmeticException\n");
    assert_string_equal(output_of(eval("Arguments.check")), "1\n");
    assert_string_equal(output_of(eval("Arguments.check", "--assertions", "on")),
                        "throws:java.lang.AssertionError\n");
}

static void a_stop_says_why_and_where(void **state)
{
    assert_contains(complaint_of(eval("Arguments.print"), 1),
                    "Arguments.class: Arguments.print()V: java.lang.System.out is set by the JVM");
    assert_contains(complaint_of(eval("Workouts.sorting", "--steps", "5000"), 1),
                    "the budget of 5000 steps is spent");
}

static void wrong_calls_are_explained(void **state)
{
    assert_contains(complaint_of(eval("Arguments.over", "--arg=1"), 2),
                    "Arguments.over(I)I, Arguments.over(J)I");
    assert_contains(complaint_of(eval("Arguments.all"), 2), "does not fit");
    assert_contains(complaint_of(eval("Arguments.add", "--arg=2147483648"), 2), "'2147483648' is no int");
    assert_contains(complaint_of(eval("Arguments.ad"), 2), "Arguments.add");
    assert_contains(complaint_of(heap("--class", "Nothing*"), 2),
                    "no class with an initializer matches 'Nothing*'");
}

static void the_heap_as_text(void **state)
{
    const char *text = output_of(heap("--class", "Graph", "--class", "PartLogger"));
    assert_contains(text, "Graph: simulated\n  LAST = #1\n");
    assert_contains(text, "PartLogger: not simulated: java.lang.System.getLogger(");
    assert_contains(text, "  LOST_LOG = ?\n  KNOWN_AFTER = \"a\"\n");
    assert_contains(text,
                    "#4 Graph$Node[], reachable from Graph.ALL\n  [#3]\n#5 Graph$Node, not reachable\n");
    assert_contains(text, "java.lang.String[], immutable, reachable from PartLogger.FROZEN_BEFORE\n");
    assert_string_equal(
        output_of(heap("--summary", "--class", "PartHeir", "--class", "Graph")),
        "1 of 2 initializers are simulated\n1 more run whole, but start one that is not simulated\n");
    assert_contains(output_of(heap("--class", "PartEndless", "--set", "heap.steps=100000000")),
                    "LOST_AFTER = 5000000");
}

static void the_heap_as_records(void **state)
{
    const char *records = output_of(heap("--format", "jsonl", "-j", "1"));
    assert_contains(records,
                    "{\"class\":\"WholeDerived\",\"simulated\":true,\"statics\":{\"KNOWN_NAME\":\"d\"}}\n");
    assert_contains(records, "\"KNOWN_NAN\":\"NaN\",\"KNOWN_CHAR\":8364,");
    assert_contains(records, "\"type\":\"int[]\",\"reachable\":true,\"from\":\"WholeTables.FROZEN_READ\","
                             "\"immutable\":true,\"items\":[1,2,3]}\n");
    assert_contains(records, "\"from\":\"PartLogger.OPEN_HOLDER\",\"length\":2}\n");
    assert_lacks(records, "LOST_LOG");
    assert_string_equal(records, output_of(heap("--format", "jsonl", "-j", "4")));
}

static void a_malformed_initializer_is_named_and_the_rest_is_shown(void **state)
{
    fixture *f = fixture_assemble(
        "class Bad  static method <clinit> ()V iadd return  class Good  static method <clinit> ()V return");
    command_result result = run_phial(&arena, "heap", f->input);
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "0.class: Bad.<clinit>()V: ");
    assert_contains(result.out, "Good: simulated\n");
    fixture_close(f);
}

static void the_heap_as_a_picture(void **state)
{
    const char *folder = make_temporary_folder(&arena);
    const char *path = ph_format(&arena, "%s/heap.svg", folder);
    assert_contains(output_of(heap("--class", "Graph", "--format", "dot")), "digraph");
    output_of(heap("--class", "Graph", "-o", path));
    assert_contains(read_file(&arena, path).chars, "&lt;hidden&gt;");
    remove_folder(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_and_results_are_spelled_as_in_java),
        cmocka_unit_test(an_exception_is_a_result),
        cmocka_unit_test(a_stop_says_why_and_where),
        cmocka_unit_test(wrong_calls_are_explained),
        cmocka_unit_test(the_heap_as_text),
        cmocka_unit_test(the_heap_as_records),
        cmocka_unit_test(a_malformed_initializer_is_named_and_the_rest_is_shown),
        cmocka_unit_test(the_heap_as_a_picture),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
