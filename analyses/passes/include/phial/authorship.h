/* Which code a programmer wrote, and which a compiler added or copied.
 *
 * The compilers of Kotlin and Scala write checks, placeholders and copies that the source does not have. What
 * a pass proves of those may be true, but nobody can act on it. These read the class file, so ask only once
 * there is something to report.
 */
#ifndef PHIAL_AUTHORSHIP_H
#define PHIAL_AUTHORSHIP_H

#include <phial/pass.h>

PH_BEGIN_API

/* Whether an instruction is a compiler's own work or copy: inlined code, the templates that Kotlin keeps for
 * inlining, Scala's specialized copies, the `throw null` with which both fail, and the exception for a match
 * that has no case. */
bool ph_is_generated(ph_context *cx, ph_value v);

/* Whether the branch `test`, which never leads to the instruction `untaken`, is probably a compiler's.
 * Outside Java that is so for a test of constants, as inlining leaves them, and for a test of a reference
 * that guards only code on its own line, as in a pattern, a cast or `==`. */
bool ph_is_generated_test(ph_context *cx, ph_value test, ph_value untaken);

PH_END_API
#endif
