/* Finding the reflective calls of a method, before any level has resolved them. */
#ifndef PHIAL_ANALYSES_REFLECTION_SITES_H
#define PHIAL_ANALYSES_REFLECTION_SITES_H

#include <phial/reflective_calls.h>

/* The current method as bytecode, which has its dead code too. */
typedef struct ph_method_body {
    ph_finder finder;
    const ph_method *method;
    ph_class_file *file;
    ph_code code;
} ph_method_body;

ph_method_body ph_open_body(ph_context *cx, const ph_method *method);

/* As ph_decode, for code that nothing has checked: the form is PH_FORM_INVALID unless the instruction fits.
 */
static inline ph_bytecode ph_decode_unchecked(const ph_code *code, uint32_t bci)
{
    ph_bytecode bytecode = bci < code->length ? ph_decode(code, bci) : (ph_bytecode){.form = PH_FORM_INVALID};
    if (bci + bytecode.length > code->length)
        bytecode.form = PH_FORM_INVALID;
    return bytecode;
}

/* The method that an instruction calls; NULL for an invokedynamic and for what is no call. */
static inline const ph_method_ref *ph_method_called(const ph_method_body *body, ph_bytecode bytecode)
{
    bool names_method = bytecode.form == PH_FORM_INVOKE && bytecode.opcode != PH_JVM_INVOKEDYNAMIC;
    return names_method ? ph_pool_method(body->file, (uint32_t)bytecode.operand) : NULL;
}

/* Appends the records of an instruction, as ph_find_reflective_calls would. */
void ph_add_reflective_calls_at(const ph_method_body *body, uint32_t bci, ph_bytecode bytecode,
                                ph_reflective_calls *calls);

/* Every call starts as unresolved. One that has a reason already must stay so, unless it is unreachable. */
ph_reflective_calls *ph_find_reflective_calls(const ph_method_body *body);

/* Makes a resolved call partial if it serializes an object that may lead to any others. */
void ph_heed_open_targets(ph_reflective_call *call, ph_arena *arena);

#endif
