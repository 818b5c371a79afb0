/* Which of several class files a name stands for. */
#include "support/path_fixture.h"

#include <phial/parallel.h>

static ph_role role_of(path_fixture *f, const char *name)
{
    const ph_entry *entry = ph_class_path_find(f->path, ph_string_of(name));
    assert_non_null(entry);
    return ph_entry_role(entry);
}

static void only_an_input_can_patch_the_jdk(void **state)
{
    path_fixture *f = *state;
    save_jar_of(f, "app.jar", "java/util/Set", 1);
    save_class(f, "lib/java/util/Set.class", "java/util/Set", 2);
    save_class(f, "lib/java/util/Map.class", "java/util/Map", 3);
    f->sources.class_path = "lib";
    open_inputs(f, "app.jar");
    assert_int_equal(role_of(f, "java/util/Set"), PH_FROM_INPUT);
    assert_int_equal(role_of(f, "java/util/Map"), PH_FROM_JDK);
    assert_int_equal(role_of(f, "java/util/List"), PH_FROM_JDK);
    assert_int_equal(find_mark(f, "java/util/Nothing"), -1);
    assert_string_equal(list_classes(f), "java/util/Set=1");
    assert_string_equal(messages_of(f), "");
}

static void the_last_in_an_archive_and_the_first_on_the_path_win(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "A.class", marked_class(f, "A", 1));
    zip_add(&zip, "A.class", marked_class(f, "A", 2));
    save_file(f, "twice.jar", zip_end(&zip));
    save_jar_of(f, "once.jar", "A", 3);
    open_inputs(f, "twice.jar", "once.jar");
    assert_string_equal(list_classes(f), "A=2");
    open_inputs(f, "once.jar", "twice.jar");
    assert_string_equal(list_classes(f), "A=3");
    assert_string_equal(list_classes(f), "A=3");
    assert_string_equal(messages_of(f),
                        "warning: ignored 2 duplicate classes: twice.jar!/A.class is hidden by "
                        "once.jar!/A.class, and so on\n");
}

static void libraries_keep_their_order_whatever_their_kind(void **state)
{
    path_fixture *f = *state;
    save_class(f, "folder/A.class", "A", 1);
    save_jar_of(f, "a.jar", "A", 2);
    f->sources.class_path = "folder:a.jar";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "A"), 1);
    f->sources.class_path = "a.jar:folder";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "A"), 2);
}

static void a_class_has_the_name_inside_it(void **state)
{
    path_fixture *f = *state;
    save_class(f, "out/a/A.class", "b/B", 1);
    save_class(f, "out/b/B.class", "c/C", 2);
    save_class(f, "out/copy/D.class", "d/D", 3);
    save_class(f, "out/d/D.class", "d/D", 4);
    open_inputs(f, "out");
    assert_int_equal(find_mark(f, "a/A"), -1);
    assert_string_equal(list_classes(f), "b/B=1 c/C=2 d/D=4");
}

static void an_input_below_another_root_still_hides_the_jdk(void **state)
{
    path_fixture *f = *state;
    save_class(f, "out/java.base/java/util/Map.class", "java/util/Map", 1);
    save_class(f, "out/Renamed.class", "java/util/Set", 2);
    open_inputs(f, "out");
    assert_string_equal(list_classes(f), "java/util/Map=1");
    assert_contains(messages_of(f), "out/Renamed.class is hidden by jrt:/java.base/java/util/Set.class");
}

static void a_library_folder_is_not_left_by_a_name(void **state)
{
    path_fixture *f = *state;
    save_class(f, "Outside.class", "Outside", 1);
    save_class(f, "lib/a/Inside.class", "a/Inside", 2);
    f->sources.class_path = "lib";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "../Outside"), -1);
    assert_int_equal(find_mark(f, "a/Inside"), 2);
}

static void a_wildcard_is_the_jars_of_a_folder(void **state)
{
    path_fixture *f = *state;
    save_jar_of(f, "lib/2.jar", "A", 2);
    save_jar_of(f, "lib/1.JAR", "A", 1);
    save_jar_of(f, "lib/3.zip", "B", 3);
    save_jar_of(f, "lib/deeper/4.jar", "C", 4);
    save_jar_of(f, "here.jar", "D", 5);
    save_class(f, "E.class", "E", 6);
    f->sources.class_path = "lib/*::*";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "A"), 1);
    assert_int_equal(find_mark(f, "B"), -1);
    assert_int_equal(find_mark(f, "C"), -1);
    assert_int_equal(find_mark(f, "D"), 5);
    assert_int_equal(find_mark(f, "E"), 6);
}

static void a_missing_library_is_a_warning(void **state)
{
    path_fixture *f = *state;
    f->sources.class_path = "gone.jar:gone/*";
    assert_non_null(open_inputs(f, "jrt:java.base"));
    assert_string_equal(messages_of(f), "warning: class path entry gone.jar: No such file or directory\n"
                                        "warning: class path entry gone/*: No such file or directory\n");
}

