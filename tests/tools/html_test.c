#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <stdio.h>

#define in_folder(name) ph_format(&f->arena, "%s/" name, f->folder)

#define SOURCES (SOURCE_DIR "/tests/fixtures/html")

static fixture *f;

static fixture *awkward_classes(void)
{
    ph_text source = {&f->arena};
    ph_put(&source, "static method \"a\\\"'&amp;<img src=x>\" (I)I \"</script><img src=x "
                    "onerror=alert(1)><!--\" invokestatic f (Ljava/lang/String;)V\n"
                    "  iload 0 ifeq a iload 0 ireturn a: 0 ireturn\n"
                    "static method huge (I)V ");
    for (int i = 0; i < 700; i++)
        ph_put_format(&source, "iload 0 ifeq a%d nop a%d: ", i, i);
    ph_put(&source, "return");
    return fixture_assemble(ph_text_chars(&source));
}

/* Each method has 120 branches. It has a phi at its top that is used at its bottom, and calls the next. */
static fixture *large_class(void)
{
    ph_text source = {&f->arena};
    ph_put(&source, "class Large\n");
    for (int m = 0; m < 8; m++) {
        ph_put_format(&source, "static method m%d (I)I 1 istore 1 iload 0 ifeq top 2 istore 1 top: ", m);
        for (int i = 0; i < 120; i++)
            ph_put_format(&source, "iload 0 %d if_icmpeq a%d iload 0 invokestatic m%d (I)I pop a%d: ", i, i,
                          (m + 1) % 8, i);
        ph_put(&source, "iload 1 ireturn\n");
    }
    return fixture_assemble(ph_text_chars(&source));
}

/* Runs phial with one thread and with several, which must write the same page. */
#define write_page(name, ...)                                                                                \
    save_page(name, run_phial(&f->arena, __VA_ARGS__, "-j", "1"),                                            \
              run_phial(&f->arena, __VA_ARGS__, "-j", "4"))

static const char *save_page(const char *name, command_result alone, command_result together)
{
    assert_int_equal(alone.status, 0);
    assert_true(strcmp(alone.out, together.out) == 0);
    write_file(&f->arena, ph_format(&f->arena, "%s/%s.html", f->folder, name),
               (ph_bytes){(const uint8_t *)alone.out, strlen(alone.out)});
    return alone.out;
}

static const char *save_text(const char *name, const char *text)
{
    const char *path = ph_format(&f->arena, "%s/%s", f->folder, name);
    assert_int_equal(run_program(&f->arena, "install", "-D", "/dev/null", path).status, 0);
    write_file(&f->arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
    return path;
}

/* An unpacked war. Its App loads the collection of that name, and runs its first argument. */
static const char *application(const char *name, const char *collection)
{
    const char *source = save_text(
        ph_format(&f->arena, "%s/src/App.java", collection),
        ph_format(
            &f->arena,
            "public class App { // The application of a %s.\n"
            "  static Object find(String name) throws Exception { return Class.forName(name); }\n"
            "  static void run(String command) throws Exception { Runtime.getRuntime().exec(command); }\n"
            "  public static void main(String[] words) throws Exception {\n"
            "    find(\"java.util.%s\");\n"
            "    run(\"%s\".concat(words[0]));\n"
            "  }\n"
            "}\n",
            collection, collection, collection));
    const char *folder = ph_format(&f->arena, "%s/%s", f->folder, name);
    assert_int_equal(
        run_program(&f->arena, "javac", "-d", ph_format(&f->arena, "%s/WEB-INF/classes", folder), source)
            .status,
        0);
    return folder;
}

static void write_pages_of_namesakes(void)
{
    const char *blog = application("blog", "TreeMap");
    const char *shop = application("shop (2)", "TreeSet");
    assert_lacks(write_page("namesakes", "html", "--source-path", in_folder("TreeMap/src"), blog, shop),
                 "The application of");
    assert_contains(run_phial(&f->arena, "dot", "-m", "App.main", blog, shop).out,
                    ph_format(&f->arena, "label=\"App.main in %s\"", shop));
#ifndef PHIAL_SANITIZED
#define FROM_BOTH "--set", "callgraph.entries=App.main", blog, shop
    write_page("namesakes_taint", "taint", "--html", FROM_BOTH);
    const char *slice = run_phial(&f->arena, "slice", "--at", "App.java:3", FROM_BOTH).out;
    assert_contains(slice, "App.java:6: ");
    assert_contains(slice, ph_format(&f->arena, "App.java:6 in %s: ", shop));
#endif
}

static const char *write_leak(void)
{
    return save_text("Leak.java",
                     "class Leak {\n"
                     "  void read(String name) throws Exception {\n"
                     "    new java.io.FileInputStream(name);\n"
                     "  }\n"
                     "  Object find() throws Exception { return Class.forName(\"Absent\"); }\n"
                     "  static Object either(String a, String b, boolean c) throws Exception {\n"
                     "    if (c) return Class.forName(a);\n"
                     "    return Class.forName(b);\n"
                     "  }\n"
                     "  Object second() throws Exception { return either(null, \"Leak\", false); }\n"
                     "}\n");
}

static void write_pages(void)
{
    write_pages_of_namesakes();
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown.jar"), "-C", f->input, ".").status,
                     0);
    write_page("bare", "html", in_folder("shown.jar"));
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown-sources.jar"), "-C",
                                 (SOURCE_DIR "/tests/fixtures"), "html")
                         .status,
                     0);
    fixture *awkward = awkward_classes();
    write_page("shown", "html", in_folder("shown.jar"), awkward->input);
    fixture_close(awkward);
    fixture *large = large_class();
    assert_contains(write_page("large", "html", "-m", "Large.*", large->input), "application/zlib");
    fixture_close(large);
