/* One abstract interpretation of the bytecode, in which a value is its number. Loads, stores and stack
 * operations only move numbers about; every other instruction emits a record.
 *
 * Each form of instruction is written once, and inlined into one case for each opcode. There the compiler
 * knows the kinds, the operands and the length, which leaves a third of the work. */
#include "bytecode_rows.h"
#include "flow.h"
#include "stack.h"

enum { MAX_OPERANDS = 256 };

typedef struct translator {
    ph_flow *flow;
    ph_builder *builder;
    ph_trap *trap;
    ph_stack stack;
    ph_block block;
    uint32_t next; /* the index of the instruction after the current one */
    uint32_t end;  /* of the block */
    uint32_t incremented_slot;
    ph_value before_increment; /* what that held, if an iinc ends the block */
} translator;

static PH_NORETURN void fail_on_pool(const translator *t, ph_bytecode bytecode)
{
    ph_fail(t->trap, "%s refers to constant %d, which is malformed or of the wrong sort",
            ph_mnemonic(bytecode.opcode), bytecode.operand);
}

static void complete(translator *t, ph_value v)
{
    uint32_t flags = ph_opcodes[t->builder->records.items[v].op].flags;
    if (!(flags & t->builder->watched_flags) || flags & PH_IS_TERMINATOR ||
        (t->next == t->end && ph_has_handlers(&t->builder->draft, t->block)))
        return;
    ph_stack_spill(&t->stack);
    ph_ssa_completed(t->builder, v);
}

/* Emits an instruction and pushes its result. */
static PH_ALWAYS_INLINE void emit(translator *t, ph_opcode op, ph_kind kind, ph_detail as,
                                  const ph_value *operands, uint32_t count)
{
    ph_value v = ph_ssa_emit(t->builder, op, kind, as, operands, count);
    ph_stack_push(&t->stack, v, kind);
    if (PH_UNLIKELY(t->builder->watched_flags))
        complete(t, v);
}

/* For an opcode whose operands and result ops.def gives in full. */
static PH_ALWAYS_INLINE void emit_fixed(translator *t, ph_opcode op, ph_detail as)
{
    enum { V, I, J, F, D, A, X = V, N = V };
    static const struct {
        uint8_t result, first, second, third;
    } kinds[] = {
#define PH_OPCODE(opcode, name, result, first, second, third, detail, flags) {result, first, second, third},
#include <phial/ops.def>
#undef PH_OPCODE
    };
    ph_value operands[3] = {0};
    uint32_t count = 0;
    if (kinds[op].third)
        operands[2] = ph_stack_pop(&t->stack, kinds[op].third), count++;
    if (kinds[op].second)
        operands[1] = ph_stack_pop(&t->stack, kinds[op].second), count++;
    if (kinds[op].first)
        operands[0] = ph_stack_pop(&t->stack, kinds[op].first), count++;
    emit(t, op, kinds[op].result, as, operands, count);
}

static PH_ALWAYS_INLINE void push_constant(translator *t, ph_constant constant)
{
    ph_stack_push(&t->stack, ph_ssa_constant(t->builder, constant), ph_constant_kind(constant));
}

static void load_constant(translator *t, ph_bytecode bytecode)
{
    ph_constant constant;
    if (!ph_pool_constant(t->flow->file, (uint32_t)bytecode.operand, &constant) ||
        (ph_kind_words(ph_constant_kind(constant)) == 2) != (bytecode.opcode == PH_JVM_LDC2_W))
        fail_on_pool(t, bytecode);
    ph_value v = ph_ssa_constant(t->builder, constant);
    ph_stack_push(&t->stack, v, ph_constant_kind(constant));
    if (ph_needs_resolving(constant.op))
        emit(t, PH_RESOLVE, PH_KIND_VOID, (ph_detail){0}, &v, 1);
}

static inline void check_slot(const translator *t, uint32_t slot, ph_kind kind)
{
    if (PH_UNLIKELY(slot + ph_kind_words(kind) > t->stack.first_slot))
        ph_fail(t->trap, "local %u is past max_locals, which is %u", slot, t->stack.first_slot);
}

