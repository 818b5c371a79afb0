/* An oracle for reflection: real programs run under an agent, and at every level each operand that it sees at
 * a resolved call must be among that call's values, and no unreachable call may run. PHIAL_TEST_JARS adds
 * jars, as a class path. */
#include "support/command.h"
#include "support/files.h"
#include "support/test.h"

#include <jansson.h>
#include <phial/reflection.h>
#include <stdlib.h>

#define JAR(name) "/usr/share/java/" name ".jar"
#define in_folder(name) ph_format(&arena, "%s/" name, folder)

typedef PH_VECTOR(const char *) words;

static ph_arena arena;
static const char *folder;
static words jars;
static json_t *observations;

static void append_all(words *to, const char *const *items)
{
    for (; *items; items++)
        ph_push(&arena, to, *items);
}

static const char *output_with_jars(const char *const *command)
{
    words all = {0};
    append_all(&all, command);
    ph_each(jar, &jars)
        ph_push(&arena, &all, *jar);
    ph_push(&arena, &all, NULL);
    command_result result = run_arguments(&arena, all.items);
    if (result.status)
        fail_msg("%s: %s", command[0], result.err);
    return result.out;
}

static json_t *parse_lines(const char *text)
{
    json_t *all = json_array();
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        assert_int_equal(
            json_array_append_new(all, json_loadb(text, (size_t)(end - text), JSON_ALLOW_NUL, NULL)), 0);
    return all;
}

