#include <phial/attributes.h>
#include <phial/exceptions.h>

typedef struct search {
    ph_arena *arena;
    PH_VECTOR(ph_value) pending;
    ph_map met;
} search;

static void add(search *s, ph_value v)
{
    if (ph_map_add(s->arena, &s->met, v, 0))
        ph_push(s->arena, &s->pending, v);
}

bool ph_is_checked(ph_program *program, const ph_type *type)
{
    ph_universe *universe = ph_program_universe(program);
    return ph_is_subtype(program, type, ph_common(universe)->error) != PH_YES &&
           ph_is_subtype(program, type,
                         ph_type_named(universe, ph_string_of("java/lang/RuntimeException"))) != PH_YES;
}

ph_type_list ph_throws_clause(ph_context *cx, const ph_method *method)
{
    ph_class_file *file = ph_open_class(ph_reader_of(cx)->workspace, method->owner->type, NULL);
    return file ? ph_declared_exceptions(file, method) : (ph_type_list){0};
}

bool ph_is_rethrow(ph_context *cx, ph_value athrow)
{
    const ph_ir *ir = ph_ir_of(cx);
    search s = {ph_arena_of(cx)};
    for (add(&s, ph_arg(ir, athrow, 0)); s.pending.count;) {
        ph_value v = ph_without_pis(ir, ph_pop(&s.pending));
        if (ph_op(ir, v) != PH_PHI && ph_op(ir, v) != PH_CATCH)
            return false;
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            add(&s, ph_arg(ir, v, i));
    }
    return true;
}

/* Adds the values that may catch it, and returns whether one surely does. */
static bool add_handlers(ph_context *cx, search *s, ph_value thrower, const ph_type *type)
{
    const ph_ir *ir = ph_ir_of(cx);
    for (ph_value caught = 0; (caught = ph_next_exception(ir, thrower, caught));) {
        const ph_type *bound = ph_catch_type(ir, ph_edge_of(ir, caught));
        ph_answer catches = bound ? ph_is_subtype(ph_program_of(cx), type, bound) : PH_YES;
        if (catches != PH_NO || ph_is_subtype(ph_program_of(cx), bound, type) != PH_NO)
            add(s, caught);
        if (catches == PH_YES)
            return true;
    }
    return false;
}

bool ph_may_propagate(ph_context *cx, ph_value thrower, const ph_type *type)
{
    const ph_ir *ir = ph_ir_of(cx);
    search s = {ph_arena_of(cx)};
    for (add(&s, thrower); s.pending.count;) {
        ph_value v = ph_pop(&s.pending);
        bool throws = v == thrower || ph_op(ir, v) == PH_ATHROW;
        if (throws && !add_handlers(cx, &s, v, type))
            return true;
        if (!throws)
            ph_each_use(user, ph_need_uses(cx), v)
                if (ph_op(ir, user) == PH_PHI || ph_op(ir, user) == PH_PI || ph_op(ir, user) == PH_ATHROW)
                    add(&s, user);
    }
    return false;
}