static PH_ALWAYS_INLINE ph_value read_local(const translator *t, uint32_t slot, ph_kind kind)
{
    check_slot(t, slot, kind);
    ph_value v = ph_ssa_read(t->builder, slot);
    if (PH_UNLIKELY(ph_ssa_kind(t->builder, v) != kind))
        ph_fail(t->trap, "local %u is used as %s, but is not one on every path to here", slot,
                ph_kind_name(kind));
    return v;
}

static void write_local(translator *t, uint32_t slot, ph_value v, ph_kind kind)
{
    check_slot(t, slot, kind);
    ph_ssa_assign(t->builder, slot, v, t->next);
    if (ph_kind_words(kind) == 2 && ph_ssa_read(t->builder, slot + 1))
        ph_ssa_assign(t->builder, slot + 1, 0, t->next);
}

static void store(translator *t, ph_bytecode bytecode)
{
    ph_kind kind = bytecode.meaning;
    ph_value v = *ph_stack_take(&t->stack, ph_kind_words(kind));
    bool is_return_address =
        t->flow->has_subroutines && kind == PH_KIND_REFERENCE && ph_ssa_kind(t->builder, v) == PH_KIND_INT;
    write_local(t, (uint32_t)bytecode.operand, is_return_address ? v : ph_stack_check(&t->stack, v, kind),
                kind);
}

static void increment(translator *t, ph_bytecode bytecode)
{
    uint32_t slot = (uint32_t)bytecode.operand;
    ph_constant step = ph_int_constant(ph_increment(&t->flow->code, t->builder->bci));
    ph_value operands[] = {read_local(t, slot, PH_KIND_INT), ph_ssa_constant(t->builder, step)};
    ph_value sum = ph_ssa_emit(t->builder, PH_IADD, PH_KIND_INT, (ph_detail){0}, operands, 2);
    write_local(t, slot, sum, PH_KIND_INT);
    t->incremented_slot = slot;
    t->before_increment = t->next == t->end ? operands[0] : 0;
    if (ph_opcodes[PH_IADD].flags & t->builder->watched_flags)
        complete(t, sum);
}

static PH_ALWAYS_INLINE void shuffle(translator *t, ph_bytecode bytecode)
{
    const ph_shuffle *how = ph_shuffle_of(bytecode.opcode);
    ph_value taken[4];
    const ph_value *words = ph_stack_take(&t->stack, how->taken);
    for (uint32_t i = 0; i < how->taken; i++)
        taken[i] = words[i];
    if (!taken[0] || !taken[how->order[0]])
        ph_fail(t->trap, "it would split a long or a double on the stack");
    for (uint32_t i = 0; i < how->pushed; i++)
        ph_stack_push(&t->stack, taken[how->order[i]], PH_KIND_INT);
}

static PH_ALWAYS_INLINE void name_type(translator *t, ph_bytecode bytecode)
{
    const ph_type *type = ph_pool_type(t->flow->file, (uint32_t)bytecode.operand);
    if (!type || (bytecode.meaning == PH_NEW && type->sort != PH_TYPE_CLASS))
        fail_on_pool(t, bytecode);
    emit_fixed(t, bytecode.meaning, (ph_detail){.type = type});
}

static void new_array(translator *t, ph_bytecode bytecode)
{
    const ph_type *type = ph_new_array_type(t->flow->file, bytecode);
    uint32_t count = ph_new_array_lengths(&t->flow->code, t->builder->bci);
    if (!type || count == 0 || count > type->dimensions)
        ph_fail(t->trap, "%s names no array type with %u dimensions", ph_mnemonic(bytecode.opcode), count);
    ph_value lengths[MAX_OPERANDS];
    for (uint32_t i = count; i-- > 0;)
        lengths[i] = ph_stack_pop(&t->stack, PH_KIND_INT);
    emit(t, PH_NEWARRAY, PH_KIND_REFERENCE, (ph_detail){.type = type}, lengths, count);
}

