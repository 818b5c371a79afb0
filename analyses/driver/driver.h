/* What the run's passes for the heap, values and reflection share. */
#ifndef PHIAL_ANALYSES_DRIVER_DRIVER_H
#define PHIAL_ANALYSES_DRIVER_DRIVER_H

#include <phial/reflection_survey.h>
#include <phial/values.h>

/* The survey at its fixed point, with a heap that heeds it. */
const ph_survey *ph_need_survey(ph_context *cx);

/* A query with the run's settings; and the same with all that its precision needs. */
ph_query ph_query_for(ph_context *cx, ph_precision precision);
ph_query ph_begin_query(ph_context *cx, ph_precision precision);

/* Where the path engine adds up its work, and where it draws the current method. Either may be NULL. */
ph_path_counts *ph_path_counts_of(ph_context *cx);
ph_drawing *ph_path_drawing_of(ph_context *cx);

/* What the highest level of reflection wants. */
bool ph_class_may_reach_reflection(ph_context *cx, ph_class_file *file);
bool ph_method_may_reach_reflection(ph_context *cx, ph_class_file *file, const ph_method *method);

#endif
