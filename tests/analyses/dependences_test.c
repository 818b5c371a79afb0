/* The evaluator as the oracle for taint analysis and slices: each flow that it sees in a random program must
 * be found.
 *
 * PHIAL_RANDOM_SEED and PHIAL_RANDOM_PROGRAMS choose other programs.
 */
#include "support/command.h"
#include "support/files.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <phial/call_graph.h>
#include <phial/slicing.h>
#include <phial/taint.h>

#ifdef PHIAL_SANITIZED
enum { PROGRAM_COUNT = 20 };
#else
enum { PROGRAM_COUNT = 200 };
#endif

typedef struct flow {
    const char *program;
    uint32_t source, sink;
} flow;

typedef struct trial {
    fixture *fixture;
    PH_VECTOR(flow) flows;
    ph_dictionary methods; /* the ph_source_lines of each place, such as P7.java:12 */
    ph_text missed;
    uint32_t finding_count;
} trial;

static void observe(trial *t, uint32_t seed)
{
    ph_arena *arena = &t->fixture->arena;
    const char *program = ph_format(arena, "P%u", seed);
    ph_evaluator *evaluator = ph_evaluator_new(t->fixture->program, NULL);
    ph_map seen = {0};
    for (int n = 0; n < 4; n++) {
        ph_outcome outcome =
            ph_evaluate(evaluator, fixture_method(t->fixture, ph_format(arena, "%s.run", program)),
                        &(ph_datum){.integer = n});
        ph_text pairs = {arena};
        assert_int_equal(outcome.ending, PH_RETURNED);
        assert_true(ph_put_object_string(&pairs, evaluator, outcome.value.object));
        for (char *at = (char *)ph_text_chars(&pairs); *at; at++) {
            flow one = {program, (uint32_t)strtoul(at, &at, 10)};
            one.sink = (uint32_t)strtoul(at + 1, &at, 10);
            if (ph_map_add(arena, &seen, one.source, one.sink))
                ph_push(arena, &t->flows, one);
        }
    }
    ph_evaluator_free(evaluator);
}

static ph_string place_of(ph_arena *arena, const ph_method *method, uint32_t line)
{
    ph_text place = {arena};
    ph_put_place(&place, method->owner, line);
    return ph_text_string(&place);
}

static ph_source_lines lines_at(const trial *t, const char *program, uint32_t line)
{
    const ph_source_lines *lines = ph_dictionary_get(
        &t->methods, ph_string_of(ph_format(&t->fixture->arena, "%s.java:%u", program, line)));
    return lines ? *lines : (ph_source_lines){0};
}

static void index_lines(ph_context *cx, trial *t)
{
    ph_arena *arena = &t->fixture->arena;
    ph_methods reachable = ph_reachable_methods(ph_need_call_graph(cx));
    ph_each(method, &reachable) {
        const ph_ir *ir = ph_is_input((*method)->owner) ? ph_cached_ir(ph_reader_of(cx), *method) : NULL;
        for (ph_value v = 1; ir && v < ir->value_count; v++) {
            if (!ph_callee(ir, v) || !ph_type_is(ph_callee(ir, v)->owner, "Io"))
                continue;
            void **lines =
                ph_dictionary_slot(arena, &t->methods, place_of(arena, *method, ph_line_of(ir, v)));
            *lines = *lines ? *lines : ph_new(arena, ph_source_lines, 1);
            ph_push(arena, (ph_source_lines *)*lines, (ph_source_line){*method, ph_line_of(ir, v)});
        }
    }
}