static PH_ALWAYS_INLINE void access_field(translator *t, ph_bytecode bytecode)
{
    const ph_field_ref *field = ph_pool_field(t->flow->file, (uint32_t)bytecode.operand);
    if (!field)
        fail_on_pool(t, bytecode);
    bool is_write = bytecode.meaning == PH_PUTFIELD || bytecode.meaning == PH_PUTSTATIC;
    bool has_object = bytecode.meaning == PH_PUTFIELD || bytecode.meaning == PH_GETFIELD;
    ph_value operands[2];
    if (is_write)
        operands[has_object] = ph_stack_pop(&t->stack, field->type->kind);
    if (has_object)
        operands[0] = ph_stack_pop(&t->stack, PH_KIND_REFERENCE);
    emit(t, bytecode.meaning, is_write ? PH_KIND_VOID : field->type->kind, (ph_detail){.field = field},
         operands, (uint32_t)is_write + has_object);
}

static PH_ALWAYS_INLINE void invoke(translator *t, ph_bytecode bytecode)
{
    ph_detail as;
    const ph_signature *signature = NULL;
    if (bytecode.meaning == PH_INVOKEDYNAMIC) {
        if ((as.dynamic = ph_pool_call_site(t->flow->file, (uint32_t)bytecode.operand)))
            signature = as.dynamic->signature;
    } else if ((as.method = ph_pool_method(t->flow->file, (uint32_t)bytecode.operand))) {
        signature = as.method->signature;
    }
    if (!signature)
        fail_on_pool(t, bytecode);

    bool has_receiver = bytecode.meaning != PH_INVOKESTATIC && bytecode.meaning != PH_INVOKEDYNAMIC;
    const ph_value *word = ph_stack_take(&t->stack, has_receiver + (uint32_t)signature->parameter_words);
    ph_value operands[MAX_OPERANDS];
    if (has_receiver)
        operands[0] = ph_stack_check(&t->stack, *word++, PH_KIND_REFERENCE);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        ph_kind kind = signature->parameters[i]->kind;
        operands[has_receiver + i] = ph_stack_check(&t->stack, *word, kind);
        word += ph_kind_words(kind);
    }
    emit(t, bytecode.meaning, signature->result->kind, as, operands,
         has_receiver + (uint32_t)signature->parameter_count);
}

static PH_ALWAYS_INLINE void branch(translator *t, ph_bytecode bytecode)
{
    ph_kind kind = bytecode.form == PH_FORM_IF_ZERO || bytecode.form == PH_FORM_IF_INTS ? PH_KIND_INT
                                                                                        : PH_KIND_REFERENCE;
    ph_value operands[2];
    if (bytecode.form == PH_FORM_IF_ZERO || bytecode.form == PH_FORM_IF_NULL)
        operands[1] = ph_ssa_constant(t->builder, (ph_constant){kind == PH_KIND_INT ? PH_INT : PH_NULL});
    else
        operands[1] = ph_stack_pop(&t->stack, kind);
    operands[0] = ph_stack_pop(&t->stack, kind);
    ph_ssa_emit(t->builder, PH_IF, PH_KIND_VOID, (ph_detail){.relation = bytecode.meaning}, operands, 2);
}

static void return_from_method(translator *t, ph_bytecode bytecode)
{
    ph_kind kind = t->flow->plan.method->signature->result->kind;
    if (bytecode.meaning != kind)
        ph_fail(t->trap, "%s in a method whose result is %s", ph_mnemonic(bytecode.opcode),
                ph_kind_name(kind));
    ph_value result = kind == PH_KIND_VOID ? 0 : ph_stack_pop(&t->stack, kind);
    ph_ssa_emit(t->builder, PH_RETURN, PH_KIND_VOID, (ph_detail){0}, &result, result != 0);
    t->stack.height = t->stack.fetched = 0;
}

/* A return address is an int constant that no instruction uses. Here it shows whether the cloning chose the
 * right call. */
