/* What calls with unseen targets are assumed to do to the application: make its objects, call its methods and
 * use its fields. Without this, all that depends on a plug-in or a setter would look dead.
 *
 * Only calls in the application's own code count. The JDK has unresolved reflection on every path, for its
 * own classes, and would make all of every program reachable.
 */
#ifndef PHIAL_ANALYSES_CALLGRAPH_ASSUMPTIONS_H
#define PHIAL_ANALYSES_CALLGRAPH_ASSUMPTIONS_H

#include "engine.h"

/* How unseen code comes by an instance. */
typedef enum manner {
    WITHOUT_ARGUMENTS,
    BY_ANY_CONSTRUCTOR,
    WITHOUT_CONSTRUCTOR,
    AS_PROXY,
    NOT_AT_ALL, /* it only initialises the class */
} manner;

/* Which methods of a class that is not known have been looked up, besides those of certain names. */
typedef enum breadth { NAMED_METHODS, PUBLIC_METHODS, ALL_METHODS } breadth;

typedef PH_VECTOR(const ph_class *) class_list;

typedef struct class_group {
    class_list classes;
    ph_map below;      /* a list for each type, once any is asked for */
    class_list unsure; /* the inputs with a missing supertype */
    ph_map makers;     /* a site for each type and manner */
} class_group;

struct assumptions {
    bool has_classes;
    class_group all, inputs;
    ph_dictionary libraries; /* a group for each archive, and one for all folders */
    ph_map uses;             /* by method */

    site *invoker; /* what an unresolved call of a method runs; NULL until one is reachable */
    ph_methods looked_up;
    uint32_t invoked_count; /* of those */
    breadth breadth;
    ph_dictionary names;
    bool has_new_names;
    uint32_t offered_count; /* of the escaped objects */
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

/* ---- assumed_objects.c ---- */

void ph_cg_list_application(engine *e);
/* Few methods need these, and values keep their numbers when IR is rebuilt. */
const ph_uses *ph_cg_uses_in(engine *e, const ph_ir *ir);
void ph_cg_make_any_below(engine *e, const ph_call *where, const ph_type *bound, manner how);
/* Makes what the result of a call is cast to. Returns false if it has no cast, or is used without one. */
bool ph_cg_make_as_cast(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how);
void ph_cg_make_result(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how);

/* ---- assumed_methods.c ---- */

void ph_cg_invoke_any(engine *e, const ph_call *where);
void ph_cg_widen_lookups(assumptions *a, breadth wanted);
/* Either of the class and the name may be known all the same. */
void ph_cg_look_up_methods(engine *e, const ph_ir *ir, ph_value call, const ph_reflective_api *api);

#endif
