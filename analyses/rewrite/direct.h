/* Plain bytecode in the place of reflection. direct.c chooses the calls, access.c says what the code of a
 * class may use, and accessors.c writes the methods that check and convert operands as reflection does. */
#ifndef PHIAL_ANALYSES_REWRITE_DIRECT_H
#define PHIAL_ANALYSES_REWRITE_DIRECT_H

#include <phial/instrumentation.h>

/* Whether the current class can name a type wherever it runs. */
bool ph_may_name_directly(ph_context *cx, const ph_type *type);

/* Whether both bytecode and reflection let it use a member, without setAccessible. */
bool ph_may_use_directly(ph_context *cx, const ph_class *owner, uint16_t flags);

/* Whether the class links, and reflection can list its members and gets the same ones, wherever the current
 * class runs. */
bool ph_surely_links(ph_context *cx, const ph_type *type);

/* Gives an instruction that initialises the class and has no other effect, or PH_NONE if none is needed.
 * Returns false if there is no such instruction. */
bool ph_find_initialization(ph_context *cx, const ph_class *class_, ph_instruction *instruction);

/* These add a private method to the current class, and give its name. It has the descriptor of `api`, which
 * is Method.invoke, Constructor.newInstance or one of Field's getters and setters, and does what that does
 * once the member's class is initialised. */
const char *ph_add_invoker(ph_context *cx, const ph_method_ref *api, const ph_method *method);
const char *ph_add_field_accessor(ph_context *cx, const ph_method_ref *api, const ph_field *field);

/* Likewise adds a method that takes an object, and throws if that is null. */
const char *ph_add_null_check(ph_context *cx);

#endif
