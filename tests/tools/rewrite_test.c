/* `phial rewrite` and `phial ir --format jsonl`, as users call them. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/zip_writer.h"

#include <phial/resources.h>

#define CLASSES FIXTURE_CLASSES("rewrite")

static ph_arena arena;
static const char *folder, *out;

static const char *in_folder(const char *name)
{
    return ph_format(&arena, "%s/%s", folder, name);
}

static int set_up(void **state)
{
    folder = make_temporary_folder(&arena);
    out = in_folder("out.jar");
    return 0;
}

static int tear_down(void **state)
{
    remove_folder(folder);
    ph_arena_free(&arena);
    return 0;
}

static command_result succeeded(command_result result)
{
    if (result.status)
        fail_msg("%s%s", result.out, result.err);
    return result;
}

#define rewrite(...) succeeded(run_phial(&arena, "rewrite", "-o", out, __VA_ARGS__))
#define program(...) succeeded(run_program(&arena, __VA_ARGS__))

static ph_bytes bytes_of(ph_string string)
{
    return (ph_bytes){(const uint8_t *)string.chars, string.length};
}

/* A jar with one class of the fixture, and then files as names and contents in turn. */
static const char *jar_of(const char *name, const char *class_name, const char *entry,
                          const char *const *files)
{
    zip_writer zip = zip_begin(&arena);
    zip_add(&zip, entry, bytes_of(read_file(&arena, ph_format(&arena, CLASSES "/%s.class", class_name))));
    for (; *files; files += 2)
        zip_add(&zip, files[0], bytes_of(ph_string_of(files[1])));
    write_file(&arena, in_folder(name), zip_end(&zip));
    return in_folder(name);
}

static const char *file_in_jar(const char *name)
{
    fixture *f = fixture_open(out);
    ph_resources found = ph_find_resources(ph_program_class_path(f->program), ph_string_of(name), &arena);
    ph_string text = {0};
    assert_true(found.count == 1 && ph_resource_read_text(found.items, &arena, &text, NULL));
    const char *copy = ph_copy_string(&arena, text);
    fixture_close(f);
    return copy;
}

static void lines_names_and_type_annotations_follow_the_code(void **state)
{
    const char *truth = program("java", "-Xint", "-cp", (CLASSES), "Sample").out;
    assert_contains(truth, "because \"items\" is null");
    assert_lacks(rewrite((CLASSES)).err, "warning");
    assert_string_equal(program("java", "-Xint", "-cp", out, "Sample").out, truth);
    const char *listing = program("javap", "-J-XX:TieredStopAtLevel=1", "-v", "-cp", out, "Sample").out;
    assert_contains(listing, "items   Ljava/util/List<*>;");
    assert_contains(listing, "LOCAL_VARIABLE, {start_pc=");
    assert_contains(listing, "EXCEPTION_PARAMETER, exception_index=0");
    assert_contains(listing, "CAST, offset=");
}

static void hotspot_still_compiles_monitors_and_handlers(void **state)
{
    rewrite("--derive", "fold", (CLASSES));
    const char *log = program("java", "-Xcomp", "-XX:-Inline", "-XX:CompileCommand=compileonly,Sample::*",
                              "-XX:+PrintCompilation", "-Xlog:monitormismatch=info", "-cp", out, "Sample")
                          .out;
    assert_contains(log, "4       Sample::locked");
    assert_contains(log, "3       Sample::recovered");
    assert_lacks(log, "mismatch");
    assert_lacks(log, "SKIPPED");
}

static void a_jar_keeps_its_files_but_not_its_signature(void **state)
{
    const char *first = jar_of("first.jar", "Sample", "BOOT-INF/classes/Sample.class",
                               PH_ONE_OF("a/", "", "a/b.txt", "one", "META-INF/MANIFEST.MF",
                                         "Manifest-Version: 1.0\n", "META-INF/KEY.SF", "signed",
                                         "META-INF/KEY.RSA", "signed", "META-INF/services/S", "a.First"));
    const char *second = jar_of("second.jar", "Link", "Link.class",
                                PH_ONE_OF("a/b.txt", "two", "META-INF/services/S", "a.Second"));
    const char *messages = rewrite(first, second).err;
    assert_contains(messages, "KEY.SF: a signature does not hold");
    assert_contains(messages, "first.jar!/a/b.txt, and not the one of");
    assert_string_equal(program("jar", "tf", out).out, "META-INF/MANIFEST.MF\nLink.class\nBOOT-INF/classes/"
                                                       "Sample.class\na/\na/b.txt\nMETA-INF/services/S\n");
    assert_string_equal(file_in_jar("a/b.txt"), "one");
    assert_string_equal(file_in_jar("META-INF/services/S"), "a.First\na.Second");
}

static void only_a_jar_of_its_own_is_replaced(void **state)
{
    const char *other = jar_of("other.jar", "Link", "Link.class", PH_ONE_OF("a.txt", "a"));
    assert_contains(run_phial(&arena, "rewrite", "-o", other, (CLASSES)).err, "will not be overwritten");
    rewrite((CLASSES));
    assert_contains(run_phial(&arena, "rewrite", "-o", out, out).err, "is an input");
    assert_contains(run_phial(&arena, "rewrite", (CLASSES)).err, "needs a file to write");
}

static void a_library_verifies_and_is_the_same_for_any_threads(void **state)
{
    const char *library = "/usr/share/java/gson.jar";
    rewrite("-j1", library);
    ph_string alone = read_file(&arena, out);
    assert_lacks(rewrite("-j4", library).err, "old code");
    assert_true(ph_string_equals(read_file(&arena, out), alone));
    assert_contains(program("java", "-Xint", "-cp", (CLASSES), "Link", library, out).out,
                    " link, 0 did not before either, 0 broken");
}

