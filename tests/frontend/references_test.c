/* The Class-Path of manifests. */
#include "support/path_fixture.h"

#include <phial/survey.h>
#include <unistd.h>

static void save_jar(path_fixture *f, const char *path, const char *manifest, const char *name, uint16_t mark)
{
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "META-INF/MANIFEST.MF", text_bytes(manifest));
    zip_add(&zip, ph_format(f->arena, "%s.class", name), marked_class(f, name, mark));
    save_file(f, path, zip_end(&zip));
}

static void what_an_input_names_comes_before_the_libraries(void **state)
{
    path_fixture *f = *state;
    save_jar(f, "d/app.jar", "Class-Path: gone.jar lib/a%20\n b.jar app.jar\n", "App", 1);
    save_jar(f, "d/lib/a b.jar", "Class-Path: ../app.jar nowhere/../deep.jar\n", "Near", 2);
    save_jar(f, "d/lib/deep.jar", "Class-Path: a%20b.jar\n", "Deep", 3);
    save_jar_of(f, "other.jar", "Deep", 4);
    f->sources.class_path = "other.jar";
    open_inputs(f, "d/app.jar");
    assert_string_equal(list_classes(f), "App=1");
    assert_int_equal(find_mark(f, "Near"), 2);
    assert_int_equal(find_mark(f, "Deep"), 3);
    assert_string_equal(messages_of(f), "");
}

static void a_copy_that_no_jvm_sees_loses_to_a_library(void **state)
{
    path_fixture *f = *state;
    save_class(f, "app/old/A.class", "A", 1);
    save_jar_of(f, "a.jar", "A", 2);
    f->sources.class_path = "a.jar";
    open_inputs(f, "app");
    assert_int_equal(find_mark(f, "A"), 1);
    save_class(f, "app/Main.class", "Main", 1);
    open_inputs(f, "app");
    assert_int_equal(find_mark(f, "A"), 2);
}

static int mark_through(path_fixture *f, const char *manifest)
{
    save_jar(f, "app.jar", manifest, "App", 1);
    open_inputs(f, "app.jar");
    return find_mark(f, "A");
}

static void references_are_urls(void **state)
{
    path_fixture *f = *state;
    save_jar_of(f, "a.jar", "A", 1);
    save_class(f, "folder/A.class", "A", 2);
    assert_int_equal(mark_through(f, "Class-Path: folder a.jar\n"), 1);
    assert_int_equal(mark_through(f, "Class-Path: a.jar/\tfolder/\n"), 2);
    assert_int_equal(mark_through(f, "Class-Path: folder/.\n"), 2);
    assert_int_equal(mark_through(f, ph_format(f->arena, "Class-Path: file://%s/a.jar\n", f->folder)), 1);
    assert_int_equal(mark_through(f, "Class-Path: other:a.jar\n"), -1);
    assert_int_equal(mark_through(f, "Class-Path: a.jar"), -1);
}

static void references_start_at_the_target_of_a_link(void **state)
{
    path_fixture *f = *state;
    save_jar(f, "real/app.jar", "Class-Path: a.jar\n", "App", 1);
    save_jar_of(f, "real/a.jar", "A", 1);
    save_jar_of(f, "a.jar", "A", 2);
    assert_int_equal(symlink("real/app.jar", "link.jar"), 0);
    open_inputs(f, "link.jar");
    assert_int_equal(find_mark(f, "A"), 1);
}

static void a_reference_orders_the_inputs_that_it_names(void **state)
{
    path_fixture *f = *state;
    save_jar(f, "d/a.jar", "Main-Class: A\n", "A", 1);
    save_jar_of(f, "d/b.jar", "A", 2);
    save_jar(f, "d/main.jar", "Main-Class: Main\nClass-Path: b.jar a.jar\n", "Main", 3);
    open_inputs(f, "d");
    assert_string_equal(list_classes(f), "A=2 Main=3");
    open_inputs(f, "d/main.jar", "d/a.jar", "d/b.jar");
    assert_string_equal(list_classes(f), "A=2 Main=3");
    open_inputs(f, "d/a.jar", "d/main.jar", "d/b.jar");
    assert_string_equal(list_classes(f), "A=1 Main=3");
    ph_launchables launches = ph_manifest_launches(f->path, f->arena);
    assert_int_equal(launches.count, 1);
    assert_string_equal(launches.items->launch.main_class, "Main");
}

static void an_input_that_a_reference_hides_is_analysed_apart(void **state)
{
    path_fixture *f = *state;
    save_jar(f, "app.jar", "Class-Path: old.jar\n", "App", 1);
    save_jar_of(f, "old.jar", "A", 1);
    save_jar_of(f, "new.jar", "A", 2);
    open_inputs(f, "app.jar", "new.jar");
    assert_int_equal(find_mark(f, "A"), 1);
    ph_input_classes inputs = ph_class_path_inputs(f->path);
    assert_int_equal(inputs.count, 2);
    assert_string_equal(ph_entry_location(inputs.items->entry, f->arena), "new.jar!/A.class");
    assert_string_equal(inputs.items->loader->name, "the inputs");
    assert_non_null(strstr(messages_of(f), "the JVM would find first"));
    open_inputs(f, "new.jar", "app.jar");
    assert_int_equal(find_mark(f, "A"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(what_an_input_names_comes_before_the_libraries),
        path_test(a_copy_that_no_jvm_sees_loses_to_a_library),
        path_test(references_are_urls),
        path_test(references_start_at_the_target_of_a_link),
        path_test(a_reference_orders_the_inputs_that_it_names),
        path_test(an_input_that_a_reference_hides_is_analysed_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
