/* Where exceptions go within a method. */
#ifndef PHIAL_EXCEPTIONS_H
#define PHIAL_EXCEPTIONS_H

#include <phial/pass.h>

PH_BEGIN_API

/* False if the type is known to be null, an Error or a RuntimeException. */
bool ph_is_checked(ph_program *program, const ph_type *type);

/* What any method declares. The list lives until the current method is done. */
ph_type_list ph_throws_clause(ph_context *cx, const ph_method *method);

/* Whether an athrow of the current method throws only what a handler has caught, as that of a `finally` does.
 */
bool ph_is_rethrow(ph_context *cx, ph_value athrow);

/* Whether an exception of this type, or below it, may leave the current method if this instruction throws it:
 * either uncaught, or thrown again by a handler. */
bool ph_may_propagate(ph_context *cx, ph_value thrower, const ph_type *type);

PH_END_API
#endif
