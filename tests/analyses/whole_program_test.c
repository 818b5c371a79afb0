/* The facts of the whole program that passes can ask for: the cache, mentions, summaries and the edges of
 * calls. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/call_graph.h>
#include <phial/class_index.h>
#include <phial/parallel.h>
#include <phial/runner.h>
#include <phial/summaries.h>
#include <stdatomic.h>

static fixture *f;

/* Runs a program pass, and gives what it appends to ph_user(cx). */
static const char *output_of(void (*run_program)(ph_context *cx), unsigned pi)
{
    ph_text text = {&f->arena};
    const ph_pass *pass = &(ph_pass){"ask", .pi = pi, .run_program = run_program};
    ph_run(f->program, &(ph_run_options){&pass, 1, .main_class = "Edges", .user = &text});
    return ph_text_chars(&text);
}

/* ---- The cache ---- */

static atomic_uint derivations;

static const void *derive_name(ph_reader *reader, const void *method)
{
    derivations++;
    return ph_method_name(&reader->arena, method);
}

static bool read_main(void *cache, unsigned worker, size_t index)
{
    ph_reader *reader = ph_open_reader(cache);
    const ph_method *method = ph_main_method(f->program, "Edges", NULL);
    bool is_right = strcmp(ph_cached(reader, derive_name, method), "Edges.main([Ljava/lang/String;)V") == 0 &&
                    ph_cached_ir(reader, method)->method == method;
    derivations += is_right ? 0 : 1000;
    ph_close_reader(reader);
    return true;
}

static void a_fact_is_computed_once_until_the_budget_is_spent(void **state)
{
    ph_cache *cache = ph_cache_new(f->program);
    ph_parallel_for(4, 100, read_main, cache);
    assert_int_equal(derivations, 1);
    ph_set_cache_budget(cache, 0);
    ph_parallel_for(1, 3, read_main, cache);
    assert_int_equal(derivations, 3);
    ph_parallel_for(4, 100, read_main, cache);
    assert_in_range(derivations, 4, 103);
    ph_cache_free(cache);
}

/* ---- Mentions ---- */

static void list_mentions(ph_context *cx)
{
    const ph_class *targets = ph_find_class(f->program, "Edges$Targets");
    ph_mentions lists[] = {ph_mentions_of_field(cx, ph_declared_field(f->program, targets, "count", NULL)),
                           ph_mentions_of_method(cx, fixture_method(f, "Edges$Targets.plain"))};
    for (size_t i = 0; i < PH_COUNT(lists); i++)
        ph_each(m, &lists[i])
            ph_put_format(ph_user(cx), "%s in %s; ", ph_opcodes[m->op].name, m->in->name);
    ph_classes below = ph_classes_below(ph_need_subtypes(cx), targets->interfaces[0]->type, ph_arena_of(cx));
    ph_each(class_, &below)
        ph_put(ph_user(cx), (*class_)->type->name);
}

static void a_pass_learns_who_names_a_member(void **state)
{
    assert_string_equal(
        output_of(list_mentions, 0),
        "getstatic in plain; putstatic in plain; getstatic in handled; invokevirtual in main; Edges$Targets");
}

/* ---- Summaries ---- */

static void add_allocations(ph_context *cx, const ph_ir *ir, ph_summarizer *made)
{
    ph_each_instruction(v, ir) {
        if (ph_op(ir, v) == PH_NEW)
            ph_add_to_summary(made, ph_named_type(ir, v));
        ph_methods targets = ph_targets_by_hierarchy(cx, ir, v);
        ph_summary callee = targets.count ? ph_summary_so_far(made, targets.items[0]) : (ph_summary){0};
        ph_each(type, &callee)
            ph_add_to_summary(made, *type);
    }
}

static void add_owner(ph_context *cx, const ph_method *method, ph_summarizer *made)
{
    ph_add_to_summary(made, method->owner->type);
}

static void check_allocations(ph_context *cx, const ph_ir *ir)
{
    static const ph_summary_kind kind = {add_allocations, add_owner, ph_compare_types};
    ph_summary made = ph_need_summary(cx, &kind, ir->method);
    ph_text text = {ph_arena_of(cx)};
    ph_each(type, &made)
        ph_put_format(&text, "%s ", ((const ph_type *)*type)->name);
    if (strcmp(ph_text_chars(&text), "C0 a/First a/Last ") != 0)
        ph_report(cx, 0, "%s", ph_text_chars(&text));
}

static void summaries_settle_round_a_long_cycle(void **state)
{
    enum { LENGTH = 5000 };
    ph_text source = {&f->arena};
    for (unsigned i = 0; i < LENGTH; i++)
        ph_put_format(&source, "class C%u %s static method f ()V %s invokestatic C%u.f ()V return\n", i,
                      i ? "" : "static native method g ()V",
                      i == 0            ? "new a/First pop invokestatic g ()V"
                      : i == LENGTH - 1 ? "new a/Last pop"
                                        : "",
                      (i + 1) % LENGTH);
    fixture *cycle = fixture_assemble(ph_text_chars(&source));
    const ph_pass *pass = &(ph_pass){"allocations", .run = check_allocations};
    ph_run_result result = ph_run(cycle->program, &(ph_run_options){&pass, 1, .threads = 3});
    assert_int_equal(result.methods, LENGTH);
    assert_int_equal(result.findings + result.failed, 0);
    fixture_close(cycle);
}

