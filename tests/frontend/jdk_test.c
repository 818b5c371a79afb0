/* JDKs: finding one, and reading its image, its jmods or its rt.jar. */
#include "support/image_writer.h"
#include "support/path_fixture.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static ph_bytes small_image(path_fixture *f, image_form form)
{
    const image_class classes[] = {
        {"java.base", "java/lang", "Object", marked_class(f, "java/lang/Object", 1)},
        {"app", "app", "Main", marked_class(f, "app/Main", 2)},
        {"app", "META-INF/preview/app", "Main", marked_class(f, "app/Main", 3)},
    };
    return write_image(f->arena, form, classes, PH_COUNT(classes));
}

static void save_java_8(path_fixture *f)
{
    save_jar_of(f, "jdk8/jre/lib/rt.jar", "java/lang/Object", 8);
    save_jar_of(f, "jdk8/jre/lib/jce.jar", "javax/crypto/Cipher", 9);
    save_jar_of(f, "jdk8/jre/lib/ext/zipfs.jar", "com/sun/ZipPath", 10);
    save_jar_of(f, "jdk8/demo/demo.jar", "Demo", 11);
    save_file(f, "jdk8/jre/bin/java", text_bytes(""));
    assert_int_equal(chmod("jdk8/jre/bin/java", S_IRWXU), 0);
}

static ph_bytes read_class(path_fixture *f, const char *name)
{
    const ph_entry *entry = ph_class_path_find(f->path, ph_string_of(name));
    ph_bytes bytes = {0};
    assert_true(entry && ph_entry_read(entry, f->arena, &bytes, NULL));
    return (ph_bytes){ph_copy(f->arena, bytes.data, bytes.size), bytes.size};
}

