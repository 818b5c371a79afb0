/* Comparing the evaluator with the JVM, on classes that have `public static int run(int)`.
 *
 *     jvm_trial *trial = trial_of_random_programs(1, 200);
 *     check_trial(trial, &(ph_evaluator_options){.pis = {PH_PI_ALL}, .observer = {...}});
 *     close_trial(trial);
 */
#ifndef PHIAL_TESTS_SUPPORT_JVM_TRIAL_H
#define PHIAL_TESTS_SUPPORT_JVM_TRIAL_H

#include "fixture.h"

#include <phial/evaluator.h>
#include <phial/runner.h>

/* One call, and what the JVM gave: a number or throws:java.lang.X. */
typedef struct trial_row {
    const ph_method *method;
    int32_t argument;
    const char *outcome;
} trial_row;

/* The calls of one class stand together, and must run in their order, since it may keep state. */
typedef struct jvm_trial {
    fixture *fixture;
    PH_VECTOR(trial_row) rows;
} jvm_trial;

uint32_t number_from_environment(const char *name, uint32_t otherwise);

/* The programs of random_programs.h. The environment variables PHIAL_RANDOM_SEED and PHIAL_RANDOM_PROGRAMS
 * override the arguments. */
jvm_trial *trial_of_random_programs(uint32_t first_seed, uint32_t count);

/* The awkward bytecode of tests/generators/Shapes.java. */
jvm_trial *trial_of_shapes(void);

/* The classes of any fixture, which the trial then owns. They must pass the JVM's verifier. */
jvm_trial *trial_of(fixture *f);

void close_trial(jvm_trial *trial);

/* Evaluates every row in a new evaluator, and fails the test if any outcome differs. `options` may be NULL.
 */
void check_trial(const jvm_trial *trial, const ph_evaluator_options *options);

/* The same within a run, for its pis and derivations: every method runs as ph_context_for gives it. If
 * `observer` is set, its `user` becomes that run's context. */
void check_trial_in_run(const jvm_trial *trial, ph_run_options options, const ph_observer *observer);

#endif