static void the_jvm_runs_on_a_rewritten_java_base(void **state)
{
#ifdef PHIAL_SANITIZED
    skip();
#endif
    assert_lacks(rewrite("--store", "jrt:java.base").err, "old code");
    assert_contains(program("java", "-XX:TieredStopAtLevel=1", "-Xshare:off", "-Xverify:all",
                            "--patch-module", ph_format(&arena, "java.base=%s", out), "-cp", (CLASSES),
                            "Link", out)
                        .out,
                    " 0 broken");
}

static void the_example_counts_edges(void **state)
{
    rewrite("--derive", (BINARY_DIR "/tools/examples/count_edges.so"), (CLASSES),
            (SOURCE_DIR "/tools/examples/Edges.java"));
    command_result result = program("java", "-Xint", "-cp", out, "Sample");
    assert_contains(result.out, "20 0 none\n");
    assert_contains(result.err, "2 Sample.locked(I)I edge 0: entry -> b1\n");
    assert_contains(result.err, "1 Sample.size(Ljava/lang/Object;Z)I edge 0: entry -> b1\n");
}

static void records_have_blocks_edges_values_and_facts(void **state)
{
    const char *path = in_folder("records.jsonl");
    succeeded(run_phial(&arena, "ir", "--format", "jsonl", "--annotate", "nullness", "-m", "Sample.size",
                        "-o", path, (CLASSES)));
    const char *query = ".edges as $edges | .values[] | select(.op == \"phi\") | "
                        "[.names, .type, .facts, [$edges[.edges[]].to] == [.block, .block]]";
    assert_string_equal(program("jq", "-c", query, path).out,
                        "[[\"items\"],\"java.util.ArrayList\",{\"nullness\":\"may be null\"},true]\n");
    assert_string_equal(program("jq", "-r", ".edges[].catch | values", path).out,
                        "java.lang.IllegalStateException\n");
}

static void a_later_input_makes_the_jar_multi_release(void **state)
{
    const char *first = jar_of("first.jar", "Sample", "Sample.class",
                               PH_ONE_OF("META-INF/MANIFEST.MF", "Main-Class: Sample\n", "a.txt", "first"));
    const char *second = jar_of(
        "second.jar", "Link", "META-INF/versions/11/Link.class",
        PH_ONE_OF("META-INF/MANIFEST.MF", "Multi-Release: true\n", "META-INF/versions/11/a.txt", "hidden"));
    assert_contains(rewrite(first, second).err, "versions/11/a.txt: no JVM takes");
    assert_string_equal(file_in_jar("META-INF/MANIFEST.MF"), "Multi-Release: true\r\nMain-Class: Sample\n");
    assert_contains(program("jar", "tf", out).out, "META-INF/versions/11/Link.class");
}

static void a_launch_script_is_kept(void **state)
{
    zip_writer zip = zip_begin(&arena);
    zip_prefix(&zip, ph_string_of("#!/bin/sh\nexit\n"), false);
    zip_add(&zip, "Link.class", bytes_of(read_file(&arena, CLASSES "/Link.class")));
    write_file(&arena, in_folder("script.jar"), zip_end(&zip));
    rewrite(in_folder("script.jar"));
    assert_memory_equal(read_file(&arena, out).chars, "#!/bin/sh\nexit\nPK", 17);
    assert_string_equal(program("jar", "tf", out).out, "Link.class\n");
}

/* Another JVM may take another version of the class, whose members differ. */
static void direct_leaves_a_class_with_versions_alone(void **state)
{
    const char *source = in_folder("Asker.java");
    write_file(&arena, source,
               bytes_of(ph_string_of("public class Asker { Object ask() throws Exception { return "
                                     "Class.forName(\"Asked\"); } } class Asked {}")));
    program("javac", source);
    for (int has_versions = 0; has_versions < 2; has_versions++) {
        zip_writer zip = zip_begin(&arena);
        zip_add(&zip, "META-INF/MANIFEST.MF", bytes_of(ph_string_of("Multi-Release: true\n")));
        zip_add(&zip, "Asker.class", bytes_of(read_file(&arena, in_folder("Asker.class"))));
        zip_add(&zip, has_versions ? "META-INF/versions/11/Asked.class" : "Asked.class",
                bytes_of(read_file(&arena, in_folder("Asked.class"))));
        write_file(&arena, in_folder("asker.jar"), zip_end(&zip));
        rewrite("--derive", "direct", in_folder("asker.jar"));
        assert_int_equal(strstr(succeeded(run_phial(&arena, "ir", "-m", "Asker.ask", out)).out, "forName") !=
                             NULL,
                         has_versions);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_names_and_type_annotations_follow_the_code),
        cmocka_unit_test(hotspot_still_compiles_monitors_and_handlers),
        cmocka_unit_test(a_jar_keeps_its_files_but_not_its_signature),
        cmocka_unit_test(only_a_jar_of_its_own_is_replaced),
        cmocka_unit_test(a_library_verifies_and_is_the_same_for_any_threads),
        cmocka_unit_test(the_jvm_runs_on_a_rewritten_java_base),
        cmocka_unit_test(the_example_counts_edges),
        cmocka_unit_test(records_have_blocks_edges_values_and_facts),
        cmocka_unit_test(a_later_input_makes_the_jar_multi_release),
        cmocka_unit_test(a_launch_script_is_kept),
        cmocka_unit_test(direct_leaves_a_class_with_versions_alone),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