/* ---- Edges ---- */

static void put_edge(ph_text *text, const ph_call_edge *edge)
{
    static const char *const kinds[] = {"unseen", "operand", "item", "operands", "new"};
    ph_put_format(text, "%s %s(", ph_call_kind_name(edge->call->kind), edge->callee->name);
    ph_each(source, &edge->sources) {
        ph_put_format(text, "%s%s", source == edge->sources.items ? "" : ", ", kinds[source->kind]);
        if (source->kind != PH_FROM_UNSEEN_CODE && source->kind != PH_FROM_NEW_OBJECT)
            ph_put_format(text, " %u", source->operand);
        if (source->kind == PH_FROM_ITEM)
            ph_put_format(text, "[%u]", source->item);
        if (source->method && source->method != edge->call->caller)
            ph_put_format(text, " in %s", source->method->name);
    }
    ph_put(text, edge->gives_result ? ") result\n" : ")\n");
}

static void list_edges(ph_context *cx)
{
    ph_methods methods = ph_methods_matching(f->program, "Edges*", ph_arena_of(cx));
    ph_each(method, &methods) {
        ph_call_edges edges = ph_edges_to_method(ph_need_call_graph(cx), *method, ph_arena_of(cx));
        ph_each(edge, &edges)
            if (ph_is_input(edge->call->caller->owner) &&
                ph_edges_of_call(ph_need_call_graph(cx), edge->call, ph_arena_of(cx)).count)
                put_edge(ph_user(cx), edge);
    }
}

static void an_edge_says_which_operand_becomes_which_parameter(void **state)
{
    const char *edges = output_of(list_edges, 0);
    assert_contains(edges, "virtual plain(operand 0, operand 1) result\n");
    assert_contains(edges, "interface lambda$make$0(operand 0 in make, operand 1) result\n");
    assert_contains(edges, "interface chained(operand 0, unseen) result\n");
    assert_contains(edges, "reflection reflected(operand 1, item 2[0], item 2[1]) result\n");
    assert_contains(edges, "reflection <init>(new, item 1[0])\n");
    assert_contains(edges, "handle handled(operand 1, operand 2) result\n");
    assert_contains(edges, "reflection handled(unseen, unseen)\n");
    assert_contains(edges, "interface invoke(unseen, operand 0, unseen, operands 1) result\n");
}

/* ---- Points-to sets ---- */

static void list_printed_objects(ph_context *cx)
{
    ph_context *in_main = ph_context_for(cx, fixture_method(f, "Edges.main"), NULL);
    const ph_ir *ir = ph_ir_of(in_main);
    ph_each_instruction(v, ir) {
        if (!ph_callee(ir, v) || strcmp(ph_callee(ir, v)->name, "println") != 0)
            continue;
        ph_points_to_set set = ph_points_to(ph_need_call_graph(cx), in_main, ph_arg(ir, v, 1));
        ph_each(object, &set.objects)
            ph_put_format(ph_user(cx), "%s; ", (*object)->type->name);
        ph_points_to(ph_need_call_graph(cx), in_main, v);
    }
}

static void points_to_sets_do_not_depend_on_pis(void **state)
{
    for (unsigned pi = 0; pi <= PH_PI_ALL; pi += PH_PI_ALL) {
        f->messages.length = 0;
        const char *objects = output_of(list_printed_objects, pi);
        assert_contains(objects, "Edges$Targets; ");
        assert_contains(objects, "java/lang/StringBuilder; ");
        assert_int_equal(strlen(objects), strlen("Edges$Targets; java/lang/StringBuilder; "));
        assert_contains(ph_text_chars(&f->messages), "which is no reference of the current method");
    }
}

static void list_caught_objects(ph_context *cx)
{
    ph_context *in_main = ph_context_for(cx, fixture_method(f, "Edges.main"), NULL);
    const ph_ir *ir = ph_ir_of(in_main);
    ph_each_instruction(v, ir) {
        if (!ph_callee(ir, v) || strcmp(ph_callee(ir, v)->name, "print") != 0)
            continue;
        ph_points_to_set set = ph_points_to(ph_need_call_graph(cx), in_main, ph_arg(ir, v, 1));
        ph_each(object, &set.objects)
            ph_put_format(ph_user(cx), "%s; ", (*object)->type->name);
    }
}

static void each_handler_has_its_own_exceptions(void **state)
{
    assert_string_equal(output_of(list_caught_objects, PH_PI_ALL), "Edges$First; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fact_is_computed_once_until_the_budget_is_spent),
        cmocka_unit_test(a_pass_learns_who_names_a_member),
        cmocka_unit_test(summaries_settle_round_a_long_cycle),
        cmocka_unit_test(an_edge_says_which_operand_becomes_which_parameter),
        cmocka_unit_test(points_to_sets_do_not_depend_on_pis),
        cmocka_unit_test(each_handler_has_its_own_exceptions),
    };
    f = fixture_java("edges");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failures;
}
