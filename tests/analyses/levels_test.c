/* What `phial reflect` says above the strict level, and how the levels stand to each other. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"
#include <phial/reflection.h>
#include <phial/runner.h>

#define APP FIXTURE_CLASSES("wrappers")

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

#define phial(...) output_of(run_phial(&arena, __VA_ARGS__, (APP)))

#define PAIRS                                                                                                \
    "resolved: java.lang.Character.class, \"isDigit\", {int.class} | java.lang.Integer.class, \"signum\", "  \
    "{int.class}\n"
#define CROSSED "java.lang.Character.class, \"signum\""

static void values_that_occur_together_stay_together(void **state)
{
    assert_contains(phial("reflect", "--level", "path", "-m", "App.pairs"), PAIRS);
    assert_contains(phial("reflect", "--policy", "values", "-m", "App.pairs"), PAIRS);
    const char *flow = phial("reflect", "--level", "flow", "-m", "App.pairs");
    assert_contains(flow, CROSSED);
    assert_contains(flow, "Method.invoke(Object, Object[]) resolved: java.lang.Character.isDigit(I)Z | "
                          "java.lang.Integer.signum(I)I\n");
}

static void a_budget_that_runs_out_says_so(void **state)
{
    const char *narrow = phial("reflect", "--level", "path", "--set", "values.paths=1", "-m", "App.pairs");
    assert_contains(narrow, CROSSED);
    assert_contains(narrow, "[values.paths ran out, so this may be less precise]");
    assert_contains(phial("reflect", "--set", "values.steps=1", "--format", "jsonl", "-m", "App.pairs"),
                    "\"reason\":\"class: work budget spent at line 28\",\"budget\":\"steps\"");
    assert_contains(phial("reflect", "--set", "values.size=1", "--level", "flow", "-m", "App.pairs"),
                    "partial");
}

static const char *budget_of(const char *setting, const char *method)
{
    const char *key = "\"budget\":\"";
    const char *records = output_of(run_phial(&arena, "reflect", "--set", setting, "--format", "jsonl", "-m",
                                              method, (FIXTURE_CLASSES("budgets"))));
    const char *budget = strstr(records, key);
    assert_contains(records, "forName");
    return budget ? ph_format(&arena, "%.*s", (int)strcspn(budget + strlen(key), "\""), budget + strlen(key))
                  : "";
}

static void merged_paths_are_noted_where_they_cost(void **state)
{
    static const char *const methods[] = {"Merges.tested", "Merges.indexed", "Merges.inCallee",
                                          "Merges.inField", "Merges.throughWrapper"};
    for (size_t i = 0; i < PH_COUNT(methods); i++) {
        assert_string_equal(budget_of("values.paths=64", methods[i]), "");
        assert_string_equal(budget_of("values.paths=1", methods[i]), "paths");
    }
    assert_string_equal(budget_of("values.laps=16", "Merges.looped"), "");
    assert_string_equal(budget_of("values.laps=1", "Merges.looped"), "laps");
    assert_string_equal(budget_of("values.steps=2000", "Merges.looped"), "steps");
    assert_string_equal(budget_of("values.paths=1", "Merges.before"), "");
    assert_string_equal(budget_of("values.paths=1", "Merges.unknownAnyway"), "");
}

static const char *without_explanations(const char *report)
{
    ph_text kept = {&arena};
    for (size_t length; *report; report += length) {
        length = strcspn(report, "\n") + 1;
        if (strncmp(report, "    ", 4) != 0 || strncmp(report, "    ->", 6) == 0)
            ph_put_bytes(&kept, report, length);
    }
    return ph_text_chars(&kept);
}

/* Under a small budget many answers are within a few steps of changing. */
static void explaining_changes_no_answer(void **state)
{
    static const char *const budgets[] = {"values.steps=1000000", "values.steps=20000", "values.steps=1500"};
    for (size_t i = 0; i < PH_COUNT(budgets); i++) {
        const char *plain = output_of(run_phial(&arena, "reflect", "--set", budgets[i], "jrt:java.base"));
        const char *explained =
            output_of(run_phial(&arena, "reflect", "--explain", "--set", budgets[i], "jrt:java.base"));
        assert_contains(explained, "\n      when ");
        assert_true(strcmp(plain, without_explanations(explained)) == 0);
    }
}

