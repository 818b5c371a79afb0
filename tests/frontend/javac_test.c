/* Java sources as inputs. */
#include "support/path_fixture.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_own_temporary_folder(void)
{
    assert_int_equal(mkdir("temporary", S_IRWXU), 0);
    setenv("TMPDIR", "temporary", true);
}

/* Only an empty folder can be removed. */
static void assert_nothing_was_left(void)
{
    assert_int_equal(rmdir("temporary"), 0);
}

static void sources_are_compiled_together_against_everything_else(void **state)
{
    path_fixture *f = *state;
    use_own_temporary_folder();
    save_jar_of(f, "library.jar", "lib/Library", 0);
    save_jar_of(f, "input.jar", "Input", 0);
    save_jar_of(f, "stale.jar", "A", 7);
    save_class(f, "out/loose/Loose.class", "loose/Loose", 0);
    save_file(f, "A.java", text_bytes("class A { B b; lib.Library l; Input i; loose.Loose o; class In {} }"));
    save_file(f, "B.java", text_bytes("class B { int f(A a) { int localName = 1; return localName; } }"));
    save_file(f, "module-info.java", text_bytes("module app { requires library; }"));
    f->sources.class_path = "library.jar";
    open_inputs(f, "A.java", "input.jar", "stale.jar", "out/loose/Loose.class", "B.java", "module-info.java");
    assert_int_equal(find_mark(f, "A"), 0);
    assert_int_equal(find_mark(f, "A$In"), 0);
    assert_string_equal(messages_of(f), "");
    assert_int_equal(ph_class_path_inputs(f->path).count, 5);

    ph_bytes bytes;
    assert_true(ph_entry_read(ph_class_path_find(f->path, ph_string_of("B")), f->arena, &bytes, NULL));
    assert_non_null(memmem(bytes.data, bytes.size, "localName", strlen("localName")));
    assert_nothing_was_left();
}

static void paths_and_encodings_may_be_odd(void **state)
{
    static const char utf16[] = "\xFE\xFF\0e\0n\0u\0m\0 \0W\0{\0}";
    const char *odd = "-d \"$(x)\" 'a\\b' #\xC3\xA9\n/Odd.java";
    path_fixture *f = *state;
    setenv("LC_ALL", "C", true);
    save_file(f, odd, text_bytes("class \xC3\x89t\xC3\xA9 {}"));
    save_file(f, "Marked.java", text_bytes("\xEF\xBB\xBFpublic class Marked {}\r\n"));
    save_file(f, "W.java", (ph_bytes){(const uint8_t *)utf16, sizeof utf16 - 1});
    open_inputs(f, odd, "Marked.java", "W.java");
    assert_string_equal(messages_of(f), "");
    assert_int_equal(find_mark(f, "\xC3\x89t\xC3\xA9"), 0);
    assert_int_equal(find_mark(f, "Marked"), 0);
    assert_int_equal(find_mark(f, "W"), 0);
}

static void errors_are_passed_on_and_other_inputs_are_read(void **state)
{
    path_fixture *f = *state;
    use_own_temporary_folder();
    save_file(f, "Bad.java",
              text_bytes("\xEF\xBB\xBF"
                         "class Bad {\n  Unknown u;\n}\n"));
    save_jar_of(f, "good.jar", "Good", 1);
    open_inputs(f, "Bad.java", "good.jar");
    assert_contains(messages_of(f), "error: Bad.java:2: error: cannot find symbol\n");
    assert_contains(messages_of(f), "error: Bad.java: javac failed\n");
    assert_int_equal(find_mark(f, "Good"), 1);
    assert_nothing_was_left();
}

static void a_runtime_without_javac_is_named(void **state)
{
    path_fixture *f = *state;
    use_own_temporary_folder();
    save_jar_of(f, "runtime/jre/lib/rt.jar", "java/lang/Object", 0);
    save_file(f, "A.java", text_bytes("class A {}"));
    f->sources.jdk = "runtime";
    assert_null(open_inputs(f, "A.java"));
    assert_string_equal(messages_of(f),
                        "error: A.java: cannot run runtime/bin/javac: No such file or directory\n");
    assert_nothing_was_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(sources_are_compiled_together_against_everything_else),
        path_test(paths_and_encodings_may_be_odd),
        path_test(errors_are_passed_on_and_other_inputs_are_read),
        path_test(a_runtime_without_javac_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
