#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

static fixture *f;

static const char *path_holding(const char *text)
{
    const char *path = ph_format(&f->arena, "%s/reachability-metadata.json", f->folder);
    write_file(&f->arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
    return path;
}

static command_result merge_into(const char *path)
{
    return run_phial(&f->arena, "reflect", "--metadata", path, f->input);
}

static const char *queried(const char *path, const char *filter)
{
    return run_program(&f->arena, "jq", "-c", filter, path).out;
}

static void each_call_registers_what_it_needs(void **state)
{
    const char *folder = ph_format(&f->arena, "%s/META-INF/native-image/a/b/", f->folder);
    command_result result = merge_into(folder);
    assert_contains(result.err, "1 stay unresolved");
    assert_int_equal(result.status, 0);
    const char *path = ph_format(&f->arena, "%sreachability-metadata.json", folder);
    assert_string_equal(queried(path, "[.[][].condition] | unique"), "[{\"typeReached\":\"a.Needs\"}]\n");
    assert_string_equal(
        queried(path, ".[][] | del(.condition, .reason)"),
        "{\"type\":\"java.lang.String[]\"}\n"
        "{\"type\":\"java.lang.Thread\"}\n"
        "{\"type\":\"java.util.AbstractCollection\",\"methods\":[{\"name\":\"containsAll\","
        "\"parameterTypes\":[\"java.util.Collection\"]}]}\n"
        "{\"type\":\"java.util.ArrayList\"}\n"
        "{\"type\":\"java.util.Random\",\"methods\":[{\"name\":\"<init>\",\"parameterTypes\":[]}]}\n"
        "{\"type\":\"no.Such\"}\n"
        "{\"type\":{\"proxy\":[\"java.lang.Runnable\",\"java.lang.AutoCloseable\"]}}\n"
        "{\"glob\":\"a/Messages.properties\"}\n"
        "{\"glob\":\"a/Messages_*.properties\"}\n"
        "{\"glob\":\"a/star\\\\*.txt\"}\n"
        "{\"module\":\"java.base\",\"glob\":\"java/time/chrono/hijrah.properties\"}\n"
        "{\"glob\":\"java/time/chrono/hijrah.properties\"}\n"
        "{\"glob\":\"what\\\\[1\\\\]\\\\?.txt\"}\n");
}

static void merging_loses_nothing_and_adds_only_what_lacks(void **state)
{
    const char *path = path_holding(
        "\xEF\xBB\xBF{\"comment\": \"mine\", \"foreign\": {\"upcalls\": []},\r\n\"reflection\": ["
        "{\"type\": \"java.util.Random\", \"allPublicConstructors\": true, \"reason\": \"dice\"},"
        "{\"type\": \"java.util.AbstractCollection\", \"condition\": {\"typeReached\": \"a.Needs\"},"
        " \"jniAccessible\": true, \"methods\": [{\"name\": \"size\", \"parameterTypes\": []}]}]}");
    assert_int_equal(merge_into(path).status, 0);
    assert_string_equal(queried(path, "[.comment, .foreign]"), "[\"mine\",{\"upcalls\":[]}]\n");
    assert_string_equal(
        queried(path, ".reflection[] | select(.type == \"java.util.Random\")"),
        "{\"type\":\"java.util.Random\",\"allPublicConstructors\":true,\"reason\":\"dice\"}\n");
    assert_string_equal(queried(path, ".reflection[] | select(.type == \"java.util.AbstractCollection\") | "
                                      "[.jniAccessible, .methods[].name]"),
                        "[true,\"size\"]\n[null,\"containsAll\"]\n");
    const char *once = read_file(&f->arena, path).chars;
    assert_int_equal(merge_into(path).status, 0);
    assert_string_equal(read_file(&f->arena, path).chars, once);
}

static void a_file_that_cannot_be_merged_is_left_alone(void **state)
{
    static const char *const cases[][2] = {
        {"{\n\"reflection\": [,]}", "line 2, column 16"},
        {"{\"reflection\": [], \"reflection\": []}", "duplicate"},
        {"[{\"name\": \"a.B\"}]", "reflect-config.json"},
        {"{\"resources\": {\"includes\": []}}", "\"resources\" is not a list"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        const char *path = path_holding(cases[i][0]);
        command_result result = merge_into(path);
        assert_contains(result.err, path);
        assert_contains(result.err, cases[i][1]);
        assert_int_equal(result.status, 2);
        assert_string_equal(read_file(&f->arena, path).chars, cases[i][0]);
    }
}

static void a_list_in_an_older_form_takes_no_entries(void **state)
{
    const char *path = path_holding("{\"bundles\": {}}");
    command_result result = run_phial(&f->arena, "reflect", "--graalvm", "23", "--metadata", path, f->input);
    assert_contains(result.err, "\"bundles\" is not a list");
    assert_int_equal(result.status, 2);
}

static void one_star_of_a_glob_stays_within_a_level(void **state)
{
    const char *path = path_holding(
        "{\"resources\": [{\"glob\": \"**/time*.properties\"}, {\"glob\": \"**/a/M*s.properties\"}]}");
    command_result result = run_phial(&f->arena, "reflect", "--check", "--metadata", path, f->input);
    assert_contains(result.out, "glob java/time/chrono/hijrah.properties:");
    assert_null(strstr(result.out, "glob a/Messages.properties:"));
}

static void every_use_of_reflection_is_counted(void **state)
{
    const char *path = ph_format(&f->arena, "%s/other.json", f->folder);
    command_result result = run_phial(&f->arena, "reflect", "--metadata", path, "-cp",
                                      (FIXTURE_CLASSES("unlisted")), (FIXTURE_CLASSES("unlisted/app")));
    assert_contains(result.out, "ObjectInputStream.readObject() unresolved");
    assert_contains(result.out, "Uses.java:24: Class.forName(String) unresolved");
    assert_contains(result.err, "left: app/Uses.java:20: ObjectInputStream.readObject() reads classes");
    assert_contains(result.err, "left: app/Uses.java:24: a method reference");
    assert_null(strstr(result.out, "Library.java"));
    assert_string_equal(queried(path, "[.reflection[] | select(.serializable) | .type]"),
                        "[\"app.Uses$Point\"]\n");
    assert_string_equal(queried(path, "[.resources[].glob]"), "[\"app/words.txt\"]\n");
}

/* ---- Inference. The application is copied, so that it can have resources. ---- */

static const char *in_folder(const char *name)
{
    return ph_format(&f->arena, "%s/%s", f->folder, name);
}

static void save(const char *name, const char *text)
{
    run_program(&f->arena, "install", "-D", "/dev/null", in_folder(name));
    write_file(&f->arena, in_folder(name), (ph_bytes){(const uint8_t *)text, strlen(text)});
}

static int set_up_application(void **state)
{
    save("classes/app/settings.txt", "app.Main$Configured\n");
    save("classes/app/unread.txt", "app.Main$Decoy\n");
    save("library/empty.txt", "");
    return run_program(&f->arena, "cp", "-r", (FIXTURE_CLASSES("inferred/app")), in_folder("classes"))
               .status ||
           run_program(&f->arena, "cp", "-r", (FIXTURE_CLASSES("inferred/lib")), in_folder("library")).status;
}

#define infer(path, ...)                                                                                     \
    run_phial(&f->arena, "reflect", "--main", "app.Main", "--metadata", path, "-cp", in_folder("library"),   \
              in_folder("classes"), __VA_ARGS__)

/* Each run builds a call graph, which takes a sanitizer several seconds. */
static void skip_if_sanitized(void)
{
#ifdef PHIAL_SANITIZED
    skip();
#endif
}

static const char *members_of(const char *path, const char *type)
{
    return queried(path, ph_format(&f->arena,
                                   "[.reflection[] | select(.type == \"app.Main$%s\") | .fields[]?.name, "
                                   ".methods[]?.name, (select(.serializable) | \"serializable\")] | unique",
                                   type));
}

static void what_flows_to_a_library_gets_the_members_that_it_uses(void **state)
{
    static const char *const cases[][2] = {
        {"Order", "[\"<init>\",\"items\"]\n"},   {"Book", "[\"<init>\",\"title\"]\n"},
        {"InToken", "[\"<init>\",\"count\"]\n"}, {"Printed", "[\"getSize\"]\n"},
        {"Saved", "[\"serializable\"]\n"},       {"Held", "[\"serializable\"]\n"},
        {"Configured", "[\"<init>\"]\n"},        {"PluginOne", "[\"<init>\"]\n"},
        {"ServiceImpl", "[\"<init>\"]\n"},       {"Service", "[\"serve\"]\n"},
    };
    const char *path = in_folder("inferred.json");
    command_result result = infer(path, "-j", "1");
    assert_int_equal(result.status, 0);
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        assert_string_equal(members_of(path, cases[i][0]), cases[i][1]);
    assert_string_equal(queried(path, "[.reflection[].type.proxy? // empty]"), "[[\"app.Main$Service\"]]\n");
    assert_string_equal(queried(path, "[.resources[].glob] | unique"), "[\"app/settings.txt\"]\n");
    const char *text = read_file(&f->arena, path).chars;
    assert_null(strstr(text, "Decoy"));
    assert_contains(text, "it is in the type of the field app.Main$Order.items");
    assert_contains(result.err, "left: app/Main.java:62: lib.Binder.load is given");
    assert_contains(result.err, "1 stay unresolved");
    assert_int_equal(infer(path, "-j", "4").status, 0);
    assert_string_equal(read_file(&f->arena, path).chars, text);
}

static void a_check_lists_what_lacks_and_writes_nothing(void **state)
{
    skip_if_sanitized();
    const char *path = in_folder("absent/checked.json");
    command_result result = infer(path, "--check");
    assert_int_equal(result.status, 3);
    assert_contains(result.out, "field app.Main$Order.items: its Class in app.Main.main flows to");
    assert_int_equal(run_program(&f->arena, "test", "-e", in_folder("absent")).status, 1);
    assert_int_equal(infer(path, "-j", "1").status, 0);
    result = infer(path, "--check");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "");
}

static void metadata_that_a_library_ships_counts(void **state)
{
    const char *shipped = "library/META-INF/native-image/lib/reflect-config.json";
    save(shipped, "[{\"name\": \"app.Main$Order\", \"allDeclaredFields\": true}]");
    command_result result = infer(in_folder("none.json"), "--check");
    save(shipped, "[]");
    assert_contains(result.out, "method app.Main$Order.<init>()");
    assert_null(strstr(result.out, "field app.Main$Order.items:"));
}

static void shipped_entries_need_a_condition_that_can_hold(void **state)
{
    skip_if_sanitized();
    const char *shipped = "library/META-INF/native-image/lib/reflect-config.json";
    save(shipped,
         "[{\"name\": \"app.Main$Order\", \"condition\": {\"typeReachable\": \"lib.Binder$Subtype\"}},"
         " {\"name\": \"app.Main$Book\", \"condition\": {\"typeReachable\": \"lib.Binder\"}}]");
    command_result result = infer(in_folder("none.json"), "--check");
    save(shipped, "[]");
    assert_contains(result.out, "type app.Main$Order:");
    assert_null(strstr(result.out, "type app.Main$Book:"));
}

static void the_file_may_lie_on_the_class_path(void **state)
{
    skip_if_sanitized();
    const char *path = in_folder("library/META-INF/native-image/app/reachability-metadata.json");
    assert_int_equal(infer(path, "-j", "1").status, 0);
    const char *once = read_file(&f->arena, path).chars;
    assert_int_equal(infer(path, "-j", "1").status, 0);
    assert_string_equal(read_file(&f->arena, path).chars, once);
    assert_int_equal(remove(path), 0);
}

static void less_direct_ways_to_reflection_are_followed(void **state)
{
    skip_if_sanitized();
    const char *path = in_folder("ways.json");
    save("classes/app/pool.txt", "limit=3\n");
    command_result result = run_phial(&f->arena, "reflect", "--main", "app.Ways", "--metadata", path, "-cp",
                                      in_folder("library"), in_folder("classes"));
    const char *facts = queried(path, "[.reflection[] | .type as $t | $t, \"\\($t).\\(.fields[]?.name, "
                                      ".methods[]?.name, (select(.serializable) | \"serializable\"))\"]");
    static const char *const needed[] = {
        "Referenced.shared", "Referenced[]",
        "Submitted.rows",    "Thrown.code",
        "Command.doStart",   "Pool.setLimit",
        "Queue.setOrder",    "LinkedList.<init>",
        "Long.serializable", "SingletonList.serializable",
    };
    for (size_t i = 0; i < PH_COUNT(needed); i++)
        assert_contains(facts, needed[i]);
    assert_null(strstr(facts, "setNothing"));
    assert_contains(result.err, "add a \"proxy\" entry");
}

static void only_unedited_entries_of_the_same_program_are_dropped(void **state)
{
    skip_if_sanitized();
    const char *path = in_folder("shared.json");
    save("classes/app/settings.txt", "app.Main$Configured app.Main$Decoy app.Main$Held");
    assert_int_equal(infer(path, "-j", "1").status, 0);
    save("shared.json",
         queried(path, "(.reflection[] | select(.type == \"app.Main$Decoy\")).unsafeAllocated = true"));
    assert_int_equal(merge_into(path).status, 0);
    assert_string_equal(members_of(path, "Configured"), "[\"<init>\"]\n");

    save("classes/app/settings.txt", "");
    command_result result =
        run_phial(&f->arena, "reflect", "--main", "app.Main", "--metadata", path, in_folder("classes"));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "calls classes that are missing");
    assert_string_equal(members_of(path, "Configured"), "[\"<init>\"]\n");
    assert_int_equal(infer(path, "-j", "1").status, 0);
    assert_string_equal(members_of(path, "Configured"), "[]\n");
    assert_string_equal(members_of(path, "Decoy"), "[\"<init>\"]\n");
    assert_contains(read_file(&f->arena, path).chars, "no.Such");
}

