/* The levels of reflection as passes. Each builds on the one below. */
#include "driver.h"

#include <phial/reflection.h>

static const ph_pass strict_pass, flow_pass, path_pass;

static const void *compute_strict(ph_context *cx, const ph_ir *ir)
{
    return ph_resolve_strictly(cx);
}

static ph_reflective_calls *fold_above(ph_context *cx, const ph_pass *lower, ph_precision precision)
{
    ph_query q = ph_begin_query(cx, precision);
    ph_reflective_calls *calls = ph_resolve_by_values(cx, &q, ph_need(cx, lower));
    const ph_reflective_calls *strict = ph_need(cx, &strict_pass);
    for (uint32_t i = 0; i < calls->count; i++)
        calls->items[i].is_beyond_strict = calls->items[i].derivations.count &&
                                           calls->items[i].status == PH_CALL_RESOLVED &&
                                           strict->items[i].status != PH_CALL_RESOLVED;
    return calls;
}

static const void *compute_flow(ph_context *cx, const ph_ir *ir)
{
    return fold_above(cx, &strict_pass, PH_BY_FLOW);
}

static const void *compute_path(ph_context *cx, const ph_ir *ir)
{
    return fold_above(cx, &flow_pass, PH_BY_PATH);
}

static const void *compute_program(ph_context *cx, const ph_ir *ir)
{
    ph_reflective_calls *calls = fold_above(cx, &path_pass, PH_BY_PROGRAM);
    ph_query q = ph_begin_query(cx, PH_BY_PROGRAM);
    ph_add_wrapped_calls(cx, ph_need_survey(cx), &q, calls);
    return calls;
}

bool ph_class_may_reach_reflection(ph_context *cx, ph_class_file *file)
{
    return ph_selection_may_reach_reflection(cx) &&
           (ph_map_get(&ph_need_survey(cx)->callers, (uintptr_t)ph_class_of(file)->type, 0) ||
            ph_class_may_reflect(cx, file));
}

bool ph_calls_reflective_wrapper(ph_context *cx, const ph_method *method)
{
    return ph_map_get(&ph_need_survey(cx)->callers, (uintptr_t)method, 0);
}

bool ph_may_be_used_by_inputs(ph_context *cx, const ph_method *method)
{
    return ph_is_input(method->owner) ||
           ph_map_get(&ph_need_class_index(cx)->own_indices, (uintptr_t)method->owner->type, 0);
}

bool ph_method_may_reach_reflection(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return ph_calls_reflective_wrapper(cx, method) || ph_method_may_reflect(cx, file, method);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_write_reflective_calls(cx, ph_need(cx, ph_current_pass(cx)));
}

#define DOC "reflective calls, and the classes, members and resources that they find"
#define WITHIN_A_METHOD                                                                                      \
    .doc = DOC, .is_local = true, .wants_class = ph_class_may_reflect,                                       \
    .wants_method = ph_method_may_reflect, .run = run

static const ph_pass strict_pass = {"strict_reflection", WITHIN_A_METHOD, .compute = compute_strict};
static const ph_pass flow_pass = {"flow_reflection", WITHIN_A_METHOD, .compute = compute_flow};
static const ph_pass path_pass = {"path_reflection", WITHIN_A_METHOD, .compute = compute_path};

PH_PASS(reflection, .doc = DOC, .wants_class = ph_class_may_reach_reflection,
        .wants_method = ph_method_may_reach_reflection, .compute = compute_program, .run = run);

ph_reflection_levels ph_all_reflection_levels(void)
{
    static const ph_reflection_level levels[] = {
        {"strict", &strict_pass},
        {"flow", &flow_pass},
        {"path", &path_pass},
        {"program", &ph_reflection_pass},
    };
    return (ph_reflection_levels){levels, PH_COUNT(levels)};
}
