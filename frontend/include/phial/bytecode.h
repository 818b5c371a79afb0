/* Decoding the JVM's instructions, for the SSA builder and for analyses that are defined on bytecode. */
#ifndef PHIAL_BYTECODE_H
#define PHIAL_BYTECODE_H

#include <phial/ir.h>

PH_BEGIN_API

typedef enum ph_jvm_opcode {
#define PH_BYTECODE(NAME, name, form, operands, meaning, implied) PH_JVM_##NAME,
#include <phial/bytecodes.def>
#undef PH_BYTECODE
    PH_JVM_OPCODE_COUNT
} ph_jvm_opcode;

/* The families of instructions. The comments give what an instruction's `meaning` and `operand` are. */
typedef enum ph_form {
    PH_FORM_INVALID,
    PH_FORM_NOP,
    PH_FORM_CONSTANT, /* the ph_opcode of a constant; its number. See ph_implied_constant */
    PH_FORM_LDC,      /* PH_RESOLVE; a pool index */
    PH_FORM_LOAD,     /* a ph_kind; a slot */
    PH_FORM_STORE,    /* a ph_kind; a slot */
    PH_FORM_IINC,     /* PH_KIND_INT; a slot. See ph_increment */
    PH_FORM_SHUFFLE,  /* see ph_shuffle_of */
    PH_FORM_PLAIN,    /* a ph_opcode that says all about its operands and result */
    PH_FORM_TYPED,    /* the same; the pool index of a class */
    PH_FORM_NEWARRAY, /* PH_NEWARRAY. See ph_new_array_type and ph_new_array_lengths */
    PH_FORM_FIELD,    /* a ph_opcode; a pool index */
    PH_FORM_INVOKE,   /* a ph_opcode; a pool index */

    /* These end a block. */
    PH_FORM_IF_ZERO, /* a ph_rel; an offset. So for all four ifs */
    PH_FORM_IF_NULL,
    PH_FORM_IF_INTS,
    PH_FORM_IF_REFERENCES,
    PH_FORM_GOTO,   /* nothing; an offset */
    PH_FORM_JSR,    /* nothing; an offset */
    PH_FORM_RET,    /* nothing; a slot */
    PH_FORM_SWITCH, /* see ph_switch_at */
    PH_FORM_RETURN, /* a ph_kind */
    PH_FORM_THROW,  /* PH_ATHROW */
} ph_form;

/* Eight bytes, so that an opcode indexes the table without a multiplication. */
typedef struct __attribute__((aligned(8))) ph_bytecode_info {
    uint8_t form, meaning;
    uint8_t length; /* 0 if it varies, or if the opcode is invalid */
    uint8_t operand_bits;
    bool operand_is_signed;
    int8_t implied;
} ph_bytecode_info;

extern const ph_bytecode_info ph_bytecodes[256];

/* The mnemonic of a valid opcode. */
const char *ph_mnemonic(ph_jvm_opcode opcode);

/* A row of the exception table. */
typedef struct ph_handler {
    uint32_t start, end, handler;
    const ph_type *catch_type; /* NULL catches everything */
} ph_handler;

/* A Code attribute. At least four readable bytes follow the instructions. */
typedef struct ph_code {
    const uint8_t *bytes;
    uint32_t length, max_stack, max_locals;
    const ph_handler *handlers;
    uint32_t handler_count;
    ph_bytes attributes;  /* its attribute table, with the count */
    ph_source_map source; /* without bindings */
} ph_code;

/* One instruction. For a `wide` one, `opcode` is what it widens. */
typedef struct ph_bytecode {
    uint8_t opcode; /* a ph_jvm_opcode */
    uint8_t form;   /* a ph_form */
    uint8_t meaning;
    int32_t operand;
    uint32_t length;
} ph_bytecode;

/* The slow half of ph_decode. It also checks: the form is PH_FORM_INVALID unless the instruction fits in the
 * code. */
ph_bytecode ph_decode_varying(const ph_code *code, uint32_t bci);

/* The other half, for an opcode whose length is fixed. */
static inline ph_bytecode ph_decode_fixed(const uint8_t *at, uint8_t opcode, ph_bytecode_info info)
{
    /* One shift extracts every size of operand, which spares an unpredictable branch. */
    uint32_t word = (uint32_t)at[1] << 24 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 8 | at[4];
    int64_t field = info.operand_is_signed ? (int64_t)(int32_t)word : (int64_t)word;
    ph_bytecode bytecode = {opcode, info.form, info.meaning,
                            (int32_t)(field >> (32 - info.operand_bits)) + info.implied, info.length};
    return bytecode;
}

/* The instruction that begins at `bci`, in code from which an IR could be built. */
static inline ph_bytecode ph_decode(const ph_code *code, uint32_t bci)
{
    const uint8_t *at = code->bytes + bci;
    return PH_UNLIKELY(!ph_bytecodes[*at].length) ? ph_decode_varying(code, bci)
                                                  : ph_decode_fixed(at, *at, ph_bytecodes[*at]);
}

/* What an instruction of PH_FORM_CONSTANT pushes. */
static inline ph_constant ph_implied_constant(ph_bytecode bytecode)
{
    ph_constant constant = {(ph_opcode)bytecode.meaning};
    if (constant.op == PH_FLOAT)
        constant.as.single = (float)bytecode.operand;
    else if (constant.op == PH_DOUBLE)
        constant.as.real = bytecode.operand;
    else
        constant.as.integer = bytecode.operand;
    return constant;
}

/* What the iinc at `bci` adds. */
int32_t ph_increment(const ph_code *code, uint32_t bci);

/* How many lengths the instruction of PH_FORM_NEWARRAY at `bci` pops. */
static inline uint32_t ph_new_array_lengths(const ph_code *code, uint32_t bci)
{
    return code->bytes[bci] == PH_JVM_MULTIANEWARRAY ? code->bytes[bci + 3] : 1;
}

/* A pop, dup or swap, in words: it pops `taken` of them, numbered from the deepest, and pushes those in
 * `order`. */
typedef struct ph_shuffle {
    uint8_t taken, pushed;
    uint8_t order[6];
} ph_shuffle;

static inline const ph_shuffle *ph_shuffle_of(ph_jvm_opcode opcode)
{
    static const ph_shuffle shuffles[] = {
        {1, 0},                     /* pop */
        {2, 0},                     /* pop2 */
        {1, 2, {0, 0}},             /* dup */
        {2, 3, {1, 0, 1}},          /* dup_x1 */
        {3, 4, {2, 0, 1, 2}},       /* dup_x2 */
        {2, 4, {0, 1, 0, 1}},       /* dup2 */
        {3, 5, {1, 2, 0, 1, 2}},    /* dup2_x1 */
        {4, 6, {2, 3, 0, 1, 2, 3}}, /* dup2_x2 */
        {2, 2, {1, 0}},             /* swap */
    };
    return &shuffles[opcode - PH_JVM_POP];
}

/* A tableswitch or a lookupswitch. Offsets count from the switch. */
typedef struct ph_switch {
    const uint8_t *table;
    uint32_t case_count;
    int32_t default_offset, low;
    bool is_dense;
} ph_switch;

typedef struct ph_case {
    int32_t key, offset;
} ph_case;

ph_switch ph_switch_at(const ph_code *code, uint32_t bci);

/* Past the last case, it gives the default's offset. */
ph_case ph_switch_case(const ph_switch *table, uint32_t index);

PH_END_API
#endif
