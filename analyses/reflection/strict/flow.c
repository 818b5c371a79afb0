/* The fixed point of the strict analysis. A frame is kept only where a block starts. */
#include "strict.h"

/* No method of JDK 17 takes more than 3% of its budget. */
enum { BASE_BUDGET = 100000, BUDGET_PER_BYTE = 64 };

/* The same handlers cover all of a block. */
typedef struct {
    ph_frame entry;
    bool is_reached;
    PH_VECTOR(uint32_t) handlers; /* their bcis */
} block;

typedef struct {
    ph_strict strict;
    const ph_code *code;
    block **block_at; /* by bci; NULL where none starts */
    ph_bitset starts, changed;
} flow;

typedef void target_visitor(flow *f, uint32_t bci, ph_frame frame);

static void visit_jump_targets(flow *f, uint32_t bci, ph_bytecode bytecode, target_visitor *visit,
                               ph_frame frame)
{
    if (bytecode.form == PH_FORM_SWITCH) {
        ph_switch table = ph_switch_at(f->code, bci);
        visit(f, bci + (uint32_t)table.default_offset, frame);
        for (uint32_t i = 0; i < table.case_count; i++)
            visit(f, bci + (uint32_t)ph_switch_case(&table, i).offset, frame);
    } else if (bytecode.form >= PH_FORM_IF_ZERO && bytecode.form <= PH_FORM_GOTO) {
        visit(f, bci + (uint32_t)bytecode.operand, frame);
    }
}

/* ---- Blocks ---- */

static void start_block(flow *f, uint32_t bci, ph_frame unused)
{
    if (bci < f->code->length && ph_bitset_add(f->starts, bci))
        f->block_at[bci] = ph_new(f->strict.frames.arena, block, 1);
}

static void find_blocks(flow *f)
{
    const ph_frame none = {0};
    start_block(f, 0, none);
    for (uint32_t bci = 0; bci < f->code->length;) {
        ph_bytecode bytecode = ph_decode_unchecked(f->code, bci);
        ph_require(&f->strict.frames, bytecode.form != PH_FORM_INVALID);
        if (bytecode.form == PH_FORM_JSR)
            ph_fail(f->strict.frames.trap, "method with jsr");
        visit_jump_targets(f, bci, bytecode, start_block, none);
        bci += bytecode.length;
    }
    for (uint32_t i = 0; i < f->code->handler_count; i++) {
        start_block(f, f->code->handlers[i].start, none);
        start_block(f, f->code->handlers[i].end, none);
        start_block(f, f->code->handlers[i].handler, none);
    }
}

static void attach_handlers(flow *f)
{
    for (uint32_t i = 0; i < f->code->handler_count; i++) {
        const ph_handler *row = &f->code->handlers[i];
        for (uint32_t bci = row->start; bci < row->end; bci = ph_bitset_next(f->starts, bci + 1)) {
            ph_spend(&f->strict.frames, 1);
            ph_push(f->strict.frames.arena, &f->block_at[bci]->handlers, row->handler);
        }
    }
}

/* ---- Propagation ---- */

static void pass_control(flow *f, uint32_t bci, ph_frame frame)
{
    ph_require(&f->strict.frames, bci < f->code->length && f->block_at[bci]);
    block *successor = f->block_at[bci];
    if (!successor->is_reached)
        successor->entry = frame;
    if (!successor->is_reached || ph_merge_frame(&f->strict.frames, &successor->entry, frame, bci))
        ph_bitset_add(f->changed, bci);
    successor->is_reached = true;
}

static void throw_from(flow *f, const block *thrower, ph_frame frame)
{
    ph_frames *frames = &f->strict.frames;
    for (uint32_t i = thrower->handlers.count; i-- > 0;) {
        frame.stack = NULL;
        ph_push_words(frames, &frame, ph_lost_word(frames, PH_LOSS_CAUGHT, thrower->handlers.items[i]), 1);
        pass_control(f, thrower->handlers.items[i], frame);
    }
}

