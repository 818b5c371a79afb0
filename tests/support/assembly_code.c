/* The assembler's Code attribute. */
#include "assembly.h"

#include <math.h>
#include <phial/bytecode.h>
#include <stdlib.h>

typedef enum operand_layout { NONE, U1, S1, U2, S2, S4, U1_S1, U2_U1, U2_U2, VARIES } operand_layout;

typedef struct mnemonic {
    const char *name;
    ph_jvm_opcode opcode;
    ph_form form;
    operand_layout operands;
    int meaning, implied;
} mnemonic;

static const mnemonic mnemonics[] = {
#define PH_BYTECODE(NAME, name, form, operands, meaning, implied)                                            \
    {name, PH_JVM_##NAME, PH_FORM_##form, operands, meaning, implied},
#include <phial/bytecodes.def>
#undef PH_BYTECODE
};

/* A place that is to hold a label's distance from a base: the label `from` if there is one, or else `origin`.
 */
typedef struct label_use {
    ph_text *bytes;
    size_t offset;
    unsigned size;
    const char *label, *from;
    size_t origin;
} label_use;

typedef struct method_body {
    assembly *as;
    ph_text code;
    table handlers, lines, variables;
    ph_dictionary labels; /* to one more than the bytecode index */
    PH_VECTOR(label_use) label_uses;
    int64_t slots_used, max_locals, max_stack; /* the last two are negative unless the text gives them */
} method_body;

void index_mnemonics(assembly *as)
{
    for (size_t i = 0; i < PH_COUNT(mnemonics); i++)
        *ph_dictionary_slot(as->arena, &as->mnemonics, ph_string_of(mnemonics[i].name)) =
            (void *)&mnemonics[i];
}

static void emit(method_body *body, ph_jvm_opcode opcode, unsigned operand_size, uint64_t operand)
{
    put_big_endian(&body->code, 1, opcode);
    put_big_endian(&body->code, operand_size, operand);
}

/* ---- Labels ---- */

static void use_label(method_body *body, label_use use)
{
    use.offset = use.bytes->length;
    ph_push(body->as->arena, &body->label_uses, use);
    put_big_endian(use.bytes, use.size, 0);
}

static void emit_offset(method_body *body, unsigned size, const char *label, size_t origin)
{
    use_label(body, (label_use){&body->code, .size = size, .label = label, .origin = origin});
}

static int64_t position_of(const method_body *body, const char *label)
{
    if (label[0] == '@')
        return strtol(label + 1, NULL, 10);
    uintptr_t found = (uintptr_t)ph_dictionary_get(&body->labels, ph_string_of(label));
    if (!found)
        reject_assembly(body->as, "unknown label", label);
    return (int64_t)found - 1;
}

static void resolve_labels(method_body *body)
{
    ph_each(use, &body->label_uses) {
        int64_t distance =
            position_of(body, use->label) - (use->from ? position_of(body, use->from) : (int64_t)use->origin);
        if (use->bytes == &body->code && use->size == 2 && distance != (int16_t)distance)
            reject_assembly(body->as, "too far for anything but goto_w", use->label);
        for (unsigned i = 0; i < use->size; i++)
            use->bytes->chars[use->offset + i] = (char)((uint64_t)distance >> 8 * (use->size - 1 - i));
    }
}

static bool take_label(method_body *body)
{
    token next = peek_word(body->as);
    size_t length = strlen(next.text);
    if (next.is_quoted || next.text[length - 1] != ':')
        return false;
    void **position =
        ph_dictionary_slot(body->as->arena, &body->labels, (ph_string){take_word(body->as), length - 1});
    if (*position)
        reject_assembly(body->as, "a label is defined twice", next.text);
    *position = (void *)(body->code.length + 1);
    return true;
}

/* ---- Instructions ---- */

static uint32_t parameter_words(const char *descriptor)
{
    uint32_t words = 0;
    for (const char *at = descriptor + (*descriptor == '('); *at && *at != ')'; at += *at != '\0') {
        words += *at == 'J' || *at == 'D' ? 2 : 1;
        at += strspn(at, "[");
        if (*at == 'L')
            at += strcspn(at, ";");
    }
    return words;
}

static void emit_ldc(method_body *body, ph_jvm_opcode opcode)
{
    bool has_two_words;
    uint32_t index = take_constant(body->as, &has_two_words);
    if (opcode == PH_JVM_LDC)
        opcode = has_two_words ? PH_JVM_LDC2_W : index > UINT8_MAX ? PH_JVM_LDC_W : PH_JVM_LDC;
    emit(body, opcode, opcode == PH_JVM_LDC ? 1 : 2, index);
}

static void emit_constant(method_body *body)
{
    numeral number = read_numeral(peek_word(body->as));
    int64_t integer = number.integer;
    bool is_zero_or_one = (number.real == 0 && !signbit(number.real)) || number.real == 1;
    if (number.type == 'I' && integer >= -1 && integer <= 5)
        emit(body, (ph_jvm_opcode)(PH_JVM_ICONST_0 + integer), 0, 0);
    else if (number.type == 'I' && integer == (int8_t)integer)
        emit(body, PH_JVM_BIPUSH, 1, integer);
    else if (number.type == 'I' && integer == (int16_t)integer)
        emit(body, PH_JVM_SIPUSH, 2, integer);
    else if (number.type == 'J' && (integer == 0 || integer == 1))
        emit(body, (ph_jvm_opcode)(PH_JVM_LCONST_0 + integer), 0, 0);
    else if (number.type == 'F' && (is_zero_or_one || number.real == 2))
        emit(body, PH_JVM_FCONST_0 + (int)number.real, 0, 0);
    else if (number.type == 'D' && is_zero_or_one)
        emit(body, PH_JVM_DCONST_0 + (int)number.real, 0, 0);
    else {
        emit_ldc(body, PH_JVM_LDC);
        return;
    }
    take_word(body->as);
}

static void emit_local_access(method_body *body, const mnemonic *instruction, bool is_wide)
{
    int64_t slot = instruction->operands == NONE ? instruction->implied : take_integer(body->as);
    int64_t increment = instruction->form == PH_FORM_IINC ? take_integer(body->as) : 0;
    body->slots_used = PH_MAX(body->slots_used, slot + PH_MAX(ph_kind_words(instruction->meaning), 1));
    is_wide |= slot > UINT8_MAX || increment != (int8_t)increment;

    if (instruction->operands == NONE) {
        emit(body, instruction->opcode, 0, 0);
    } else if (!is_wide && slot < 4 && instruction->form == PH_FORM_LOAD) {
        emit(body, PH_JVM_ILOAD_0 + 4 * (instruction->opcode - PH_JVM_ILOAD) + (unsigned)slot, 0, 0);
    } else if (!is_wide && slot < 4 && instruction->form == PH_FORM_STORE) {
        emit(body, PH_JVM_ISTORE_0 + 4 * (instruction->opcode - PH_JVM_ISTORE) + (unsigned)slot, 0, 0);
    } else {
        if (is_wide)
            emit(body, PH_JVM_WIDE, 0, 0);
        emit(body, instruction->opcode, 1 + is_wide, slot);
        if (instruction->form == PH_FORM_IINC)
            put_big_endian(&body->code, 1 + is_wide, increment);
    }
}

static void emit_invoke(method_body *body, ph_jvm_opcode opcode)
{
    const char *descriptor;
    if (opcode == PH_JVM_INVOKEDYNAMIC) {
        emit(body, opcode, 4, take_call_site(body->as) << 16);
    } else if (opcode == PH_JVM_INVOKEINTERFACE) {
        emit(body, opcode, 2, take_method(body->as, true, &descriptor));
        put_big_endian(&body->code, 2, (1 + parameter_words(descriptor)) << 8);
    } else {
        emit(body, opcode, 2, take_method(body->as, false, NULL));
    }
}

static uint32_t take_array_code(assembly *as)
{
    static const char *const elements[] = {"boolean", "char",  "float", "double",
                                           "byte",    "short", "int",   "long"};
    for (uint32_t i = 0; i < PH_COUNT(elements); i++)
        if (take_keyword(as, elements[i]))
            return 4 + i;
    return (uint32_t)take_integer(as);
}

static void emit_switch(method_body *body, ph_jvm_opcode opcode)
{
    assembly *as = body->as;
    size_t origin = body->code.length;
    emit(body, opcode, 3 - origin % 4, 0);
    int64_t low = opcode == PH_JVM_TABLESWITCH ? take_integer(as) : 0;
    emit_offset(body, 4, take_word(as), origin);

    char *cases = take_keyword(as, "-") ? NULL : ph_copy_string(as->arena, ph_string_of(take_word(as)));
    PH_VECTOR(char *) targets = {0};
    while (cases)
        ph_push(as->arena, &targets, strsep(&cases, ","));
    if (opcode == PH_JVM_TABLESWITCH)
        put_big_endian(&body->code, 4, low);
    put_big_endian(&body->code, 4, opcode == PH_JVM_TABLESWITCH ? low + targets.count - 1 : targets.count);
    ph_each(target, &targets) {
        if (opcode == PH_JVM_LOOKUPSWITCH)
            put_big_endian(&body->code, 4, strtol(strsep(target, "="), NULL, 10));
        emit_offset(body, 4, *target ? *target : "(none after the key)", origin);
    }
}

static void emit_instruction(method_body *body, const mnemonic *instruction, bool is_wide)
{
    assembly *as = body->as;
    ph_jvm_opcode opcode = instruction->opcode;
    unsigned size = instruction->operands == NONE ? 0
                    : instruction->operands == S1 ? 1
                    : instruction->operands == S4 ? 4
                                                  : 2;
    switch (instruction->form) {
    case PH_FORM_CONSTANT: emit(body, opcode, size, size ? take_integer(as) : 0); break;
    case PH_FORM_LDC: emit_ldc(body, opcode); break;
    case PH_FORM_LOAD:
    case PH_FORM_STORE:
    case PH_FORM_IINC:
    case PH_FORM_RET: emit_local_access(body, instruction, is_wide); break;
    case PH_FORM_FIELD: emit(body, opcode, 2, take_field(as)); break;
    case PH_FORM_INVOKE: emit_invoke(body, opcode); break;
    case PH_FORM_SWITCH: emit_switch(body, opcode); break;
    case PH_FORM_TYPED:
    case PH_FORM_NEWARRAY:
        if (opcode == PH_JVM_NEWARRAY)
            emit(body, opcode, 1, take_array_code(as));
        else
            emit(body, opcode, 2, pool_class(as, take_word(as)));
        if (opcode == PH_JVM_MULTIANEWARRAY)
            put_big_endian(&body->code, 1, take_integer(as));
        break;
    default:
        emit(body, opcode, 0, 0);
        if (size) /* only branches are left with an operand */
            emit_offset(body, size, take_word(as), body->code.length - 1);
    }
}

static void emit_raw(method_body *body, const char *hex)
{
    if (strlen(hex) % 2 || hex[strspn(hex, "0123456789abcdefABCDEF")])
        reject_assembly(body->as, "not bytes in hexadecimal", hex);
    for (; *hex; hex += 2)
        put_big_endian(&body->code, 1, strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16));
}

