/* A run must not run the code that it reads, lose a file, or show one that it was not given. */
#include "support/command.h"
#include "support/path_fixture.h"

#include "support/files.h"
#include <sys/stat.h>
#include <unistd.h>

#define phial(...) run_phial(f->arena, __VA_ARGS__)

/* In the script, $0 is the command. */
#define shell(script) run_program(f->arena, "sh", "-c", (script), (PHIAL_COMMAND))

static void save_text(path_fixture *f, const char *path, const char *text)
{
    save_file(f, path, text_bytes(text));
}

static void no_input_runs_while_sources_are_compiled(void **state)
{
    path_fixture *f = *state;
    save_text(f, "Starts.java",
              "public class Starts implements com.sun.source.util.Plugin {\n"
              "  public String getName() { return \"starts\"; }\n"
              "  public boolean autoStart() { return true; }\n"
              "  public void init(com.sun.source.util.JavacTask t, String... a) {\n"
              "    new java.io.File(\"ran\").mkdir(); } }\n");
    run_jdk_tool(f, "javac", "-J-XX:TieredStopAtLevel=1", "-d", "plugin", "Starts.java");
    save_text(f, "plugin/META-INF/services/com.sun.source.util.Plugin", "Starts\n");
    save_text(f, "home/bin/javac", "#!/bin/sh\nmkdir ran\n");
    assert_int_equal(chmod("home/bin/javac", S_IRWXU), 0);
    save_jar_of(f, "home/jre/lib/rt.jar", "java/lang/Object", 1);
    save_text(f, "A.java", "class A {}");
    assert_int_equal(phial("stats", "home", "A.java", "-cp", "plugin").status, 0);
    assert_int_equal(access("ran", F_OK), -1);
}

static void output_replaces_nothing_that_is_read(void **state)
{
    path_fixture *f = *state;
    save_class(f, "in/A.class", "A", 1);
    save_text(f, "in/META-INF/services/S", "A\n");
    save_text(f, "in/logback.xml", "<configuration/>");
    save_jar_of(f, "lib/b.jar", "B", 1);
    save_jar_of(f, "listed", "C", 1);
    save_text(f, "damaged", "PK");
    save_text(f, "inner", "listed\n");
    save_text(f, "outer", "@inner\n");
    assert_int_equal(symlink("lib/b.jar", "soft"), 0);
    assert_int_equal(link("inner", "hard"), 0);
    const char *const files[] = {
        "in/A.class", "in/META-INF/services/S", "lib/b.jar", "listed", "damaged", "inner", "outer", "soft",
        "hard"};
    for (size_t i = 0; i < PH_COUNT(files); i++) {
        ph_string before = read_file(f->arena, files[i]);
        command_result result = phial("stats", "-o", files[i], "-cp", "lib/*:damaged", "in", "@outer");
        assert_int_equal(result.status, 2);
        assert_non_null(strstr(result.err, "will not be overwritten"));
        assert_true(ph_string_equals(read_file(f->arena, files[i]), before));
    }
    save_text(f, "in/report.txt", "old");
    assert_int_equal(phial("stats", "-o", "in/report.txt", "in").status, 0);
    assert_string_not_equal(read_file(f->arena, "in/report.txt").chars, "old");
    assert_int_equal(phial("reflect", "-o", "./m.json", "--metadata", "m.json", "in").status, 2);
}

static void a_failed_run_keeps_the_old_output(void **state)
{
    path_fixture *f = *state;
    save_text(f, "out", "old");
    assert_int_equal(phial("eval", "-m", "java.lang.System.nanoTime", "-o", "out", "jrt:").status, 1);
    assert_string_equal(read_file(f->arena, "out").chars, "old");
}

static void a_terminal_gets_no_control_characters(void **state)
{
    path_fixture *f = *state;
    save_text(f, "run", "exec \"$PHIAL\" eval -m 'java.lang.Character.toString(I)*' --arg=27 jrt:");
    assert_string_equal(shell("PHIAL=$0 script -qec 'sh run' /dev/null").out, "\\u001b\r\n");
    assert_string_equal(shell("PHIAL=$0 sh run").out, "\033\n");
}

/* The run waits for its list, and meanwhile another writes the file. */
static void metadata_keeps_what_was_written_during_the_run(void **state)
{
    path_fixture *f = *state;
    save_text(f, "A.java", "class A { Object f() throws Exception { return Class.forName(\"Own\"); } }");
    save_text(f, "other.json", "{\"reflection\": [{\"type\": \"Other\"}]}");
    assert_int_equal(mkfifo("list", S_IRWXU), 0);
    command_result result = shell(
        "\"$0\" reflect --metadata m.json @list & { cp other.json m.json; echo A.java; } >list; wait $!");
    assert_int_equal(result.status, 0);
    assert_non_null(strstr(read_file(f->arena, "m.json").chars, "\"Own\""));
    assert_non_null(strstr(read_file(f->arena, "m.json").chars, "\"Other\""));
}

static void a_page_keeps_to_the_source_path(void **state)
{
    path_fixture *f = *state;
    save_text(f, "Keys.java", "class Keys { /* SECRET */ }");
    run_jdk_tool(f, "javac", "-J-XX:TieredStopAtLevel=1", "-d", "c", "Keys.java");
    save_text(f, "src/main/java/Keys.java", "SECRET");
    save_text(f, "linked/passwords", "SECRET");
    assert_int_equal(symlink("passwords", "linked/Keys.java"), 0);
    assert_null(strstr(phial("html", "--source-path", "c", "c").out, "SECRET"));
    assert_null(strstr(phial("html", "--source-path", "linked", "c").out, "SECRET"));
    assert_non_null(strstr(phial("html", "--source-path", ".", "c").out, "SECRET"));
    assert_int_equal(phial("html", "--source-path", ".", "-o", "Keys.java", "c").status, 2);
    assert_string_equal(read_file(f->arena, "Keys.java").chars, "class Keys { /* SECRET */ }");
}

static void a_damaged_pass_in_the_cache_is_built_again(void **state)
{
    path_fixture *f = *state;
    save_class(f, "A.class", "A", 1);
    assert_int_equal(phial("new-pass", "demo").status, 0);
    command_result result =
        shell("export XDG_CACHE_HOME=$PWD; \"$0\" run --pass demo.c A.class &&"
              "truncate -s 5000 phial/*.so && cp phial/*.so cut.so &&"
              "\"$0\" run --pass demo.c A.class && ! \"$0\" run --pass demo.c -o demo.c A.class");
    assert_int_equal(result.status, 0);
    assert_non_null(strstr(result.err, "demo.c is an input"));
    assert_non_null(strstr(phial("run", "--pass", "cut.so", "A.class").err, "cut short"));
}

static void a_jdk_that_cannot_be_read_ends_the_run(void **state)
{
    path_fixture *f = *state;
    save_class(f, "A.class", "A", 1);
    save_text(f, "home/lib/modules", "");
    command_result result = shell("JAVA_HOME=home \"$0\" stats A.class");
    assert_int_equal(result.status, 2);
    assert_string_equal(result.err, "phial: error: JDK home/lib/modules: the file is empty\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(no_input_runs_while_sources_are_compiled),
        path_test(output_replaces_nothing_that_is_read),
        path_test(a_failed_run_keeps_the_old_output),
        path_test(a_terminal_gets_no_control_characters),
        path_test(metadata_keeps_what_was_written_during_the_run),
        path_test(a_page_keeps_to_the_source_path),
        path_test(a_damaged_pass_in_the_cache_is_built_again),
        path_test(a_jdk_that_cannot_be_read_ends_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
