/* What constructors do with `this`. Each is read once by itself, and a question walks the chain. */
#include "summary.h"
#include <phial/jdk.h>
#include <phial/resolution.h>

enum { THIS = 1 };

const ph_method *ph_called_constructor(ph_context *cx, const ph_ir *ir, ph_value call)
{
    return ph_is_constructor_call(ir, call)
               ? ph_resolve_method(ph_program_of(cx), ph_callee(ir, call), ph_arena_of(cx)).method
               : NULL;
}

/* What an invokespecial selects depends on the class that it stands in, unless it calls a constructor. */
static bool needs_its_frame(const ph_ir *ir, ph_value v)
{
    ph_opcode op = ph_op(ir, v);
    if (op == PH_INVOKESPECIAL)
        return !ph_is_constructor_call(ir, v);
    return op == PH_MONITORENTER || op == PH_MONITOREXIT ||
           (ph_callee(ir, v) &&
            ph_method_has_trait(ph_callee(ir, v)->owner, ph_callee(ir, v)->name, PH_METHOD_SEES_CALLER));
}

static void object_to(ph_obstacle *first, ph_obstacle_kind kind, const ph_method *method)
{
    if (!first->kind)
        *first = (ph_obstacle){kind, .method = method};
}

static void note_store(ph_context *cx, ph_code_summary *code, const ph_ir *ir, ph_value store,
                       bool is_to_this)
{
    const ph_field *field =
        ph_resolve_field(ph_program_of(cx), ph_accessed_field(ir, store), ph_arena_of(cx)).field;
    bool is_own = field && field->owner == ir->method->owner && !(field->flags & PH_ACC_STATIC);
    if (is_own && !is_to_this)
        code->written_again = field;
    if (is_to_this && !is_own)
        object_to(&code->against_inlining, PH_CONSTRUCTOR_IS_INACCESSIBLE, ir->method);
}

static void note_next(ph_context *cx, ph_code_summary *code, const ph_ir *ir, ph_value call)
{
    const ph_class *owner = ir->method->owner;
    const ph_method *next = ph_called_constructor(cx, ir, call);
    if (!next || (next->owner != owner && next->owner != owner->superclass) ||
        (code->next && code->next != next))
        object_to(&code->leak, PH_CONSTRUCTOR_IS_UNKNOWN, ir->method);
    else if (ph_is_accessible(ph_program_of(cx), owner, owner->type, next->owner, next->flags) != PH_YES)
        object_to(&code->against_inlining, PH_CONSTRUCTOR_IS_INACCESSIBLE, next);
    if (code->next)
        object_to(&code->against_inlining, PH_CONSTRUCTION_IS_IRREGULAR, ir->method);
    code->next = next;
}

static void note_use_of_this(ph_context *cx, ph_code_summary *code, const ph_ir *ir, ph_value v,
                             uint32_t index)
{
    if (index == 0 && ph_is_constructor_call(ir, v))
        note_next(cx, code, ir, v);
    else if (index == 0 && ph_op(ir, v) == PH_GETFIELD)
        object_to(&code->against_inlining, PH_CONSTRUCTOR_READS_FIELD, ir->method);
    else if (index != 0 || ph_op(ir, v) != PH_PUTFIELD)
        object_to(&code->leak, PH_CONSTRUCTOR_LEAKS_THIS, ir->method);
}

static void read_code(ph_context *cx, ph_code_summary *code, const ph_ir *ir)
{
    bool is_constructor = strcmp(ir->method->name, "<init>") == 0 && !(ir->method->flags & PH_ACC_STATIC);
    code->size = ir->value_count;
    ph_each_instruction(v, ir) {
        if (ph_op(ir, v) == PH_PUTFIELD)
            note_store(cx, code, ir, v, is_constructor && ph_arg(ir, v, 0) == THIS);
        for (uint32_t i = 0; is_constructor && i < ph_arg_count(ir, v); i++)
            if (ph_arg(ir, v, i) == THIS)
                note_use_of_this(cx, code, ir, v, i);
        if (is_constructor && !code->against_inlining.kind && needs_its_frame(ir, v))
            object_to(&code->against_inlining, PH_CONSTRUCTOR_NEEDS_ITS_FRAME, ir->method);
    }
    if (!is_constructor)
        object_to(&code->leak, PH_CONSTRUCTOR_IS_UNKNOWN, ir->method);
}

const ph_code_summary *ph_summarize_code(ph_context *cx, const ph_method *method)
{
    bool is_new;
    ph_code_summary *code = ph_recall(cx, __func__, method, sizeof *code, &is_new);
    const ph_ir *ir = is_new ? ph_cached_ir(ph_reader_of(cx), method) : NULL;
    if (ir)
        read_code(cx, code, ir);
    else if (is_new)
        object_to(&code->leak, PH_CONSTRUCTOR_IS_UNKNOWN, method);
    return code;
}

/* A chain that runs in a circle is too large too. */
static ph_obstacle walk_chain(ph_context *cx, const ph_method *constructor, bool would_inline)
{
    uint32_t size = 0;
    uint32_t length = 0;
    for (const ph_method *link = constructor; link;) {
        const ph_code_summary *code = ph_summarize_code(cx, link);
        size += code->size;
        if (code->leak.kind)
            return code->leak;
        if (would_inline && code->against_inlining.kind)
            return code->against_inlining;
        if (++length > PH_MOST_CHAINED_CONSTRUCTORS || (would_inline && size > PH_MOST_INLINED_VALUES))
            return (ph_obstacle){PH_CONSTRUCTOR_IS_TOO_LARGE, .method = constructor};
        link = code->next;
    }
    return (ph_obstacle){PH_NO_OBSTACLE};
}

ph_obstacle ph_leak_in_constructor(ph_context *cx, const ph_method *constructor)
{
    return walk_chain(cx, constructor, false);
}

ph_obstacle ph_obstacle_to_inlining(ph_context *cx, const ph_method *constructor)
{
    return walk_chain(cx, constructor, true);
}
