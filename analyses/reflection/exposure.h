/* The members that a lookup which is not resolved may find. Binders and injectors make such lookups. */
#ifndef PHIAL_ANALYSES_REFLECTION_EXPOSURE_H
#define PHIAL_ANALYSES_REFLECTION_EXPOSURE_H

#include "values/program/world.h"

typedef enum ph_member_sort { PH_FIELDS, PH_METHODS, PH_CONSTRUCTORS, PH_MEMBER_SORT_COUNT } ph_member_sort;

/* What is known of the lookup. NULL stands for any. */
typedef struct ph_open_lookup {
    ph_member_sort sort;
    const ph_type *owner;
    ph_atom name;
} ph_open_lookup;

typedef PH_VECTOR(const void *) ph_members;

/* Start with only the first two set. Its memory is the context's. */
typedef struct ph_exposure {
    ph_context *cx;
    const ph_world *world;
    ph_map applied;     /* the lookups so far */
    ph_bitset escaping; /* found when it is first needed */
} ph_exposure;

/* Appends the members, outside the JDK, that the lookup may find and the program then write or call, unless
 * an earlier call gave them for the same lookup. */
void ph_expose(ph_exposure *exposure, ph_open_lookup lookup, ph_members *members);

#endif
