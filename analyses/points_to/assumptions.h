/* What calls with unseen targets are assumed to do to the application: make its objects, call its methods and
 * use its fields. Without this, all that depends on a plug-in or a setter would look dead.
 *
 * The JDK has unresolved reflection on every path, for its own classes, and would make all of every program
 * reachable. So only the application's calls count, and the JDK makes only the classes that are named.
 */
#ifndef PHIAL_ANALYSES_POINTS_TO_ASSUMPTIONS_H
#define PHIAL_ANALYSES_POINTS_TO_ASSUMPTIONS_H

#include "application.h"

/* How unseen code comes by an instance. */
typedef enum manner {
    WITHOUT_ARGUMENTS,
    BY_ANY_CONSTRUCTOR,
    WITHOUT_CONSTRUCTOR,
    AS_PROXY,
    AS_SUPERTYPE, /* of a class that is defined at run time */
    NOT_AT_ALL,   /* it only initialises the class */
} manner;

/* Which methods of a class that is not known have been looked up, besides those of certain names. */
typedef enum breadth { NAMED_METHODS, PUBLIC_METHODS, ALL_METHODS } breadth;

typedef struct evidence {
    class_list named, evident;
    uint32_t named_count, evident_count, escaped_count, shape_count; /* that have been followed */
    ph_map marks;                                                    /* by class */
    ph_map bearers;                                                  /* a list for each annotation */
    ph_dictionary words;                                             /* of strings, that have been read */
    bool has_resources;
} evidence;

/* Makes each evident class below a vague type, as the evidence grows. */
typedef struct evident_maker {
    site *site;
    const ph_type *bound;
    manner how;
    uint32_t done; /* of the evident classes */
} evident_maker;

/* The calls of the application's methods of one name and descriptor, which return an Object. */
typedef struct factory {
    PH_VECTOR(struct factory_call {
        const ph_call *where;
        ph_value result;
    })
    calls;
    uint32_t done[NOT_AT_ALL]; /* of the calls, by manner */
    unsigned manners;          /* a bit for each in which such a method makes its result */
} factory;

typedef struct extensions {
    ph_dictionary used_packages; /* of the JDK, that the application calls */
    class_list waiting;          /* named classes that the JDK has no use for so far */
    uint32_t named_count;        /* of the named classes, that have been looked at */
} extensions;

/* A reflective call that has turned out not to be resolved. */
typedef struct unresolved_call {
    const ph_call *where;
    ph_value value;
    const ph_reflective_api *api;
} unresolved_call;

/* Makes the classes below a type that are not evident, should the application get any class. */
typedef struct waiting_maker {
    const ph_call *where;
    const ph_type *bound;
    manner how;
    bool is_vague;
} waiting_maker;

struct assumptions {
    PH_VECTOR(unresolved_call) unresolved; /* for which nothing has been assumed yet */

    /* Until then, each Class that it has is that of an evident class. */
    bool has_any_class;
    PH_VECTOR(waiting_maker) waiting_makers;

    evidence evidence;
    PH_VECTOR(evident_maker) makers;
    ph_map maker_sites;                   /* of those, by bound and manner */
    ph_map factories;                     /* by name and descriptor */
    PH_VECTOR(factory *) known_factories; /* those with `manners` */
    extensions extensions;

    ph_map callbacks; /* a site for each type that missing or native code is given */
    site *invoker;    /* what an unresolved call of a method runs; NULL until one is reachable */
    ph_methods looked_up;
    uint32_t invoked_count; /* of those */
    breadth breadth;
    ph_dictionary names;
    bool has_new_names;
    uint32_t offered_count; /* of the escaped objects */
    uint32_t static_count;  /* of the evident classes, whose static methods have been offered */
};

static inline site *shared_site(engine *e, const ph_call *first)
{
    return ph_cg_new_site(e, (ph_call){first->caller, first->bci, first->line, PH_CALLS_ASSUMED});
}

static inline site *own_site(engine *e, const ph_call *where)
{
    return ph_cg_site_beside(e, where, PH_CALLS_ASSUMED);
}

static inline void delegate(engine *e, const ph_call *where, site *shared)
{
    ph_cg_delegate(e, own_site(e, where), 0, shared, 0);
}

static inline ph_constant constant_with_role(const ph_ir *ir, ph_value call, const ph_reflective_api *api,
                                             char role)
{
    const char *at = strchr(api->operands, role);
    return ir && at ? ph_constant_of(ir, ph_arg(ir, call, (uint32_t)(at - api->operands)))
                    : (ph_constant){PH_NONE};
}

/* ---- evidence.c ---- */

/* Adds the classes that resources name to the named ones. */
void ph_cg_read_resources(engine *e);
bool ph_cg_is_named_in_code(const engine *e, const ph_class *class_);
bool ph_cg_is_named_in_string(const engine *e, const ph_class *class_);
/* The list only grows. It may be asked for only between two turns, since that evicts bodies. */
class_list ph_cg_evident_classes(engine *e);

/* ---- assumed_extensions.c ---- */

void ph_cg_note_jdk_call(engine *e, const ph_class *owner);
/* Returns false if there is nothing to do. */
bool ph_cg_make_extensions(engine *e);

/* ---- assumed_objects.c ---- */

void ph_cg_make_one(engine *e, site *maker, const ph_class *class_, manner how);
void ph_cg_make_any_below(engine *e, const ph_call *where, const ph_type *bound, manner how);
/* Makes only the evident classes below the bound, also those that become so later. */
void ph_cg_make_evident(engine *e, const ph_call *where, const ph_type *bound, manner how);
/* Makes what the result of a missing or native method is cast to. Returns false if it has no cast, or is used
 * without one. */
bool ph_cg_make_as_cast(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how);
/* The same for a reflective call, whose result may also be cast by the callers to which it is returned. */
bool ph_cg_make_casts_of(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how);
/* Makes those, and if that returns false, anything. `ir` may be NULL. */
void ph_cg_make_result(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how);
/* Notes a call that may return what its callee makes by reflection. */
void ph_cg_note_factory_call(engine *e, const ph_call *where, ph_value result, const ph_method *callee);
/* Catches up with the evidence. Returns false if there is nothing to do. */
bool ph_cg_make_more(engine *e);

/* ---- assumed_methods.c ---- */

void ph_cg_invoke_any(engine *e, const ph_call *where);
/* Catches up with what has escaped. Returns false if there is nothing to do. */
bool ph_cg_invoke_more(engine *e);
/* Calls the methods of a type, as missing or native code may that is given an instance. */
void ph_cg_call_back(engine *e, const ph_call *where, const ph_type *type, bool is_native);
void ph_cg_widen_lookups(assumptions *a, breadth wanted);
/* Either of the class and the name may be known all the same. */
void ph_cg_look_up_methods(engine *e, const ph_ir *ir, ph_value call, const ph_reflective_api *api);

#endif