static const char *race(const char *method)
{
    return output_of(run_phial(&arena, "reflect", "-m", ph_format(&arena, "Races$%s", method),
                               (FIXTURE_CLASSES("races"))));
}

static void a_race_or_a_finalizer_may_see_the_default(void **state)
{
    static const char *const safe[] = {"SafeFinal.load", "SafeWithoutSubclass.load", "SafeLocal.load",
                                       "SafeThroughVolatile.load"};
    static const char *const unsafe[] = {"Plain.load", "ThroughPlainField.load", "FinalThatLeaks.load",
                                         "FinalAfterCall.load"};
    for (size_t i = 0; i < PH_COUNT(safe); i++)
        assert_contains(race(safe[i]), " resolved: \"A\"\n");
    for (size_t i = 0; i < PH_COUNT(unsafe); i++)
        assert_contains(race(unsafe[i]), " resolved: \"A\", or null in a half-made object\n");
    assert_contains(race("AlsoStoresNull.load"), " resolved: \"A\" | null\n");
    assert_contains(race("OrLiteralNull.load"), " resolved: \"A\" | null");
    assert_contains(race("Table.first"), "whose contents a data race may hide");
}

static void a_plug_in_replaces_the_policy(void **state)
{
    const char *policy = SOURCE_DIR "/tests/fixtures/policy/null_policy.c";
    command_result result =
        run_program(&arena, "env", ("XDG_CACHE_HOME=" BINARY_DIR "/tests/cache"), (PHIAL_COMMAND), "reflect",
                    "--policy", policy, "-m", "App.pairs", (APP));
    assert_contains(output_of(result), CROSSED);
    assert_int_equal(run_phial(&arena, "reflect", "--policy", "any", (APP)).status, 2);
}

static void reasons_say_where_knowledge_was_lost(void **state)
{
    const char *text = phial("reflect");
    assert_contains(
        text, "App.java:6: Class.forName(String) unresolved (name: parameter name of a public method)\n");
    assert_contains(
        text, "(name: parameter number of a package-private method; it is \"app.Plugin\" + ? + \"Impl\")");
    assert_contains(text, "(parameter types: array escapes to a call at line 35)");
    assert_contains(text, "resolved: no.Such.class, \"run\", {}\n    -> unknown:no.Such\n");
    assert_contains(text, "App.java:41: Class.forName(String) unreachable\n");
}

static void explanations_give_conditions_and_lines(void **state)
{
    assert_contains(phial("reflect", "--explain", "-m", "App.pairs"),
                    "    java.lang.Character.class, \"isDigit\", {int.class}\n"
                    "      when text != 0 (line 24)\n"
                    "      through App.java:25, App.java:26, App.java:28\n"
                    "    warning: Native Image does not fold this call, and may need metadata for it\n");
    assert_contains(phial("reflect", "--explain", "--format", "jsonl", "-m", "App.pairs"),
                    "\"when\":[\"text == 0 (line 24)\"],\"through\":[\"App.java:22\",");
}

static void a_wrapper_is_reported_at_its_callers(void **state)
{
    const char *records = phial("reflect", "--format", "jsonl", "-m", "App.main");
    assert_contains(records, "\"via\":[\"App.loadFromUtil(Ljava/lang/String;)Ljava/lang/"
                             "Object;\",\"App.load(Ljava/lang/String;)Ljava/lang/Object;\"],"
                             "\"status\":\"resolved\",\"values\":[[\"java.util.Map\"],[\"java.util.Set\"]]");
    assert_contains(records, "\"targets\":[\"java.lang.Integer.parseInt(Ljava/lang/String;I)I\"]");
    assert_contains(records, "\"status\":\"partial\",\"values\":[[\"[I\"]]");
    assert_lacks(phial("reflect", "--level", "path", "--format", "jsonl"), "\"via\"");
}

static void methods_far_from_reflection_need_no_survey(void **state)
{
    assert_lacks(run_phial(&arena, "reflect", "--time", "-m", "App.correlated", (APP)).err,
                 "reflection_survey");
    command_result through_wrapper = run_phial(&arena, "reflect", "--time", "-m", "App.loadFromUtil", (APP));
    assert_contains(through_wrapper.err, "reflection_survey");
    assert_contains(through_wrapper.out, " via App.load ");
}

