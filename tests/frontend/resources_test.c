/* The files beside the classes, and what is read from them. */
#include "support/path_fixture.h"

#include <phial/resources.h>
#include <phial/survey.h>

static void save_text(path_fixture *f, const char *path, const char *text)
{
    save_file(f, path, text_bytes(text));
}

/* "name=content", with a question mark after a name that is in no root. */
static const char *describe(path_fixture *f, ph_resources resources)
{
    ph_text text = {f->arena};
    ph_each(resource, &resources) {
        ph_string content;
        ph_error error;
        if (!ph_resource_read_text(resource, f->arena, &content, &error))
            content = ph_string_of(error.cause);
        ph_put_format(&text, "%s%.*s%s=%.*s", text.length ? " " : "", (int)resource->name.length,
                      resource->name.chars, resource->is_in_root ? "" : "?", (int)content.length,
                      content.chars);
    }
    return ph_text_chars(&text);
}

static const char *listed(path_fixture *f, const char *prefix)
{
    return describe(f, ph_list_resources(f->path, prefix, f->arena));
}

static const char *found(path_fixture *f, const char *name)
{
    return describe(f, ph_find_resources(f->path, ph_string_of(name), f->arena));
}

static void a_project_has_a_root_for_each_module(void **state)
{
    path_fixture *f = *state;
    save_class(f, "p/core/anywhere/a/A.class", "a/A", 1);
    save_text(f, "p/core/anywhere/a/a.txt", "1");
    save_text(f, "p/maven/target/classes/log.xml", "2");
    save_text(f, "p/maven/src/main/resources/log.xml", "3");
    save_text(f, "p/gradle/build/resources/main/b/b.txt", "4");
    save_text(f, "p/other/META-INF/services/S", "5");
    save_text(f, "p/pom.xml", "6");
    save_text(f, "p/.git/index", "7");
    open_inputs(f, "p");
    assert_string_equal(listed(f, ""),
                        "META-INF/services/S=5 a/a.txt=1 b/b.txt=4 log.xml=2 log.xml=3 pom.xml?=6");
    assert_string_equal(found(f, "log.xml"), "log.xml=2 log.xml=3");
    assert_string_equal(found(f, "core/anywhere/a/a.txt"), "a/a.txt=1");
    open_inputs(f, "p/gradle/build", "p/core");
    assert_string_equal(listed(f, ""), "b/b.txt=4 a/a.txt=1");
}

static void a_war_gives_its_own_resources_before_those_of_its_jars(void **state)
{
    path_fixture *f = *state;
    zip_writer war = zip_begin(f->arena);
    zip_add(&war, "WEB-INF/lib/l.jar", zip_of(f->arena, "x.txt", text_bytes("1")));
    zip_add(&war, "WEB-INF/classes/", text_bytes(""));
    zip_add(&war, "WEB-INF/classes/A.class", marked_class(f, "A", 1));
    zip_add(&war, "WEB-INF/classes/x.txt", text_bytes("2"));
    zip_add(&war, "WEB-INF/web.xml", text_bytes("3"));
    save_file(f, "app.war", zip_end(&war));
    open_inputs(f, "app.war");
    assert_string_equal(listed(f, ""), "WEB-INF/web.xml?=3 x.txt=2 x.txt=1");
    ph_resources both = ph_find_resources(f->path, ph_string_of("x.txt"), f->arena);
    assert_string_equal(ph_resource_location(&both.items[1], f->arena), "app.war!/WEB-INF/lib/l.jar!/x.txt");
    const ph_container *of_class = ph_entry_container(ph_class_path_find(f->path, ph_string_of("A")));
    assert_ptr_equal(both.items[0].container, of_class);
    assert_ptr_not_equal(both.items[1].container, of_class);
}

static void libraries_follow_in_their_order(void **state)
{
    path_fixture *f = *state;
    save_class(f, "in/A.class", "A", 1);
    save_text(f, "in/c/x", "1");
    save_file(f, "first.jar", zip_of(f->arena, "c/x", text_bytes("2")));
    save_text(f, "folder/c/x", "3");
    save_text(f, "folder/d/x", "5");
    save_file(f, "last.jar", zip_of(f->arena, "c/x", text_bytes("4")));
    f->sources.class_path = "first.jar:folder:last.jar";
    open_inputs(f, "in");
    assert_string_equal(found(f, "c/x"), "c/x=1 c/x=2 c/x=3 c/x=4");
    assert_string_equal(listed(f, "c/"), "c/x=1 c/x=2 c/x=3 c/x=4");
    assert_string_equal(listed(f, "d"), "d/x=5");
    assert_string_equal(found(f, "../in/c/x"), "");
    assert_int_equal(ph_list_resources(f->path, "d", f->arena).items->role, PH_FROM_LIBRARY);
}

