/* Edits that keep a method's meaning, made at random, leave IR that evaluates as the JVM runs the bytecode.
 */
#include "support/jvm_trial.h"
#include "support/random.h"
#include "support/test.h"
#include <phial/constants.h>
#include <phial/feasible.h>
#include <phial/resolution.h>
#include <phial/rewriter.h>

static uint64_t seed = 1;
static size_t edits;

static bool one_in(uint32_t count)
{
    bool is_chosen = random_below(&seed, count) == 0;
    edits += is_chosen;
    return is_chosen;
}

static const ph_ir *finish(ph_context *cx, ph_rewriter *r)
{
    ph_error error;
    const ph_ir *derived = ph_rewriter_finish(r, ph_arena_of(cx), &error);
    if (!derived)
        ph_give_up(cx, "%s", error.cause);
    return derived;
}

static void reinsert(ph_rewriter *r, const ph_ir *ir)
{
    ph_each_block(b, ir)
        ph_each_in_block(v, ir, b)
            if (!ph_has(ir, v, PH_IS_TERMINATOR) && ph_op(ir, v) != PH_PI && one_in(4))
                ph_replace_instruction(r, v,
                                       (ph_instruction){ph_op(ir, v), ph_kind_of(ir, v), ir->records[v].as,
                                                        ph_args(ir, v), ph_arg_count(ir, v)});
}

/* Clones lead into each other too, which unrolls loops and makes irreducible ones. */
static const ph_ir *clone_blocks(ph_context *cx, const ph_ir *ir)
{
    ph_rewriter *r = ph_rewriter_new(ir, ph_arena_of(cx));
    ph_block *clones = ph_new(ph_arena_of(cx), ph_block, ir->block_count);
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++)
        clones[b] = one_in(3) ? ph_clone_block(r, b) : 0;
    ph_each_edge(e, ir) {
        const ph_edge_record *edge = &ir->edges[e];
        if (clones[edge->to] && one_in(2))
            ph_redirect_edge(r, e, clones[edge->to]);
        if (clones[edge->to] && clones[edge->from] && one_in(2))
            ph_redirect_edge(r, ph_edge_of_clone(r, clones[edge->from], e), clones[edge->to]);
    }
    reinsert(r, ir);
    return finish(cx, r);
}

static const ph_ir *inline_calls(ph_context *cx, const ph_ir *ir)
{
    ph_rewriter *r = ph_rewriter_new(ir, ph_arena_of(cx));
    ph_each_instruction(v, ir) {
        const ph_method_ref *ref = ph_op(ir, v) == PH_INVOKESTATIC ? ph_callee(ir, v) : NULL;
        if (ref && (strcmp(ref->name, "helper") == 0 || strcmp(ref->name, "narrow") == 0) && one_in(2)) {
            const ph_method *callee = ph_resolve_method(ph_program_of(cx), ref, ph_arena_of(cx)).method;
            ph_inline_call(r, v, ph_ir_of(ph_context_for(cx, callee, NULL)));
        }
    }
    return finish(cx, r);
}

static const ph_ir *prune(ph_context *cx, const ph_ir *ir)
{
    ph_rewriter *r = ph_rewriter_new(ir, ph_arena_of(cx));
    ph_each_edge(e, ir)
        if (!ph_edge_reached(ph_need_feasible(cx), e) && one_in(2))
            ph_remove_edge(r, e);
    ph_each_instruction(v, ir) {
        ph_constant constant = ph_constant_value(ph_need_constants(cx), v);
        if (constant.op != PH_NONE && one_in(2))
            ph_replace_value(r, v, ph_rewriter_constant(r, constant));
    }
    return finish(cx, r);
}

static int open_trial(void **state)
{
    *state = trial_of_random_programs(2000, 120);
    return 0;
}

static int end_trial(void **state)
{
    close_trial(*state);
    return 0;
}

static void edited_methods_agree_with_the_jvm(void **state)
{
    const ph_pass cloning = {"clone", .derive = clone_blocks};
    const ph_pass inlining = {"inline", .derive = inline_calls};
    const ph_pass pruning = {"prune", .derive = prune};
    const ph_pass *const passes[] = {&inlining, &cloning, &pruning, &cloning};
    for (unsigned pis = 0; pis <= PH_PI_ALL; pis += PH_PI_ALL)
        check_trial_in_run(
            *state, (ph_run_options){.derivations = passes, .derivation_count = PH_COUNT(passes), .pi = pis},
            NULL);
    print_message("%zu edits\n", edits);
    assert_true(edits > 0);
}

typedef struct specialization {
    fixture *f;
    const trial_row *row;
} specialization;

static const ph_ir *supply(void *user, const ph_method *method, ph_error *error)
{
    const specialization *s = user;
    const ph_ir *ir = ph_build_ir(s->f->workspace, method, &(ph_pi_options){PH_PI_ALL}, error);
    ph_argument argument = {ph_int_constant(s->row->argument)};
    return method == s->row->method ? ph_specialize(ir, &argument, &s->f->arena, error) : ir;
}

/* Only a class's first call does not depend on those before it. */
static void a_specialized_method_needs_its_argument_no_more(void **state)
{
    const jvm_trial *trial = *state;
    ph_each(row, &trial->rows) {
        if (row != trial->rows.items && row->method == row[-1].method)
            continue;
        trial_row with_another_argument = {row->method, row->argument + 12345, row->outcome};
        jvm_trial one = {trial->fixture, {&with_another_argument, 1}};
        check_trial(&one,
                    &(ph_evaluator_options){.supplier = {supply, &(specialization){trial->fixture, row}}});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edited_methods_agree_with_the_jvm),
        cmocka_unit_test(a_specialized_method_needs_its_argument_no_more),
    };
    return cmocka_run_group_tests(tests, open_trial, end_trial);
}
