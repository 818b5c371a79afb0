#include "bytecode_rows.h"
#include "classfile/outline.h"

const ph_bytecode_info ph_bytecodes[256] = {
#define PH_BYTECODE(NAME, name, form, operands, meaning, implied)                                            \
    PH_BYTECODE_INFO(form, operands, meaning, implied),
#include <phial/bytecodes.def>
#undef PH_BYTECODE
};

const char *ph_mnemonic(ph_jvm_opcode opcode)
{
    static const char *const mnemonics[] = {
#define PH_BYTECODE(NAME, name, form, operands, meaning, implied) name,
#include <phial/bytecodes.def>
#undef PH_BYTECODE
    };
    return mnemonics[opcode];
}

static int32_t s4(const uint8_t *bytes)
{
    return (int32_t)ph_u4(bytes);
}

/* A switch's operands are aligned to four bytes from the start of the code. */
static uint32_t switch_operands(uint32_t bci)
{
    return (bci + 4) & ~3U;
}

/* 0 if the switch is malformed. */
static uint32_t switch_length(const ph_code *code, uint32_t bci)
{
    bool is_dense = code->bytes[bci] == PH_JVM_TABLESWITCH;
    uint32_t operands = switch_operands(bci);
    int64_t end = operands + (is_dense ? 12 : 8);
    if (end > code->length)
        return 0;
    const uint8_t *header = code->bytes + operands;
    int64_t count = is_dense ? (int64_t)s4(header + 8) - s4(header + 4) + 1 : s4(header + 4);
    end += count * (is_dense ? 4 : 8);
    return count >= is_dense && end <= code->length ? (uint32_t)end - bci : 0;
}

ph_bytecode ph_decode_varying(const ph_code *code, uint32_t bci)
{
    const uint8_t *at = code->bytes + bci;
    ph_bytecode invalid = {at[0], PH_FORM_INVALID};
    if (ph_bytecodes[at[0]].form == PH_FORM_SWITCH) {
        uint32_t length = switch_length(code, bci);
        return length ? (ph_bytecode){at[0], PH_FORM_SWITCH, .length = length} : invalid;
    }
    if (at[0] != PH_JVM_WIDE)
        return invalid;
    ph_bytecode_info info = ph_bytecodes[at[1]];
    uint32_t length = 2 * (uint32_t)info.length;
    bool names_slot = info.form == PH_FORM_LOAD || info.form == PH_FORM_STORE || info.form == PH_FORM_IINC ||
                      info.form == PH_FORM_RET;
    if (!names_slot || !info.operand_bits || bci + length > code->length)
        return invalid;
    return (ph_bytecode){at[1], info.form, info.meaning, ph_u2(at + 2), length};
}

int32_t ph_increment(const ph_code *code, uint32_t bci)
{
    const uint8_t *at = code->bytes + bci;
    return at[0] == PH_JVM_WIDE ? (int16_t)ph_u2(at + 4) : (int8_t)at[2];
}

ph_switch ph_switch_at(const ph_code *code, uint32_t bci)
{
    const uint8_t *header = code->bytes + switch_operands(bci);
    if (code->bytes[bci] == PH_JVM_LOOKUPSWITCH)
        return (ph_switch){header + 8, ph_u4(header + 4), s4(header)};
    return (ph_switch){header + 12, ph_u4(header + 8) - ph_u4(header + 4) + 1, s4(header), s4(header + 4),
                       true};
}

ph_case ph_switch_case(const ph_switch *table, uint32_t index)
{
    if (index >= table->case_count)
        return (ph_case){0, table->default_offset};
    if (table->is_dense)
        return (ph_case){table->low + (int32_t)index, s4(table->table + 4 * (size_t)index)};
    return (ph_case){s4(table->table + 8 * (size_t)index), s4(table->table + 8 * (size_t)index + 4)};
}
