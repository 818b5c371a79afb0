#include "support/fixture.h"
#include "support/test.h"

#include <phial/runner.h>
#include <stdatomic.h>

static fixture *f;
static ph_text output;
static atomic_int computations;

static bool collect(void *user, const char *chars, size_t length)
{
    ph_put_bytes(&output, chars, length);
    return true;
}

static ph_run_result run(const ph_pass *pass, unsigned threads)
{
    output = (ph_text){&f->arena};
    f->messages.length = 0;
    computations = 0;
    return ph_run(f->program, &(ph_run_options){&pass, 1, .threads = threads, .sink = {collect}});
}

static const void *count_computation(ph_context *cx, const ph_ir *ir)
{
    computations++;
    return ir->method->name;
}

static const ph_pass named = {"named", .compute = count_computation};

static void report_name(ph_context *cx, const ph_ir *ir)
{
    ph_need(cx, &named);
    ph_put_format(ph_output(cx), "%s ", (const char *)ph_need(cx, &named));
}

static void facts_are_computed_once_and_output_is_in_order(void **state)
{
    ph_run_result result = run(&(ph_pass){"asker", .run = report_name}, 8);
    assert_string_equal(ph_text_chars(&output), "z y x w ");
    assert_int_equal(computations, 4);
    assert_int_equal(result.classes, 3);
}

static bool is_x(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return strcmp(method->name, "x") == 0;
}

static void what_no_pass_wants_is_not_built(void **state)
{
    assert_int_equal(run(&(ph_pass){"picky", .wants_method = is_x, .run = report_name}, 1).methods, 1);
    assert_string_equal(ph_text_chars(&output), "x ");
}

static const ph_pass circular;

static const void *need_itself(ph_context *cx, const ph_ir *ir)
{
    return is_x(cx, NULL, ir->method) ? ph_need(cx, &circular) : NULL;
}

static const ph_pass circular = {"circular", .compute = need_itself};

static void report_then_need(ph_context *cx, const ph_ir *ir)
{
    report_name(cx, ir);
    ph_need(cx, &circular);
}

static void a_cycle_fails_its_method_alone(void **state)
{
    assert_int_equal(run(&(ph_pass){"asker", .run = report_then_need}, 2).failed, 1);
    assert_string_equal(ph_text_chars(&output), "z y w ");
    assert_contains(ph_text_chars(&f->messages),
                    "B.x()V: the passes circular and circular need each other\n");
}

static const void *name_of_last(ph_context *cx)
{
    const ph_method *method = ph_find_class(ph_program_of(cx), "C")->methods;
    return ph_need(ph_context_for(cx, method, NULL), &named);
}

static const ph_pass whole = {"whole", .compute_program = name_of_last};

static void report_whole(ph_context *cx, const ph_ir *ir)
{
    ph_put(ph_output(cx), ph_need_program(cx, &whole));
}

static void report_at_end(ph_context *cx)
{
    ph_report(cx, 0, " and %s", (const char *)ph_need_program(cx, &whole));
}

static void program_facts_are_shared_by_all_threads(void **state)
{
    assert_int_equal(run(&(ph_pass){"asker", .run = report_whole, .run_program = report_at_end}, 8).findings,
                     1);
    assert_string_equal(ph_text_chars(&output), "wwww and w\n");
    assert_int_equal(computations, 1);
    assert_int_equal(run(&(ph_pass){"alone", .run_program = report_at_end}, 8).methods, 0);
}

static void note_name(ph_context *cx, void *names)
{
    ph_need(cx, &circular);
    ph_put(names, ph_need(cx, &named));
}

static void visit_each_twice(ph_context *cx)
{
    ph_visitor *visitor = ph_new_visitor(cx);
    for (const char *name = "BCBC"; *name; name++) {
        const ph_class *class_ = ph_find_class(ph_program_of(cx), (const char[]){*name, 0});
        ph_error error;
        if (!ph_visit_method(visitor, class_->methods, note_name, ph_output(cx), &error))
            ph_put_format(ph_output(cx), "(%.10s)", error.cause);
    }
}

static void a_visit_keeps_nothing_and_may_fail_alone(void **state)
{
    assert_int_equal(run(&(ph_pass){"visitor", .run_program = visit_each_twice}, 1).failed, 0);
    assert_string_equal(ph_text_chars(&output), "(the passes)w(the passes)w");
    assert_int_equal(computations, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_are_computed_once_and_output_is_in_order),
        cmocka_unit_test(what_no_pass_wants_is_not_built),
        cmocka_unit_test(a_cycle_fails_its_method_alone),
        cmocka_unit_test(program_facts_are_shared_by_all_threads),
        cmocka_unit_test(a_visit_keeps_nothing_and_may_fail_alone),
    };
    f = fixture_assemble(
        "class C static method w ()V return  class B static method x ()V return "
        "class A static method z ()V return  static native method n ()V  static method y ()V return");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
