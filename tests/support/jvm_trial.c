#include "jvm_trial.h"

#include "command.h"
#include "files.h"
#include "random_programs.h"
#include "test.h"

#include <stdlib.h>

jvm_trial *trial_of(fixture *f)
{
    jvm_trial *trial = ph_new(&f->arena, jvm_trial, 1);
    trial->fixture = f;
    command_result truth = run_program(&f->arena, "java", "-Xint", "-XX:+UseSerialGC", "-cp",
                                       (FIXTURE_CLASSES("trial")), "RunOracle", f->input);
    if (truth.status)
        fail_msg("%s", truth.err);
    char *rest = ph_copy_string(&f->arena, ph_string_of(truth.out));
    while (*rest) {
        const ph_class *class_ = ph_find_class(f->program, strsep(&rest, "\t"));
        assert_non_null(class_);
        trial_row row = {ph_declared_method(f->program, class_, "run", "(I)I")};
        row.argument = (int32_t)strtol(strsep(&rest, "\t"), NULL, 10);
        row.outcome = strsep(&rest, "\n");
        ph_push(&f->arena, &trial->rows, row);
    }
    assert_true(trial->rows.count > 0);
    return trial;
}

uint32_t number_from_environment(const char *name, uint32_t otherwise)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : otherwise;
}

jvm_trial *trial_of_random_programs(uint32_t first_seed, uint32_t count)
{
    ph_arena arena = {0};
    ph_text text = {&arena};
    put_random_programs(&text, number_from_environment("PHIAL_RANDOM_SEED", first_seed),
                        number_from_environment("PHIAL_RANDOM_PROGRAMS", count));
    fixture *f = fixture_assemble(ph_text_chars(&text));
    ph_arena_free(&arena);
    return trial_of(f);
}

jvm_trial *trial_of_shapes(void)
{
    return trial_of(fixture_open(BINARY_DIR "/tests/shapes"));
}

void close_trial(jvm_trial *trial)
{
    fixture_close(trial->fixture);
}

/* Shows the first few rows that differ, and returns how many it showed. Wrong IR often loops for ever, hence
 * the budget. */
static unsigned count_differences(const jvm_trial *trial, ph_evaluator_options options)
{
    enum { MOST_SHOWN = 10, MOST_STEPS = 20000000 };
    options.budgets.steps = MOST_STEPS;
    options.budgets.memory = SIZE_MAX;
    ph_arena arena = {0};
    ph_evaluator *evaluator = ph_evaluator_new(trial->fixture->program, &options);
    unsigned differences = 0;
    ph_each(row, &trial->rows) {
        ph_text text = {&arena};
        ph_outcome outcome = ph_evaluate(evaluator, row->method, &(ph_datum){.integer = row->argument});
        const char *reason = ph_put_outcome(&text, evaluator, row->method->signature->result, outcome);
        const char *given = reason ? reason : ph_text_chars(&text);
        if (strcmp(given, row->outcome) != 0) {
            print_error("%s.run(%d): the JVM gives %s, the evaluator %s\n", row->method->owner->type->name,
                        row->argument, row->outcome, given);
            if (++differences == MOST_SHOWN)
                break;
        }
        ph_arena_reset(&arena);
    }
    ph_evaluator_free(evaluator);
    ph_arena_free(&arena);
    return differences;
}

void check_trial(const jvm_trial *trial, const ph_evaluator_options *options)
{
    assert_int_equal(count_differences(trial, options ? *options : (ph_evaluator_options){0}), 0);
}

typedef struct trial_run {
    const jvm_trial *trial;
    const ph_observer *observer;
    bool has_passed;
} trial_run;

static void run_trial(ph_context *cx)
{
    trial_run *run = ph_user(cx);
    ph_evaluator_options options = {.supplier = ph_supplier_of(cx)};
    if (run->observer) {
        options.observer = *run->observer;
        options.observer.user = cx;
    }
    run->has_passed = count_differences(run->trial, options) == 0;
}

void check_trial_in_run(const jvm_trial *trial, ph_run_options options, const ph_observer *observer)
{
    static const ph_pass pass = {"trial", .run_program = run_trial};
    static const ph_pass *const passes[] = {&pass};
    trial_run run = {trial, observer};
    options.passes = passes;
    options.pass_count = 1;
    options.user = &run;
    ph_run(trial->fixture->program, &options);
    if (!run.has_passed)
        fail_msg("the trial failed\n%s", ph_text_chars(&trial->fixture->messages));
}
