#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/touched.h"

#include <phial/call_graph.h>
#include <phial/runner.h>
#include <stdatomic.h>
#include <stdlib.h>

#define phial(...) run_phial(&f->arena, "callgraph", __VA_ARGS__, jar)

/* They would make up for a feature that is not covered. */
#define NO_ASSUMPTIONS "--set", "callgraph.assume=false"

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
        reachable[algorithm] = phial("--methods", "--algorithm", ph_algorithm_names[algorithm], "-m",
                                     "Features*", NO_ASSUMPTIONS)
                                   .out;
    return 0;
}

static void every_method_that_the_jvm_runs_is_reachable(void **state)
{
    touched_methods ran = methods_run_by(&f->arena, "Features", "-jar", jar, "java.lang.String");
    ph_each(method, &ran)
        for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++)
            assert_contains(reachable[algorithm], *method);
    assert_true(ran.count > 50);
}

static void each_algorithm_rules_out_more(void **state)
{
    static const struct {
        const char *method;
        int reached_by; /* this many of the algorithms */
    } cases[] = {
        {".neverCalled", 0},     {".neverInLambda", 0},    {".neverMade", 1},       {".neverListed", 1},
        {".neverFlows", 2},      {".neverBehindFlag", 2},  {".neverBehindNull", 2}, {"Mortal.finalize", 3},
        {".neverBehindLong", 2}, {".neverInitialized", 0},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++)
            check_contains(reachable[algorithm], cases[i].method, algorithm < cases[i].reached_by, __FILE__,
                           __LINE__);
    assert_contains(phial("--methods", "--set", "callgraph.predicates=false", "-m", "Features*").out,
                    ".neverBehindFlag");
}

static void the_agent_of_a_manifest_is_an_entry_point(void **state)
{
    fixture *own =
        fixture_assemble("class Main  public static method main ([Ljava/lang/String;)V return\n"
                         "class Agent  public static method agentmain (Ljava/lang/String;)V return");
    write_text("agent.txt", "Main-Class: Main\nLauncher-Agent-Class: Agent\n");
    const char *app = ph_format(&f->arena, "%s/agent.jar", f->folder);
    assert_int_equal(run_program(&f->arena, "jar", "cfm", app,
                                 ph_format(&f->arena, "%s/agent.txt", f->folder), "-C", own->input, ".")
                         .status,
                     0);
    assert_contains(run_phial(&f->arena, "callgraph", "--why", "Agent.agentmain", app).out,
                    "it is the agent that the manifest names");
    fixture_close(own);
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

/* The JDK calls toString and run on all that escapes, so that these could be reachable by luck. */
static void the_runtime_and_the_bootstraps_have_edges_of_their_own(void **state)
{
    const char *calls =
        phial("-m", "Features*", "-m", "java.lang.Thread.start0", "-m", "java.io.ObjectStreamClass.invoke*",
              "-m", "java.security.AccessController.executePrivileged", NO_ASSUMPTIONS)
            .out;
    static const char *const edges[] = {
        "dynamic Features$Hashed.hashCode",    "runtime Features$Worker.run",
        "runtime Features$Mortal.finalize",    "runtime Features$Stored.writeObject",
        "runtime Features$Stored.readObject",  "runtime Features$Stored.readResolve",
        "interface Features$Handler.invoke",   "interface Features$Action.run",
        "reflection Features$Listed.<init>",   "reflection Features$Colour.values",
        "reflection Features.ranByHandle",     "initializer Features$Base.<clinit>",
        "initializer Features$Loaded.<clinit>"};
    for (size_t i = 0; i < PH_COUNT(edges); i++)
        assert_contains(calls, edges[i]);
    assert_contains(phial("--why", "java.lang.ApplicationShutdownHooks.runHooks").out,
                    "ApplicationShutdownHooks.runHooks()V\n");
    assert_contains(phial("--why", "java.lang.Shutdown.shutdown").out, "the JVM calls it");
    assert_contains(phial("--why", "java.lang.System.initPhase1").out, "the JVM calls it");
}

/* Newer versions of javac convert the operands of a concatenation themselves, and none loads a handle. */
static void concatenations_and_handle_constants_call(void **state)
{
    fixture *own =
        fixture_assemble("class Test  public static method main ([Ljava/lang/String;)V\n"
                         "  new Shown invokedynamic concat (LShown;)Ljava/lang/String; "
                         "java/lang/invoke/StringConcatFactory.makeConcat "
                         "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/"
                         "MethodType;)Ljava/lang/invoke/CallSite; { } pop\n"
                         "  handle invokestatic Test.target ()V pop return  static method target ()V return\n"
                         "class Shown  public method toString ()Ljava/lang/String; aconst_null areturn");
    const char *calls =
        run_phial(&f->arena, "callgraph", "--main", "Test", "-m", "Test.main", own->input).out;
    assert_contains(calls, "dynamic Shown.toString");
    assert_contains(calls, "handle Test.target");
    fixture_close(own);
}

static void a_chain_says_why(void **state)
{
    assert_string_equal(phial("--why", "Features$Defaults.ranPrivate").out,
                        "Features.main([Ljava/lang/String;)V: it is the program's entry point\n"
                        "  line 173: static Features.flows()V\n"
                        "  line 72: virtual Features$Defaults.ranDefault()V\n"
                        "  line 31: interface Features$Defaults.ranPrivate()V\n");
    assert_string_equal(phial("--why", "Features.neverCalled").out,
                        "Features.neverCalled()V is not reachable\n");
    assert_string_equal(phial("--why", "*.neverCalled", "--format", "jsonl").out,
                        "{\"method\":\"Features.neverCalled()V\",\"reachable\":false}\n");
    assert_contains(phial("--why", "Features$Defaults.ranPrivate", "--dot").out, "Features.flows()V");
    assert_contains(phial("--why", "Features.neverCalled", "--set", "callgraph.entries=F*.neverCalled,").out,
                    "it was named as an entry point");
    assert_int_equal(phial("--methods", "-m", "Features.main", "-m", "Features.neverCalled").status, 2);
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
        "class Plugin extends a/Framework  method callback ()V invokestatic a/Framework.log ()V return\n"
        "class Tool  public static method main ([Ljava/lang/String;)V return");
    const char *text =
        run_phial(&f->arena, "callgraph", "-m", "Api.*", "-m", "Plugin.*", "-m", "Tool.*", own->input).out;
    assert_contains(text, "virtual ? a client of the library may override it");
    assert_contains(text, "Plugin.callback()V\n  static ? the class a.Framework is missing");
    assert_contains(text, "Tool.main");
    assert_lacks(text, "hidden");
    fixture_close(own);
}