static void assert_same_bytes(ph_bytes a, ph_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

static void the_whole_jdk_is_listed_in_order_and_read_in_place(void **state)
{
    path_fixture *f = *state;
    ph_input_classes classes = ph_class_path_inputs(open_inputs(f, "jrt:"));
    assert_true(classes.count > 20000);
    ph_arena unused = {0};
    const char *previous = "";
    ph_each(listed, &classes) {
        const char *name = ph_copy_string(f->arena, listed->name);
        assert_true(strcmp(previous, name) < 0);
        assert_ptr_equal(ph_class_path_find(f->path, listed->name), listed->entry);
        ph_bytes bytes;
        assert_true(ph_entry_read(listed->entry, &unused, &bytes, NULL));
        assert_non_null(memmem(bytes.data, bytes.size, name, listed->name.length));
        previous = name;
    }
    assert_int_equal(ph_arena_size(&unused), 0);
    assert_string_equal(messages_of(f), "");
}

static void one_module_is_the_input_and_the_rest_the_jdk(void **state)
{
    path_fixture *f = *state;
    ph_input_classes classes = ph_class_path_inputs(open_inputs(f, "jrt:java.sql", "jrt:/java.logging"));
    assert_in_range(classes.count, 100, 300);
    assert_string_equal(find_location(f, "java/sql/Date"), "jrt:/java.sql/java/sql/Date.class");
    assert_int_equal(ph_entry_role(ph_class_path_find(f->path, ph_string_of("java/sql/Date"))),
                     PH_FROM_INPUT);
    assert_int_equal(ph_entry_role(ph_class_path_find(f->path, ph_string_of("java/util/Date"))), PH_FROM_JDK);
    assert_null(open_inputs(f, "jrt:java.nothing"));
    assert_contains(messages_of(f), "error: jrt:java.nothing: the JDK in ");
}

static void a_jmod_reads_as_the_classes_put_in_it(void **state)
{
    path_fixture *f = *state;
    save_file(f, "src/module-info.java", text_bytes("module app {}"));
    run_jdk_tool(f, "javac", "-d", "out", "src/module-info.java");
    save_class(f, "out/app/Main.class", "app/Main", 0);
    save_jar_of(f, "libs/extra.jar", "Extra", 0);
    run_jdk_tool(f, "jmod", "create", "--class-path", "out", "--libs", "libs", "app.jmod");
    open_inputs(f, "app.jmod");
    assert_string_equal(list_classes(f), "app/Main=0");
    assert_same_bytes(read_class(f, "app/Main"), marked_class(f, "app/Main", 0));
}

static void an_image_compressed_by_jlink_reads_as_the_plain_one(void **state)
{
    path_fixture *f = *state;
    open_inputs(f, "jrt:java.base");
    ph_bytes plain = read_class(f, "java/util/HashMap");
    run_jdk_tool(f, "jlink", "--add-modules", "java.base", "--compress=2", "--output", "runtime");
    assert_true(ph_class_path_inputs(open_inputs(f, "runtime")).count > 5000);
    assert_same_bytes(read_class(f, "java/util/HashMap"), plain);
    assert_string_equal(ph_class_path_jdk(f->path), "runtime");
    assert_int_equal(find_mark(f, "java/sql/Date"), -1);
}

static void every_form_of_image_is_read(void **state)
{
    enum { BIG_ENDIAN_FORM = 1, NEWER = 2, COMPRESSED = 4, ALL = 7 };
    path_fixture *f = *state;
    for (int form = 0; form <= ALL; form++) {
        image_form options = {form & BIG_ENDIAN_FORM, (form & NEWER) != 0, form & COMPRESSED ? "zip" : NULL};
        save_file(f, "image", small_image(f, options));
        open_inputs(f, "image");
        assert_string_equal(list_classes(f), "app/Main=2 java/lang/Object=1");
        assert_string_equal(find_location(f, "app/Main"), "image!/app/app/Main.class");
        assert_int_equal(find_mark(f, "java/lang/String"), -1);
        assert_string_equal(messages_of(f), "");
    }
}

static void assert_image_refused(path_fixture *f, ph_bytes image, const char *cause)
{
    save_file(f, "image", image);
    assert_null(open_inputs(f, "image"));
    assert_contains(messages_of(f), ph_format(f->arena, "error: image: %s", cause));
    assert_ptr_equal(strchr(messages_of(f), '\n') + 1, messages_of(f) + f->messages.length);
}

static void an_unreadable_image_gets_one_message(void **state)
{
    path_fixture *f = *state;
    assert_image_refused(f, small_image(f, (image_form){.compression = "compact-cp"}),
                         "the image is compressed with \"compact-cp\"");
    assert_image_refused(f, small_image(f, (image_form){.minor_version = 2}),
                         "the modules image has version 1.2");
    ph_bytes whole = small_image(f, (image_form){0});
    assert_image_refused(f, (ph_bytes){whole.data, 10}, "the modules image is truncated in its header");
    assert_image_refused(f, (ph_bytes){whole.data, 50}, "the modules image is truncated in its index");
}

static void a_java_8_home_has_boot_jars(void **state)
{
    path_fixture *f = *state;
    const char *classes = "com/sun/ZipPath=10 java/lang/Object=8 javax/crypto/Cipher=9";
    save_java_8(f);
    open_inputs(f, "jdk8");
    assert_string_equal(list_classes(f), classes);
    open_inputs(f, "jdk8/jre");
    assert_string_equal(list_classes(f), classes);
    f->sources.jdk = "jdk8";
    open_inputs(f, "jrt:");
    assert_string_equal(list_classes(f), classes);
    assert_null(open_inputs(f, "jrt:java.base"));
    assert_contains(messages_of(f), "has no such module");
}

static void the_jdk_is_the_option_then_an_input_then_java_home_then_the_path(void **state)
{
    path_fixture *f = *state;
    save_java_8(f);
    save_file(f, "home/lib/modules", small_image(f, (image_form){0}));
    save_file(f, "input/lib/modules", small_image(f, (image_form){0}));
    assert_int_equal(mkdir("bin", S_IRWXU), 0);
    assert_int_equal(symlink("../jdk8/jre/bin/java", "bin/java"), 0);

    setenv("PATH", "nowhere:bin", true);
    setenv("JAVA_HOME", "bin", true);
    assert_contains(ph_class_path_jdk(open_inputs(f, "jrt:")), "/jdk8");
    assert_contains(messages_of(f), "warning: JAVA_HOME (bin) is not a JDK");
    setenv("JAVA_HOME", "home", true);
    assert_string_equal(ph_class_path_jdk(open_inputs(f, "jrt:")), "home");
    assert_string_equal(ph_class_path_jdk(open_inputs(f, "input/lib/modules")), "input");
    f->sources.jdk = "jdk8";
    assert_string_equal(ph_class_path_jdk(open_inputs(f, "input")), "jdk8");
    f->sources.jdk = "bin";
    assert_null(open_inputs(f, "input"));
    assert_contains(messages_of(f), "error: bin: not a JDK");
}

static void without_a_jdk_the_inputs_are_still_read(void **state)
{
    path_fixture *f = *state;
    setenv("PATH", "", true);
    unsetenv("JAVA_HOME");
    save_jar_of(f, "app.jar", "A", 1);
    assert_null(ph_class_path_jdk(open_inputs(f, "app.jar")));
    assert_string_equal(list_classes(f), "A=1");
    assert_string_equal(messages_of(f), "warning: no JDK was found, so its classes count as missing; set "
                                        "JAVA_HOME or give --jdk\n");
    assert_null(open_inputs(f, "jrt:"));
    assert_string_equal(messages_of(f), "error: jrt:: no JDK was found; set JAVA_HOME or give --jdk\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(the_whole_jdk_is_listed_in_order_and_read_in_place),
        path_test(one_module_is_the_input_and_the_rest_the_jdk),
        path_test(a_jmod_reads_as_the_classes_put_in_it),
        path_test(an_image_compressed_by_jlink_reads_as_the_plain_one),
        path_test(every_form_of_image_is_read),
        path_test(an_unreadable_image_gets_one_message),
        path_test(a_java_8_home_has_boot_jars),
        path_test(the_jdk_is_the_option_then_an_input_then_java_home_then_the_path),
        path_test(without_a_jdk_the_inputs_are_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
