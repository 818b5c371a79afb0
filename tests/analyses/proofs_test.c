/* What `phial reflect` proves about calls to forName, against the classes that the JVM loads there;
 * and that a higher level or budget proves no less.
 *
 * PHIAL_RANDOM_SEED and PHIAL_RANDOM_PROGRAMS choose other random programs.
 */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <glob.h>
#include <jansson.h>
#include <phial/map.h>
#include <phial/text.h>
#include <stdlib.h>
#include <unistd.h>

#define JARS "/usr/share/java/"

static ph_arena arena;

static int free_arena(void **state)
{
    ph_arena_free(&arena);
    return 0;
}

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

/* The records of the calls to forName, each under a key such as "Main:12". */
static json_t *records_by_line(const char *lines)
{
    json_t *records = json_object();
    for (const char *at = lines; *at; at = strchr(at, '\n') + 1) {
        json_t *record = json_loadb(at, strcspn(at, "\n"), 0, NULL);
        const char *method = json_string_value(json_object_get(record, "method"));
        if (!json_object_get(record, "via") &&
            strstr(json_string_value(json_object_get(record, "api")), "forName"))
            json_object_set(records,
                            ph_format(&arena, "%.*s:%d", (int)strcspn(method, ".$"), method,
                                      (int)json_integer_value(json_object_get(record, "line"))),
                            record);
        json_decref(record);
    }
    return records;
}

static bool is_proof(const json_t *record)
{
    const char *status = json_string_value(json_object_get(record, "status"));
    return !status || strcmp(status, "resolved") == 0 || strcmp(status, "unreachable") == 0;
}

static bool lists(const json_t *record, const char *name)
{
    const json_t *values = json_object_get(record, "values");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *listed = json_string_value(json_array_get(json_array_get(values, i), 0));
        if (listed && strcmp(listed, name) == 0)
            return true;
    }
    return false;
}

/* `loads` has a line "KEY CLASS" for each load. Returns the share of them, in percent, that a proof covers.
 */
static unsigned judge(const char *loads, const char *lines)
{
    json_t *records = records_by_line(lines);
    ph_text wrong = {&arena};
    unsigned count = 0;
    unsigned proved = 0;
    for (const char *at = loads; *at; at = strchr(at, '\n') + 1, count++) {
        size_t key_length = strcspn(at, " ");
        const char *name = at + key_length + 1;
        name = ph_copy_string(&arena, (ph_string){name, strcspn(name, "\n")});
        const json_t *record = json_object_getn(records, at, key_length);
        proved += is_proof(record);
        if (is_proof(record) && !lists(record, name))
            ph_put_format(&wrong, "%.*s loads %s\n", (int)key_length, at, name);
    }
    json_decref(records);
    assert_string_equal(ph_text_chars(&wrong), "");
    assert_true(count > 0);
    return count ? 100 * proved / count : 0;
}

/* Each setting gives more than the one before it. What a run has settled, the next must settle too. */
static void check_ladder(const char *folder, const char *option, const char *const *settings)
{
    json_t *before = json_object();
    ph_text lost = {&arena};
    for (; *settings; settings++) {
        json_t *after = records_by_line(
            output_of(run_phial(&arena, "reflect", "--format=jsonl", option, *settings, folder)));
        for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at))
            if (is_proof(json_object_iter_value(at)) &&
                !is_proof(json_object_get(after, json_object_iter_key(at))))
                ph_put_format(&lost, "%s loses %s\n", *settings, json_object_iter_key(at));
        json_decref(before);
        before = after;
    }
    json_decref(before);
    assert_string_equal(ph_text_chars(&lost), "");
}

static void check_that_effort_loses_nothing(const char *folder)
{
    check_ladder(folder, "--level", PH_ONE_OF("strict", "flow", "path", "program"));
    check_ladder(folder, "--set",
                 PH_ONE_OF("values.paths=1", "values.paths=4", "values.paths=64", "values.paths=1024"));
    check_ladder(folder, "--set",
                 PH_ONE_OF("values.steps=2000", "values.steps=20000", "values.steps=1000000"));
    check_ladder(folder, "--set", PH_ONE_OF("values.depth=1", "values.depth=4", "values.depth=24"));
    check_ladder(folder, "--set", PH_ONE_OF("values.laps=0", "values.laps=64"));
    check_ladder(folder, "--set", PH_ONE_OF("values.size=2", "values.size=1024"));
}

