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
        queried(path, ".[][] | del(.condition)"),
        "{\"type\":\"java.lang.String[]\"}\n"
        "{\"type\":\"java.lang.Thread\"}\n"
        "{\"type\":\"java.util.AbstractCollection\",\"methods\":[{\"name\":\"containsAll\","
        "\"parameterTypes\":[\"java.util.Collection\"]}]}\n"
        "{\"type\":\"java.util.ArrayList\"}\n"
        "{\"type\":\"java.util.Random\",\"methods\":[{\"name\":\"<init>\",\"parameterTypes\":[]}]}\n"
        "{\"type\":\"no.Such\"}\n"
        "{\"type\":{\"proxy\":[\"java.lang.Runnable\",\"java.lang.AutoCloseable\"]}}\n"
        "{\"bundle\":\"a.Messages\"}\n"
        "{\"glob\":\"a/star\\\\*.txt\"}\n");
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
                        "[true,\"containsAll\",\"size\"]\n");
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

static void every_use_of_reflection_is_counted(void **state)
{
    const char *path = ph_format(&f->arena, "%s/other.json", f->folder);
    command_result result = run_phial(&f->arena, "reflect", "--metadata", path, "-cp",
                                      (FIXTURE_CLASSES("unlisted")), (FIXTURE_CLASSES("unlisted/app")));
    assert_contains(result.out, "ObjectInputStream.readObject() unresolved");
    assert_contains(result.out, "Uses.java:24: Class.forName(String) unresolved");
    assert_contains(result.out, "Library.java:5: Class.forName(String) unresolved");
    assert_contains(result.err, "3 stay unresolved");
    assert_string_equal(queried(path, "[.reflection[] | select(.serializable) | .type]"),
                        "[\"app.Uses$Point\"]\n");
    assert_string_equal(queried(path, "[.resources[].glob]"), "[\"app/words.txt\"]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_registers_what_it_needs),
        cmocka_unit_test(merging_loses_nothing_and_adds_only_what_lacks),
        cmocka_unit_test(every_use_of_reflection_is_counted),
        cmocka_unit_test(a_file_that_cannot_be_merged_is_left_alone),
    };
    f = fixture_java("metadata");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
