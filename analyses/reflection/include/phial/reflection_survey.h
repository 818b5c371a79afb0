/* A first look at all reflection in the program, for two things that resolving any one call needs: which
 * members reflection reaches, and which methods are wrappers, that pass their own arguments on to a
 * reflective call. */
#ifndef PHIAL_REFLECTION_SURVEY_H
#define PHIAL_REFLECTION_SURVEY_H

#include <phial/reflective_calls.h>

PH_BEGIN_API

typedef struct ph_wrapper {
    PH_VECTOR(const ph_call_chain *) chains;
} ph_wrapper;

typedef struct ph_survey {
    ph_whole_program whole; /* the caller sets its heap, and may change that between rounds */
    ph_members reflected;   /* those of `whole`, in the order of finding */
    ph_map wrappers;        /* by method */
    ph_map omitted; /* as in ph_omissions: the calls of wrappers that have too many chains, or go round in a
                       circle */
    ph_map callers; /* the methods that call one, and the types of their classes */
    struct ph_rounds *rounds;
} ph_survey;

/* For a program pass, whose arena owns the result. */
ph_survey *ph_begin_survey(ph_context *cx, const ph_query *settings);

/* Reads the classes that are due, in parallel. Returns whether that makes more of them due. */
bool ph_survey_round(ph_survey *survey);

/* Makes each class due whose answers rested on the heap. */
void ph_distrust_heap(ph_survey *survey);

void ph_end_survey(ph_survey *survey);

/* Adds a record for each chain by which the current method calls a wrapper, and keeps the order by bci. */
void ph_add_wrapped_calls(ph_context *cx, const ph_survey *survey, ph_query *q, ph_reflective_calls *calls);

PH_END_API
#endif
