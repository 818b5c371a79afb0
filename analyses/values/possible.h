/* The lattice of sets. A set never changes once it is made, and the query's arena owns it. */
#ifndef PHIAL_ANALYSES_VALUES_POSSIBLE_H
#define PHIAL_ANALYSES_VALUES_POSSIBLE_H

#include "callee.h"
#include <phial/ranges.h>

typedef struct ph_sets {
    const ph_possible *const *items;
    uint32_t count;
} ph_sets;

/* What stands behind a PH_KNOWN_OBJECT. With only its head set, it is any object of that class. */
typedef struct ph_instance {
    ph_known_object head;
    int32_t length; /* of an array, or the cells of an object that has members; otherwise -1 */

    /* A local object is one whose contents each path keeps. These say which one it is. */
    ph_value site;
    uint32_t serial;

    /* The contents of one that nothing changes, or a copy of them that crosses into another method. */
    const ph_possible *const *cells;
    bool is_copy;
    bool is_view; /* of a collection that never changes, or an iterator over one. Its one cell has all the
                     elements */
    ph_loss loss; /* why there are none, if that is known */

    /* A lambda's call site or the constructor that made it, and what that was given. */
    const ph_dynamic *lambda;
    const ph_method *constructor;
    ph_sets captured;
    uint32_t depth; /* to which `captured` nests */

    const ph_known_object *shadow; /* the object of the simulated heap that it is */
    bool is_racy;                  /* it may have come from another thread by a data race */
} ph_instance;

/* NULL for any other kind of value. */
static inline const ph_instance *ph_instance_of(ph_known value)
{
    return value.kind == PH_KNOWN_OBJECT ? (const ph_instance *)value.as.object : NULL;
}

static inline const ph_instance *ph_local_of(ph_known value)
{
    return ph_instance_of(value) && ph_instance_of(value)->site ? ph_instance_of(value) : NULL;
}

/* The value as the heap knows it: an instance's shadow, which is not known if it has none. */
static inline ph_known ph_shadow_behind(ph_known item)
{
    const ph_instance *object = ph_instance_of(item);
    return !object          ? item
           : object->shadow ? (ph_known){PH_KNOWN_OBJECT, {.object = object->shadow}}
                            : (ph_known){0};
}

ph_known ph_new_instance(ph_query *q, ph_instance instance);

/* Any object of exactly this type. */
ph_known ph_plain_instance(ph_query *q, const ph_type *type, int32_t length);

/* Whether it is a local object that is neither an array nor a builder. Other code can run on such a one. */
static inline bool ph_has_members(const ph_instance *instance)
{
    return instance->site && instance->length >= 0 && instance->head.type->sort != PH_TYPE_ARRAY;
}

/* A builder has one cell, for its text. */
static inline uint32_t ph_cell_count(const ph_instance *instance)
{
    return instance->head.type->sort == PH_TYPE_ARRAY || ph_has_members(instance) ? (uint32_t)instance->length
                                                                                  : 1;
}

/* ---- Comparing ---- */

bool ph_same_instance(const ph_instance *a, const ph_instance *b);
bool ph_lists(const ph_possible *possible, ph_known item);

/* Order, losses and lineage do not count. */
bool ph_same_sets(ph_sets a, ph_sets b);

/* Whether uniting `b` with `a` would add nothing. */
bool ph_includes(const ph_possible *a, const ph_possible *b);

static inline int64_t ph_most_of(ph_kind kind)
{
    return kind == PH_KIND_INT ? INT32_MAX : INT64_MAX;
}

/* Of a set of ints or longs that is not empty. */
ph_interval ph_bounds_of(const ph_possible *possible);

/* Whether a value that is known this well can be null. */
static inline bool ph_item_may_be_null(ph_known item)
{
    return item.kind == PH_KNOWN_NULL || item.kind == PH_KNOWN_LOADER || item.kind == PH_KNOWN_PACKAGE;
}

bool ph_may_be_null(const ph_possible *possible);
bool ph_has_locals(const ph_possible *possible);

/* Whether each value is null, or of this kind and type. */
bool ph_are_all(const ph_possible *possible, ph_known_kind kind, const ph_type *type);

