/* The precision of points-to analysis, and the questions that it answers. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/call_graph.h>
#include <phial/runner.h>

static fixture *f;

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

/* Runs a program pass, and gives what it appends to ph_user(cx). */
static const char *asked(fixture *on, const char *main_class, void (*run_program)(ph_context *cx))
{
    ph_text text = {&on->arena};
    const ph_pass *pass = &(ph_pass){"ask", .run_program = run_program};
    assert_false(
        ph_run(on->program, &(ph_run_options){&pass, 1, .main_class = main_class, .user = &text}).failed);
    return ph_text_chars(&text);
}

/* ---- Precision ---- */

static void list_draws(ph_context *cx)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    ph_methods reachable = ph_reachable_methods(graph);
    ph_put_char(ph_user(cx), '\n');
    ph_each(method, &reachable) {
        ph_calls calls = ph_is_input((*method)->owner) && strcmp((*method)->name, "draw") == 0
                             ? ph_callers(graph, *method, ph_arena_of(cx))
                             : (ph_calls){0};
        ph_each(call, &calls)
            ph_put_format(ph_user(cx), "%u %s\n", (*call)->line,
                          strchr((*method)->owner->type->name, '$') + 1);
    }
}

static unsigned check_each_line(ph_arena *arena, const char *lines, const char *among)
{
    unsigned count = 0;
    for (const char *end; (end = strchr(lines + 1, '\n')); lines = end, count++)
        assert_contains(among, ph_copy_string(arena, (ph_string){lines, (size_t)(end + 1 - lines)}));
    return count;
}

static void each_call_has_just_the_targets_that_run(void **state)
{
    fixture *precise = fixture_java("contexts");
    const char *ran =
        ph_format(&precise->arena, "\n%s%s",
                  output_of(run_program(&precise->arena, "java", "-cp", precise->input, "Precise")),
                  output_of(run_program(&precise->arena, "java", "-cp", precise->input, "Precise", "x")));
    const char *found = asked(precise, "Precise", list_draws);
    check_each_line(&precise->arena, ran, found);
    assert_true(check_each_line(&precise->arena, found, ran) >= 90);
    fixture_close(precise);
}

static void a_binder_makes_only_the_classes_that_it_is_given(void **state)
{
    const char *methods =
        output_of(run_phial(&f->arena, "callgraph", "--methods", "-m", "Questions*", "--main",
                            "Questions$Binding", "-cp", "/usr/share/java/gson.jar", f->input));
    assert_contains(methods, "Questions$Wanted.<init>");
    assert_contains(methods, "Questions$Part.<init>");
    assert_lacks(methods, "Decoy");
}

static void threads_do_not_change_the_graph(void **state)
{
    const char *graphs[2];
    for (int i = 0; i < 2; i++)
        graphs[i] = output_of(
            run_phial(&f->arena, "callgraph", "-j", i ? "4" : "1", "--main", "Questions", f->input));
    assert_true(strcmp(graphs[0], graphs[1]) == 0);
}

/* ---- By context ---- */

static void show_contexts(ph_context *cx)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    const ph_method *greet = fixture_method(f, "Questions.greet");
    ph_context *in = ph_context_for(cx, greet, NULL);
    ph_calling_contexts contexts = ph_contexts_of(graph, cx, greet);
    ph_calls calls = ph_calls_in(graph, greet);
    ph_each(context, &contexts) {
        ph_points_to_set set = ph_points_to_in(graph, in, 1, *context);
        ph_each(object, &set.objects)
            ph_put_format(ph_user(cx), "%s:", (*object)->type->name);
        ph_each(call, &calls) {
            ph_methods_in_context callees = ph_callees_in(graph, cx, *call, *context);
            ph_each(callee, &callees)
                ph_put_format(ph_user(cx), " %s", callee->method->owner->type->name);
        }
        const ph_ir *ir = ph_ir_in_context(graph, in, *context);
        unsigned count = 0;
        ph_each_instruction(v, ir)
            count += ph_callee(ir, v) != NULL;
        ph_put_format(ph_user(cx), " in %u calls; ", count);
    }
}

