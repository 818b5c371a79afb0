/* The parts of a call's record. */
#ifndef PHIAL_ANALYSES_REFLECTION_RECORDS_H
#define PHIAL_ANALYSES_REFLECTION_RECORDS_H

#include <phial/reflective_calls.h>

void ph_put_operands(ph_text *text, const ph_reflective_api *api, const ph_tuple *tuple);
void ph_json_operands(ph_json *json, const ph_reflective_api *api, const ph_tuple *tuple, ph_arena *arena);

/* Whole lines, or members. Nothing unless the call was resolved under values.explain. */
void ph_put_explanation(ph_text *text, const ph_reflective_call *call, ph_arena *arena);
void ph_json_explanation(ph_json *json, const ph_reflective_call *call, ph_arena *arena);

#endif
