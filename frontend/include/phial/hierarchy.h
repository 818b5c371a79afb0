/* Subtyping, over class, array, null and intersection types. Thread-safe. */
#ifndef PHIAL_HIERARCHY_H
#define PHIAL_HIERARCHY_H

#include <phial/opcode.h>
#include <phial/program.h>

PH_BEGIN_API

/* Whether a value of type `sub` is always an instance of `super`, or null (JVMS 6.5, checkcast). A primitive
 * is a subtype only of itself. PH_UNKNOWN if a missing class could decide it. */
ph_answer ph_is_subtype(ph_program *program, const ph_type *sub, const ph_type *super);

/* Whether a handler may catch one of these PH_THROWS flags. A NULL type catches everything. */
bool ph_may_catch(ph_program *program, const ph_type *catch_type, uint32_t thrown);

/* The least type that is known to be above both reference types. Where they share several supertypes, none
 * below another, it is the intersection of those: the class first, then the interfaces by name. Two arrays
 * whose components do not join give Object, as for the JVM. */
const ph_type *ph_join(ph_program *program, const ph_type *a, const ph_type *b);

/* A type for the values that have both reference types: the lower one, or else their intersection. Where
 * there is no such type, as for two unrelated classes, it is `b`. */
const ph_type *ph_meet(ph_program *program, const ph_type *a, const ph_type *b);

/* Whether no type but null lies below this one: a primitive, a final class, or an array of either. */
bool ph_is_leaf(ph_program *program, const ph_type *type);

/* The class and all its known supertypes, each once: first the chain of superclasses upwards, then their
 * interfaces in depth-first order of declaration. The arena owns the list. */
ph_classes ph_supertypes(const ph_class *class_, ph_arena *arena);

PH_END_API
#endif