static void check_return_address(const translator *t, ph_bytecode bytecode)
{
    const ph_ir *draft = &t->builder->draft;
    const ph_record *address =
        &t->builder->records.items[read_local(t, (uint32_t)bytecode.operand, PH_KIND_INT)];
    ph_block target = draft->edges[draft->blocks[t->block].first_out].to;
    if (address->op != PH_PHI && (address->op != PH_INT || address->as.integer != draft->blocks[target].bci))
        ph_fail(t->trap, "cannot tell which jsr this ret returns to");
}

static inline void do_nothing(translator *t, ph_bytecode bytecode)
{
}

static PH_ALWAYS_INLINE void push_implied(translator *t, ph_bytecode bytecode)
{
    push_constant(t, ph_implied_constant(bytecode));
}

static inline void push_return_address(translator *t, ph_bytecode bytecode)
{
    push_constant(t, ph_int_constant((int32_t)t->next));
}

static PH_ALWAYS_INLINE void load(translator *t, ph_bytecode bytecode)
{
    ph_stack_push(&t->stack, read_local(t, (uint32_t)bytecode.operand, bytecode.meaning), bytecode.meaning);
}

static PH_ALWAYS_INLINE void emit_plain(translator *t, ph_bytecode bytecode)
{
    emit_fixed(t, bytecode.meaning, (ph_detail){0});
}

static void emit_switch(translator *t, ph_bytecode bytecode)
{
    emit_fixed(t, PH_SWITCH, (ph_detail){0});
}

/* `wide` has no form of its own. */
static void interpret_widened(translator *t, ph_bytecode bytecode)
{
    switch (bytecode.form) {
    case PH_FORM_LOAD: load(t, bytecode); break;
    case PH_FORM_STORE: store(t, bytecode); break;
    case PH_FORM_IINC: increment(t, bytecode); break;
    default: check_return_address(t, bytecode); break;
    }
}

/* What interprets each form. They are macros so that a case names its function outright, and inlines no
 * other. */
#define FOR_INVALID interpret_widened
#define FOR_NOP do_nothing
#define FOR_GOTO do_nothing
#define FOR_CONSTANT push_implied
#define FOR_LDC load_constant
#define FOR_LOAD load
#define FOR_STORE store
#define FOR_IINC increment
#define FOR_SHUFFLE shuffle
#define FOR_PLAIN emit_plain
#define FOR_THROW emit_plain
#define FOR_TYPED name_type
#define FOR_NEWARRAY new_array
#define FOR_FIELD access_field
#define FOR_INVOKE invoke
#define FOR_IF_ZERO branch
#define FOR_IF_NULL branch
#define FOR_IF_INTS branch
#define FOR_IF_REFERENCES branch
#define FOR_JSR push_return_address
#define FOR_RET check_return_address
#define FOR_SWITCH emit_switch
#define FOR_RETURN return_from_method

static PH_ALWAYS_INLINE ph_bytecode take(translator *t, const uint8_t *at, uint32_t *bci, uint8_t opcode,
                                         ph_bytecode_info info)
{
    ph_bytecode bytecode =
        info.length ? ph_decode_fixed(at, opcode, info) : ph_decode_varying(&t->flow->code, *bci);
    t->next = *bci += bytecode.length;
    return bytecode;
}

/* The loop has its own copies of what it needs, since any store to a record might change the translator's. */
// NOLINTNEXTLINE(readability-function-size): one case for each row
static void interpret_to_end_of_block(translator *t)
{
    const uint8_t *bytes = t->flow->code.bytes;
    ph_builder *b = t->builder;
    for (uint32_t bci = t->next, end = t->end; bci < end;) {
        const uint8_t *at = bytes + bci;
        b->bci = bci;
        switch (*at) {
#define PH_BYTECODE(NAME, name, form, operands, meaning, implied)                                            \
    case PH_JVM_##NAME:                                                                                      \
        FOR_##form(t, take(t, at, &bci, PH_JVM_##NAME,                                                       \
                           (ph_bytecode_info)PH_BYTECODE_INFO(form, operands, meaning, implied)));           \
        break;
#include <phial/bytecodes.def>
#undef PH_BYTECODE
        default: __builtin_unreachable(); /* the scan has refused it */
        }
    }
}

