/* The bytecode of one instruction, with the loads before it and the store after it. */
#include "method.h"

enum { SHORT_FORMS = 4 };

static void put_opcode(ph_method_writer *w, uint32_t opcode)
{
    ph_put_u1(&w->out.code, opcode);
}

static void put_with_index(ph_method_writer *w, uint32_t opcode, uint32_t index)
{
    put_opcode(w, opcode);
    ph_put_u2(&w->out.code, index);
}

/* `general` and `first_short` are the opcodes for an int. Those of the other kinds follow in order. */
static void put_local_access(ph_method_writer *w, ph_value v, uint32_t general, uint32_t first_short)
{
    uint32_t kind = w->values[v].kind - PH_KIND_INT;
    uint32_t slot = w->values[v].slot;
    if (slot < SHORT_FORMS) {
        put_opcode(w, first_short + SHORT_FORMS * kind + slot);
    } else if (slot <= UINT8_MAX) {
        ph_put_u2(&w->out.code, (general + kind) << 8 | slot);
    } else {
        put_opcode(w, PH_JVM_WIDE);
        put_with_index(w, general + kind, slot);
    }
}

/* The opcode of one byte that pushes the constant, or 0. */
static uint32_t short_form_of(ph_constant constant)
{
    for (uint32_t opcode = PH_JVM_ACONST_NULL; opcode <= PH_JVM_DCONST_1; opcode++) {
        ph_bytecode_info info = ph_bytecodes[opcode];
        if (info.meaning == constant.op &&
            ph_implied_constant((ph_bytecode){(uint8_t)opcode, info.form, info.meaning, info.implied})
                    .as.bits == constant.as.bits)
            return opcode;
    }
    return 0;
}

/* Returns whether it took an `ldc`. */
static bool put_constant(ph_method_writer *w, ph_constant constant)
{
    uint32_t opcode = short_form_of(constant);
    int64_t number = constant.op == PH_INT ? constant.as.integer : INT64_MAX;
    if (opcode) {
        put_opcode(w, opcode);
    } else if (number == (int8_t)number) {
        ph_put_u2(&w->out.code, PH_JVM_BIPUSH << 8 | (uint8_t)number);
    } else if (number == (int16_t)number) {
        put_with_index(w, PH_JVM_SIPUSH, (uint16_t)number);
    } else {
        uint32_t index = ph_constant_entry(w->pool, constant);
        bool is_double_word = ph_kind_words(ph_constant_kind(constant)) == 2;
        if (is_double_word || index > UINT8_MAX)
            put_with_index(w, is_double_word ? PH_JVM_LDC2_W : PH_JVM_LDC_W, index);
        else
            ph_put_u2(&w->out.code, PH_JVM_LDC << 8 | index);
        return true;
    }
    return false;
}

static void write_duplicate(ph_method_writer *w, ph_value v)
{
    put_opcode(w, ph_words_of(w, v) == 2 ? PH_JVM_DUP2 : PH_JVM_DUP);
    ph_set_height(w, w->out.height + ph_words_of(w, v));
}

void ph_write_load(ph_method_writer *w, ph_value v)
{
    uint32_t start = ph_pc(w);
    if (!ph_has(w->ir, v, PH_IS_CONSTANT))
        put_local_access(w, v, PH_JVM_ILOAD, PH_JVM_ILOAD_0);
    else if (put_constant(w, ph_constant_of(w->ir, v)))
        ph_cover_constant(w, start);
    ph_set_height(w, w->out.height + ph_words_of(w, v));
}

void ph_write_store(ph_method_writer *w, ph_value v)
{
    w->out.height -= ph_words_of(w, v);
    if (w->values[v].storage != PH_IN_LOCAL) {
        put_opcode(w, ph_words_of(w, v) == 2 ? PH_JVM_POP2 : PH_JVM_POP);
        return;
    }
    put_local_access(w, v, PH_JVM_ISTORE, PH_JVM_ISTORE_0);
    ph_cover_store(w, v);
    ph_note_store(w, v);
}

bool ph_compares_with_zero(const ph_method_writer *w, ph_value v)
{
    if (ph_op(w->ir, v) != PH_IF)
        return false;
    ph_constant bound = ph_constant_of(w->ir, ph_operands_of(w, v)[1]);
    return bound.op == PH_NULL || (bound.op == PH_INT && bound.as.integer == 0);
}

void ph_write_operands(ph_method_writer *w, ph_value v)
{
    ph_note_line(w, v);
    for (const ph_operand_load *load = w->values[v].loads; load; load = load->next) {
        const ph_value_plan *value = &w->values[load->value];
        (value->storage == PH_ON_STACK || value->constructor == load->user ? write_duplicate
                                                                           : ph_write_load)(w, load->value);
    }
    if (w->values[v].swaps_operands)
        put_opcode(w, PH_JVM_SWAP);
    w->values[v].pc = ph_pc(w);
}

