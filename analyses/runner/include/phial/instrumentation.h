/* Adding code to a program from a pass's `derive`. This header brings in all that such a pass needs. */
#ifndef PHIAL_INSTRUMENTATION_H
#define PHIAL_INSTRUMENTATION_H

#include <phial/ir_text.h>
#include <phial/pass.h>
#include <phial/rewriter.h>

PH_BEGIN_API

/* A context in whose IR every instruction within a `try` has edges to all the handlers around it, so that
 * anything can be inserted before it. That IR is for ph_editor and ph_edited, and not for analyses. Its
 * numbers are its own. If the current IR is derived already, or has no `try`, the result is `cx`. */
ph_context *ph_context_for_insertion(ph_context *cx);

/* A call to insert. The class has its internal name, or is NULL for that of the current method. It borrows
 * `args`, which has a value for each parameter. */
ph_instruction ph_static_call(ph_context *cx, const char *owner, const char *name, const char *descriptor,
                              const ph_value *args);

/* Adds fields and methods to the current method's class, in the form that ph_parse_members reads. The same
 * text is added only once. They are for the jar that `phial rewrite` writes, and analyses do not see them. */
void ph_add_members(ph_context *cx, const char *text);

/* For a pass's `finish_class`: what was added to the class. */
const ph_parsed_members *ph_added_members(const ph_context *cx);

PH_END_API
#endif
