/* Walking up from a class, shared by the subtype test and the join. */
#ifndef PHIAL_FRONTEND_RESOLVER_ANCESTRY_H
#define PHIAL_FRONTEND_RESOLVER_ANCESTRY_H

#include "state.h"

/* The superclass at this depth, or the class itself if it is no deeper. Takes logarithmic time, like the
 * next. */
const ph_class *ph_ancestor_at(const ph_class *class_, uint32_t depth);

/* The lowest class in both chains of superclasses, or NULL. */
const ph_class *ph_common_superclass(const ph_class *a, const ph_class *b);

/* Classes in the order in which they were added. Start with only `arena` set. */
typedef struct ph_class_set {
    ph_arena *arena;
    PH_VECTOR(const ph_class *) list;
    ph_map members;
} ph_class_set;

/* Returns whether it is new. */
bool ph_class_set_add(ph_class_set *set, const ph_class *class_);

static inline bool ph_class_set_has(const ph_class_set *set, const ph_class *class_)
{
    return ph_map_get(&set->members, (uintptr_t)class_, 0);
}

/* Adds the interfaces, direct and inherited, of a class and of its superclasses from `least_depth` down,
 * depth first. Stops, and returns true, if it meets `wanted`. */
bool ph_add_interfaces(ph_class_set *set, const ph_class *class_, uint32_t least_depth,
                       const ph_class *wanted);

/* The parts of an intersection, or the one type that is none. */
static inline uint32_t ph_part_count(const ph_type *type)
{
    return type->sort == PH_TYPE_INTERSECTION ? type->part_count : 1;
}

static inline const ph_type *ph_part(const ph_type *type, uint32_t index)
{
    return type->sort == PH_TYPE_INTERSECTION ? type->parts[index] : type;
}

#endif
