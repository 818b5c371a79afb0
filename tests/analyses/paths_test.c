/* The path engine with a client's state, the pass `resources`, and the tools that compare and draw paths. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/paths.h>

#define PATHS FIXTURE_CLASSES("paths")
#define RESOURCES FIXTURE_CLASSES("resources")

static ph_arena arena;

static int free_arena(void **state)
{
    ph_arena_free(&arena);
    return 0;
}

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s%s", result.out, result.err);
    return result.out;
}

#define phial(...) output_of(run_phial(&arena, __VA_ARGS__))

/* ---- A client that counts the open doors. Its state is one more than the most that can be open. ---- */

enum { MANY = 4 };

static bool calls(const ph_ir *ir, ph_value v, const char *name)
{
    return ph_callee(ir, v) && strcmp(ph_callee(ir, v)->name, name) == 0;
}

static ph_fact count(ph_path_solver *s, ph_fact state, ph_value v)
{
    if (calls(s->ir, v, "use")) {
        ph_text text = {s->arena};
        ph_put_possible(&text, ph_value_on_path(s, ph_arg(s->ir, v, 0)));
        ph_find_on_path(s, v, NULL, "%s with %d open", ph_text_chars(&text), (int)state - 1);
    }
    if (!calls(s->ir, v, "open"))
        return calls(s->ir, v, "close") && state > 1 ? state - 1 : state;
    ph_note_on_path(s, v, "opened");
    return PH_MIN(state + 1, MANY);
}

static void at_exit(ph_path_solver *s, ph_fact state, ph_value v)
{
    if (state > 1 && ph_op(s->ir, v) == PH_RETURN)
        ph_find_on_path(s, v, NULL, "left open");
}

static ph_fact most(const ph_path_solver *s, ph_fact a, ph_fact b)
{
    return PH_MAX(a, b);
}

static bool is_use(const ph_path_solver *s, ph_value v)
{
    return calls(s->ir, v, "use");
}

static bool never(const ph_path_solver *s, ph_fact a, ph_fact b)
{
    return false;
}

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_findings found = ph_solve_paths(cx, ph_user(cx));
    ph_report_findings(cx, &found);
}

static bool append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

static const ph_path_problem doors = {
    .transfer = count, .at_exit = at_exit, .join = most, .asks_for_operands = is_use};

static const char *findings_in(const char *method, const ph_path_problem *problem, const char *assignment)
{
    fixture *f = fixture_java("paths");
    const ph_pass *pass = &(ph_pass){"doors", .run = run};
    ph_text out = {&arena};
    ph_setting setting;
    assert_true(ph_parse_setting(&ph_values_pass, assignment, &setting, NULL));
    ph_run_options options = {&pass,
                              1,
                              .settings = &setting,
                              .setting_count = 1,
                              .methods = {&method, 1},
                              .sink = {append, &out},
                              .user = (void *)problem};
    assert_int_equal(ph_run(f->program, &options).failed, 0);
    fixture_close(f);
    return ph_text_chars(&out);
}

static void correlated_branches_need_paths(void **state)
{
    static const char *const methods[] = {"Doors.sameTest", "Doors.flagInLoop"};
    for (size_t i = 0; i < PH_COUNT(methods); i++) {
        assert_string_equal(findings_in(methods[i], &doors, "policy=values"), "");
        assert_string_equal(findings_in(methods[i], &doors, "policy=tests"), "");
        assert_string_equal(findings_in(methods[i], &doors, "policy=all"), "");
        assert_contains(findings_in(methods[i], &doors, "policy=none"), "left open");
    }
}

static void the_merge_rule_is_the_clients(void **state)
{
    ph_path_problem merging = doors;
    merging.keeps_apart = never;
    assert_contains(findings_in("Doors.sameTest", &merging, "policy=values"), "left open");
}

static void a_witness_has_only_the_branches_that_matter(void **state)
{
    assert_string_equal(findings_in("Doors.otherTest", &doors, "policy=tests"),
                        "Doors.java:18: left open\n  Doors.java:16: c != 0\n  Doors.java:16: opened\n"
                        "  Doors.java:17: d == 0\n  Doors.java:18: left open\n");
}

static void loops_are_followed_until_the_states_settle(void **state)
{
    assert_contains(findings_in("Doors.twiceInLoop", &doors, "policy=tests"), "left open\n");
}

static void a_client_sees_the_values_of_its_path(void **state)
{
    const char *text = findings_in("Doors.operand", &doors, "policy=tests");
    assert_contains(text, ": 1 with 1 open\n");
    assert_contains(text, ": 2 with 0 open\n");
    assert_lacks(text, "1 | 2");
}

