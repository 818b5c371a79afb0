/* The IR means what the bytecode means: evaluating it gives what the JVM gives. */
#include "support/command.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <phial/verify.h>

static void check_with_and_without_pis(jvm_trial *trial)
{
    check_trial(trial, NULL);
    check_trial_in_run(trial, (ph_run_options){.pi = PH_PI_ALL, .verify = true}, NULL);
    close_trial(trial);
}

static void shapes_agree(void **state)
{
    check_with_and_without_pis(trial_of_shapes());
}

static void random_programs_agree(void **state)
{
    jvm_trial *trial = trial_of_random_programs(1, 300);
    /* A generator whose programs mostly throw at once would prove little. */
    uint32_t thrown = 0;
    ph_each(row, &trial->rows)
        thrown += row->outcome[0] == 't';
    assert_in_range(thrown, 1, trial->rows.count / 2);
    check_with_and_without_pis(trial);
}

static void the_jdk_runs_as_on_the_jvm(void **state)
{
    fixture *f = fixture_java("evaluator");
    const char *java =
        ph_format(&f->arena, "%s/bin/java", ph_class_path_jdk(ph_program_class_path(f->program)));
    command_result truth =
        run_program(&f->arena, java, "-Duser.language=en", "-Duser.country=US", "-cp", f->input, "Workouts");
    assert_int_equal(truth.status, 0);
    assert_contains(truth.out, "bigNumbers\t");
    for (unsigned pis = 0; pis <= PH_PI_ALL; pis += PH_PI_ALL) {
        ph_evaluator *evaluator = ph_evaluator_new(f->program, &(ph_evaluator_options){.pis = {pis}});
        for (char *rest = ph_copy_string(&f->arena, ph_string_of(truth.out)); *rest;) {
            const ph_method *method =
                fixture_method(f, ph_format(&f->arena, "Workouts.%s", strsep(&rest, "\t")));
            ph_text text = {&f->arena};
            const char *reason = ph_put_outcome(&text, evaluator, method->signature->result,
                                                ph_evaluate(evaluator, method, NULL));
            assert_string_equal(reason ? reason : ph_text_chars(&text), strsep(&rest, "\n"));
        }
        ph_evaluator_free(evaluator);
    }
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_agree),
        cmocka_unit_test(random_programs_agree),
        cmocka_unit_test(the_jdk_runs_as_on_the_jvm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
