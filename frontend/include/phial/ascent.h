/* A depth-first search of a class's supertypes, which the caller steers. It meets each class once:
 *
 *     ph_ascent ascent = ph_ascent_from(program, class_, arena);
 *     for (const ph_class *at; (at = ph_ascent_next(&ascent));)
 *         if (!declares_it(at))
 *             ph_ascend(&ascent, at, PH_SUPERCLASS_FIRST);
 */
#ifndef PHIAL_ASCENT_H
#define PHIAL_ASCENT_H

#include <phial/map.h>
#include <phial/program.h>
#include <phial/vector.h>

PH_BEGIN_API

typedef struct ph_ascent {
    ph_program *program;
    ph_arena *arena;
    PH_VECTOR(const ph_class *) pending;
    ph_map met;
} ph_ascent;

/* Interfaces are always taken in the order of their declaration. An interface has no superclass here. */
typedef enum ph_ascent_order { PH_SUPERCLASS_FIRST, PH_INTERFACES_FIRST } ph_ascent_order;

/* A search that begins with `class_`, or with nothing if that is NULL. Its memory is the arena's. */
ph_ascent ph_ascent_from(ph_program *program, const ph_class *class_, ph_arena *arena);

/* The next class, at the signatures level, or NULL at the end. */
const ph_class *ph_ascent_next(ph_ascent *ascent);

/* Makes the direct supertypes of a class the next to be met. */
void ph_ascend(ph_ascent *ascent, const ph_class *class_, ph_ascent_order order);

/* Whether ph_ascent_next has given this class. */
static inline bool ph_ascent_met(const ph_ascent *ascent, const ph_class *class_)
{
    return ph_map_get(&ascent->met, (uintptr_t)class_, 0);
}

/* Whether a class at the signatures level may have members that it does not show. */
static inline bool ph_is_opaque(const ph_class *class_)
{
    return class_->is_phantom || class_->fault;
}

PH_END_API
#endif
