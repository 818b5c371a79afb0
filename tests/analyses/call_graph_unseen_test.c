/* Call graphs against the JVM, where a program's calls have targets that no analysis resolves. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/touched.h"

#include <stdio.h>

static fixture *f;

static void the_graph_has_all_that_runs(void **state)
{
    const char *name = *state;
    touched_methods ran = methods_run_by(&f->arena, name, "-cp", f->input, name, name);
    assert_true(ran.count > 1);
    for (const char *const *algorithm = (const char *const[]){"rta", "points-to", NULL}; *algorithm;
         algorithm++) {
        const char *methods = run_phial(&f->arena, "callgraph", "--methods", "--algorithm", *algorithm,
                                        "--main", name, "-m", ph_format(&f->arena, "%s*", name), f->input)
                                  .out;
        ph_each(method, &ran)
            assert_contains(methods, *method);
        assert_lacks(methods, ".never");
    }
}

static void what_is_assumed_is_marked_and_can_be_left_out(void **state)
{
    const char *calls = run_phial(&f->arena, "callgraph", "--main", "ByCast", "-m", "ByCast*", f->input).out;
    assert_contains(calls, "assumed ByCast$Named.<init>()V");
    assert_contains(calls, "reflection ? unresolved reflection");
    calls = run_phial(&f->arena, "callgraph", "--main", "ByCast", "-m", "ByCast*", "--set",
                      "callgraph.assume=false", f->input)
                .out;
    assert_lacks(calls, "ByCast$Named");
    assert_contains(calls, "reflection ? unresolved reflection");
}

static void a_missing_class_may_return_objects_and_fill_them(void **state)
{
    fixture *own =
        fixture_assemble("class Test  public static method main ([Ljava/lang/String;)V\n"
                         "  invokestatic a/Injector.get ()LTask; invokevirtual Task.run ()V\n"
                         "  new Options dup invokestatic a/Injector.fill (Ljava/lang/Object;)V getfield "
                         "Options.verbose Z ifeq end\n"
                         "  invokestatic Test.trace ()V end: return  static method trace ()V return\n"
                         "class Task  method <init> ()V return  method run ()V return\n"
                         "class Options  field verbose Z\n"
                         "class Unrelated  method <init> ()V return");
    const char *methods = run_phial(&f->arena, "callgraph", "--methods", "--main", "Test", own->input).out;
    assert_contains(methods, "\nTask.run()V");
    assert_contains(methods, "\nTest.trace()V");
    assert_lacks(methods, "\nUnrelated");
    fixture_close(own);
}

static void missing_and_native_code_call_back(void **state)
{
    fixture *own = fixture_assemble(
        "class Test  public static method main ([Ljava/lang/String;)V\n"
        "  new Sum invokestatic Test.register (LFunction;)V\n"
        "  new Listener invokestatic a/Bus.add (LListener;)V return\n"
        "  static native method register (LFunction;)V  private static method fail ()V return\n"
        "abstract class Function  abstract method apply ()V\n"
        "class Sum extends Function  method apply ()V return\n"
        "class Listener  public method hear ()V return  private method never ()V return");
    const char *methods = run_phial(&f->arena, "callgraph", "--methods", "--main", "Test", own->input).out;
    assert_contains(methods, "\nSum.apply()V");
    assert_contains(methods, "\nTest.fail()V");
    assert_contains(methods, "Listener.hear()V");
    assert_lacks(methods, "Listener.never");
    fixture_close(own);
}

static void a_library_counts_only_below_a_type_that_says_something(void **state)
{
    fixture *library = fixture_assemble("class Wanted implements a/Plugin  method <init> ()V return\n"
                                        "class Idle  method <init> ()V return");
    /* A library's class must lie where its name says. */
    static const char *const names[] = {"Wanted", "Idle"};
    for (size_t i = 0; i < PH_COUNT(names); i++)
        assert_int_equal(rename(ph_format(&f->arena, "%s/%zu.class", library->input, i),
                                ph_format(&f->arena, "%s/%s.class", library->input, names[i])),
                         0);
    fixture *own = fixture_assemble(
        "interface a/Plugin\n"
        "class Own  method <init> ()V return\n"
        "class Test  public static method main ([Ljava/lang/String;)V\n"
        "  aload 0 0 aaload invokestatic Class.forName (Ljava/lang/String;)Ljava/lang/Class; dup\n"
        "  invokevirtual Class.newInstance ()Ljava/lang/Object; checkcast a/Plugin pop\n"
        "  invokevirtual Class.newInstance ()Ljava/lang/Object; pop return");
    const char *methods =
        run_phial(&f->arena, "callgraph", "--methods", "--main", "Test", own->input, "-cp", library->input)
            .out;
    assert_contains(methods, "Own.<init>");
    assert_contains(methods, "\nWanted.<init>");
    assert_lacks(methods, "\nIdle.<init>");
    fixture_close(own);
    fixture_close(library);
}