static void write_text(const char *path, const char *text)
{
    write_file(&arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
}

static void write_table_of_calls(void)
{
    ph_text table = {&arena};
    ph_reflective_apis apis = ph_all_reflective_apis();
    ph_each(api, &apis) {
        ph_put_format(&table, "%s\t%s\t%s\t%s\t", api->owner, api->name, api->descriptor, api->operands);
        ph_put_api(&table, api);
        ph_put_char(&table, '\n');
    }
    write_text(in_folder("calls"), ph_text_chars(&table));
}

static int observe(void **state)
{
    append_all(&jars, (const char *[]){JAR("h2"), JAR("js"), JAR("ant"), JAR("log4j-api"), JAR("log4j-core"),
                                       JAR("jackson-databind"), NULL});
    char *more =
        ph_copy_string(&arena, ph_string_of(getenv("PHIAL_TEST_JARS") ? getenv("PHIAL_TEST_JARS") : ""));
    for (char *jar; (jar = strtok_r(more, ":", &more));)
        ph_push(&arena, &jars, jar);
    ph_text class_path = {&arena};
    ph_put_format(&class_path,
                  "%s:" JAR("asm") ":" JAR("asm-tree") ":" JAR("ant-launcher") ":" JAR(
                      "jackson-core") ":" JAR("jackson-annotations"),
                  folder);
    ph_each(jar, &jars)
        ph_put_format(&class_path, ":%s", *jar);

    write_table_of_calls();
    write_text(in_folder("manifest"), "Premain-Class: Agent\n");
    assert_int_equal(run_program(&arena, "jar", "cfm", in_folder("agent.jar"), in_folder("manifest")).status,
                     0);
    command_result compiled =
        run_program(&arena, "javac", "-proc:none", "-cp", ph_text_chars(&class_path), "-d", folder,
                    (SOURCE_DIR "/tests/agent/Agent.java"), (SOURCE_DIR "/tests/agent/Recorder.java"),
                    (SOURCE_DIR "/tests/agent/Workloads.java"));
    if (compiled.status)
        fail_msg("%s", compiled.err);
    output_with_jars((const char *[]){"java", "-XX:TieredStopAtLevel=1", "-Djava.awt.headless=true",
                                      ph_format(&arena, "-javaagent:%s/agent.jar=%s", folder, folder), "-cp",
                                      ph_text_chars(&class_path), "Workloads", folder, NULL});
    observations = parse_lines(read_file(&arena, in_folder("seen")).chars);
    return 0;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Lists of records by "METHOD LINE API", and for a call to a wrapper by that and each method of `via`. */
static json_t *by_place(const json_t *records)
{
    json_t *places = json_object();
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        const json_t *via = json_object_get(record, "via");
        const char *key =
            ph_format(&arena, "%s %d %s", text_at(record, "method"),
                      (int)json_integer_value(json_object_get(record, "line")), text_at(record, "api"));
        for (size_t j = 0; j < json_array_size(via); j++)
            key = ph_format(&arena, "%s %s", key, json_string_value(json_array_get(via, j)));
        if (!json_object_get(places, key))
            json_object_set_new(places, key, json_array());
        json_array_append(json_object_get(places, key), record);
    }
    return places;
}

/* In records, a flag is a number. */
static bool are_alike(const json_t *claimed, const json_t *seen)
{
    for (size_t i = 0; i < json_array_size(seen); i++) {
        const json_t *a = json_array_get(claimed, i);
        const json_t *b = json_array_get(seen, i);
        if (!json_equal(a, b) &&
            !(json_is_boolean(b) && json_is_integer(a) && json_integer_value(a) == json_is_true(b)))
            return false;
    }
    return true;
}

static bool is_proof(const json_t *record)
{
    return strcmp(text_at(record, "status"), "resolved") == 0 ||
           strcmp(text_at(record, "status"), "unreachable") == 0;
}

static bool allows(const json_t *record, const json_t *observation)
{
    const json_t *values = json_object_get(record, "values");
    for (size_t i = 0; i < json_array_size(values); i++)
        if (are_alike(json_array_get(values, i), json_object_get(observation, "operands")))
            return true;
    return !is_proof(record);
}

typedef struct verdict {
    json_t *calls, *proved_calls; /* sets */
    size_t violations;
} verdict;

/* One of the records from `first` to `end` must be that of the call. */
static void judge(verdict *v, const json_t *records, size_t first, size_t end, const json_t *observation)
{
    bool is_allowed = first == end;
    for (size_t i = first; i < end; i++) {
        const json_t *record = json_array_get(records, i);
        const char *identity = ph_format(&arena, "%p", (const void *)record);
        json_object_set_new(v->calls, identity, json_true());
        if (is_proof(record))
            json_object_set_new(v->proved_calls, identity, json_true());
        is_allowed |= allows(record, observation);
    }
    if (is_allowed)
        return;
    v->violations++;
    json_dumpf(json_array_get(records, first), stderr, 0);
    fputs("\n  is refuted by ", stderr);
    json_dumpf(observation, stderr, 0);
    fputs("\n", stderr);
}

static void judge_wrappers(verdict *v, const json_t *places, const json_t *observation)
{
    const json_t *frames = json_object_get(observation, "frames");
    const char *api = strrchr(text_at(observation, "place"), ' ') + 1;
    const char *via = "";
    for (size_t depth = 1; depth < json_array_size(frames); depth++) {
        const json_t *caller = json_array_get(frames, depth);
        via = ph_format(&arena, " %s%s",
                        json_string_value(json_array_get(json_array_get(frames, depth - 1), 0)), via);
        const json_t *records = json_object_get(
            places, ph_format(&arena, "%s %d %s%s", json_string_value(json_array_get(caller, 0)),
                              (int)json_integer_value(json_array_get(caller, 1)), api, via));
        judge(v, records, 0, json_array_size(records), observation);
    }
}

static verdict judge_all(const json_t *records)
{
    json_t *places = by_place(records);
    verdict v = {json_object(), json_object()};
    for (size_t i = 0; i < json_array_size(observations); i++) {
        const json_t *observation = json_array_get(observations, i);
        const json_t *here = json_object_get(places, text_at(observation, "place"));
        size_t ordinal = (size_t)json_integer_value(json_object_get(observation, "ordinal"));
        if (json_array_size(here) != (size_t)json_integer_value(json_object_get(observation, "count")))
            continue;
        judge(&v, here, ordinal, ordinal + 1, observation);
        if (!is_proof(json_array_get(here, ordinal)))
            judge_wrappers(&v, places, observation);
    }
    json_decref(places);
    return v;
}

static size_t violations_at(const char *level, const char *planted)
{
    char *text = (char *)output_with_jars(
        (const char *[]){(PHIAL_COMMAND), "reflect", "--format", "jsonl", "--level", level, NULL});
    for (char *at = text; planted && (at = strstr(at, planted));)
        *at = '?';
    json_t *records = parse_lines(text);
    verdict v = judge_all(records);
    print_message("%s: %zu observations at %zu calls, %zu of them resolved; %zu violations\n", level,
                  json_array_size(observations), json_object_size(v.calls), json_object_size(v.proved_calls),
                  v.violations);
    assert_true(json_object_size(v.proved_calls) >= 20);
    json_decref(v.calls);
    json_decref(v.proved_calls);
    json_decref(records);
    return v.violations;
}

static void no_level_is_refuted(void **state)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    ph_each(level, &levels)
        assert_int_equal(violations_at(level->name, NULL), 0);
}

static void a_planted_fault_is(void **state)
{
    assert_int_not_equal(violations_at("strict", "getRecordComponents\""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_level_is_refuted),
                                       cmocka_unit_test(a_planted_fault_is)};
    folder = make_temporary_folder(&arena);
    int failed = cmocka_run_group_tests(tests, observe, NULL);
    json_decref(observations);
    remove_folder(folder);
    ph_arena_free(&arena);
    return failed;
}
