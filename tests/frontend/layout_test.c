/* Where classes lie in archives and folders. */
#include "support/path_fixture.h"

#include <sys/stat.h>
#include <unistd.h>

static void add_class(path_fixture *f, zip_writer *zip, const char *path, const char *name, uint16_t mark)
{
    zip_add(zip, path, marked_class(f, name, mark));
}

static ph_bytes jar_of(path_fixture *f, const char *name, uint16_t mark)
{
    return zip_of(f->arena, ph_format(f->arena, "%s.class", name), marked_class(f, name, mark));
}

static const char *list_archive(path_fixture *f, zip_writer *zip)
{
    save_file(f, "app", zip_end(zip));
    open_inputs(f, "app");
    return list_classes(f);
}

static void spring_boot_jars_give_their_classes_and_libraries(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_prefix(&zip, ph_string_of("#!/bin/bash\nexit 0\n"), false);
    add_class(f, &zip, "boot/Launcher.class", "boot/Launcher", 1);
    add_class(f, &zip, "BOOT-INF/classes/app/Main.class", "app/Main", 2);
    zip_add(&zip, "BOOT-INF/lib/deflated.jar", jar_of(f, "lib/D", 3));
    zip.is_stored = true;
    zip_add(&zip, "BOOT-INF/lib/stored.jar", jar_of(f, "lib/S", 4));
    assert_string_equal(list_archive(f, &zip), "app/Main=2 boot/Launcher=1 lib/D=3 lib/S=4");
    assert_string_equal(find_location(f, "lib/S"), "app!/BOOT-INF/lib/stored.jar!/lib/S.class");
    assert_string_equal(messages_of(f), "");

    f->sources.class_path = "app";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "app/Main"), 2);
    assert_int_equal(find_mark(f, "lib/D"), 3);
}

static void an_ear_holds_wars_that_hold_jars(void **state)
{
    path_fixture *f = *state;
    zip_writer war = zip_begin(f->arena);
    zip_add(&war, "WEB-INF/lib/old.jar", jar_of(f, "web/Servlet", 9));
    add_class(f, &war, "WEB-INF/classes/web/Servlet.class", "web/Servlet", 1);
    zip_add(&war, "WEB-INF/lib/util.JAR", jar_of(f, "Util", 2));
    zip_writer ear = zip_begin(f->arena);
    zip_add(&ear, "web.war", zip_end(&war));
    zip_add(&ear, "beans.jar", jar_of(f, "Bean", 3));
    assert_string_equal(list_archive(f, &ear), "Bean=3 Util=2 web/Servlet=1");
}

static void a_library_shows_nested_jars_only_if_it_is_their_package(void **state)
{
    path_fixture *f = *state;
    save_file(f, "ui.aar", zip_of(f->arena, "classes.jar", jar_of(f, "ui/View", 1)));
    zip_writer zip = zip_begin(f->arena);
    add_class(f, &zip, "Tool.class", "Tool", 2);
    zip_add(&zip, "resources/agent.jar", jar_of(f, "Agent", 3));
    save_file(f, "tool.jar", zip_end(&zip));
    f->sources.class_path = "ui.aar:tool.jar";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "ui/View"), 1);
    assert_int_equal(find_mark(f, "Tool"), 2);
    assert_int_equal(find_mark(f, "Agent"), -1);
}

static void a_damaged_nested_jar_is_named(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "lib/empty.jar", text_bytes(""));
    zip_add(&zip, "photos.rar", text_bytes("Rar!"));
    zip_add(&zip, "lib/good.jar", jar_of(f, "A", 1));
    assert_string_equal(list_archive(f, &zip), "A=1");
    assert_string_equal(messages_of(f), "error: app!/lib/empty.jar: the file is empty\n");
}

static void paths_may_be_odd(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    add_class(f, &zip, "a\\A.class", "a/A", 1);
    add_class(f, &zip, "/b/B.class", "b/B", 2);
    add_class(f, &zip, "c/C.class/", "c/C", 3);
    add_class(f, &zip, "d/\xF0\x9F\x98\x80.class", "d/\xED\xA0\xBD\xED\xB8\x80", 4);
    zip_add(&zip, "folder.class/", text_bytes(""));
    zip_add(&zip, "__MACOSX/a/._A.class", text_bytes("attributes"));
    zip_add(&zip, "__MACOSX/._lib.jar", text_bytes("attributes"));
    add_class(f, &zip, "module-info.class", "module-info", 5);
    add_class(f, &zip, "descriptor.class", "module-info", 6);
    assert_string_equal(list_archive(f, &zip), "a/A=1 b/B=2 c/C=3 d/\xED\xA0\xBD\xED\xB8\x80=4");
    assert_string_equal(messages_of(f), "");
    assert_int_equal(find_mark(f, "module-info"), -1);

    f->sources.class_path = "app";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "a/A"), 1);
    assert_int_equal(find_mark(f, "d/\xED\xA0\xBD\xED\xB8\x80"), 4);
}

