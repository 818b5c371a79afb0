/* Wrappers: methods that pass their own arguments on to a reflective call, through any number of others. */
#ifndef PHIAL_ANALYSES_REFLECTION_ROUTES_H
#define PHIAL_ANALYSES_REFLECTION_ROUTES_H

#include "judgement.h"
#include "values/program/program.h"

/* The way from a call in a method down to a reflective call. */
typedef struct ph_route {
    const ph_method *method;
    uint32_t bci;
    const struct ph_route *next; /* in the callee; NULL if this is the reflective call */
    const ph_reflective_api *api;
    ph_span parameters; /* of the method: those that the route needs */
    ph_awaited awaited;
} ph_route;

typedef PH_VECTOR(const ph_route *) ph_routes;

typedef struct ph_wrapper {
    ph_routes routes;
    bool has_more; /* than are kept: too many, or some that go round in a circle */
} ph_wrapper;

/* The world, with the wrappers in it. */
typedef struct ph_survey {
    ph_world world;
    ph_map wrappers; /* by method */
    ph_map callers;  /* the methods that call one, and the types of their classes */
} ph_survey;

const ph_survey *ph_need_survey(ph_context *cx);

/* The wrapper that an instruction calls, or NULL. */
const ph_wrapper *ph_wrapper_called(ph_inquiry *q, const ph_survey *survey, const ph_method_ref *callee);

typedef enum ph_start {
    PH_FROM_ANY_ARGUMENTS,
    PH_IF_IT_TAKES_ARGUMENTS, /* the same, but there are no operands unless they are computed from a parameter
                               */
    PH_FROM_CALLERS,
} ph_start;

/* A method may have many routes. */
static inline int64_t ph_steps_for_route(const ph_inquiry *q)
{
    return q->most_steps / 10;
}

/* The operands at the end of a route whose first method has this IR; sets the route's `parameters`. Returns
 * false if the budget runs out. */
bool ph_follow_route(ph_inquiry *q, const ph_ir *ir, ph_route *route, ph_start start, ph_scenarios *operands);

/* Adds a record for each chain by which the current method calls a wrapper, and keeps the order by bci. */
void ph_add_wrapped_calls(ph_context *cx, ph_reflective_calls *calls);

#endif
