/* Reflection as a client of the value analysis. */
#ifndef PHIAL_ANALYSES_REFLECTION_RESOLVING_H
#define PHIAL_ANALYSES_REFLECTION_RESOLVING_H

#include <phial/reflection_survey.h>

/* Gives a call its status, and its operands and targets or its reason, from all the ways to reach it. */
void ph_resolve_call(const ph_query *q, const ph_method *method, ph_reflective_call *call,
                     const ph_scenario *scenarios, uint32_t count);

/* Replaces an answer that ran out of steps by that of a cheaper query, unless that one says less. */
void ph_keep_better(ph_reflective_call *best, const ph_reflective_call *cheaper);

/* If a caller's arguments could make known all that some scenario lacks, says where. So much code asks for
 * the class of an argument that this alone counts only under `if_only_classes`. */
ph_awaited ph_find_awaited(const ph_reflective_api *api, const ph_scenario *scenarios, uint32_t count,
                           bool if_only_classes);

/* ---- wrappers.c ---- */

/* The wrapper that an instruction calls, or NULL. */
const ph_wrapper *ph_wrapper_called(ph_query *q, const ph_survey *survey, const ph_method_ref *callee);

/* A method may have many chains. */
static inline int64_t ph_steps_for_chain(const ph_query *q)
{
    return q->most_steps / 10;
}

#endif
