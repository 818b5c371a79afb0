#include <phial/copies.h>

/* The IR will not do, since it lacks the handlers that nothing can enter. */
static bool catches_everything(ph_context *cx, const ph_method *method)
{
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), method->owner->type, NULL);
    ph_code code;
    if (!file || !ph_read_code(file, method, &code, NULL))
        return true;
    for (uint32_t i = 0; i < code.handler_count; i++)
        if (ph_caught_by_name(code.handlers[i].catch_type) == PH_THROWS)
            return true;
    return false;
}

/* A compiler may turn a test round in one copy, so only what an instruction names tells it apart. */
static uint64_t what_it_names(const ph_ir *ir, ph_value v)
{
    return ph_callee(ir, v) || ph_accessed_field(ir, v) || ph_named_type(ir, v) ? ir->records[v].as.bits : 0;
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_value *next = ph_new(arena, ph_value, ir->value_count);
    bool goes_by_line = catches_everything(cx, ir->method);
    ph_map latest = {0}; /* to the entry of `next` that closes the ring */
    ph_each_instruction(v, ir) {
        uintptr_t place = goes_by_line ? ph_line_of(ir, v) : ph_bci(ir, v);
        void **slot =
            ph_map_slot(arena, &latest, place * PH_OPCODE_COUNT + ph_op(ir, v), what_it_names(ir, v));
        ph_value *closing = *slot;
        next[v] = closing ? *closing : v;
        if (closing)
            *closing = v;
        *slot = &next[v];
    }
    return next;
}

const ph_value *ph_need_copies(ph_context *cx)
{
    static const ph_pass pass = {"copies", .compute = compute};
    return ph_need(cx, &pass);
}

bool ph_speaks_for_copies(ph_context *cx, const ph_solver *s, ph_value v,
                          bool (*holds)(const ph_solver *s, ph_value v))
{
    const ph_value *copies = ph_need_copies(cx);
    ph_each_copy(copy, copies, v) if (ph_reached(s, copy) && (copy < v || !holds(s, copy))) return false;
    return true;
}
