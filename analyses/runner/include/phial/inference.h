/* The type of every value of a method.
 *
 * Primitives have the types that the JVM computes with, so a boolean, byte, char or short is an int. A
 * reference has a cone: it is null, or an instance of the type or of a subtype. Pis narrow it. Like the JVM's
 * verifier, this takes a declared interface type on trust; javac never breaks that trust, but other bytecode
 * can.
 */
#ifndef PHIAL_INFERENCE_H
#define PHIAL_INFERENCE_H

#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_types ph_types;

/* The types of `ir`, owned by the arena. */
const ph_types *ph_infer_types(ph_program *program, const ph_ir *ir, ph_arena *arena);

/* The same for a pass's current method. */
const ph_types *ph_need_types(ph_context *cx);
extern const ph_pass ph_types_pass;

/* Never NULL: an instruction without a result has the type void. */
const ph_type *ph_type_of(const ph_types *types, ph_value v);

/* Whether the value, unless it is null, is of just that type and of no subtype. */
bool ph_is_exact(const ph_types *types, ph_value v);

PH_END_API
#endif
