/* Where exceptions go within a method. */
#ifndef PHIAL_EXCEPTIONS_H
#define PHIAL_EXCEPTIONS_H

#include <phial/pass.h>

PH_BEGIN_API

/* Whether the type is neither null, an Error nor a RuntimeException. */
ph_answer ph_is_checked(ph_program *program, const ph_type *type);

/* Whether a method has a `throws X` for a type variable X, so that what it throws depends on the caller. */
bool ph_throws_type_variable(ph_context *cx, const ph_method *method);

/* What any method declares, or Throwable if that is a variable. The list lives until the current method is
 * done. */
ph_type_list ph_throws_clause(ph_context *cx, const ph_method *method);

/* The types that an athrow of the current method throws anew, on any path to it. What a handler has caught,
 * as in a `finally`, does not count. Other instructions have none. The list lives likewise. */
ph_type_list ph_raised_types(ph_context *cx, ph_value athrow);

/* What may leave the current method if this instruction throws an exception of this type or below it: the
 * type if it may go uncaught, and the narrower types that handlers throw again. The list lives likewise. */
ph_type_list ph_propagated_types(ph_context *cx, ph_value thrower, const ph_type *type);

PH_END_API
#endif
