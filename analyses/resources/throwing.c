/* The exceptions that count. In the IR any call may throw anything, and so nearly every resource outside a
 * `finally` could leak. Only these are followed: a `throw`, and the checked exceptions that a callee
 * declares. */
#include "ownership.h"

#include <phial/exceptions.h>
#include <phial/resolution.h>

/* The JVM tries the handlers in the order of their edges. */
static bool may_arrive(ph_context *cx, const ph_type *thrown, ph_edge wanted)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_program *program = ph_program_of(cx);
    ph_each_out_edge(e, ir, ir->edges[wanted].from) {
        const ph_type *caught = ph_catch_type(ir, e);
        if (!ph_is_exceptional(ir, e))
            continue;
        bool catches_all = !caught || ph_is_subtype(program, thrown, caught) != PH_NO;
        if (e == wanted || catches_all)
            return e == wanted && (catches_all || ph_is_subtype(program, caught, thrown) == PH_YES);
    }
    return false;
}

bool ph_is_expected_exception(ph_context *cx, ph_value thrower, ph_edge e)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_program *program = ph_program_of(cx);
    ph_block b = ir->edges[e].from;
    bool has_handlers = thrower == ph_last_instruction(ir, b) && ph_has_handlers(ir, b);
    bool is_athrow = ph_op(ir, thrower) == PH_ATHROW;
    if (!is_athrow && !ph_callee(ir, thrower))
        return false;
    const ph_method *target =
        is_athrow ? NULL : ph_resolve_method(program, ph_callee(ir, thrower), ph_arena_of(cx)).method;
    ph_type_list types = is_athrow ? ph_raised_types(cx, thrower)
                         : target  ? ph_throws_clause(cx, target)
                                   : (ph_type_list){0};
    /* What is thrown again has some type that is not known here, so any handler is taken to catch it. */
    if (is_athrow && !types.count)
        return !has_handlers || e != ph_way_out(ir, b);
    ph_each(type, &types)
        if ((is_athrow || (ph_is_checked(program, *type) == PH_YES && !ph_is_formal_exception(*type) &&
                           !ph_throws_type_variable(cx, target))) &&
            (!has_handlers || may_arrive(cx, *type, e)))
            return true;
    return false;
}
