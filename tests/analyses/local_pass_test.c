/* Runs whose passes are all local, and which so forget what they have loaded. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/inference.h>
#include <phial/runner.h>
#include <stdlib.h>

typedef struct outcome {
    size_t in_use, peak;
    uint64_t hash; /* of the output */
} outcome;

static void *allocate(void *user, size_t size)
{
    outcome *seen = user;
    seen->in_use += size;
    seen->peak = PH_MAX(seen->peak, seen->in_use);
    return malloc(size);
}

static void release(void *user, void *chunk, size_t size)
{
    ((outcome *)user)->in_use -= size;
    free(chunk);
}

static bool hash_output(void *user, const char *chars, size_t length)
{
    outcome *seen = user;
    seen->hash = seen->hash * 31 + ph_hash(chars, length);
    return true;
}

static bool is_first_method(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return method == method->owner->methods;
}

static outcome infer_types_of(const char *input, bool is_local)
{
    outcome seen = {0};
    ph_allocator allocator = {allocate, release, &seen};
    ph_program *program = ph_program_open(&(ph_sources){&input, 1, .threads = 1, .allocator = &allocator});
    const ph_pass *pass =
        &(ph_pass){"typed", .is_local = is_local, .wants_method = is_first_method, .run = ph_types_pass.run};
    assert_true(
        ph_run(program, &(ph_run_options){&pass, 1, .threads = 1, .sink = {hash_output, &seen}}).methods);
    ph_program_close(program);
    assert_int_equal(seen.in_use, 0);
    return seen;
}

static void forgetting_saves_memory_and_changes_no_answer(void **state)
{
    outcome kept = infer_types_of("jrt:", false);
    outcome forgotten = infer_types_of("jrt:", true);
    assert_int_equal(forgotten.hash, kept.hash);
    assert_in_range(forgotten.peak, 1, kept.peak * 2 / 3);
}

static void the_program_learns_of_the_gaps_that_its_forks_met(void **state)
{
    fixture *f = fixture_assemble("class A extends Gone static method a ()V return "
                                  "class B extends C static method b ()V return "
                                  "class C extends B static method c ()V return "
                                  "class D extends Gone static method d ()V return "
                                  "class E extends Lost static method e ()V return");
    const ph_pass *pass = &(ph_pass){"idle", .is_local = true};
    assert_int_equal(ph_run(f->program, &(ph_run_options){&pass, 1, .threads = 4}).methods, 5);
    ph_warn_of_gaps(f->program);
    assert_contains(ph_text_chars(&f->messages), "Gone and 1 other class are missing");
    assert_contains(ph_text_chars(&f->messages), "B and 1 other class are in or below a cycle");
    fixture_close(f);
}

static const void *compute_nothing(ph_context *cx)
{
    return NULL;
}

static void need_the_program(ph_context *cx, const ph_ir *ir)
{
    static const ph_pass whole = {"whole", .compute_program = compute_nothing};
    ph_need_program(cx, &whole);
}

static void a_local_pass_gets_no_facts_of_the_program(void **state)
{
    fixture *f = fixture_assemble("static method a ()V return");
    const ph_pass *pass = &(ph_pass){"greedy", .is_local = true, .run = need_the_program};
    assert_int_equal(ph_run(f->program, &(ph_run_options){&pass, 1}).failed, 1);
    assert_contains(ph_text_chars(&f->messages),
                    "the pass greedy is marked is_local, but needs facts of the whole program");
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forgetting_saves_memory_and_changes_no_answer),
        cmocka_unit_test(the_program_learns_of_the_gaps_that_its_forks_met),
        cmocka_unit_test(a_local_pass_gets_no_facts_of_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
