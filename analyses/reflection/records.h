/* The parts of a call's record. */
#ifndef PHIAL_ANALYSES_REFLECTION_RECORDS_H
#define PHIAL_ANALYSES_REFLECTION_RECORDS_H

#include <phial/reflection.h>

/* A call of the current method: on one line without its targets, or as the members of an object. */
void ph_put_call(ph_text *text, ph_context *cx, const ph_reflective_call *call);
void ph_json_call(ph_json *json, ph_context *cx, const ph_reflective_call *call);

void ph_put_operands(ph_text *text, const ph_reflective_api *api, const ph_tuple *tuple);
void ph_json_operands(ph_json *json, const ph_reflective_api *api, const ph_tuple *tuple, ph_arena *arena);

/* Whole lines, or members. Nothing unless the call was judged under values.explain. */
void ph_put_explanation(ph_text *text, const ph_reflective_call *call, ph_arena *arena);
void ph_json_explanation(ph_json *json, const ph_reflective_call *call, ph_arena *arena);

#endif