static void each_assumed_call_has_the_initializers(void **state)
{
#define MAKE_PLUGIN                                                                                          \
    " aload 0 0 aaload invokestatic Class.forName (Ljava/lang/String;)Ljava/lang/Class;"                     \
    " invokevirtual Class.newInstance ()Ljava/lang/Object; checkcast Plugin pop"
    fixture *own = fixture_assemble(
        "interface Plugin\n"
        "class Own implements Plugin  static method <clinit> ()V return  method <init> ()V return\n"
        "class Test  public static method main ([Ljava/lang/String;)V" MAKE_PLUGIN
        "  aload 0 invokestatic Test.again ([Ljava/lang/String;)V return\n"
        "  public static method again ([Ljava/lang/String;)V" MAKE_PLUGIN " return");
    for (const char *const *caller = (const char *const[]){"Test.main", "Test.again", NULL}; *caller;
         caller++)
        assert_contains(run_phial(&f->arena, "callgraph", "--main", "Test", "-m", *caller, own->input).out,
                        "assumed Own.<clinit>()V");
    fixture_close(own);
}

static void an_edge_is_listed_once(void **state)
{
    const char *text = "public class Twice { static class Base { static Object o = new Object(); }"
                       " static class A extends Base {} static class B extends Base {}"
                       " public static void main(String[] words) throws Exception {"
                       " Class.forName(words.length > 0 ? \"Twice$A\" : \"Twice$B\"); } }";
    const char *source = ph_format(&f->arena, "%s/Twice.java", f->folder);
    write_file(&f->arena, source, (ph_bytes){(const uint8_t *)text, strlen(text)});
    const char *calls = run_phial(&f->arena, "callgraph", "--main", "Twice", "-m", "Twice.main", source).out;
    assert_contains(calls, "Twice$Base.<clinit>");
    assert_null(strstr(strstr(calls, "Twice$Base.<clinit>") + 1, "Twice$Base.<clinit>"));
}

/* The library that is missing may have `interface Source extends Supplier`. */
static void a_missing_supertype_may_lead_to_any_other(void **state)
{
    fixture *own =
        fixture_assemble("interface Supplier  public abstract method get ()LTask;\n"
                         "class Own implements a/Source  public method get ()LTask; new Task areturn\n"
                         "class Task  method run ()V return\n"
                         "class Test  public static method main ([Ljava/lang/String;)V\n"
                         "  new Own invokestatic a/Registry.put (Ljava/lang/Object;)V\n"
                         "  invokestatic a/Registry.get ()Ljava/lang/Object; checkcast Supplier\n"
                         "  invokeinterface Supplier.get ()LTask; invokevirtual Task.run ()V return");
    for (const char *const *algorithm = (const char *const[]){"rta", "points-to", NULL}; *algorithm;
         algorithm++) {
        const char *calls = run_phial(&f->arena, "callgraph", "--algorithm", *algorithm, "--main", "Test",
                                      "-m", "Test.main", own->input)
                                .out;
        assert_contains(calls, "interface Own.get()LTask;");
        assert_contains(calls, "virtual Task.run()V");
    }
    fixture_close(own);
}

#define program(name)                                                                                        \
    {                                                                                                        \
        name, the_graph_has_all_that_runs, .initial_state = (void *)(name)                                   \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        program("ByCast"),
        program("WithoutCast"),
        program("ByReference"),
        program("Driver"),
        program("Setter"),
        program("Launcher"),
        program("Listing"),
        program("Introspected"),
        program("Injected"),
        program("Patched"),
        program("Poked"),
        program("Restored"),
        program("SavedLambda"),
        program("Proxied"),
        program("Spun"),
        program("Annotated"),
        program("Enumerated"),
        program("Localized"),
        program("Parsed"),
        program("OnlyPresent"),
        program("AnyStatic"),
        cmocka_unit_test(missing_and_native_code_call_back),
        program("Numbered"),
        cmocka_unit_test(an_edge_is_listed_once),
        cmocka_unit_test(each_assumed_call_has_the_initializers),
        cmocka_unit_test(a_missing_supertype_may_lead_to_any_other),
        cmocka_unit_test(what_is_assumed_is_marked_and_can_be_left_out),
        cmocka_unit_test(a_library_counts_only_below_a_type_that_says_something),
        cmocka_unit_test(a_missing_class_may_return_objects_and_fill_them),
    };
    f = fixture_java("callgraph_unseen");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
