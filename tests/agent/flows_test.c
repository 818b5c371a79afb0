/* An oracle for points-to analysis: programs run under an agent, and each call edge and each object that it
 * sees must be in the graph and in the sets.
 *
 * PHIAL_ALL_CONTEXTS=1 tries every built-in policy on every program. PHIAL_RANDOM_SEED and
 * PHIAL_RANDOM_PROGRAMS choose other random programs.
 */
#include "support/command.h"
#include "support/files.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <phial/call_graph.h>
#include <stdlib.h>

#define JAR(name) "/usr/share/java/" name ".jar"
#define ASM JAR("asm") ":" JAR("asm-tree")
#define AGENT(name) (SOURCE_DIR "/tests/agent/" name ".java")
#define in_folder(name) ph_format(&arena, "%s/" name, folder)

static ph_arena arena;
static const char *folder;

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

static void write_text(const char *path, const char *text)
{
    write_file(&arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
}

static int build_agent(void **state)
{
    write_text(in_folder("manifest"), "Premain-Class: FlowAgent\n");
    output_of(run_program(&arena, "javac", "-cp", (ASM), "-d", in_folder("agent"), AGENT("FlowAgent"),
                          AGENT("FlowRecorder")));
    output_of(run_program(&arena, "jar", "cfm", in_folder("agent.jar"), in_folder("manifest"), "-C",
                          in_folder("agent"), "."));
    return 0;
}

typedef struct subject {
    const char *input, *libraries, *main_class, *argument;
} subject;

static void record(const subject *s)
{
    output_of(run_program(&arena, "java", "-XX:TieredStopAtLevel=1", "-Djava.awt.headless=true",
                          ph_format(&arena, "-javaagent:%s/agent.jar=%s/seen", folder, folder), "-cp",
                          ph_format(&arena, "%s:%s:" ASM, s->input, s->libraries), s->main_class,
                          s->argument));
}

static const char *judge(const subject *s, const char *context)
{
    return output_of(run_phial(&arena, "run", "--pass", (SOURCE_DIR "/tests/fixtures/flows/judge.c"), "--set",
                               ph_format(&arena, "judge.seen=%s/seen", folder), "--set",
                               ph_format(&arena, "callgraph.context=%s", context), "--main", s->main_class,
                               "-cp", s->libraries, s->input));
}

static void check(const subject *s, const char *const *contexts, unsigned least_edges)
{
    record(s);
    for (contexts = getenv("PHIAL_ALL_CONTEXTS") ? ph_context_names : contexts; *contexts; contexts++) {
        const char *verdict = judge(s, *contexts);
        print_message("%s, %s: %s", s->main_class, *contexts, verdict);
        assert_memory_equal(verdict, "found ", strlen("found "));
        assert_true(strtoul(verdict + strlen("found "), NULL, 10) >= least_edges);
    }
}

static const subject precise = {FIXTURE_CLASSES("contexts"), FIXTURE_CLASSES("contexts"), "Precise"};

static void the_idioms_of_containers_lose_nothing(void **state)
{
    check(&precise, (const char *[]){"auto", "none", "2-call", "2-object", "2-type", NULL}, 300);
}

static void two_names_for_one_object_lose_nothing(void **state)
{
    check(&(subject){FIXTURE_CLASSES("hazards"), FIXTURE_CLASSES("hazards"), "Hazards"},
          (const char *[]){"auto", "2-object", NULL}, 10);
}

static void a_planted_fact_is_missed(void **state)
{
    write_text(in_folder("seen"),
               "value\tPrecise.orDot(LPrecise$Shape;)LPrecise$Shape;\t-1\tjava.lang.Thread\n");
    assert_contains(judge(&precise, "auto"), "missing: value");
}

static void random_programs_lose_nothing(void **state)
{
    subject random = {in_folder("random"), FIXTURE_CLASSES("aliases"), "Main"};
    output_of(run_program(&arena, "mkdir", random.input));
    output_of(run_program(&arena, "java", "-cp", random.libraries, "Aliases", random.input,
                          ph_format(&arena, "%u", number_from_environment("PHIAL_RANDOM_SEED", 0)),
                          ph_format(&arena, "%u", number_from_environment("PHIAL_RANDOM_PROGRAMS", 60))));
    check(&random, (const char *[]){"auto", "1-call", "1-object", NULL}, 100);
}

static void real_programs_lose_nothing(void **state)
{
#ifdef PHIAL_SANITIZED
    skip();
#endif
    subject real = {
        in_folder("real"),
        JAR("h2") ":" JAR("js") ":" JAR("ant") ":" JAR("ant-launcher") ":" JAR("log4j-api") ":" JAR(
            "log4j-core") ":" JAR("jackson-databind") ":" JAR("jackson-core") ":" JAR("jackson-annotations"),
        "Workloads", folder};
    output_of(run_program(&arena, "javac", "-g", "-proc:none", "-cp", real.libraries, "-d", real.input,
                          AGENT("Workloads")));
    check(&real, (const char *[]){"auto", NULL}, 15000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_idioms_of_containers_lose_nothing),
        cmocka_unit_test(two_names_for_one_object_lose_nothing),
        cmocka_unit_test(a_planted_fact_is_missed),
        cmocka_unit_test(random_programs_lose_nothing),
        cmocka_unit_test(real_programs_lose_nothing),
    };
    folder = make_temporary_folder(&arena);
    int failed = cmocka_run_group_tests(tests, build_agent, NULL);
    remove_folder(folder);
    ph_arena_free(&arena);
    return failed;
}