static void a_pass_can_ask_by_context(void **state)
{
    assert_string_equal(
        asked(f, "Questions", show_contexts),
        "Questions$Cat: Questions$Cat Questions$Cat in 2 calls; Questions$Dog: Questions$Dog in 1 calls; ");
}

static void count_edges(ph_context *cx)
{
    ph_call_edges edges = ph_edges_to_method(ph_need_call_graph(cx),
                                             fixture_method(f, "Questions.lambda$keep$0"), ph_arena_of(cx));
    ph_put_format(ph_user(cx), "%u", edges.count);
}

static void a_lambda_made_in_several_contexts_gives_one_edge_for_each_call(void **state)
{
    assert_string_equal(asked(f, "Questions", count_edges), "2");
}

/* ---- The command ---- */

#define ask(...) run_phial(&f->arena, "points-to", "--main", "Questions", f->input, __VA_ARGS__)

static void variables_have_their_objects(void **state)
{
    assert_string_equal(output_of(ask("--at", "Questions.java:26", "--variable", "dog")),
                        "Questions.java:26: dog points to\n  new Questions$Dog at Questions.java:24\n");
    assert_contains(output_of(ask("--at", "Questions.java:26", "--variable", "dog", "--context", "none")),
                    "Questions$Cat");
    assert_string_equal(output_of(ask("--at", "Questions.java:15", "--variable", "unused")),
                        "Questions.java:15: unused points to\n  new int[] at Questions.java:23\n  null\n");
}

static void aliases_are_told_apart(void **state)
{
    const char *answers = output_of(ask("--at", "Questions.java:26", "--alias"));
    assert_contains(answers, "cat and dog are never the same object");
    assert_contains(answers, "dog and any may be the same object");
}

static void only_a_cast_that_may_fail_is_listed(void **state)
{
    assert_string_equal(output_of(ask("--casts")),
                        "Questions.java:27: the cast to Questions$Cat may fail for\n"
                        "  new Questions$Dog at Questions.java:24\n");
}

static void effects_include_those_of_callees(void **state)
{
    const char *records = output_of(ask("--effects", "-m", "Questions.greet", "--format", "jsonl"));
    assert_contains(records, "Questions.calls");
    assert_contains(records, "\"read\":true,\"written\":true");
}

#define ask_of_hazards(...)                                                                                  \
    output_of(                                                                                               \
        run_phial(&f->arena, "points-to", "--main", "Hazards", (FIXTURE_CLASSES("hazards")), __VA_ARGS__))

static void what_no_instruction_shows_is_in_the_answers(void **state)
{
    assert_contains(ask_of_hazards("--at", "Hazards.java:30", "--alias"),
                    "kept and copy may be the same object");
    assert_contains(ask_of_hazards("--at", "Hazards.java:58", "--alias"),
                    "kept and made may be the same object");
    assert_contains(ask_of_hazards("--effects", "-m", "Hazards.use"), "writes Hazards.count");
    assert_contains(ask_of_hazards("--casts"), "casts its arguments, which may fail for\n  new Hazards$Dog");
}

static void a_wrong_question_is_refused(void **state)
{
    assert_contains(ask("--at", "Questions.java:1").err, "no input has an instruction at Questions.java:1");
    assert_contains(ask("--at", "Questions.java").err, "--at takes FILE:LINE");
    assert_contains(ask("--casts", "--context", "9-call").err, "there is no context '9-call'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_has_just_the_targets_that_run),
        cmocka_unit_test(a_binder_makes_only_the_classes_that_it_is_given),
        cmocka_unit_test(threads_do_not_change_the_graph),
        cmocka_unit_test(a_pass_can_ask_by_context),
        cmocka_unit_test(a_lambda_made_in_several_contexts_gives_one_edge_for_each_call),
        cmocka_unit_test(variables_have_their_objects),
        cmocka_unit_test(aliases_are_told_apart),
        cmocka_unit_test(only_a_cast_that_may_fail_is_listed),
        cmocka_unit_test(effects_include_those_of_callees),
        cmocka_unit_test(what_no_instruction_shows_is_in_the_answers),
        cmocka_unit_test(a_wrong_question_is_refused),
    };
    f = fixture_java("questions");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
