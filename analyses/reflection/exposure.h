/* The members that a lookup which is not resolved may find. Binders and injectors make such lookups. */
#ifndef PHIAL_ANALYSES_REFLECTION_EXPOSURE_H
#define PHIAL_ANALYSES_REFLECTION_EXPOSURE_H

#include <phial/class_index.h>
#include <phial/loading.h>
#include <phial/members.h>

/* What is known of the lookup. NULL stands for any. */
typedef struct ph_open_lookup {
    ph_member_sort sort;
    const ph_type *owner;
    ph_atom name;
} ph_open_lookup;

/* Start with only the first three set. Its memory is the context's. */
typedef struct ph_exposure {
    ph_context *cx;
    const ph_class_index *index;
    bool may_write_fields;
    ph_map applied;     /* the lookups so far */
    ph_bitset escaping; /* found when it is first needed */
} ph_exposure;

/* Appends the members, outside the JDK, that the lookup may find and the program then write or call, unless
 * an earlier call gave them for the same lookup. */
void ph_expose(ph_exposure *exposure, ph_open_lookup lookup, ph_members *members);

#endif
