/* Reflection as a client of the value analysis. */
#ifndef PHIAL_ANALYSES_REFLECTION_JUDGEMENT_H
#define PHIAL_ANALYSES_REFLECTION_JUDGEMENT_H

#include "values/inquiry.h"
#include <phial/reflection.h>

/* The question whose answer decides a reflective call: it asks for the operands that matter. */
ph_question ph_question_about(const ph_ir *ir, ph_value call, const ph_reflective_api *api, ph_arena *arena);

/* Gives a call its status, and its operands and targets or its reason, from all the ways to reach it. */
void ph_judge_call(const ph_inquiry *q, const ph_method *method, ph_reflective_call *call,
                   const ph_scenario *scenarios, uint32_t count);

typedef struct ph_awaited {
    ph_value parameter; /* 0 if there is none */
    uint32_t operand;   /* the index in a tuple of what is computed from it */
} ph_awaited;

/* If a caller's arguments could make known all that some scenario lacks, says where. So much code asks for
 * the class of an argument that this alone counts only under `if_only_classes`. */
ph_awaited ph_find_awaited(const ph_reflective_api *api, const ph_scenario *scenarios, uint32_t count,
                           bool if_only_classes);

/* The calls of the current method, judged at a precision. Both answers are proofs, so a call keeps the better
 * of its own and the one that it has in `lower`. */
ph_reflective_calls *ph_fold_calls(ph_context *cx, ph_precision precision, const ph_reflective_calls *lower);

#endif