static const char *list_multi_release(path_fixture *f, const char *manifest, unsigned release)
{
    zip_writer zip = zip_begin(f->arena);
    add_class(f, &zip, "META-INF/versions/11/A.class", "A", 11);
    add_class(f, &zip, "META-INF/versions/9/A.class", "A", 9);
    add_class(f, &zip, "META-INF/versions/010/A.class", "A", 10);
    add_class(f, &zip, "META-INF/versions/999/A.class", "A", 999);
    add_class(f, &zip, "META-INF/versions/next/A.class", "A", 0);
    add_class(f, &zip, "META-INF/versions/11/New.class", "New", 11);
    add_class(f, &zip, "A.class", "A", 8);
    zip_add(&zip, "meta-inf/manifest.mf", text_bytes(manifest));
    f->sources.release = release;
    const char *classes = list_archive(f, &zip);
    assert_string_equal(messages_of(f), "");
    return classes;
}

static void the_newest_entry_up_to_the_release_counts(void **state)
{
    path_fixture *f = *state;
    const char *manifest = "Manifest-Version: 1.0\r\nMulti-Release: true\r\n\r\n";
    assert_string_equal(list_multi_release(f, manifest, 8), "A=8");
    assert_string_equal(list_multi_release(f, manifest, 10), "A=9");
    assert_string_equal(list_multi_release(f, manifest, 999), "A=999 New=11");
    assert_string_equal(list_multi_release(f, manifest, 0), "A=11 New=11");
}

static void versions_count_only_if_the_main_section_says_so(void **state)
{
    path_fixture *f = *state;
    assert_string_equal(list_multi_release(f, "multi-release: TRUE\n", 9), "A=9");
    assert_string_equal(list_multi_release(f, "Multi-Release: true", 9), "A=8");
    assert_string_equal(list_multi_release(f, "Multi-Release: true \n", 9), "A=8");
    assert_string_equal(list_multi_release(f, "A: b\rMulti-Release: true\r", 9), "A=9");
    assert_string_equal(list_multi_release(f, "Multi-Release: tr\n ue\n", 9), "A=8");
    assert_string_equal(list_multi_release(f, "Multi-Release: false\n", 9), "A=8");
    assert_string_equal(list_multi_release(f, "A: b\n Multi-Release: true\n", 9), "A=8");
    assert_string_equal(list_multi_release(f, "A: b\n\nName: c\nMulti-Release: true\n", 9), "A=8");
}

static void versions_do_not_count_in_a_folder(void **state)
{
    path_fixture *f = *state;
    save_class(f, "target/out/a/A.class", "a/A", 8);
    save_class(f, "target/out/META-INF/versions/9/a/A.class", "a/A", 9);
    save_class(f, "target/out/META-INF/versions/9/a/New.class", "a/New", 9);
    open_inputs(f, "target/out/");
    assert_string_equal(list_classes(f), "a/A=8");
    assert_string_equal(find_location(f, "a/A"), "target/out/a/A.class");
    open_inputs(f, "target");
    assert_string_equal(list_classes(f), "a/A=8");
    save_file(f, "target/out/META-INF/MANIFEST.MF", text_bytes("Multi-Release: true\n"));
    open_inputs(f, "target/out");
    assert_string_equal(list_classes(f), "a/A=8");
}

static void an_unpacked_boot_application_follows_its_index(void **state)
{
    path_fixture *f = *state;
    save_jar_of(f, "app/BOOT-INF/lib/a.jar", "A", 1);
    save_jar_of(f, "app/BOOT-INF/lib/b.jar", "A", 2);
    save_file(
        f, "app/BOOT-INF/classpath.idx",
        text_bytes("- \"BOOT-INF/lib/gone.jar\"\r\n- \"BOOT-INF/lib/b.jar\"\r\n- \"BOOT-INF/lib/a.jar\""));
    open_inputs(f, "app");
    assert_string_equal(list_classes(f), "A=2");
    open_inputs(f, "app/BOOT-INF/lib");
    assert_string_equal(list_classes(f), "A=2");
    save_jar_of(f, "app/BOOT-INF/lib/unlisted.jar", "A", 3);
    open_inputs(f, "app");
    assert_string_equal(list_classes(f), "A=3");
}