static void a_manifest_extends_the_class_path(void **state)
{
    path_fixture *f = *state;
    const char *manifest = "Class-Path: gone.jar  first.jar more%20jars/sec\n ond.jar\n";
    save_file(f, "lib/first.jar", zip_of(f->arena, "META-INF/MANIFEST.MF", text_bytes(manifest)));
    save_jar_of(f, "lib/more jars/second.jar", "A", 1);
    save_jar_of(f, "third.jar", "A", 2);
    f->sources.class_path = "lib/first.jar:third.jar";
    open_inputs(f, "jrt:java.base");
    assert_int_equal(find_mark(f, "A"), 1);
    assert_string_equal(messages_of(f), "");
}

static void lists_are_read_as_editors_save_them(void **state)
{
    static const char little[] = "\xFF\xFE"
                                 "a\0 \0\xE9\0\r\0\n\0b\0";
    static const char big[] = "\xFE\xFF\0a\0 \0\xE9\0\n\0b";
    const ph_bytes lists[] = {
        text_bytes("a \xC3\xA9\nb\n"),
        text_bytes("\xEF\xBB\xBF\"a \xC3\xA9\" \r\n\r\n# a comment\r\n\t'b'"),
        text_bytes("a \xC3\xA9  \rb\r@list\r"),
        {(const uint8_t *)little, sizeof little - 1},
        {(const uint8_t *)big, sizeof big - 1},
    };
    path_fixture *f = *state;
    save_jar_of(f, "a \xC3\xA9", "A", 1);
    save_jar_of(f, "b", "B", 2);
    for (size_t i = 0; i < PH_COUNT(lists); i++) {
        save_file(f, "list", lists[i]);
        open_inputs(f, "@list");
        assert_string_equal(list_classes(f), "A=1 B=2");
        assert_string_equal(messages_of(f), "");
    }
}

static void a_list_names_what_it_cannot_find(void **state)
{
    path_fixture *f = *state;
    save_jar_of(f, "project/beside.jar", "A", 1);
    save_file(f, "project/list", text_bytes("gone.jar\nbeside.jar\n@project/beside.jar\n@gone\n"));
    open_inputs(f, "@project/list");
    assert_string_equal(list_classes(f), "A=1");
    assert_contains(messages_of(f), "error: gone.jar: No such file");
    assert_contains(messages_of(f), "error: @gone: No such file");
    assert_contains(messages_of(f), "error: @project/beside.jar: not a list of inputs");
}

enum { RACERS = 200 };

typedef struct race {
    ph_class_path *path;
    const char *names[RACERS];
    const ph_entry *found[RACERS];
} race;

static bool look_up_or_list(void *user, unsigned worker, size_t index)
{
    race *r = user;
    if (index % 50 == 49)
        ph_class_path_inputs(r->path);
    ph_class_path_find(r->path, ph_string_of("java/lang/String"));
    ph_class_path_find(r->path, ph_string_of("Library"));
    const ph_entry *entry = ph_class_path_find(r->path, ph_string_of(r->names[index]));
    ph_arena arena = {0};
    ph_bytes bytes;
    r->found[index] =
        entry && ph_entry_read(entry, &arena, &bytes, NULL) && bytes.data[5] == index ? entry : NULL;
    ph_arena_free(&arena);
    return true;
}

/* Half of the classes share a file name, as after obfuscation, and are too many to search one by one. */
static void threads_agree_on_every_answer(void **state)
{
    path_fixture *f = *state;
    race r = {0};
    zip_writer zip = zip_begin(f->arena);
    for (int i = 0; i < RACERS; i++) {
        r.names[i] = i < RACERS / 2 ? ph_format(f->arena, "C%d", i) : ph_format(f->arena, "p%d/a", i);
        zip_add(&zip, ph_format(f->arena, "out/%s.class", r.names[i]),
                marked_class(f, r.names[i], (uint16_t)i));
    }
    save_file(f, "app.jar", zip_end(&zip));
    save_class(f, "lib/Library.class", "Library", 1);
    f->sources.class_path = "lib";
    f->sources.threads = 4;
    r.path = open_inputs(f, "app.jar");
    ph_parallel_for(8, RACERS, look_up_or_list, &r);
    assert_int_equal(ph_class_path_inputs(f->path).count, RACERS);
    for (int i = 0; i < RACERS; i++) {
        assert_non_null(r.found[i]);
        assert_ptr_equal(r.found[i], ph_class_path_find(f->path, ph_string_of(r.names[i])));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(only_an_input_can_patch_the_jdk),
        path_test(the_last_in_an_archive_and_the_first_on_the_path_win),
        path_test(libraries_keep_their_order_whatever_their_kind),
        path_test(a_class_has_the_name_inside_it),
        path_test(an_input_below_another_root_still_hides_the_jdk),
        path_test(a_library_folder_is_not_left_by_a_name),
        path_test(a_wildcard_is_the_jars_of_a_folder),
        path_test(a_missing_library_is_a_warning),
        path_test(a_manifest_extends_the_class_path),
        path_test(lists_are_read_as_editors_save_them),
        path_test(a_list_names_what_it_cannot_find),
        path_test(threads_agree_on_every_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
