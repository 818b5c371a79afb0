/* Runs whose passes are all local, and which so forget what they have loaded. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/built_in.h>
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

/* Runs every built-in pass that is local, and one more that may not be. */
static outcome run_local_passes(bool is_local)
{
    outcome seen = {0};
    ph_allocator allocator = {allocate, release, &seen};
    const char *input = "jrt:java.base";
    ph_program *program = ph_program_open(&(ph_sources){&input, 1, .threads = 1, .allocator = &allocator});
    const ph_pass *passes[32] = {&(ph_pass){"idle", .is_local = is_local}};
    ph_run_options options = {passes, 1, .threads = 1, .sink = {hash_output, &seen}};
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass; pass++)
        if ((*pass)->is_local)
            passes[options.pass_count++] = *pass;
    ph_run_result result = ph_run(program, &options);
    assert_true(result.methods > 1000 && result.failed == 0);
    ph_program_close(program);
    assert_int_equal(seen.in_use, 0);
    return seen;
}

static void forgetting_saves_memory_and_changes_no_answer(void **state)
{
    outcome kept = run_local_passes(false);
    outcome forgotten = run_local_passes(true);
    assert_int_equal(forgotten.hash, kept.hash);
    assert_in_range(forgotten.peak, 1, kept.peak * 3 / 4);
}

static void fail_unless_forked(ph_context *cx, const ph_ir *ir)
{
    if (ph_program_of(cx) == ph_user(cx))
        ph_give_up(cx, "this is no fork");
}

static void the_program_learns_of_the_gaps_that_its_forks_met(void **state)
{
    enum { MANY = 5000 };
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source, "class A extends Gone  class B extends C  class C extends B ");
    for (int i = 0; i < MANY; i++)
        ph_put_format(&source, "class D%d extends Lost static method d ()V return ", i);
    fixture *f = fixture_assemble(ph_text_chars(&source));
    ph_arena_free(&arena);
    const ph_pass *pass = &(ph_pass){"forked", .is_local = true, .run = fail_unless_forked};
    ph_run_result result = ph_run(f->program, &(ph_run_options){&pass, 1, .threads = 4, .user = f->program});
    assert_int_equal(result.methods - result.failed, MANY);
    ph_warn_of_gaps(f->program);
    assert_contains(ph_text_chars(&f->messages), "Gone and 1 other class are missing");
    assert_contains(ph_text_chars(&f->messages), "B and 1 other class are in or below a cycle");
    fixture_close(f);
}

static void recall_class(ph_context *cx, const ph_ir *ir)
{
    bool is_new;
    const ph_class *object =
        ph_load(ph_program_of(cx), ph_common(ph_program_universe(ph_program_of(cx)))->object, PH_HIERARCHY);
    const ph_class **known = ph_recall(cx, __func__, NULL, sizeof(void *), &is_new);
    *(int *)ph_user(cx) += is_new;
    if (is_new)
        *known = object;
    assert_ptr_equal(*known, object);
}

static void what_is_recalled_is_forgotten_with_the_classes(void **state)
{
    fixture *f = fixture_open("jrt:java.base");
    const ph_pass *pass = &(ph_pass){"caching", .is_local = true, .run = recall_class};
    int misses = 0;
    ph_run(f->program, &(ph_run_options){&pass, 1, .methods = {(const char *[]){"*.toString"}, 1},
                                         .threads = 1, .user = &misses});
    assert_in_range(misses, 2, 20);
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

static const void *use_state(ph_context *cx, const ph_ir *ir)
{
    return ph_state(cx);
}

static void need_a_hoarder(ph_context *cx, const ph_ir *ir)
{
    static const ph_pass hoarder = {"hoarder", .compute = use_state, .state_size = 1};
    ph_need(cx, &hoarder);
}

static void a_local_pass_gets_nothing_that_outlives_a_fork(void **state)
{
    fixture *f = fixture_assemble("static method a ()V return");
    const ph_pass *pass = &(ph_pass){"greedy", .is_local = true, .run = need_the_program};
    assert_int_equal(ph_run(f->program, &(ph_run_options){&pass, 1}).failed, 1);
    assert_contains(ph_text_chars(&f->messages),
                    "the pass greedy is marked is_local, but needs facts of the whole program");
    pass = &(ph_pass){"careless", .is_local = true, .run = need_a_hoarder};
    assert_int_equal(ph_run(f->program, &(ph_run_options){&pass, 1}).failed, 1);
    assert_contains(ph_text_chars(&f->messages),
                    "careless is marked is_local, but needs the state of a pass that is not");
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forgetting_saves_memory_and_changes_no_answer),
        cmocka_unit_test(the_program_learns_of_the_gaps_that_its_forks_met),
        cmocka_unit_test(what_is_recalled_is_forgotten_with_the_classes),
        cmocka_unit_test(a_local_pass_gets_nothing_that_outlives_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