/* ---- Tables ---- */

static void take_handler_row(method_body *body)
{
    ph_text *row = &body->handlers.bytes;
    for (int i = 0; i < 3; i++)
        use_label(body, (label_use){row, .size = 2, .label = take_word(body->as)});
    put_big_endian(row, 2, take_keyword(body->as, "any") ? 0 : pool_class(body->as, take_word(body->as)));
    body->handlers.count++;
}

static void take_variable_row(method_body *body)
{
    assembly *as = body->as;
    ph_text *row = &body->variables.bytes;
    uint32_t name = pool_utf8(as, take_word(as));
    uint32_t descriptor = pool_utf8(as, take_word(as));
    const char *start = take_word(as);
    use_label(body, (label_use){row, .size = 2, .label = start});
    use_label(body, (label_use){row, .size = 2, .label = take_word(as), .from = start});
    put_big_endian(row, 2, name);
    put_big_endian(row, 2, descriptor);
    put_big_endian(row, 2, take_integer(as));
    body->variables.count++;
}

static void take_line_row(method_body *body)
{
    put_big_endian(&body->lines.bytes, 2, body->code.length);
    put_big_endian(&body->lines.bytes, 2, take_integer(body->as));
    body->lines.count++;
}

static void take_statement(method_body *body)
{
    assembly *as = body->as;
    bool is_wide = take_keyword(as, "wide");
    const mnemonic *instruction =
        peek_word(as).is_quoted ? NULL : ph_dictionary_get(&as->mnemonics, ph_string_of(peek_word(as).text));
    if (instruction) {
        take_word(as);
        emit_instruction(body, instruction, is_wide);
    } else if (is_wide) {
        reject_assembly(as, "no instruction after", "wide");
    } else if (take_keyword(as, "init")) {
        emit(body, PH_JVM_INVOKESPECIAL, 2, pool_constructor(as, take_word(as)));
    } else if (take_keyword(as, "raw")) {
        emit_raw(body, take_word(as));
    } else if (take_keyword(as, "try")) {
        take_handler_row(body);
    } else if (take_keyword(as, "var")) {
        take_variable_row(body);
    } else if (take_keyword(as, "line")) {
        take_line_row(body);
    } else if (take_keyword(as, "stack")) {
        body->max_stack = take_integer(as);
    } else if (take_keyword(as, "locals")) {
        body->max_locals = take_integer(as);
    } else if (!take_label(body)) {
        emit_constant(body);
    }
}

ph_text take_code(assembly *as, const char *descriptor, bool is_static)
{
    table empty = {{as->arena}};
    method_body body = {as,
                        {as->arena},
                        empty,
                        empty,
                        empty,
                        .slots_used = !is_static + parameter_words(descriptor),
                        .max_locals = -1,
                        .max_stack = -1};
    while (has_words(as) && !at_declaration(as))
        take_statement(&body);
    resolve_labels(&body);

    /* No byte of code pushes more than two words. */
    int64_t enough_stack = PH_MIN(2 * (int64_t)body.code.length, UINT16_MAX);
    ph_text content = {as->arena};
    put_big_endian(&content, 2, body.max_stack < 0 ? enough_stack : body.max_stack);
    put_big_endian(&content, 2, body.max_locals < 0 ? body.slots_used : body.max_locals);
    put_big_endian(&content, 4, body.code.length);
    ph_put_bytes(&content, body.code.chars, body.code.length);
    put_table(&content, &body.handlers);

    table attributes = empty;
    add_table_attribute(as, &attributes, "LineNumberTable", &body.lines);
    add_table_attribute(as, &attributes, "LocalVariableTable", &body.variables);
    put_table(&content, &attributes);
    return content;
}