/* Returns the next slot. */
static uint32_t receive(translator *t, uint32_t slot, ph_opcode op, ph_kind kind)
{
    check_slot(t, slot, kind);
    ph_ssa_write(t->builder, slot, ph_ssa_emit(t->builder, op, kind, (ph_detail){0}, NULL, 0));
    return slot + ph_kind_words(kind);
}

static void receive_parameters(translator *t)
{
    const ph_method *method = t->flow->plan.method;
    uint32_t slot = method->flags & PH_ACC_STATIC ? 0 : receive(t, 0, PH_THIS, PH_KIND_REFERENCE);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        slot = receive(t, slot, PH_PARAMETER, method->signature->parameters[i]->kind);
}

/* No instruction that throws writes a local, so the locals at the block's end are those that a handler must
 * see. An iinc has handlers only under `wants_all_handlers`. */
static void leave_block(translator *t, bool returns)
{
    ph_builder *b = t->builder;
    ph_stack_spill(&t->stack);
    ph_ssa_leave(b);
    ph_each_out_edge(e, &b->draft, t->block) {
        bool is_exceptional = ph_is_exceptional(&b->draft, e);
        if (b->draft.edges[e].to == ph_exit(&b->draft)) {
            if (!is_exceptional && !returns)
                ph_fail(t->trap, "execution falls off the end of the code");
            continue;
        }
        ph_ssa_begin_edge(b, e);
        if (is_exceptional) {
            if (t->before_increment)
                ph_ssa_write(b, t->incremented_slot, t->before_increment);
            t->stack.height = t->stack.fetched = 0;
            ph_stack_push(&t->stack, ph_ssa_catch(b), PH_KIND_REFERENCE);
            ph_stack_spill(&t->stack);
        }
        ph_ssa_end_edge(b);
    }
}

static void translate_block(translator *t)
{
    ph_builder *b = t->builder;
    const ph_extent *extent = &t->flow->extents[b->planned_as[t->block]];
    ph_ssa_enter(b, t->block);
    ph_stack_enter(&t->stack);
    t->end = extent->end;
    t->before_increment = 0;
    t->next = b->bci;
    if (t->block == PH_ENTRY)
        receive_parameters(t);
    else
        interpret_to_end_of_block(t);
    leave_block(t, extent->ender.form == PH_FORM_RETURN);
}

static void copy_tries(const ph_code *code, ph_ir *ir, ph_arena *result)
{
    ph_try_range *tries = ph_new_uninitialized(result, ph_try_range, code->handler_count);
    for (uint32_t i = 0; i < code->handler_count; i++)
        tries[i] =
            (ph_try_range){code->handlers[i].start, code->handlers[i].end, code->handlers[i].catch_type};
    ir->tries = tries;
    ir->try_count = code->handler_count;
}

const ph_ir *ph_translate(ph_flow *flow, const ph_pi_options *pis, ph_arena *result)
{
    ph_builder *b = flow->builder = ph_ssa_begin(&flow->plan, pis, &flow->budget, flow->scratch, result);
    translator t = {flow, b, flow->budget.trap};
    t.stack = (ph_stack){b, t.trap, ph_new_uninitialized(flow->scratch, ph_value, flow->code.max_stack + 2),
                         .max_height = flow->code.max_stack, .first_slot = flow->code.max_locals};
    for (t.block = PH_ENTRY; t.block < ph_exit(&b->draft); t.block++)
        translate_block(&t);
    ph_ir *ir = ph_ssa_finish(b);
    ir->has_all_handlers = flow->wants_all_handlers;
    if (flow->code.handler_count)
        copy_tries(&flow->code, ir, result);
    return ir;
}
