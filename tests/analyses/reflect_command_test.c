/* `phial reflect` on Java sources and on the JDK. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#define EXAMPLES FIXTURE_CLASSES("strict")

static ph_arena arena;

static int free_arena(void **state)
{
    ph_arena_free(&arena);
    return 0;
}

static const char *output_of(command_result result)
{
    assert_int_equal(result.status, 0);
    return result.out;
}

#define reflect(...) output_of(run_phial(&arena, "reflect", "--level", "strict", __VA_ARGS__))

static const char *example(const char *method)
{
    return reflect("-m", ph_format(&arena, "Examples.%s", method), (EXAMPLES));
}

static void inlining_changes_nothing(void **state)
{
    assert_contains(example("inlinable"), "unresolved (name: merge at line 13)");
    assert_contains(example("notInlinable"), "unresolved (name: merge at line 18)");
}

static void only_a_dominating_assignment_counts(void **state)
{
    assert_string_equal(example("dominated"),
                        "Examples.dominated(Z)V\n"
                        "  Examples.java:26: Class.forName(String) resolved: \"B\"\n"
                        "    -> B\n"
                        "  Examples.java:28: Class.forName(String) unresolved (name: merge at line 28)\n");
}

static void constant_expressions_and_forname_fold(void **state)
{
    assert_contains(example("constantExpression"), "-> java.util.List\n");
    assert_contains(example("chained"), "-> java.lang.System.out\n");
    assert_contains(example("concatenated"), "(name: concatenation at line 49)");
}

static void only_a_direct_array_folds(void **state)
{
    assert_contains(example("directArray"),
                    "java.lang.Integer.class, \"parseInt\", {java.lang.String.class, int.class}");
    assert_contains(example("arrayInVariable"), "(parameter types: array escapes to a variable at line 40)");
}

static void records_are_json_lines(void **state)
{
    const char *records = reflect("--format", "jsonl", (EXAMPLES));
    assert_contains(records,
                    "{\"method\":\"Examples.directArray()Ljava/lang/Object;\",\"bci\":19,\"line\":36,"
                    "\"api\":\"java.lang.Class.getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/"
                    "reflect/Method;\","
                    "\"status\":\"resolved\",\"values\":[[\"java.lang.Integer\",\"parseInt\",[\"java.lang."
                    "String\",\"int\"]]],"
                    "\"targets\":[\"java.lang.Integer.parseInt(Ljava/lang/String;I)I\"]}\n");
    assert_contains(records,
                    "\"api\":\"java.lang.ClassLoader.getResource(Ljava/lang/String;)Ljava/net/URL;\","
                    "\"status\":\"unresolved\",\"reason\":\"loader: parameter this\"}\n");
    assert_contains(records, "\"values\":[[\"a\\\"\\n\\u0000\\\\u");
}

static void the_summary_counts_by_call_and_by_reason(void **state)
{
    const char *records = reflect("--summary", "--format", "jsonl", (EXAMPLES));
    assert_contains(records,
                    "{\"api\":\"java.lang.Class.forName(Ljava/lang/String;)Ljava/lang/Class;\","
                    "\"calls\":8,\"resolved\":4,\"partial\":0,\"unresolved\":4,\"unreachable\":0}\n");
    assert_contains(records, "{\"total\":\"core\",\"calls\":11,\"resolved\":6,");
    assert_contains(records, "{\"total\":\"all\",\"calls\":12,\"resolved\":6,\"partial\":0,\"unresolved\":6,"
                             "\"unreachable\":0}\n{\"reason\":\"merge\",\"core\":3,\"all\":3}\n");
    const char *table = reflect("--summary", (EXAMPLES));
    assert_contains(table, "\nClass.getMethod(String, Class[]) ");
    assert_contains(table, " 11         6        0           5            0\n\n");
    assert_contains(table, "\nwhy not resolved ");
}

static void threads_do_not_change_the_output(void **state)
{
    const char *records = reflect("-j", "1", "--format", "jsonl", "jrt:java.base");
    assert_contains(records, "\"status\":\"resolved\"");
    assert_lacks(records, "work budget spent");
    assert_lacks(records, "malformed code");
    assert_true(strcmp(records, reflect("-j", "8", "--format", "jsonl", "jrt:java.base")) == 0);
    assert_string_equal(reflect("-j", "1", "--summary", "jrt:java.base"),
                        reflect("-j", "8", "--summary", "jrt:java.base"));
}

static void a_level_must_exist(void **state)
{
    command_result result = run_phial(&arena, "reflect", "--level", "psychic", (EXAMPLES));
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "psychic");
    assert_contains(result.err, "strict");
}

static void open_calls_are_findings(void **state)
{
    const char *open = reflect("--format", "jsonl", (EXAMPLES));
    const char *log = reflect("--format", "sarif", (EXAMPLES));
    assert_contains(log, "Class.forName(String) unresolved (");
    assert_lacks(log, ") resolved");
    for (; (open = strstr(open, "\"status\":\"unresolved\"")); open++, log += 2)
        assert_non_null(log = strstr(log, "\"ruleId\""));
    assert_lacks(log, "\"ruleId\"");
    assert_int_equal(run_phial(&arena, "reflect", "--level=strict", "--fail-on-findings", (EXAMPLES)).status,
                     3);
    assert_int_equal(
        run_phial(&arena, "reflect", "--fail-on-findings", "-m", "java.lang.Object.*", "jrt:").status, 0);
    assert_int_equal(run_phial(&arena, "reflect", "--summary", "--fail-on-findings", (EXAMPLES)).status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlining_changes_nothing),
        cmocka_unit_test(only_a_dominating_assignment_counts),
        cmocka_unit_test(constant_expressions_and_forname_fold),
        cmocka_unit_test(only_a_direct_array_folds),
        cmocka_unit_test(records_are_json_lines),
        cmocka_unit_test(the_summary_counts_by_call_and_by_reason),
        cmocka_unit_test(threads_do_not_change_the_output),
        cmocka_unit_test(open_calls_are_findings),
        cmocka_unit_test(a_level_must_exist),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
