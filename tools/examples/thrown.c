/* Which checked exceptions a method may really throw, across calls and recursion, against its `throws`. */
#include <phial/class_index.h>
#include <phial/exceptions.h>
#include <phial/inference.h>
#include <phial/summaries.h>

static void assume(ph_context *cx, const ph_method *method, ph_summarizer *thrown)
{
    ph_type_list declared = ph_throws_clause(cx, method);
    ph_each(type, &declared)
        ph_add_to_summary(thrown, *type);
}

static void summarize(ph_context *cx, const ph_ir *ir, ph_summarizer *thrown)
{
    if (!ph_is_input(ir->method->owner))
        ph_give_up(cx, "a library is taken at its word");
    ph_each_instruction(v, ir) {
        const ph_type *own =
            ph_op(ir, v) == PH_ATHROW ? ph_type_of(ph_need_types(cx), ph_arg(ir, v, 0)) : NULL;
        if (own && !ph_is_rethrow(cx, v) && ph_may_propagate(cx, v, own))
            ph_add_to_summary(thrown, own);
        ph_methods targets = ph_targets_by_hierarchy(cx, ir, v);
        ph_each(target, &targets) {
            ph_summary callee = ph_summary_so_far(thrown, *target);
            ph_each(type, &callee)
                if (ph_may_propagate(cx, v, *type))
                    ph_add_to_summary(thrown, *type);
        }
    }
}

static void run(ph_context *cx, const ph_ir *ir)
{
    static const ph_summary_kind kind = {summarize, assume, ph_compare_types};
    ph_program *program = ph_program_of(cx);
    ph_summary thrown = ph_need_summary(cx, &kind, ir->method);
    ph_type_list declared = ph_throws_clause(cx, ir->method);
    ph_each(type, &thrown) {
        bool is_declared = !ph_is_checked(program, *type);
        ph_each(bound, &declared)
            is_declared |= ph_is_subtype(program, *type, *bound) != PH_NO;
        if (!is_declared)
            ph_report(cx, 0, "may throw %s without declaring it", ph_type_name(ph_arena_of(cx), *type));
    }
    ph_each(bound, &declared) {
        bool is_thrown = !ph_is_checked(program, *bound);
        ph_each(type, &thrown)
            is_thrown |= ph_is_checked(program, *type) && (ph_is_subtype(program, *type, *bound) != PH_NO ||
                                                           ph_is_subtype(program, *bound, *type) != PH_NO);
        if (!is_thrown)
            ph_report(cx, 0, "declares %s but never throws it", ph_type_name(ph_arena_of(cx), *bound));
    }
}

PH_PASS(thrown, .doc = "checked exceptions that are declared and not thrown, or the reverse", .run = run);