/* A block runs on past conditional branches, up to the next place that something jumps to. */
static void run_block(flow *f, uint32_t bci)
{
    const block *own = f->block_at[bci];
    ph_frame frame = own->entry;
    bool has_new_locals = true;
    do {
        ph_bytecode bytecode = ph_decode_unchecked(f->code, bci);
        ph_spend(&f->strict.frames, 1);
        if (has_new_locals)
            throw_from(f, own, frame);
        ph_apply_strictly(&f->strict, &frame, bci, bytecode);
        visit_jump_targets(f, bci, bytecode, pass_control, frame);
        if (bytecode.form >= PH_FORM_GOTO)
            return;
        has_new_locals = bytecode.form == PH_FORM_STORE || bytecode.form == PH_FORM_IINC;
        bci += bytecode.length;
    } while (bci < f->code->length && !f->block_at[bci]);
    pass_control(f, bci, frame);
}

static ph_frame entry_frame(ph_frames *frames, const ph_method *method)
{
    ph_frame frame = {0};
    uint32_t slot = 0;
    if (!(method->flags & PH_ACC_STATIC))
        ph_set_locals(frames, &frame, slot++, ph_lost_word(frames, PH_LOSS_PARAMETER, 0), 1);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        unsigned words = ph_kind_words(method->signature->parameters[i]->kind);
        ph_set_locals(frames, &frame, slot, ph_lost_word(frames, PH_LOSS_PARAMETER, i + 1), words);
        slot += words;
    }
    return frame;
}

/* Sweeping the code, and not always taking the first changed block, runs a loop once for all its back edges.
 */
static void solve(flow *f)
{
    pass_control(f, 0, entry_frame(&f->strict.frames, f->strict.body->method));
    while (ph_bitset_next(f->changed, 0) != PH_NO_BIT) {
        ph_each_bit(bci, f->changed) {
            ph_bitset_remove(f->changed, bci);
            run_block(f, bci);
        }
    }
}

static void analyse(const ph_method_body *body, ph_reflective_calls *calls, ph_trap *trap)
{
    ph_arena *arena = body->finder.arena;
    uint32_t length = body->code.length;
    flow f = {
        .strict = {body,
                   {arena, trap, body->code.max_locals, BASE_BUDGET + (int64_t)BUDGET_PER_BYTE * length}},
        .code = &body->code,
        .block_at = ph_new(arena, block *, length),
        .starts = ph_bitset_new(arena, length),
        .changed = ph_bitset_new(arena, length),
    };
    ph_strict_site *sites = ph_new(arena, ph_strict_site, calls->count);
    for (uint32_t i = 0; i < calls->count; i++) {
        sites[i].call = &calls->items[i];
        if (!calls->items[i].is_reference)
            *ph_map_slot(arena, &f.strict.sites, calls->items[i].bci, 0) = &sites[i];
    }
    find_blocks(&f);
    attach_handlers(&f);
    solve(&f);
    for (uint32_t i = 0; i < calls->count; i++)
        if (!calls->items[i].is_reference)
            ph_judge_strictly(&f.strict, &sites[i]);
}

/* Returns why the method could not be analysed, or NULL. */
static const char *try_to_analyse(const ph_method_body *body, ph_reflective_calls *calls)
{
    ph_error *error = ph_new_uninitialized(body->finder.arena, ph_error, 1);
    ph_trap trap = {error};
    if (setjmp(trap.exit))
        return error->cause;
    analyse(body, calls, &trap);
    return NULL;
}

ph_reflective_calls *ph_resolve_strictly(ph_context *cx)
{
    ph_method_body body = ph_open_body(cx, ph_ir_of(cx)->method);
    ph_reflective_calls *calls = ph_find_reflective_calls(&body);
    const char *failure = calls->count ? try_to_analyse(&body, calls) : NULL;
    ph_each(call, calls) {
        if (call->status == PH_CALL_UNRESOLVED && !call->reason.cause)
            call->reason.cause = failure;
    }
    return calls;
}