static void android_code_is_named_as_such(void **state)
{
    path_fixture *f = *state;
    const char *cause = "Android code (dex) is not read; give the class files or jars that it was made from";
    save_file(f, "code", text_bytes("dex\n035"));
    save_file(f, "app", zip_of(f->arena, "classes.dex", text_bytes("dex\n035")));
    save_file(f, "out/app.apk", text_bytes("PK"));
    assert_null(open_inputs(f, "code", "app", "out"));
    assert_string_equal(messages_of(f),
                        ph_format(f->arena,
                                  "error: code: %s\nerror: app!/classes.dex: %s\nerror: out/app.apk: %s\n",
                                  cause, cause, cause));
    save_class(f, "out/A.class", "A", 1);
    open_inputs(f, "out");
    assert_string_equal(list_classes(f), "A=1");
    assert_string_equal(messages_of(f), ph_format(f->arena, "warning: out/app.apk: %s\n", cause));
}

static void a_folder_gives_its_classes_and_jars_once_despite_links(void **state)
{
    path_fixture *f = *state;
    save_class(f, "out/a/A.class", "a/A", 1);
    save_jar_of(f, "out/lib/b.jar", "B", 2);
    save_class(f, "elsewhere/C.class", "C", 3);
    save_file(f, "out/a/._A.class", text_bytes("attributes"));
    assert_int_equal(symlink("..", "out/a/loop"), 0);
    assert_int_equal(symlink("a", "out/z"), 0);
    assert_int_equal(symlink("../elsewhere", "out/linked"), 0);
    assert_int_equal(symlink("itself", "out/itself"), 0);
    open_inputs(f, "out");
    assert_string_equal(list_classes(f), "B=2 C=3 a/A=1");
    assert_string_equal(find_location(f, "a/A"), "out/a/A.class");
    assert_string_equal(messages_of(f), "");
}

static void unreadable_files_in_a_folder_are_named(void **state)
{
    path_fixture *f = *state;
    save_class(f, "out/A.class", "A", 1);
    save_file(f, "out/Empty.class", text_bytes(""));
    assert_int_equal(symlink("nowhere", "out/Gone.class"), 0);
    assert_int_equal(mkfifo("out/Pipe.class", S_IRWXU), 0);
    assert_int_equal(mkfifo("out/pipe.jar", S_IRWXU), 0);
    open_inputs(f, "out");
    assert_string_equal(list_classes(f), "A=1");
    assert_string_equal(messages_of(f), "error: out/pipe.jar: not a regular file\n"
                                        "error: out/Empty.class: the class file is empty\n"
                                        "error: out/Gone.class: No such file or directory\n"
                                        "error: out/Pipe.class: not a regular file\n");
}

static void a_class_file_is_known_by_its_content(void **state)
{
    path_fixture *f = *state;
    save_class(f, "dump.bin", "a/A", 1);
    save_file(f, "Cut.class", (ph_bytes){marked_class(f, "Cut", 2).data, 20});
    save_class(f, "module-info.class", "module-info", 3);
    open_inputs(f, "Cut.class", "dump.bin", "module-info.class");
    assert_string_equal(list_classes(f), "a/A=1");
    assert_string_equal(messages_of(f),
                        "error: Cut.class: the class file is truncated in its constant pool\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(spring_boot_jars_give_their_classes_and_libraries),
        path_test(an_ear_holds_wars_that_hold_jars),
        path_test(a_library_shows_nested_jars_only_if_it_is_their_package),
        path_test(a_damaged_nested_jar_is_named),
        path_test(paths_may_be_odd),
        path_test(the_newest_entry_up_to_the_release_counts),
        path_test(versions_count_only_if_the_main_section_says_so),
        path_test(versions_do_not_count_in_a_folder),
        path_test(an_unpacked_boot_application_follows_its_index),
        path_test(android_code_is_named_as_such),
        path_test(a_folder_gives_its_classes_and_jars_once_despite_links),
        path_test(unreadable_files_in_a_folder_are_named),
        path_test(a_class_file_is_known_by_its_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
