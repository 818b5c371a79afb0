/* Resolving reflective calls. docs/reflection.md has the rules of each level. */
#ifndef PHIAL_REFLECTION_H
#define PHIAL_REFLECTION_H

#include <phial/reflective_calls.h>
#include <phial/values.h>

PH_BEGIN_API

typedef struct ph_reflection_levels {
    const ph_reflection_level *items;
    uint32_t count;
} ph_reflection_levels;

/* From the lowest to the highest. */
ph_reflection_levels ph_all_reflection_levels(void);

/* The highest level. */
extern const ph_pass ph_reflection_pass;

static inline const ph_reflective_calls *ph_need_reflection(ph_context *cx)
{
    return (const ph_reflective_calls *)ph_need(cx, &ph_reflection_pass);
}

/* Whether the level `program` may also have records for the method's calls to wrappers. */
bool ph_calls_reflective_wrapper(ph_context *cx, const ph_method *method);

/* For a run's `selects`: whether the method is in an input, or in a library's class that the inputs lead to
 * or that a resource names. */
bool ph_may_be_used_by_inputs(ph_context *cx, const ph_method *method);

/* Writes the calls that each level gains on the one below, and then the counts and the time of all levels. */
extern const ph_pass ph_reflection_comparison_pass;

PH_END_API
#endif