static void a_main_class_closes_the_world(void **state)
{
    assert_int_equal(run_phial(&arena, "reflect", "--main", "Nope", (APP)).status, 2);
    assert_contains(phial("reflect", "--main", "App"),
                    "App.java:6: Class.forName(String) resolved: \"java.util.Map\" | \"java.util.Set\"\n");
}

static void the_jdk_may_call_by_name_in_a_closed_world(void **state)
{
    assert_contains(output_of(run_phial(&arena, "reflect", "--main", "Bean", (FIXTURE_CLASSES("beans")))),
                    "Bean.java:2: Class.forName(String) unresolved");
}

static void the_comparison_shows_gains_and_counts(void **state)
{
    const char *text = phial("reflect", "--compare");
    assert_contains(text, "path gains App.java:41: Class.forName(String) unreachable\n");
    assert_contains(text, "\nlevel     resolved  partial");
    assert_contains(phial("reflect", "--compare", "--format", "jsonl"),
                    "{\"level\":\"flow\",\"resolved\":5,\"partial\":0,\"unresolved\":5,\"unreachable\":0,"
                    "\"core_resolved\":4,\"gained\":3,");
}

static void values_can_be_shown_and_folded(void **state)
{
    assert_contains(phial("run", "--pass", "values", "-m", "App.correlated"), "(sign): -1 | 1\n");
    const char *folded = phial("ir", "--derive", "fold", "-m", "App.correlated");
    assert_null(strstr(strstr(folded, "  if ") + 1, "  if "));
    assert_lacks(folded, "imul");
    assert_lacks(phial("ir", "--derive", "fold", "-m", "App.never"), "forName");
}

/* ---- On the JDK ---- */

static void compare_levels(ph_context *cx, const ph_ir *ir)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    for (uint32_t i = 1; i < levels.count; i++) {
        const ph_reflective_call *lower =
            ((const ph_reflective_calls *)ph_need(cx, levels.items[i - 1].pass))->items;
        ph_each(call, (const ph_reflective_calls *)ph_need(cx, levels.items[i].pass)) {
            if (call->via.count)
                continue;
            if (call->bci != lower->bci ||
                (!lower->reason.cause && (call->reason.cause || call->values.count > lower->values.count)))
                ph_report(cx, 0, "%s is worse", levels.items[i].name);
            *(size_t *)ph_user(cx) += lower->reason.cause && !call->reason.cause;
            lower++;
        }
    }
}

static void no_level_loses_what_the_one_below_has(void **state)
{
    fixture *f = fixture_open("jrt:java.base");
    const ph_pass *pass = &(ph_pass){"compare", .wants_class = ph_class_may_reflect,
                                     .wants_method = ph_method_may_reflect, .run = compare_levels};
    size_t gains = 0;
    ph_run_result result = ph_run(f->program, &(ph_run_options){&pass, 1, .threads = 1, .user = &gains});
    assert_int_equal(result.failed + result.findings, 0);
    assert_true(gains > 10);
    fixture_close(f);
}

static void threads_do_not_change_the_output(void **state)
{
    const char *one =
        output_of(run_phial(&arena, "reflect", "-j", "1", "--explain", "jrt:java.naming", "jrt:java.xml"));
    assert_contains(one, " via ");
    assert_true(strcmp(one, output_of(run_phial(&arena, "reflect", "-j", "7", "--explain", "jrt:java.naming",
                                                "jrt:java.xml"))) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_that_occur_together_stay_together),
        cmocka_unit_test(a_budget_that_runs_out_says_so),
        cmocka_unit_test(merged_paths_are_noted_where_they_cost),
        cmocka_unit_test(explaining_changes_no_answer),
        cmocka_unit_test(a_race_or_a_finalizer_may_see_the_default),
        cmocka_unit_test(a_plug_in_replaces_the_policy),
        cmocka_unit_test(reasons_say_where_knowledge_was_lost),
        cmocka_unit_test(explanations_give_conditions_and_lines),
        cmocka_unit_test(a_wrapper_is_reported_at_its_callers),
        cmocka_unit_test(methods_far_from_reflection_need_no_survey),
        cmocka_unit_test(a_main_class_closes_the_world),
        cmocka_unit_test(the_jdk_may_call_by_name_in_a_closed_world),
        cmocka_unit_test(the_comparison_shows_gains_and_counts),
        cmocka_unit_test(values_can_be_shown_and_folded),
        cmocka_unit_test(no_level_loses_what_the_one_below_has),
        cmocka_unit_test(threads_do_not_change_the_output),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
