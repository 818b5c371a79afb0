/* Where call graphs start. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/touched.h"

#include <phial/call_graph.h>

#define MAIN "method main ([Ljava/lang/String;)V return "
#define BARE_MAIN "method main ()V return "
#define CONSTRUCTOR "method <init> ()V return "

static fixture *f;

/* The choices are those of JDK 25's launcher. */
static void main_is_chosen_as_the_launcher_does(void **state)
{
    static const char *const cases[][2] = {
        {"class A " CONSTRUCTOR BARE_MAIN, "A.main()V"},
        {"class A " CONSTRUCTOR "public static " BARE_MAIN MAIN, "A.main([Ljava/lang/String;)V"},
        {"class A private static " MAIN "static " BARE_MAIN, "A.main()V"},
        {"class A extends B static " BARE_MAIN "class B static " MAIN, "B.main([Ljava/lang/String;)V"},
        {"class A implements I " CONSTRUCTOR BARE_MAIN "interface I public " MAIN,
         "I.main([Ljava/lang/String;)V"},
        {"class A implements I implements J " CONSTRUCTOR "interface I public " BARE_MAIN
         "interface J implements I public " BARE_MAIN,
         "J.main()V"},
        {"interface A public static " MAIN, "A.main([Ljava/lang/String;)V"},
        {"class A private static " MAIN, "has no main method"},
        {"class A static method main ()I 0 ireturn", "has no main method"},
        {"class A implements I " CONSTRUCTOR "interface I public static " MAIN, "has no main method"},
        {"class A private " CONSTRUCTOR BARE_MAIN, "has no constructor"},
        {"abstract class A " CONSTRUCTOR BARE_MAIN, "is abstract"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        fixture *own = fixture_assemble(cases[i][0]);
        ph_error error;
        const ph_method *method = ph_main_method(own->program, "A", &error);
        assert_contains(method ? ph_method_name(&own->arena, method) : error.cause, cases[i][1]);
        fixture_close(own);
    }
}

static void without_a_main_class_each_main_counts(void **state)
{
    fixture *own = fixture_assemble("class A " CONSTRUCTOR BARE_MAIN "class B private static " MAIN);
    command_result result = run_phial(&f->arena, "callgraph", "--methods", own->input);
    assert_contains(result.out, "A.<init>()V\nA.main()V\n");
    assert_lacks(result.out, "B.main");
    assert_contains(result.err, "phial: entry points: the public API of the inputs");
    fixture_close(own);
}

static const char *jar_of(const char *name, const char *main_class, const char *source)
{
    fixture *own = fixture_assemble(source);
    const char *jar = ph_format(&f->arena, "%s/%s.jar", f->folder, name);
    assert_int_equal(main_class
                         ? run_program(&f->arena, "jar", "cfe", jar, main_class, "-C", own->input, ".").status
                         : run_program(&f->arena, "jar", "cf", jar, "-C", own->input, ".").status,
                     0);
    fixture_close(own);
    return jar;
}

static void only_the_manifest_of_the_application_counts(void **state)
{
    const char *library = jar_of("library", NULL, "public class a/Api public static method go ()V return");
    const char *tool = jar_of("tool", "Tool", "class Tool public static " MAIN);
    const char *app =
        jar_of("app", "App",
               "class App public static method main ([Ljava/lang/String;)V invokestatic a/Api.go ()V return");
    assert_contains(run_phial(&f->arena, "callgraph", "--summary", library, tool).err,
                    "entry points: the public API");
    assert_string_equal(
        run_phial(&f->arena, "callgraph", "--summary", library, app).err,
        ph_format(&f->arena, "phial: entry points: App.main([Ljava/lang/String;)V, from the manifest of %s\n",
                  app));
    const char *methods = run_phial(&f->arena, "callgraph", "--methods", tool, app, library).out;
    assert_contains(methods, "Tool.main");
    assert_contains(methods, "App.main");
}

static void an_instance_method_gets_a_receiver(void **state)
{
    fixture *own =
        fixture_assemble("abstract class Base " CONSTRUCTOR "field task LTask; abstract method check ()V\n"
                         "  method test ()V aload 0 invokevirtual check ()V\n"
                         "  aload 0 getfield Base.task LTask; invokevirtual Task.run ()V return\n"
                         "class Derived extends Base method <init> (I)V return  method check ()V return  "
                         "method never ()V return\n"
                         "class Task method run ()V return");
    for (int algorithm = PH_RTA; algorithm <= PH_POINTS_TO; algorithm++) {
        command_result result =
            run_phial(&f->arena, "callgraph", "--methods", "--algorithm", ph_algorithm_names[algorithm],
                      "--set", "callgraph.entries=Base.test", own->input);
        assert_contains(result.out, "Derived.<init>(I)V\nDerived.check()V\n");
        assert_contains(result.out, "\nTask.run()V");
        assert_lacks(result.out, "Derived.never");
        assert_contains(result.err, "; 1 method from callgraph.entries");
    }
    fixture_close(own);
}

static void a_container_calls_and_fills_what_annotations_mark(void **state)
{
    touched_methods ran = methods_run_by(&f->arena, "Managed", "-cp", f->input, "Managed");
    assert_true(ran.count > 10);
    const char *classes = ph_format(&f->arena, "%s/classes", f->folder);
    assert_int_equal(run_program(&f->arena, "cp", "-r", f->input, classes).status, 0);
    assert_int_equal(remove(ph_format(&f->arena, "%s/Container.class", classes)), 0);
    for (int algorithm = PH_RTA; algorithm <= PH_POINTS_TO; algorithm++) {
        const char *name = ph_algorithm_names[algorithm];
        const char *graphs[] = {
            run_phial(&f->arena, "callgraph", "--algorithm", name, "-m", "Managed*", classes).out,
            run_phial(&f->arena, "callgraph", "--algorithm", name, "-m", "Managed*", "--main", "Managed",
                      classes)
                .out};
        for (size_t i = 0; i < PH_COUNT(graphs); i++) {
            ph_each(method, &ran)
                assert_contains(graphs[i], *method);
            assert_contains(graphs[i], "interface ? a container may supply the receiver");
            assert_lacks(graphs[i], ".never");
        }
    }
    command_result closed = run_phial(&f->arena, "callgraph", "--methods", "--main", "Idle", classes);
    assert_lacks(closed.out, "\nManaged");
    assert_string_equal(closed.err, "phial: entry points: Idle.main([Ljava/lang/String;)V\n");
}

static void a_container_makes_what_the_resources_of_an_input_name(void **state)
{
    fixture *own = fixture_assemble("class Page " CONSTRUCTOR "public method get ()V return\n"
                                    "class Other " CONSTRUCTOR "public method get ()V return");
    const char *text = "<servlet-class>Page</servlet-class>";
    write_file(&f->arena, ph_format(&f->arena, "%s/WEB-INF/web.xml", own->input),
               (ph_bytes){(const uint8_t *)text, strlen(text)});
    const char *methods = run_phial(&f->arena, "callgraph", "--methods", own->input).out;
    assert_contains(methods, "Page.<init>()V\nPage.get()V\n");
    assert_lacks(methods, "Other.get");
    fixture_close(own);
}

/* A client may write `class Own extends Base implements Task {}`. */
static void a_client_may_inherit_a_method_into_an_interface(void **state)
{
    fixture *own = fixture_assemble(
        "public interface Task public abstract method run ()V\n"
        "public class Base public " CONSTRUCTOR "public method run ()V return\n"
        "public final class Closed public " CONSTRUCTOR "public method run ()V return\n"
        "public class Api public static method go (LTask;)V aload 0 invokeinterface Task.run ()V return");
    for (int algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++) {
        const char *calls = run_phial(&f->arena, "callgraph", "--algorithm", ph_algorithm_names[algorithm],
                                      "-m", "Api.go", own->input)
                                .out;
        assert_contains(calls, "interface Base.run()V");
        assert_lacks(calls, "Closed.run");
    }
    fixture_close(own);
}

static void an_api_includes_what_it_inherits_from_a_library(void **state)
{
    const char *library = FIXTURE_CLASSES("callgraph_libraries");
    fixture *own = fixture_assemble("public class Api extends lib/Library$Job");
    assert_contains(
        run_phial(&f->arena, "callgraph", "--why", "lib.Library$Job.run", own->input, "-cp", library).out,
        "lib.Library$Job.run()V: it is part of the public API");
    fixture_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(main_is_chosen_as_the_launcher_does),
        cmocka_unit_test(without_a_main_class_each_main_counts),
        cmocka_unit_test(only_the_manifest_of_the_application_counts),
        cmocka_unit_test(an_instance_method_gets_a_receiver),
        cmocka_unit_test(a_container_calls_and_fills_what_annotations_mark),
        cmocka_unit_test(a_container_makes_what_the_resources_of_an_input_name),
        cmocka_unit_test(a_client_may_inherit_a_method_into_an_interface),
        cmocka_unit_test(an_api_includes_what_it_inherits_from_a_library),
    };
    f = fixture_java("callgraph_entries");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