static void check_taint(ph_context *cx, trial *t)
{
    static const char json[] = "{\"sources\": [{\"method\": \"Io.source\"}], \"sinks\": [{\"rule\": "
                               "\"leak\", \"method\": \"Io.sink\", \"at\": 1}]}";
    ph_arena *arena = ph_arena_of(cx);
    ph_taint_rules *rules = ph_new_taint_rules(arena, false);
    ph_add_taint_rules(rules, "rules", ph_string_of(json), NULL);
    ph_findings findings = ph_find_taint(cx, rules, true);
    ph_dictionary found = {0};
    ph_each(finding, &findings)
        t->finding_count += ph_dictionary_add(
            arena, &found, place_of(arena, finding->ir->method, ph_line_of(finding->ir, finding->at)));
    ph_each(one, &t->flows)
        if (!ph_dictionary_get(&found, ph_string_of(ph_format(arena, "%s.java:%u", one->program, one->sink))))
            ph_put_format(&t->missed, "taint misses %s %u:%u\n", one->program, one->source, one->sink);
}

static void check_slices(ph_context *cx, void *user)
{
    static const char *const names[] = {"backward", "forward", "thin backward", "thin forward"};
    trial *t = ph_user(cx);
    const flow *one = user;
    for (int kind = 0; kind < 4; kind++) {
        ph_slice_options options = {kind & 1, kind & 2};
        ph_source_lines slice =
            ph_slice(cx, lines_at(t, one->program, options.is_forward ? one->source : one->sink), options);
        ph_source_lines ends = lines_at(t, one->program, options.is_forward ? one->sink : one->source);
        bool is_in = false;
        ph_each(line, &slice)
            ph_each(end, &ends)
                is_in |= line->method == end->method && line->line == end->line;
        if (!is_in)
            ph_put_format(&t->missed, "the %s slice misses %s %u:%u\n", names[kind], one->program,
                          one->source, one->sink);
    }
}

static void check(ph_context *cx)
{
    trial *t = ph_user(cx);
    index_lines(cx, t);
    check_taint(cx, t);
    ph_visitor *visitor = ph_new_visitor(cx);
    ph_each(one, &t->flows)
        if (!ph_visit_method(visitor, fixture_method(t->fixture, "Main.main"), check_slices, one, NULL))
            ph_put(&t->missed, "a slice failed\n");
}

static void check_batch(uint32_t seed, uint32_t count)
{
    ph_arena arena = {0};
    const char *folder = make_temporary_folder(&arena);
    assert_int_equal(run_program(&arena, "java", "-cp", (FIXTURE_CLASSES("dependences")), "Dependences",
                                 folder, ph_format(&arena, "%u", seed), ph_format(&arena, "%u", count))
                         .status,
                     0);
    trial t = {fixture_open(folder), .missed = {&arena}};
    for (uint32_t i = 0; i < count; i++)
        observe(&t, seed + i);
    /* Its record of the flows would make each program depend on all others. */
    fixture *observed = t.fixture;
    assert_int_equal(
        run_program(&arena, "mv", ph_format(&arena, "%s/Io.class", folder), observed->folder).status, 0);
    t.fixture = fixture_open(folder);
    const ph_pass *pass = &(ph_pass){"check", .run_program = check};
    assert_false(
        ph_run(t.fixture->program, &(ph_run_options){&pass, 1, .main_class = "Main", .user = &t}).failed);
    print_message("%u programs, %u flows seen, %u sinks reported\n", count, t.flows.count, t.finding_count);
    fputs(ph_text_chars(&t.missed), stderr);
    assert_int_equal(t.missed.length, 0);
    assert_lacks(ph_text_chars(&t.fixture->messages), "error");
    /* The programs have about six sinks each, and an analysis that reports them all is never wrong. */
    assert_in_range(t.flows.count, count, 10 * count);
    assert_in_range(t.finding_count, count, 5 * count);
    fixture_close(t.fixture);
    fixture_close(observed);
    remove_folder(folder);
    ph_arena_free(&arena);
}

static void each_flow_that_runs_is_found(void **state)
{
    enum { BATCH = 100 };
    uint32_t seed = number_from_environment("PHIAL_RANDOM_SEED", 1);
    for (uint32_t end = seed + number_from_environment("PHIAL_RANDOM_PROGRAMS", PROGRAM_COUNT); seed < end;
         seed += BATCH)
        check_batch(seed, PH_MIN(BATCH, end - seed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_flow_that_runs_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
