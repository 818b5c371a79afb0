#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/call_graph.h>
#include <phial/runner.h>

#define phial(...) run_phial(&f->arena, "callgraph", __VA_ARGS__, jar)

static fixture *f;
static const char *jar;
static const char *reachable[PH_POINTS_TO + 1];

static void write_text(const char *name, const char *text)
{
    write_file(&f->arena, ph_format(&f->arena, "%s/%s", f->folder, name),
               (ph_bytes){(const uint8_t *)text, strlen(text)});
}

static int analyse(void **state)
{
    jar = ph_format(&f->arena, "%s/features.jar", f->folder);
    write_text("META-INF/services/Features$Service", "# providers\r\nFeatures$Listed \r\n");
    if (run_program(&f->arena, "jar", "cfe", jar, "Features", "-C", f->input, ".", "-C", f->folder,
                    "META-INF")
            .status)
        return 1;
    for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++)
        reachable[algorithm] =
            phial("--methods", "--algorithm", ph_algorithm_names[algorithm], "-m", "Features*").out;
    return 0;
}

/* Later JDKs have dropped this log. */
static void every_method_that_the_jvm_runs_is_reachable(void **state)
{
    command_result log =
        run_program(&f->arena, "java", "-Xint", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogTouchedMethods",
                    "-XX:+PrintTouchedMethodsAtExit", "-jar", jar, "java.lang.String");
    if (strstr(log.err, "Unrecognized VM option"))
        skip();
    assert_int_equal(log.status, 0);
    int checked = 0;
    for (const char *line = log.out; (line = strstr(line, "\nFeatures")); line++) {
        const char *colon = strchr(line, ':');
        const char *method = ph_format(&f->arena, "%.*s%.*s", (int)(colon - line - 1), line + 1,
                                       (int)strcspn(colon + 1, "\n") + 1, colon + 1);
        for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO && !strstr(method, "$$Lambda"); algorithm++)
            assert_contains(reachable[algorithm], method);
        checked++;
    }
    assert_true(checked > 60);
}

static void each_algorithm_rules_out_more(void **state)
{
    static const struct {
        const char *method;
        int reached_by; /* this many of the algorithms */
    } cases[] = {
        {".neverCalled", 0}, {".neverInLambda", 0},   {".neverMade", 1},       {".neverListed", 1},
        {".neverFlows", 2},  {".neverBehindFlag", 2}, {".neverBehindNull", 2}, {"Mortal.finalize", 3},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++)
            check_contains(reachable[algorithm], cases[i].method, algorithm < cases[i].reached_by, __FILE__,
                           __LINE__);
    assert_contains(phial("--methods", "--set", "callgraph.predicates=false", "-m", "Features*").out,
                    ".neverBehindFlag");
}

static void unseen_targets_are_listed(void **state)
{
    const char *records = phial("--format", "jsonl", "--algorithm", "rta", "-m", "Features.reflection", "-m",
                                "Features.dynamic")
                              .out;
    assert_contains(records, "\"callee\":\"Features$Reflected.ranReflectively()V\",\"kind\":\"reflection\"}");
    assert_contains(records, "\"callee\":\"Features$Referenced.ranByReference()V\",\"kind\":\"interface\"}");
    assert_contains(records, "\"reason\":\"unresolved reflection: ");
    assert_contains(records, "\"reason\":\"the target of a method handle is not followed\"");
}

static void a_chain_says_why(void **state)
{
    assert_string_equal(phial("--why", "Features$Defaults.ranPrivate").out,
                        "Features.main([Ljava/lang/String;)V: it is the program's entry point\n"
                        "  line 128: static Features.flows()V\n"
                        "  line 72: virtual Features$Defaults.ranDefault()V\n"
                        "  line 31: interface Features$Defaults.ranPrivate()V\n");
    assert_string_equal(phial("--why", "Features.neverCalled").out,
                        "Features.neverCalled()V is not reachable\n");
    assert_contains(phial("--dot", "-m", "Features$Box.copy").out, "java.lang.Object.clone()");
    assert_int_equal(phial("--main", "Features$Box").status, 2);
}

static void reflect_covers_only_what_main_reaches(void **state)
{
    fixture *own =
        fixture_assemble("public static method main ([Ljava/lang/String;)V \"a.Used\" invokestatic "
                         "Class.forName (Ljava/lang/String;)Ljava/lang/Class; return\n"
                         "static method dead ()V \"a.Dead\" invokestatic Class.forName "
                         "(Ljava/lang/String;)Ljava/lang/Class; return");
    const char *calls = run_phial(&f->arena, "reflect", "--main", "Test", own->input).out;
    assert_contains(calls, "a.Used");
    assert_lacks(calls, "a.Dead");
    fixture_close(own);
}

static void a_library_starts_at_its_api_and_missing_classes_call_back(void **state)
{
    fixture *own = fixture_assemble(
        "public class Api  public method <init> ()V return  private method hidden ()V return\n"
        "  public method hook ()V return  public method go ()V aload 0 invokevirtual hook ()V new Plugin pop "
        "return\n"
        "class Plugin extends a/Framework  method callback ()V invokestatic a/Framework.log ()V return");
    const char *text = run_phial(&f->arena, "callgraph", "-m", "Api.*", "-m", "Plugin.*", own->input).out;
    assert_contains(text, "virtual ? a client of the library may override it");
    assert_contains(text, "Plugin.callback()V\n  static ? the class a.Framework is missing");
    assert_lacks(text, "hidden");
    fixture_close(own);
}

static void ask(ph_context *cx)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    const ph_method *flows = fixture_method(f, "Features.flows");
    ph_points_to_set set = ph_points_to(
        graph, flows, find_value(fixture_ir(f, "Features.flows", 0), PH_GETFIELD, 0), ph_arena_of(cx));
    ph_each(object, &set.objects)
        ph_put_format(ph_user(cx), "%s in %s; ", (*object)->type->name, (*object)->method->name);
    ph_calls callers = ph_callers(graph, fixture_method(f, "Features$Drawn.draw"), ph_arena_of(cx));
    ph_each(call, &callers)
        ph_put_format(ph_user(cx), "%s calls %u", (*call)->caller->name,
                      ph_callees(graph, *call, ph_arena_of(cx)).count);
}

static void passes_can_ask_for_callers_and_objects(void **state)
{
    ph_text answers = {&f->arena};
    const ph_pass *pass = &(ph_pass){"ask", .run_program = ask};
    ph_run(f->program, &(ph_run_options){&pass, 1, .main_class = "Features", .user = &answers});
    assert_string_equal(ph_text_chars(&answers), "Features$Drawn in flows; flows calls 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_that_the_jvm_runs_is_reachable),
        cmocka_unit_test(each_algorithm_rules_out_more),
        cmocka_unit_test(unseen_targets_are_listed),
        cmocka_unit_test(a_chain_says_why),
        cmocka_unit_test(reflect_covers_only_what_main_reaches),
        cmocka_unit_test(a_library_starts_at_its_api_and_missing_classes_call_back),
        cmocka_unit_test(passes_can_ask_for_callers_and_objects),
    };
    f = fixture_java("callgraph");
    int failed = cmocka_run_group_tests(tests, analyse, NULL);
    fixture_close(f);
    return failed;
}
