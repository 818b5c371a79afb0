/* Proofs, from the code alone, that a field or what it refers to does not change after initialisation.
 *
 * Code that runs only as part of the initializer, or of the object's own construction, is left out of them,
 * since the simulation sees what it does.
 */
#ifndef PHIAL_HEAP_IMMUTABILITY_H
#define PHIAL_HEAP_IMMUTABILITY_H

#include "code_index.h"

/* How many levels of a field's referent are safe from the code that reads the field. At 0 it may write the
 * array or collection, or hand it on; at 1 it may do so only with the elements; and so on. */
typedef unsigned protection;
enum { MOST_PROTECTION = 3 };

/* Whether only its class's initializer, or the object's constructors, assign the field. */
bool ph_is_stable(code_index *index, const ph_field *field);

protection ph_protection_of(code_index *index, const ph_field *field);

/* Whether only its class's initializer leads to the method. */
bool ph_runs_only_in_initializer(code_index *index, const ph_method *method);

/* Whether only constructors of its class lead to the method, and call it on the object that they make. */
bool ph_runs_only_in_construction(code_index *index, const ph_method *method);

/* Whether a name is in a list that ends with NULL, in which a final * stands for any ending. */
bool ph_is_listed(const char *name, const char *const *list);

#define ONE_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- readers.c ---- */

/* What the uses of a value leave safe. `work` counts down the values that may be looked at. */
protection ph_protection_from_uses(code_index *index, const ph_ir *ir, ph_value v, uint32_t *work);

/* The IR of a method, or NULL. */
const ph_ir *ph_indexed_ir(code_index *index, const ph_method *method);

#endif
