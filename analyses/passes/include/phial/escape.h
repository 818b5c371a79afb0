/* Which allocations never leave their method, and which never show their identity.
 *
 * It looks into constructors, for what they do with `this`, and into accessors. Any other call is unknown
 * code.
 */
#ifndef PHIAL_ESCAPE_H
#define PHIAL_ESCAPE_H

#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_escapes ph_escapes;

const ph_escapes *ph_need_escapes(ph_context *cx);
extern const ph_pass ph_escape_pass;

/* The same for any IR. It lives until the current method is done. */
const ph_escapes *ph_analyze_escapes(ph_context *cx, const ph_ir *ir);

/* An instruction through which the object of an allocation may escape, or 0 if there is none. For an object
 * with a finalizer, it is the allocation. */
ph_value ph_escapes_at(const ph_escapes *escapes, ph_value allocation);

/* That, or else a comparison or a monitor that the object may meet; 0 if its identity never shows. */
ph_value ph_identity_shows_at(const ph_escapes *escapes, ph_value allocation);

/* Appends what such an instruction does: `returned at line 7`. */
void ph_put_escape(ph_text *text, const ph_ir *ir, ph_value at);

PH_END_API
#endif
