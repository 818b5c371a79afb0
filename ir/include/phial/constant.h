/* Constants, and the other things that an instruction can name. */
#ifndef PHIAL_CONSTANT_H
#define PHIAL_CONSTANT_H

#include <phial/class.h>
#include <phial/opcode.h>

PH_BEGIN_API

/* JVMS 5.4.3.5 */
typedef enum ph_handle_kind {
    PH_REF_GET_FIELD = 1,
    PH_REF_GET_STATIC,
    PH_REF_PUT_FIELD,
    PH_REF_PUT_STATIC,
    PH_REF_INVOKE_VIRTUAL,
    PH_REF_INVOKE_STATIC,
    PH_REF_INVOKE_SPECIAL,
    PH_REF_NEW_INVOKE_SPECIAL,
    PH_REF_INVOKE_INTERFACE,
} ph_handle_kind;

/* The instruction that a handle of this kind stands for. */
ph_opcode ph_opcode_of_handle(ph_handle_kind kind);

/* A method handle constant. Just one of `field` and `method` is set. */
typedef struct ph_handle {
    ph_handle_kind kind;
    const ph_field_ref *field;
    const ph_method_ref *method;
} ph_handle;

/* A row of BootstrapMethods. */
typedef struct ph_bootstrap {
    const ph_handle *handle;
    const struct ph_constant *arguments;
    uint32_t argument_count;
} ph_bootstrap;

/* An invokedynamic's call site, which has a `signature`, or a dynamic constant, which has a `type`. */
typedef struct ph_dynamic {
    const ph_bootstrap *bootstrap;
    ph_atom name;
    const ph_signature *signature;
    const ph_type *type;
} ph_dynamic;

/* What a newvalue makes. Operand i gives field i its value, narrowed as a putfield would. The fields of a
 * superclass come before those of its subclass, and each class's are in the order of its class file. */
typedef struct ph_layout {
    const ph_type *type;
    const ph_field *const *fields;
    uint32_t field_count;
    bool is_identityless; /* nothing can tell the object from another with the same fields */
} ph_layout;

/* What a record says besides its opcode and operands. ops.def tells which member each opcode uses. */
typedef union ph_detail {
    uint64_t bits;
    int64_t integer; /* of an int or a long */
    float single;    /* the other bits are 0 */
    double real;
    const ph_string *string;
    const ph_type *type;
    const ph_signature *signature;
    const ph_handle *handle;
    const ph_dynamic *dynamic;
    const ph_layout *layout;
    const ph_field_ref *field;
    const ph_method_ref *method;
    ph_rel relation;
    struct {
        uint32_t slot; /* the variable that it merges: a local, or max_locals plus a depth on the stack */
        uint32_t block;
    } phi;
    struct {
        uint32_t cause;
        uint32_t edge : 24, relation : 8;
    } on_edge; /* of a pi or a catch; see ph_cause, ph_edge_of and ph_relation */
} ph_detail;

/* A loadable constant (JVMS 4.4). `op` is an opcode with PH_IS_CONSTANT. */
typedef struct ph_constant {
    ph_opcode op;
    ph_detail as;
} ph_constant;

static inline ph_constant ph_int_constant(int32_t number)
{
    ph_constant constant = {PH_INT, {(uint64_t)(int64_t)number}};
    return constant;
}

static inline ph_kind ph_constant_kind(ph_constant constant)
{
    return (ph_kind)(constant.op == PH_DYNAMIC ? constant.as.dynamic->type->kind
                                               : ph_opcodes[constant.op].result);
}

/* Whether constants of this opcode are symbolic references, which a `resolve` instruction must link before
 * their first use. */
static inline bool ph_needs_resolving(ph_opcode op)
{
    return op == PH_CLASS || op == PH_METHOD_TYPE || op == PH_METHOD_HANDLE || op == PH_DYNAMIC;
}

/* Whether two constants have the same type and bits. Handles and dynamic constants are the same only as one
 * entry of one constant pool. */
static inline bool ph_constant_equals(ph_constant a, ph_constant b)
{
    return a.op == b.op &&
           (a.op == PH_STRING ? ph_string_equals(*a.as.string, *b.as.string) : a.as.bits == b.as.bits);
}

/* Appends a constant as Java would write it: 1L, "a\n", java.lang.String.class. */
void ph_put_constant(ph_text *text, ph_constant constant);

/* Appends `name descriptor bootstrap [arguments]`. Dynamic constants among the arguments show no arguments of
 * their own. */
void ph_put_dynamic(ph_text *text, const ph_dynamic *dynamic);

/* Appends `invokestatic java.lang.Math.abs(I)I`. */
void ph_put_handle(ph_text *text, const ph_handle *handle);

/* If the call site makes a lambda or a method reference through LambdaMetafactory, the method that it will
 * run. Otherwise NULL. */
const ph_handle *ph_lambda_target(const ph_dynamic *site);

/* One piece of a string concatenation: an operand of the instruction, or literal text, or another constant.
 */
typedef struct ph_concat_part {
    enum { PH_CONCAT_OPERAND, PH_CONCAT_TEXT, PH_CONCAT_CONSTANT } what;
    uint32_t operand;
    ph_string text;
    ph_constant constant;
} ph_concat_part;

typedef struct ph_concat {
    const ph_concat_part *items;
    uint32_t count;
} ph_concat;

/* If the call site is a well-formed concatenation through StringConcatFactory, gives its recipe, in the
 * arena. */
bool ph_concat_recipe(const ph_dynamic *site, ph_arena *arena, ph_concat *recipe);

PH_END_API
#endif