static void neither_threads_nor_evictions_change_the_graph(void **state)
{
    for (int algorithm = PH_RTA; algorithm <= PH_POINTS_TO; algorithm++) {
        const char *name = ph_algorithm_names[algorithm];
        const char *kept = phial("--algorithm", name, "-j1", "--set", "callgraph.ir-megabytes=4000").out;
        assert_contains(kept, "Features.main");
        assert_true(
            strcmp(kept, phial("--algorithm", name, "-j4", "--set", "callgraph.ir-megabytes=2").out) == 0);
    }
}

typedef struct meter {
    atomic_size_t in_use, peak;
} meter;

static void *allocate_metered(void *user, size_t size)
{
    meter *m = user;
    size_t in_use = atomic_fetch_add(&m->in_use, size) + size;
    if (in_use > m->peak)
        m->peak = in_use;
    return malloc(size);
}

static void release_metered(void *user, void *chunk, size_t size)
{
    ((meter *)user)->in_use -= size;
    free(chunk);
}

static void build(ph_context *cx)
{
    ph_need_call_graph(cx);
}

static size_t peak_with(const char *algorithm, const char *budget)
{
    meter m = {0};
    ph_setting settings[2];
    assert_true(ph_parse_setting(&ph_callgraph_pass, algorithm, &settings[0], NULL) &&
                ph_parse_setting(&ph_callgraph_pass, budget, &settings[1], NULL));
    ph_allocator allocator = {allocate_metered, release_metered, &m};
    ph_program *program = ph_program_open(&(ph_sources){&jar, 1, .allocator = &allocator});
    const ph_pass *pass = &(ph_pass){"build", .run_program = build};
    ph_run(program, &(ph_run_options){&pass, 1, .settings = settings, .setting_count = 2, .threads = 1});
    ph_program_close(program);
    return m.peak;
}

static void a_budget_for_ir_lowers_the_peak(void **state)
{
    enum { LEAST_SAVED = 40 << 20 };
    static const char *const algorithms[] = {"algorithm=rta", "algorithm=points-to"};
    for (size_t i = 0; i < PH_COUNT(algorithms); i++)
        assert_true(peak_with(algorithms[i], "ir-megabytes=2") + LEAST_SAVED <
                    peak_with(algorithms[i], "ir-megabytes=4000"));
}

static void only_what_the_application_misses_is_a_warning(void **state)
{
    assert_lacks(phial("--summary").err, "warning");
    assert_lacks(phial("--summary", "--algorithm", "rta").err, "warning");
    fixture *own = fixture_assemble("public static method main ([Ljava/lang/String;)V "
                                    "invokestatic apple/security/AppleProvider.go ()V return");
    assert_contains(run_phial(&f->arena, "callgraph", "--summary", "--main", "Test", own->input).err,
                    "warning: apple.security.AppleProvider is missing");
    fixture_close(own);
}

static void ask(ph_context *cx)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    const ph_method *flows = fixture_method(f, "Features.flows");
    ph_context *in_flows = ph_context_for(cx, flows, NULL);
    ph_points_to_set set = ph_points_to(graph, in_flows, find_value(ph_ir_of(in_flows), PH_GETFIELD, 0));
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
        cmocka_unit_test(the_agent_of_a_manifest_is_an_entry_point),
        cmocka_unit_test(unseen_targets_are_listed),
        cmocka_unit_test(the_runtime_and_the_bootstraps_have_edges_of_their_own),
        cmocka_unit_test(concatenations_and_handle_constants_call),
        cmocka_unit_test(a_chain_says_why),
        cmocka_unit_test(reflect_covers_only_what_main_reaches),
        cmocka_unit_test(a_library_starts_at_its_api_and_missing_classes_call_back),
        cmocka_unit_test(neither_threads_nor_evictions_change_the_graph),
        cmocka_unit_test(a_budget_for_ir_lowers_the_peak),
        cmocka_unit_test(only_what_the_application_misses_is_a_warning),
        cmocka_unit_test(passes_can_ask_for_callers_and_objects),
    };
    f = fixture_java("callgraph");
    int failed = cmocka_run_group_tests(tests, analyse, NULL);
    fixture_close(f);
    return failed;
}