static void a_release_of_graalvm_gets_its_own_form(void **state)
{
    skip_if_sanitized();
    const char *path = in_folder("release.json");
    assert_int_equal(run_phial(&f->arena, "reflect", "--graalvm", "23", "--metadata", path, f->input).status,
                     0);
    assert_int_equal(infer(path, "--graalvm", "23").status, 0);
    assert_string_equal(
        queried(path, "[.bundles[].name, .serialization[].type, .resources[].bundle // empty]"),
        "[\"a.Messages\",\"app.Main$Held\",\"app.Main$Saved\"]\n");
    assert_int_equal(run_phial(&f->arena, "reflect", "--graalvm", "25", "--metadata", path, f->input).status,
                     0);
    assert_string_equal(queried(path, "[.bundles // [], (.resources[].bundle // empty)]"),
                        "[[],\"a.Messages\"]\n");
}

static void the_list_for_build_time_is_closed(void **state)
{
    save("Tables.java", "class Tables { static final Object[] ALL = {new Cell(), Limits.NAMES}; }\n"
                        "class Cell extends Part {}\n"
                        "class Part {}\n"
                        "class Limits { static final String[] NAMES = {\"a\"}; }\n"
                        "class Clock { static final long START = System.nanoTime(); }\n"
                        "class Timed { static final Object CLOCK = new Clock(); }\n"
                        "class Dice { static final Object[] ALL = {new java.util.Random(1)}; }\n");
    command_result result = run_phial(&f->arena, "heap", "--build-time", "--class", "T*", "--class", "Dice",
                                      in_folder("Tables.java"));
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "--initialize-at-build-time=Cell\n--initialize-at-build-time=Limits\n"
                                    "--initialize-at-build-time=Part\n--initialize-at-build-time=Tables\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_registers_what_it_needs),
        cmocka_unit_test(merging_loses_nothing_and_adds_only_what_lacks),
        cmocka_unit_test(every_use_of_reflection_is_counted),
        cmocka_unit_test(a_file_that_cannot_be_merged_is_left_alone),
        cmocka_unit_test(a_list_in_an_older_form_takes_no_entries),
        cmocka_unit_test(one_star_of_a_glob_stays_within_a_level),
        cmocka_unit_test(the_list_for_build_time_is_closed),
        cmocka_unit_test_setup(what_flows_to_a_library_gets_the_members_that_it_uses, set_up_application),
        cmocka_unit_test_setup(a_check_lists_what_lacks_and_writes_nothing, set_up_application),
        cmocka_unit_test_setup(metadata_that_a_library_ships_counts, set_up_application),
        cmocka_unit_test_setup(only_unedited_entries_of_the_same_program_are_dropped, set_up_application),
        cmocka_unit_test_setup(a_release_of_graalvm_gets_its_own_form, set_up_application),
        cmocka_unit_test_setup(shipped_entries_need_a_condition_that_can_hold, set_up_application),
        cmocka_unit_test_setup(the_file_may_lie_on_the_class_path, set_up_application),
        cmocka_unit_test_setup(less_direct_ways_to_reflection_are_followed, set_up_application),
    };
    f = fixture_java("metadata");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
