/* One lookup in progress, and the searches that can answer it: one for each ph_search. */
#ifndef PHIAL_ANALYSES_JDK_LOOKUP_H
#define PHIAL_ANALYSES_JDK_LOOKUP_H

#include <phial/ascent.h>
#include <phial/hierarchy.h>
#include <phial/jdk.h>
#include <phial/reflective_api.h>

#define CLASS_NOT_FOUND "java/lang/ClassNotFoundException"
#define NO_SUCH_FIELD "java/lang/NoSuchFieldException"
#define NO_SUCH_METHOD "java/lang/NoSuchMethodException"
#define ILLEGAL_ACCESS "java/lang/IllegalAccessException"
#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"
#define INSTANTIATION "java/lang/InstantiationException"
#define NULL_POINTER "java/lang/NullPointerException"

/* The operands stand by role, and those that the method lacks are NULL. No other is null. */
typedef struct ph_lookup {
    ph_finder finder;
    const ph_reflective_api *api;
    unsigned flags; /* PH_API_*: at first the method's */
    ph_targets *targets;

    const ph_type *type, *second_type, *lookup_type;
    const ph_string *name;
    const ph_known_array *array;
    const ph_signature *signature;
    ph_target member;
} ph_lookup;

static inline void ph_add_target(const ph_lookup *lookup, ph_target target)
{
    ph_push(lookup->finder.arena, lookup->targets, target);
}

static inline void ph_add_class(const ph_lookup *lookup, const ph_type *type)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_CLASS, .type = type});
}

static inline void ph_add_field(const ph_lookup *lookup, const ph_field *field)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_FIELD, .field = field});
}

static inline void ph_add_method(const ph_lookup *lookup, const ph_method *method)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_METHOD, .method = method});
}

static inline void ph_add_exception(const ph_lookup *lookup, const char *exception)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_EXCEPTION, .exception = exception});
}

static inline void ph_add_unknown(const ph_lookup *lookup, const ph_class *missing)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_UNKNOWN, .type = missing->type});
}

/* Whether the class hides its contents. If so, that is now among the targets. */
static inline bool ph_stops_at(const ph_lookup *lookup, const ph_class *class_)
{
    if (ph_is_opaque(class_))
        ph_add_unknown(lookup, class_);
    return ph_is_opaque(class_);
}

/* The class of a type at the signatures level; NULL for an array or a primitive. */
static inline const ph_class *ph_class_for(const ph_lookup *lookup, const ph_type *type)
{
    return type->sort == PH_TYPE_CLASS ? ph_load(lookup->finder.program, type, PH_SIGNATURES) : NULL;
}

static inline ph_universe *ph_universe_for(const ph_lookup *lookup)
{
    return ph_program_universe(lookup->finder.program);
}

typedef void ph_searcher(const ph_lookup *lookup);

/* classes.c */
ph_searcher ph_search_class, ph_search_descriptor, ph_search_member_classes, ph_search_nest_members,
    ph_search_permitted_subclasses, ph_search_record_components;

/* members.c */
ph_searcher ph_search_field, ph_search_method, ph_search_constructor, ph_search_fields, ph_search_methods,
    ph_search_constructors, ph_search_updater, ph_search_default_constructor;

/* proxies.c and serialization.c */
ph_searcher ph_search_proxy, ph_search_wrapper, ph_search_serialization;

/* handles.c */
ph_searcher ph_search_class_handle, ph_search_field_handle, ph_search_method_handle,
    ph_search_constructor_handle;

#endif
