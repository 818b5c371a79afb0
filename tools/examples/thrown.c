/* Which checked exceptions a method may really throw, across calls and recursion, against its `throws`. */
#include <phial/exceptions.h>
#include <phial/summaries.h>

static void assume(ph_context *cx, const ph_method *method, ph_summarizer *thrown)
{
    ph_type_list declared = ph_throws_clause(cx, method);
    ph_each(type, &declared)
        ph_add_to_summary(thrown, *type);
}

/* Throwable stands for an unknown type, such as that of a generic `throws X`, so it is not narrowed. */
static void add_thrown(ph_context *cx, ph_value thrower, const ph_type *type, ph_summarizer *thrown)
{
    bool is_unknown = type == ph_common(ph_program_universe(ph_program_of(cx)))->throwable;
    ph_type_list leaving = ph_propagated_types(cx, thrower, type);
    ph_each(one, &leaving)
        if (ph_is_checked(ph_program_of(cx), *one) != PH_NO)
            ph_add_to_summary(thrown, is_unknown ? type : *one);
}

static void summarize(ph_context *cx, const ph_ir *ir, ph_summarizer *thrown)
{
    if (!ph_is_input(ir->method->owner) || ph_throws_type_variable(cx, ir->method))
        ph_give_up(cx, "a library or a generic `throws` is taken at its word");
    ph_each_instruction(v, ir) {
        ph_type_list raised = ph_raised_types(cx, v);
        ph_each(type, &raised)
            add_thrown(cx, v, *type, thrown);
        ph_summary callees = ph_summary_of_call(cx, thrown, v);
        ph_each(type, &callees)
            add_thrown(cx, v, *type, thrown);
    }
}

static void run(ph_context *cx, const ph_ir *ir)
{
    static const ph_summary_kind kind = {summarize, assume, ph_compare_types};
    ph_program *program = ph_program_of(cx);
    ph_summary thrown = ph_need_summary(cx, &kind, ir->method);
    ph_type_list declared = ph_throws_clause(cx, ir->method);
    ph_each(type, &thrown) {
        bool is_declared = ph_is_checked(program, *type) != PH_YES ||
                           *type == ph_common(ph_program_universe(program))->throwable;
        ph_each(bound, &declared)
            is_declared |= ph_is_subtype(program, *type, *bound) != PH_NO;
        if (!is_declared)
            ph_report(cx, 0, "may throw %s without declaring it", ph_type_name(ph_arena_of(cx), *type));
    }
    ph_each(bound, &declared) {
        bool is_thrown = ph_is_checked(program, *bound) != PH_YES;
        ph_each(type, &thrown)
            is_thrown |= ph_is_subtype(program, *type, *bound) != PH_NO ||
                         ph_is_subtype(program, *bound, *type) != PH_NO;
        if (!is_thrown)
            ph_report(cx, 0, "declares %s but never throws it", ph_type_name(ph_arena_of(cx), *bound));
    }
}

PH_PASS(thrown, .doc = "checked exceptions that are declared and not thrown, or the reverse", .run = run);