static void a_finding_says_if_a_budget_merged_its_path(void **state)
{
    assert_contains(findings_in("Doors.sameTest", &doors, "paths=1"),
                    "left open [values.paths ran out, so this path may not be feasible]");
}

/* ---- The command ---- */

static void resources_finds_what_its_fixture_wants(void **state)
{
    assert_contains(phial("test", "resources", (SOURCE_DIR "/tests/fixtures/resources/Resources.java")),
                    ", 0 wrong");
    /* No finding may depend on the pis. */
    const char *table =
        phial("run", "--pass", "resources", "--compare", "--policy", "tests", "--pi", "all", (RESOURCES));
    assert_contains(table, "\ntests         19 ");
}

static void a_comparison_lists_differences_and_costs(void **state)
{
    const char *text =
        phial("run", "--pass", "resources", "--compare", "-m", "Resources.sameTestTwice", (RESOURCES));
    assert_contains(text,
                    "\n  none    the FileInputStream is not closed before the method returns\n  values  -\n");
    assert_contains(text, "\nall            0         1 ");
    const char *records = phial("reflect", "--compare", "--policy", "none,tests", "--format", "jsonl", "-m",
                                "App.pairs", (FIXTURE_CLASSES("wrappers")));
    assert_contains(records, "{\"place\":{\"method\":\"App.pairs(");
    assert_contains(records, "{\"policy\":\"none\",\"results\":2,\"avoided\":0,\"resolved\":2,\"tuples\":6,");
    assert_contains(records,
                    "{\"policy\":\"tests\",\"results\":2,\"avoided\":0,\"resolved\":2,\"tuples\":4,");
    assert_int_equal(
        run_phial(&arena, "run", "--pass", "resources", "--policy", "none,all", (RESOURCES)).status, 2);
}

static void a_picture_says_why_paths_merge_or_stay_apart(void **state)
{
    const char *graph = phial("dot", "--graph", "paths", "--annotate", "resources", "-m",
                              "Resources.sameTestTwice", (RESOURCES));
    assert_contains(graph, "kept apart by its state\\lstate: open\\lc != 0");
    assert_contains(
        phial("dot", "--graph", "paths", "--set", "values.policy=none", "-m", "Doors.operand", (PATHS)),
        "merged by the policy none");
    assert_contains(phial("dot", "--graph", "paths", "--annotate", "resources", "-m", "Doors.log", (PATHS)),
                    "no path is followed here");
}

static void strings_are_known_in_part(void **state)
{
    static const char *const cases[][2] = {
        {"Patterns.between", "it is \"app.\" + ? + \".impl.\" + ? + \"Factory\")"},
        {"Patterns.loop", "it is \"app.\" + ? + \".Main\")"},
        {"Patterns.callee", "it is \"app.\" + ? + \"Test\")"},
        {"Patterns.calleeThatOverwrites", "(name: builder escapes to a call at line 29)"},
        {"Patterns.prepended", "it is \"app.\" + ? + \"Impl\")"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        assert_contains(phial("reflect", "-m", cases[i][0], (PATHS)), cases[i][1]);
}

static void a_main_class_closes_fields(void **state)
{
    const char *closed = phial("reflect", "--main", "Patterns$Closed", (PATHS));
    assert_contains(closed, "Class.forName(String) resolved: \"java.util.List\" | \"java.util.Map\"\n");
    assert_contains(closed,
                    "partial: \"java.util.Set\" (name: static field Patterns$Base.inherited that reflection");
    assert_contains(phial("reflect", "-m", "Patterns$Closed.main", (PATHS)),
                    "name that is neither private nor final");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(correlated_branches_need_paths),
        cmocka_unit_test(the_merge_rule_is_the_clients),
        cmocka_unit_test(a_witness_has_only_the_branches_that_matter),
        cmocka_unit_test(loops_are_followed_until_the_states_settle),
        cmocka_unit_test(a_client_sees_the_values_of_its_path),
        cmocka_unit_test(a_finding_says_if_a_budget_merged_its_path),
        cmocka_unit_test(resources_finds_what_its_fixture_wants),
        cmocka_unit_test(a_comparison_lists_differences_and_costs),
        cmocka_unit_test(a_picture_says_why_paths_merge_or_stay_apart),
        cmocka_unit_test(strings_are_known_in_part),
        cmocka_unit_test(a_main_class_closes_fields),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
