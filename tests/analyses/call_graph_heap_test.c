/* The fixed point of points-to analysis and the shadow heap, on tests/fixtures/callgraph_heap. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/touched.h"

#include <phial/call_graph.h>
#include <phial/heap.h>
#include <phial/runner.h>

#define phial(...) run_phial(&f->arena, __VA_ARGS__, "--main", "Settled", f->input).out
#define reachable(...) phial("callgraph", "--methods", "-m", "Settled*", __VA_ARGS__)

static fixture *f;

static const ph_field *field(const char *owner, const char *name)
{
    return ph_declared_field(f->program, ph_find_class(f->program, owner), name, NULL);
}

static void what_the_jvm_runs_stays_reachable(void **state)
{
    const char *methods = reachable("--assertions", "off");
    const char *with_jdk = reachable("--set", "callgraph.heap=all", "--set", "callgraph.saturation=2");
    touched_methods ran = methods_run_by(&f->arena, "Settled", "-cp", f->input, "Settled");
    ph_each(method, &ran) {
        assert_contains(methods, *method);
        assert_contains(with_jdk, *method);
    }
    assert_true(ran.count > 40);
}

static void values_of_the_heap_rule_code_out(void **state)
{
    static const char *const names[] = {".neverTraced", ".neverPassed",  ".neverSibling",
                                        ".neverOff",    ".neverDropped", ".neverLater"};
    const char *with = reachable("--assertions", "off");
    const char *without = reachable("--set", "callgraph.heap=none", "--context", "none");
    for (size_t i = 0; i < PH_COUNT(names); i++) {
        assert_lacks(with, names[i]);
        assert_contains(without, names[i]);
    }
    assert_lacks(with, ".assertedOnly");
    assert_contains(reachable("--assertions", "on"), ".assertedOnly");
    assert_contains(reachable("-j1"), ".assertedOnly");
}

static void the_heap_shows_what_main_initialises_and_reads(void **state)
{
    const char *heap = phial("heap");
    assert_contains(heap, "Settled$Later: simulated");
    assert_lacks(heap, "Settled$Idle");
    assert_contains(heap, "Settled$Chosen, reachable from Settled.CHOICE");
    assert_contains(heap, "reachable from Settled$Later.NEXT");
    assert_contains(heap, "Settled$Inner, reachable from #");
    assert_contains(heap, "Settled$Unread, not reachable");
    assert_contains(heap, "java.lang.StringBuilder, not reachable");
    const char *open = run_phial(&f->arena, "heap", f->input).out;
    assert_contains(open, "Settled$Idle");
    assert_contains(open, "java.lang.StringBuilder, reachable from Settled.UNUSED");
}

typedef struct trial {
    void (*set_up)(ph_heap *heap);
    ph_text result;
} trial;

static void build_with_hooks(ph_context *cx)
{
    trial *t = ph_user(cx);
    t->set_up(ph_need_heap(cx));
    const ph_call_graph *graph = ph_need_call_graph(cx);
    ph_methods methods = ph_reachable_methods(graph);
    ph_each(method, &methods)
        if (ph_is_input((*method)->owner))
            ph_put_format(&t->result, "%s\n", ph_method_name(ph_arena_of(cx), *method));
    ph_context *in_main = ph_context_for(cx, fixture_method(f, "Settled.main"), NULL);
    ph_points_to_set set = ph_points_to(graph, in_main, find_value(ph_ir_of(in_main), PH_GETSTATIC, 1));
    ph_each(object, &set.objects)
        if ((*object)->shadow == ph_initial_static(ph_need_heap(cx), field("Settled", "CHOICE")).as.object)
            ph_put_format(&t->result, "CHOICE is the shadow %s\n", (*object)->type->name);
}

static const char *reachable_after(void (*set_up)(ph_heap *heap))
{
    trial t = {set_up, {&f->arena}};
    const ph_pass *pass = &(ph_pass){"hooks", .run_program = build_with_hooks};
    assert_int_equal(
        ph_run(f->program, &(ph_run_options){&pass, 1, .main_class = "Settled", .user = &t}).failed, 0);
    return ph_text_chars(&t.result);
}

static ph_known give_true(void *user, const ph_field *transformed, ph_known holder, ph_known original)
{
    return ph_known_int(1);
}

static ph_known give_spare(void *heap, const ph_field *transformed, ph_known holder, ph_known original)
{
    return ph_initial_static(heap, field("Settled$Spare", "ONLY"));
}

static void transform(ph_heap *heap)
{
    ph_add_transformer(heap, field("Settled", "TRACES"), (ph_transformer){give_true});
    ph_add_transformer(heap, field("Settled", "CHOICE"), (ph_transformer){give_spare, heap});
    ph_add_transformer(heap, field("Settled$Fixed", "isOn"), (ph_transformer){give_true, NULL, true});
}

static void transformers_take_effect(void **state)
{
    const char *methods = reachable_after(transform);
    assert_contains(methods, ".neverTraced");
    assert_contains(methods, ".neverOff");
    assert_contains(methods, "CHOICE is the shadow Settled$Spare");
    assert_contains(methods, "Settled$Spare.take");
    assert_contains(methods, "Settled$Spare.<clinit>");
    assert_lacks(methods, ".ranChosen");
}

static ph_object *keep_spare(void *kept, ph_evaluator *host, ph_object *hosted)
{
    if (ph_type_is(ph_object_type(hosted), "Settled$Spare"))
        *(ph_object **)kept = hosted;
    return ph_type_is(ph_object_type(hosted), "Settled$Mapped") ? *(ph_object **)kept : hosted;
}

static void replace(ph_heap *heap)
{
    ph_add_replacer(heap, (ph_replacer){keep_spare, ph_new(&f->arena, ph_object *, 1)});
    ph_initial_static(heap, field("Settled$Spare", "ONLY"));
}

static void leave_alone(ph_heap *heap)
{
}

static void a_replacement_is_found_inside_a_map(void **state)
{
    assert_contains(reachable_after(replace), "Settled$Spare.take");
    assert_lacks(reachable_after(leave_alone), "Settled$Spare");
}

static void embed(ph_heap *heap)
{
    ph_mark_embedded(heap, ph_initial_static(heap, field("Settled$Spare", "ONLY")),
                     fixture_method(f, "Settled.main"));
}

static void an_object_makes_its_type_and_methods_reachable(void **state)
{
    const char *methods = reachable_after(embed);
    assert_contains(methods, "Settled$Spare.<clinit>");
    assert_contains(methods, "Settled$Spare.take");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_jvm_runs_stays_reachable),
        cmocka_unit_test(values_of_the_heap_rule_code_out),
        cmocka_unit_test(the_heap_shows_what_main_initialises_and_reads),
        cmocka_unit_test(transformers_take_effect),
        cmocka_unit_test(a_replacement_is_found_inside_a_map),
        cmocka_unit_test(an_object_makes_its_type_and_methods_reachable),
    };
    f = fixture_java("callgraph_heap");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