#ifndef PHIAL_SANITIZED /* These take long there, and other tests run the same code. */
    write_page("taint", "taint", "--html", "--source-path", SOURCES, f->input);
    write_page("slice", "slice", "--html", "--at", "Flow.java:20", "--main", "Flow", f->input);
#endif
    write_page("leak", "run", "--html", "--pass", "resources", write_leak());
    write_page("absent", "html", in_folder("Leak.java"));
    write_page("dead", "run", "--html", "--pass", "dead-code", f->input);
}

static void the_pages_work_in_a_browser(void **state)
{
    write_pages();
#ifdef PHIAL_SANITIZED
    /* The pages are the same in every build. */
    return;
#endif
    if (run_program(&f->arena, "sh", "-c", "command -v chromium").status)
        skip();
    command_result result = run_program(&f->arena, "timeout", "300", "node",
                                        (SOURCE_DIR "/tests/tools/page/scenarios.mjs"), f->folder);
    fputs(result.err, stderr);
    assert_int_equal(result.status, 0);
}

static void the_name_of_the_output_asks_for_a_page(void **state)
{
    assert_int_equal(
        run_phial(&f->arena, "taint", "--fail-on-findings", "-o", in_folder("named.html"), f->input).status,
        3);
    assert_contains(read_file(&f->arena, in_folder("named.html")).chars, "\"firstView\":\"findings\"");
    assert_int_equal(run_phial(&f->arena, "taint", "--html", "--format", "sarif", f->input).status, 2);
    assert_int_equal(run_phial(&f->arena, "taint", "--html", "--each", f->input).status, 2);
    assert_contains(run_phial(&f->arena, "run", "--html", "--pass", "types", f->input).err,
                    "are no findings");
}

static void a_page_says_that_there_were_errors(void **state)
{
    write_file(&f->arena, in_folder("Broken.class"), (ph_bytes){(const uint8_t *)"\xCA\xFE\xBA\xBE", 4});
    assert_contains(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input).out, "\"hasErrors\":false");
    command_result result =
        run_phial(&f->arena, "run", "--html", "--pass", "dead-code", f->input, in_folder("Broken.class"));
    assert_int_equal(result.status, 1);
    assert_contains(result.out, "\"hasErrors\":true");
    assert_string_equal(
        run_phial(&f->arena, "run", "--html", "--pass", "nullness", f->input, in_folder("Broken.class")).out,
        "");
}

static void sources_come_from_the_source_path(void **state)
{
    assert_lacks(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input).out, "new Box(n)");
    assert_contains(
        run_phial(&f->arena, "html", "-m", "Shown.unpack", "--source-path", SOURCES, f->input).out,
        "new Box(n)");
    assert_int_equal(run_phial(&f->arena, "html", "-m", "Shown.absent", f->input).status, 2);
}

static void a_class_never_has_the_source_of_another(void **state)
{
    ph_text objects = {&f->arena};
    ph_put(&objects, "class Objects { int f() { return java.util.Objects.hashCode(this); } }\n");
    for (int i = 0; i < 1000; i++)
        ph_put(&objects, i < 10 ? "\n" : "// Far below the class.\n");
    const char *page =
        run_phial(&f->arena, "html", "-m", "Objects.f", save_text("Objects.java", ph_text_chars(&objects)))
            .out;
    assert_contains(page, "code java.util.Objects.hashCode");
    assert_contains(page, "class Objects {");
    assert_lacks(page, "Far below");

    page = run_phial(&f->arena, "html", "-m", "b.Util.*",
                     save_text("one/Util.java", "package a; class Util {} // The first."),
                     save_text("two/Util.java", "/* package a; */ package b; class Util {} // The second."))
               .out;
    assert_contains(page, "The second.");
    assert_lacks(page, "The first.");

    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("later.jar"), "-C", f->input, ".").status,
                     0);
    assert_int_equal(
        run_program(&f->arena, "jar", "cf", in_folder("later-sources.jar"), "-C", SOURCES, ".").status, 0);
    assert_contains(run_phial(&f->arena, "html", "-m", "Shown.unpack", in_folder("later.jar"), f->input).out,
                    "new Box(n)");
    assert_lacks(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input, in_folder("later.jar")).out,
                 "new Box(n)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_work_in_a_browser),
        cmocka_unit_test(the_name_of_the_output_asks_for_a_page),
        cmocka_unit_test(a_page_says_that_there_were_errors),
        cmocka_unit_test(sources_come_from_the_source_path),
        cmocka_unit_test(a_class_never_has_the_source_of_another),
    };
    f = fixture_java("html");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
