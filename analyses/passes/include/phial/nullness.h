/* Which references may be null. */
#ifndef PHIAL_NULLNESS_H
#define PHIAL_NULLNESS_H

#include <phial/pass.h>

PH_BEGIN_API

/* The pis that it gains from. */
enum { PH_PI_NULLNESS = PH_PI_NULL | PH_PI_INSTANCEOF | PH_PI_DEREF };

/* A reference's fact is the set of what it may be. */
enum { PH_MAY_BE_NULL = 1, PH_MAY_BE_OBJECT = 2 };

const ph_solver *ph_need_nullness(ph_context *cx);
extern const ph_pass ph_nullness_pass;

static inline bool ph_is_always_null(const ph_solver *nullness, ph_value v)
{
    return ph_fact_of(nullness, v) == PH_MAY_BE_NULL;
}

static inline bool ph_is_never_null(const ph_solver *nullness, ph_value v)
{
    return ph_fact_of(nullness, v) == PH_MAY_BE_OBJECT;
}

/* Whether it calls Objects.requireNonNull, which gives its first operand unless that is null. */
bool ph_is_null_check(const ph_ir *ir, ph_value v);

/* The PH_THROWS flags that cannot apply to a reached instruction. */
uint32_t ph_disproved_by_nullness(const ph_solver *nullness, ph_value v);

PH_END_API
#endif