/* ---- Making ---- */

static inline ph_known ph_known_number(ph_kind kind, int64_t bits)
{
    return (ph_known){(ph_known_kind)(PH_KNOWN_INT + (kind - PH_KIND_INT)), {.integer = bits}};
}

static inline const ph_possible *ph_keep(ph_query *q, ph_possible possible)
{
    return ph_copy(q->arena, &possible, sizeof possible);
}

static inline ph_loss ph_loss_here(const ph_query *q, ph_loss_kind kind)
{
    return (ph_loss){kind, .at = q->focus};
}

const ph_possible *ph_nothing(ph_kind kind);
const ph_possible *ph_just(ph_query *q, ph_known item);
const ph_possible *ph_just_constant(ph_query *q, ph_constant constant);

/* Zero or null, which a field or an element of this kind starts as. */
const ph_possible *ph_default_of(ph_query *q, ph_kind kind);

const ph_possible *ph_anything(ph_query *q, ph_kind kind, ph_loss loss);

/* Any value of a field, element or result of this type. */
const ph_possible *ph_anything_of(ph_query *q, const ph_type *type, ph_loss loss);

/* The same, blamed on the focus. */
static inline const ph_possible *ph_unknown_of(ph_query *q, const ph_type *type)
{
    return ph_anything_of(q, type, ph_loss_here(q, PH_LOST_AT_SOURCE));
}

/* The numbers between two bounds. Few enough are listed. */
const ph_possible *ph_between(ph_query *q, ph_kind kind, ph_interval bounds, ph_loss loss);

/* The same set, with its range listed if the budget for values allows. */
const ph_possible *ph_listed(ph_query *q, const ph_possible *possible);

/* The same set, in which those that are not listed may be null, or may not. */
const ph_possible *ph_with_nullness(ph_query *q, const ph_possible *possible, bool may_be_null);

/* The set of just the item at `index`; or, at the index after the last, of all that is not listed. */
const ph_possible *ph_alternative(ph_query *q, const ph_possible *possible, uint32_t index);

/* Whether there are too many tuples to try each. */
static inline bool ph_are_too_many(const ph_query *q, uint64_t tuples)
{
    enum { TUPLES_PER_VALUE = 4 };
    return tuples > (uint64_t)TUPLES_PER_VALUE * q->most_values;
}

/* A union in progress. Past `room` items it opens, but it never forgets a local object. */
typedef struct ph_union {
    ph_query *q;
    ph_possible all;
    PH_VECTOR(ph_known) items;
    uint32_t room;
    ph_loss_kind overflow;
    bool has_ordinary_null;
} ph_union;

static inline ph_union ph_begin_union(ph_query *q, ph_kind kind)
{
    return (ph_union){
        q, {.kind = kind, .are_literals = true}, .room = q->most_values, .overflow = PH_LOST_TO_SIZE};
}

void ph_unite_item(ph_union *u, ph_known item, bool is_literal);
/* Only what the set leaves open. */
void ph_unite_others(ph_union *u, const ph_possible *possible);
void ph_unite(ph_union *u, const ph_possible *possible);
const ph_possible *ph_end_union(ph_union *u);

/* Begins a union that is like the set but for its items, which the caller maps and adds. */
ph_union ph_begin_mapping(ph_query *q, const ph_possible *possible);

/* The union of two sets; and a superset of it, such that repeating that soon ends. */
const ph_possible *ph_either(ph_query *q, const ph_possible *a, const ph_possible *b);
const ph_possible *ph_widened(ph_query *q, const ph_possible *a, const ph_possible *b);

/* The loss to blame for a result that needs all of these sets, or the focus if none has any. */
ph_loss ph_loss_among(const ph_query *q, ph_sets sets);

/* ---- Lineage. These do nothing unless the query explains. ---- */

const ph_possible *ph_through_line(ph_query *q, const ph_possible *possible, const ph_method *method,
                                   uint32_t line);
const ph_possible *ph_derived_from(ph_query *q, const ph_possible *possible, ph_sets sources);

#endif
