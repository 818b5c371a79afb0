/* The levels of reflection as passes. */
#include "strict/strict.h"

static const void *compute_strict(ph_context *cx, const ph_ir *ir)
{
    ph_method_body body = ph_open_body(cx, ir->method);
    ph_reflective_calls *calls = ph_find_reflective_calls(&body);
    ph_fold_strictly(&body, calls);
    return calls;
}

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_write_reflective_calls(cx, ph_need_reflection(cx));
}

PH_PASS(reflection, .doc = "reflective calls, and the classes, members and resources that they find",
        .wants_class = ph_class_may_reflect, .wants_method = ph_method_may_reflect, .compute = compute_strict,
        .run = run);

ph_reflection_levels ph_all_reflection_levels(void)
{
    static const ph_reflection_level levels[] = {
        {"strict", &ph_reflection_pass},
    };
    return (ph_reflection_levels){levels, PH_COUNT(levels)};
}
