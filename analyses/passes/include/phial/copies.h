/* Which instructions may come from one place in the source.
 *
 * Compilers copy a `finally` block, and the closing of a resource, to every way out of the `try`; and phial
 * copies a subroutine for each caller. What holds of one copy need not hold of the source, so a pass should
 * report only what holds of them all.
 */
#ifndef PHIAL_COPIES_H
#define PHIAL_COPIES_H

#include <phial/pass.h>

PH_BEGIN_API

/* By instruction, the next of its copies, in an ascending ring; itself if it has none. In a method that
 * catches everything somewhere, all instructions that do the same on one line count as copies. */
const ph_value *ph_need_copies(ph_context *cx);

/* Loops over the other copies of `v`. */
#define ph_each_copy(copy, copies, v)                                                                        \
    for (ph_value copy = (copies)[v]; (copy) != (v); (copy) = (copies)[copy])

/* Whether `v` is the first copy that is reached, and `holds` is true of the others that are. */
bool ph_speaks_for_copies(ph_context *cx, const ph_solver *s, ph_value v,
                          bool (*holds)(const ph_solver *s, ph_value v));

PH_END_API
#endif