static void no_alias_refutes_a_proof(void **state)
{
    enum { BATCH = 1000 }; /* so that the method which calls them all stays below 64 KB */
    uint32_t seed = number_from_environment("PHIAL_RANDOM_SEED", 0);
    uint32_t end = seed + number_from_environment("PHIAL_RANDOM_PROGRAMS", 400);
    for (; seed < end; seed += BATCH) {
        const char *folder = make_temporary_folder(&arena);
        const char *generator = FIXTURE_CLASSES("aliases");
        const char *loads = output_of(run_program(&arena, "java", "-cp", generator, "Aliases", folder,
                                                  ph_format(&arena, "%u", seed),
                                                  ph_format(&arena, "%u", PH_MIN(BATCH, end - seed))));
        const char *open = output_of(run_phial(&arena, "reflect", "--format=jsonl", folder));
        const char *closed = output_of(
            run_phial(&arena, "reflect", "--format=jsonl", "--main=Main", "-cp", generator, folder));
        /* An analysis that proves nothing is never wrong. */
        assert_in_range(judge(loads, open), 10, 100);
        assert_in_range(judge(loads, closed), 10, 100);
        check_that_effort_loses_nothing(folder);
        remove_folder(folder);
        ph_arena_free(&arena);
    }
}

static const char *libraries_of(const char *source)
{
    if (strstr(source, "com.fasterxml"))
        return JARS "jackson-databind.jar:" JARS "jackson-core.jar:" JARS "jackson-annotations.jar";
    return strstr(source, "com.google") ? JARS "gson.jar"
           : strstr(source, "picocli")  ? JARS "picocli.jar"
                                        : "";
}

static unsigned marked_line(const char *source)
{
    unsigned line = 1;
    for (const char *at = strstr(source, "// here"); at > source; at--)
        line += *at == '\n';
    return line;
}

/* Each is a package of tests/fixtures/proofs, and prints the class that it loads in the line marked "here".
 */
static void check_program(const char *path, const char *package)
{
    const char *source = read_file(&arena, path).chars;
    const char *folder = make_temporary_folder(&arena);
    const char *main_class = ph_format(&arena, "%s.Main", package);
    output_of(run_program(&arena, "cp", "-r", ph_format(&arena, "%s/%s", FIXTURE_CLASSES("proofs"), package),
                          folder));
    const char *class_path =
        ph_format(&arena, "%s%s%s", folder, *libraries_of(source) ? ":" : "", libraries_of(source));
    const char *printed = output_of(run_program(&arena, "java", "-cp", class_path, main_class));
    assert_contains(printed, "class ");
    const char *loads =
        ph_format(&arena, "%s:%u %s", package, marked_line(source), printed + strlen("class "));
    judge(loads, output_of(run_phial(&arena, "reflect", "--format=jsonl", "-cp", class_path, folder)));
    judge(loads, output_of(run_phial(&arena, "reflect", "--format=jsonl", "--main", main_class, "-cp",
                                     class_path, folder)));
    if (*libraries_of(source))
        judge(loads, output_of(run_phial(&arena, "reflect", "--format=jsonl", "--main", main_class, folder)));
    remove_folder(folder);
}

static void no_ordinary_program_refutes_a_proof(void **state)
{
    static const char folder[] = SOURCE_DIR "/tests/fixtures/proofs/";
    glob_t programs;
    assert_int_equal(glob(ph_format(&arena, "%s*/Main.java", folder), 0, NULL, &programs), 0);
    for (size_t i = 0; i < programs.gl_pathc; i++) {
        const char *package = programs.gl_pathv[i] + strlen(folder);
        check_program(programs.gl_pathv[i],
                      ph_copy_string(&arena, (ph_string){package, strcspn(package, "/")}));
    }
    globfree(&programs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_alias_refutes_a_proof),
        cmocka_unit_test(no_ordinary_program_refutes_a_proof),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
