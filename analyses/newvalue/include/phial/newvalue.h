/* Immutable objects as values: making newvalue instructions, using them, and expanding them again.
 *
 * Each function returns derived IR that lives until the current method is done, or `ir` itself if there is
 * nothing to do. docs/newvalue.md has the rules and an example.
 */
#ifndef PHIAL_NEWVALUE_H
#define PHIAL_NEWVALUE_H

#include <phial/objects.h>

PH_BEGIN_API

/* Turns each `new` and its chain of constructors into one newvalue, where that is provably the same. */
const ph_ir *ph_fuse_newvalues(ph_context *cx, const ph_ir *ir);

/* What keeps a `new` of the current method from being fused. */
ph_obstacle ph_obstacle_to_fusion(ph_context *cx, ph_value allocation);

/* Turns loads from newvalues into their operands, removes those that are then unused, and commons and hoists
 * those that are identityless. */
const ph_ir *ph_simplify_newvalues(ph_context *cx, const ph_ir *ir);

/* A context for the current method after both of those, in which to ask about what its objects carry. It is
 * `cx` if simplifying gains nothing. Objects whose final fields reflection could write are left as they are.
 */
ph_context *ph_need_objects_unpacked(ph_context *cx);

/* Turns each newvalue into an `allocate`, a putfield for each field, and a `fence`. */
const ph_ir *ph_lower_newvalues(ph_context *cx, const ph_ir *ir);

/* They derive by fusing and by lowering. The first also reports on classes and allocations. */
extern const ph_pass ph_newvalue_pass, ph_lower_pass;

PH_END_API
#endif