static void the_newest_version_and_the_last_duplicate_win(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "META-INF/MANIFEST.MF", text_bytes("Multi-Release: true\n"));
    zip_add(&zip, "META-INF/versions/9/v", text_bytes("9"));
    zip_add(&zip, "META-INF/versions/999/v", text_bytes("999"));
    zip_add(&zip, "v", text_bytes("8"));
    zip_add(&zip, "twice", text_bytes("1"));
    zip_add(&zip, "twice", text_bytes("2"));
    save_file(f, "a.jar", zip_end(&zip));
    open_inputs(f, "a.jar");
    assert_string_equal(found(f, "v"), "v=9");
    assert_string_equal(found(f, "twice"), "twice=2");
}

static void resources_stay_within_the_limit_on_inflation(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_record record = zip_write(&zip, "x", text_bytes("x"));
    record.size = 60 << 20;
    for (int i = 0; i < 5; i++)
        zip_list(&zip, ph_format(f->arena, "big%d", i), record);
    zip_add(&zip, "small", text_bytes("1"));
    save_file(f, "a.jar", zip_end(&zip));
    open_inputs(f, "a.jar");
    assert_string_equal(found(f, "big4"),
                        "big4=the resources would inflate past the limit for a file of this size");
    assert_string_equal(found(f, "small"), "small=1");
}

static void providers_are_found_in_every_module(void **state)
{
    path_fixture *f = *state;
    save_class(f, "p/core/target/classes/a/A.class", "a/A", 1);
    save_text(f, "p/core/target/classes/META-INF/services/a.S", "\xEF\xBB\xBF a.A # first\r\na.B");
    open_inputs(f, "p");
    ph_text text = {f->arena};
    ph_providers providers = ph_all_providers(f->path, f->arena);
    ph_each(one, &providers)
        if (ph_string_is(one->service, "a/S"))
            ph_put_format(&text, "%.*s;", (int)one->provider.length, one->provider.chars);
    assert_string_equal(ph_text_chars(&text), "a/A;a/B;");
}

static ph_bytes tool_jar(path_fixture *f, const char *name)
{
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "META-INF/MANIFEST.MF", text_bytes(ph_format(f->arena, "Main-Class: %s\n", name)));
    zip_add(&zip, ph_format(f->arena, "%s.class", name), marked_class(f, name, 1));
    return zip_end(&zip);
}

static const char *main_classes(path_fixture *f)
{
    ph_text text = {f->arena};
    ph_launchables all = ph_manifest_launches(f->path, f->arena);
    ph_each(one, &all)
        ph_put_format(&text, "%s in %s;", one->launch.main_class, one->location);
    return ph_text_chars(&text);
}

static void the_main_class_of_a_dependency_does_not_count(void **state)
{
    path_fixture *f = *state;
    save_file(f, "app.war", zip_of(f->arena, "WEB-INF/lib/tool.jar", tool_jar(f, "Tool")));
    open_inputs(f, "app.war");
    assert_string_equal(main_classes(f), "");

    save_class(f, "project/target/classes/App.class", "App", 1);
    save_file(f, "project/.mvn/wrapper.jar", tool_jar(f, "Wrapper"));
    save_file(f, "project/target/app.jar", tool_jar(f, "App"));
    open_inputs(f, "project");
    assert_string_equal(main_classes(f), "App in project/target/app.jar;");

    save_file(f, "dist/lib/tool.jar", tool_jar(f, "Tool"));
    save_file(f, "dist/server.jar", tool_jar(f, "Server"));
    open_inputs(f, "dist");
    assert_string_equal(main_classes(f), "Server in dist/server.jar;");
    open_inputs(f, "dist/lib/tool.jar", "dist/server.jar", "dist/lib");
    assert_string_equal(main_classes(f), "Tool in dist/lib/tool.jar;Server in dist/server.jar;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(a_project_has_a_root_for_each_module),
        path_test(a_war_gives_its_own_resources_before_those_of_its_jars),
        path_test(libraries_follow_in_their_order),
        path_test(the_newest_version_and_the_last_duplicate_win),
        path_test(resources_stay_within_the_limit_on_inflation),
        path_test(providers_are_found_in_every_module),
        path_test(the_main_class_of_a_dependency_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
