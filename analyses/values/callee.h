/* The sorts of call that the analysis understands without reading the callee. */
#ifndef PHIAL_ANALYSES_VALUES_CALLEE_H
#define PHIAL_ANALYSES_VALUES_CALLEE_H

#include <phial/objects.h>
#include <phial/value_query.h>

static inline void ph_charge(ph_query *q, uint64_t steps)
{
    q->steps_left -= (int64_t)steps;
}

static inline bool ph_is_exhausted(const ph_query *q)
{
    return q->steps_left < 0;
}

typedef enum ph_call_sort {
    PH_OPAQUE_CALL,
    PH_MODELLED_CALL,
    PH_LOOKUP_CALL, /* a reflective call that gives one class or member */
    PH_CONCAT_CALL,
    PH_LAMBDA_CALL, /* makes one */
    PH_GET_CLASS_CALL,
    PH_ARRAY_CLONE_CALL,
} ph_call_sort;

typedef struct ph_call_info {
    ph_call_sort sort;
    const ph_model *model;
    const ph_reflective_api *api;
    ph_concat recipe;

    /* For program/callees.c: the resolved method, if its code is worth reading. */
    bool is_target_known;
    const ph_method *target;
} ph_call_info;

ph_call_info *ph_classify_call(ph_query *q, const ph_ir *ir, ph_value call);

/* The string that a call such as `hashCode()` or `startsWith("a")` tests, if its other operand is a constant;
 * or 0. */
ph_value ph_tested_string(ph_query *q, const ph_ir *ir, ph_value v);

/* The operand that an instruction gives back as its result, as a cast or a builder's `append` does; or 0. */
ph_value ph_passed_through(const ph_ir *ir, ph_value v);

#endif