static bool write_increment(ph_method_writer *w, ph_value v)
{
    int32_t step;
    const ph_value_plan *sum = &w->values[v];
    const ph_value_plan *old = sum->storage == PH_IN_LOCAL ? &w->values[ph_incremented(w, v, &step)] : NULL;
    if (!old || old->storage != PH_IN_LOCAL || old->slot != sum->slot)
        return false;
    ph_note_line(w, v);
    w->values[v].pc = ph_pc(w);
    if (sum->slot <= UINT8_MAX && step == (int8_t)step) {
        put_with_index(w, PH_JVM_IINC, sum->slot << 8 | (uint8_t)step);
    } else {
        put_opcode(w, PH_JVM_WIDE);
        put_with_index(w, PH_JVM_IINC, sum->slot);
        ph_put_u2(&w->out.code, (uint16_t)step);
    }
    return true;
}

/* Most instructions name just what the old one at their index did, which spares a search of the pool. */
static uint32_t entry_of(ph_method_writer *w, ph_value v)
{
    const ph_record *record = &w->ir->records[v];
    uint32_t old = record->bci + 2U < w->old.length ? ph_u2(w->old.bytes + record->bci + 1) : 0;
    uint8_t tag = ph_outline_tag(&w->file->outline, old);
    if (tag > CONSTANT_UTF8 && tag <= CONSTANT_INVOKE_DYNAMIC && w->file->meanings[old] == record->as.type)
        return old;
    switch (ph_opcodes[record->op].detail) {
    case PH_DETAIL_FIELD: return ph_field_entry(w->pool, record->as.field);
    case PH_DETAIL_METHOD: return ph_method_entry(w->pool, record->as.method);
    case PH_DETAIL_DYNAMIC: return ph_dynamic_entry(w->pool, record->as.dynamic);
    default: return ph_class_entry(w->pool, record->as.type);
    }
}

static void put_new_array(ph_method_writer *w, ph_value v)
{
    /* JVMS table 6.5.newarray-A */
    static const uint8_t codes[PH_TYPE_NULL] = {[PH_TYPE_BOOLEAN] = 4, 8, 5, 9, 10, 11, 6, 7};
    const ph_type *component = ph_named_type(w->ir, v)->component;
    if (ph_arg_count(w->ir, v) > 1) {
        put_with_index(w, PH_JVM_MULTIANEWARRAY, entry_of(w, v));
        ph_put_u1(&w->out.code, ph_arg_count(w->ir, v));
    } else if (component->kind == PH_KIND_REFERENCE) {
        put_with_index(w, PH_JVM_ANEWARRAY, ph_class_entry(w->pool, component));
    } else {
        ph_put_u2(&w->out.code, PH_JVM_NEWARRAY << 8 | codes[component->sort]);
    }
}

static void put_operation(ph_method_writer *w, ph_value v, uint32_t operand_words)
{
    ph_opcode op = ph_op(w->ir, v);
    ph_kind result = w->ir->method->signature->result->kind;
    if (op == PH_RETURN)
        put_opcode(w, result == PH_KIND_VOID ? PH_JVM_RETURN : PH_JVM_IRETURN + result - PH_KIND_INT);
    else if (op == PH_RESOLVE)
        put_constant(w, ph_constant_of(w->ir, *ph_operands_of(w, v)));
    else if (op == PH_NEWARRAY)
        put_new_array(w, v);
    else if (!w->opcodes[op])
        ph_fail(w->budget.trap, "no bytecode means what v%u (%s) does", v, ph_opcodes[op].name);
    else if (ph_opcodes[op].detail == PH_DETAIL_NOTHING)
        put_opcode(w, w->opcodes[op]);
    else
        put_with_index(w, w->opcodes[op], entry_of(w, v));
    if (op == PH_INVOKEINTERFACE || op == PH_INVOKEDYNAMIC)
        ph_put_u2(&w->out.code, op == PH_INVOKEINTERFACE ? operand_words << 8 : 0);
}

/* The value that is to leave the stack now, or 0. */
static ph_value value_to_store(const ph_method_writer *w, ph_value v)
{
    ph_value object = ph_is_constructor_call(w->ir, v) ? *ph_operands_of(w, v) : 0;
    if (w->values[object].constructor == v)
        v = object;
    else if (w->values[v].constructor || ph_op(w->ir, v) == PH_MONITORENTER)
        return 0;
    return w->values[v].kind != PH_KIND_VOID && w->values[v].storage != PH_ON_STACK ? v : 0;
}

void ph_write_instruction(ph_method_writer *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    if (write_increment(w, v))
        return;
    ph_write_operands(w, v);
    bool keeps_lock = ph_op(ir, v) == PH_MONITORENTER && w->has_paired_monitors;
    if (keeps_lock) {
        write_duplicate(w, v);
        ph_write_store(w, v);
    }
    uint32_t start = ph_pc(w);
    uint32_t operand_words = 0;
    for (uint32_t i = 0; i < ph_arg_count(ir, v) && ph_op(ir, v) != PH_RESOLVE; i++)
        operand_words += ph_words_of(w, ph_operands_of(w, v)[i]);
    put_operation(w, v, operand_words);
    ph_set_height(w, w->out.height - operand_words + (keeps_lock ? 0 : ph_words_of(w, v)));
    ph_cover_instruction(w, v, start);
    if (w->has_paired_monitors)
        w->out.monitors = ph_monitors_after(w, v, w->out.monitors);
    ph_value stored = value_to_store(w, v);
    if (stored)
        ph_write_store(w, stored);
}
