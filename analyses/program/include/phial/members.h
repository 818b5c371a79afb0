/* Facts of fields and methods: who writes a field and when, who only reads what it holds, and what code may
 * reach a member without naming it.
 *
 * What the code shows is a fact of the cache. What reflection reaches is an input, so these functions take a
 * view that joins the two, and that notes which members it took to be out of reach. */
#ifndef PHIAL_MEMBERS_H
#define PHIAL_MEMBERS_H

#include <phial/attributes.h>
#include <phial/mentions.h>

PH_BEGIN_API

typedef PH_VECTOR(const void *) ph_members; /* each a field or a method */

/* It belongs to one thread. Set the first three. */
typedef struct ph_member_view {
    ph_reader *reader;
    ph_arena *arena;
    const ph_map *reflected; /* the set of members that reflection reaches, by address and 0; or NULL */
    ph_members trusted;      /* on whose absence from that set some answer rests */
    ph_map answers;          /* they stand even if the set grows */
} ph_member_view;

/* Whether the member is in `trusted`. */
bool ph_is_trusted(const ph_member_view *view, const void *member);

/* ---- Code that names no member ---- */

bool ph_is_found_by_reflection(ph_member_view *view, const void *member);

/* Whether any of them may mark something for a binder or an injector. */
bool ph_may_interest_framework(ph_annotations annotations);
bool ph_is_annotated_field(ph_reader *reader, const ph_field *field);
bool ph_is_annotated_method(ph_class_file *file, const ph_method *method); /* or a parameter of it */

/* Why code that does not name the member may reach it, or NULL. Besides the above, these count a class that
 * has a native method, or that seems to look up the member by its name. */
const char *ph_exposure_of_field(ph_member_view *view, const ph_field *field);
const char *ph_exposure_of_method(ph_member_view *view, const ph_method *method);

/* ---- Writes ---- */

/* The stores to a field in its nest, which are all that code can have if it is private or final. */
typedef struct ph_writes {
    ph_methods writers;
    bool are_all_seen;
    bool are_to_this; /* each store to an instance field is, and is in the field's own class */
} ph_writes;

const ph_writes *ph_writes_to(ph_reader *reader, const ph_field *field);

/* Whether only its class's initializer, or the object's constructors, assign the field. */
bool ph_is_stable(ph_member_view *view, const ph_field *field);

/* Whether only its class's initializer leads to the method. */
bool ph_runs_only_in_initializer(ph_member_view *view, const ph_method *method);

/* Whether only constructors of its class lead to the method, and call it on the object that they make. */
bool ph_runs_only_in_construction(ph_member_view *view, const ph_method *method);

/* ---- Reads ---- */

/* How many levels of an array or a collection are safe from some code. At 0 it may write it, or hand it on;
 * at 1 it may do so only with the elements; and so on. */
typedef unsigned ph_protection;
enum { PH_MOST_PROTECTION = 3 };

/* What the uses of a value of a cached IR leave safe. `work` counts down the uses that may be looked at. */
ph_protection ph_protection_from_uses(ph_reader *reader, const ph_ir *ir, ph_value v, uint32_t *work);

/* The same for all loads of a field; and for all but those of its initializer or the object's constructors.
 */
ph_protection ph_protection_of(ph_member_view *view, const ph_field *field);
ph_protection ph_protection_once_made(ph_member_view *view, const ph_field *field);

/* ---- Construction ---- */

typedef enum ph_hazard {
    PH_READ_BEFORE_STORE,  /* code may read the field before its initializer or constructor has assigned it */
    PH_THROW_BEFORE_STORE, /* a constructor may throw first, and so leave the object to a subclass's finalizer
                            */
    PH_ESCAPE_BEFORE_FREEZE, /* it is not final, or `this` escapes, so a data race may hide it (JLS 17.5.1) */
} ph_hazard;

/* Whether the field's default value may be seen in that way. Takes the work of the proof from `steps`,
 * whether or not the cache had it. */
bool ph_may_show_default(ph_reader *reader, const ph_field *field, ph_hazard hazard, int64_t *steps);

PH_END_API
#endif
