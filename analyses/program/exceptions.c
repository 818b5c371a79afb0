#include <phial/attributes.h>
#include <phial/exceptions.h>
#include <phial/inference.h>

typedef struct flow {
    ph_value value;
    const ph_type *type; /* of the exception that it holds or throws */
} flow;

typedef struct search {
    ph_arena *arena;
    PH_VECTOR(flow) pending;
    ph_map met;
} search;

static void add(search *s, ph_value v, const ph_type *type)
{
    if (ph_map_add(s->arena, &s->met, v, (uintptr_t)type))
        ph_push(s->arena, &s->pending, (flow){v, type});
}

ph_answer ph_is_checked(ph_program *program, const ph_type *type)
{
    ph_universe *universe = ph_program_universe(program);
    ph_answer is_error = ph_is_subtype(program, type, ph_common(universe)->error);
    ph_answer is_runtime =
        ph_is_subtype(program, type, ph_type_named(universe, ph_string_of("java/lang/RuntimeException")));
    return is_error == PH_YES || is_runtime == PH_YES ? PH_NO
           : is_error == PH_NO && is_runtime == PH_NO ? PH_YES
                                                      : PH_UNKNOWN;
}

bool ph_throws_type_variable(ph_context *cx, const ph_method *method)
{
    ph_class_file *file = ph_open_class(ph_reader_of(cx)->workspace, method->owner->type, NULL);
    const ph_generic_signature *generics = file ? ph_method_generics(file, method) : NULL;
    return generics && generics->thrown.count; /* Compilers write these only if one is a variable. */
}

ph_type_list ph_throws_clause(ph_context *cx, const ph_method *method)
{
    if (ph_throws_type_variable(cx, method))
        return (ph_type_list){&ph_common(ph_program_universe(ph_program_of(cx)))->throwable, 1};
    ph_class_file *file = ph_open_class(ph_reader_of(cx)->workspace, method->owner->type, NULL);
    return file ? ph_declared_exceptions(file, method) : (ph_type_list){0};
}

ph_type_list ph_raised_types(ph_context *cx, ph_value athrow)
{
    const ph_ir *ir = ph_ir_of(cx);
    search s = {ph_arena_of(cx)};
    PH_VECTOR(const ph_type *) raised = {0};
    if (ph_op(ir, athrow) == PH_ATHROW)
        add(&s, ph_arg(ir, athrow, 0), NULL);
    while (s.pending.count) {
        ph_value thrown = ph_pop(&s.pending).value;
        ph_value v = ph_without_pis(ir, thrown);
        if (ph_op(ir, v) != PH_PHI && ph_op(ir, v) != PH_CATCH)
            ph_push(s.arena, &raised, ph_type_of(ph_need_types(cx), thrown));
        for (uint32_t i = 0; ph_op(ir, v) == PH_PHI && i < ph_arg_count(ir, v); i++)
            add(&s, ph_arg(ir, v, i), NULL);
    }
    return (ph_type_list){raised.items, raised.count};
}

/* Adds the values that may catch it, and returns whether one surely does. */
static bool add_handlers(ph_context *cx, search *s, flow thrown)
{
    const ph_ir *ir = ph_ir_of(cx);
    for (ph_value caught = 0; (caught = ph_next_exception(ir, thrown.value, caught));) {
        const ph_type *bound = ph_catch_type(ir, ph_edge_of(ir, caught));
        ph_answer catches = bound ? ph_is_subtype(ph_program_of(cx), thrown.type, bound) : PH_YES;
        if (catches != PH_NO)
            add(s, caught, thrown.type);
        else if (ph_is_subtype(ph_program_of(cx), bound, thrown.type) != PH_NO)
            add(s, caught, bound);
        if (catches == PH_YES)
            return true;
    }
    return false;
}

ph_type_list ph_propagated_types(ph_context *cx, ph_value thrower, const ph_type *type)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (!ph_next_exception(ir, thrower, 0))
        return (ph_type_list){ph_copy(ph_arena_of(cx), &type, sizeof(void *)), 1};
    search s = {ph_arena_of(cx)};
    PH_VECTOR(const ph_type *) leaving = {0};
    for (add(&s, thrower, type); s.pending.count;) {
        flow f = ph_pop(&s.pending);
        bool throws = f.value == thrower || ph_op(ir, f.value) == PH_ATHROW;
        if (throws && !add_handlers(cx, &s, f) && ph_map_add(s.arena, &s.met, (uintptr_t)f.type, 1))
            ph_push(s.arena, &leaving, f.type);
        if (!throws)
            ph_each_use(user, ph_need_uses(cx), f.value)
                if (ph_op(ir, user) == PH_PHI || ph_op(ir, user) == PH_PI || ph_op(ir, user) == PH_ATHROW)
                    add(&s, user, f.type);
    }
    return (ph_type_list){leaving.items, leaving.count};
}
