/* The program precision: each call, field and parameter that a walk needs is a question about another method,
 * and so another walk of the same inquiry. */
#ifndef PHIAL_ANALYSES_VALUES_PROGRAM_PROGRAM_H
#define PHIAL_ANALYSES_VALUES_PROGRAM_PROGRAM_H

#include "heap/code_index.h"
#include "values/walk.h"
#include "world.h"
#include <phial/heap.h>
#include <phial/resolution.h>

typedef PH_VECTOR(ph_question) ph_questions;
typedef PH_VECTOR(ph_scenario) ph_scenarios;

/* ---- library.c ---- */

/* As ph_slice_for, and at the same charge. A slice of one of the library's bodies is made only once. */
ph_slice ph_recall_slice(ph_inquiry *q, const ph_ir *ir, const ph_question *questions, uint32_t count);

/* ---- excursions.c ---- */

/* How far a question about another method may go. */
typedef struct ph_allowance {
    uint32_t depth; /* 0 if it may not be asked at all */
    int64_t steps;
} ph_allowance;

/* For what the value `v` of a walk needs. One that only decides branches gets less. */
ph_allowance ph_allowance_for(const ph_walk *w, ph_value v);

/* Whether to look for where a parameter or a field gets its value. Of most objects, a test asks only whether
 * they are null. */
bool ph_is_worth_tracing(const ph_walk *w, ph_value v, const ph_type *type);

/* Questions about another method. */
typedef struct ph_excursion {
    const ph_ir *ir;
    ph_questions questions;
    ph_destination destination;
    ph_scenarios entries; /* with none, the method's callers give them */
} ph_excursion;

/* Answers them, and takes the steps from the allowance. Returns false if that is not enough. */
bool ph_make_excursion(ph_inquiry *q, ph_excursion *excursion, ph_allowance *allowance);

/* The union of the first value in all the answers. */
const ph_possible *ph_first_values(ph_inquiry *q, const ph_excursion *excursion, const ph_type *type);

/* The budget that merged the paths to an answer that has several values, or NULL. */
const char *ph_merged_by(const ph_excursion *excursion);

/* NULL if the method has no code, or its code is malformed. */
const ph_ir *ph_body_of(ph_inquiry *q, const ph_method *method);

/* ---- openness.c: what code that cannot be seen may do ---- */

/* Whether nothing can override the method. */
static inline bool ph_is_bound(const ph_method *method)
{
    return method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE | PH_ACC_FINAL) ||
           method->owner->flags & PH_ACC_FINAL || method->name[0] == '<';
}

/* The code that can name the private members of a class. */
const code_scope *ph_code_of_nest(ph_inquiry *q, const ph_class *class_);

/* Why reflection or native code may reach the member. If this is NULL, the inquiry now trusts it. */
const char *ph_why_field_is_exposed(ph_inquiry *q, const ph_field *field);
const char *ph_why_method_is_exposed(ph_inquiry *q, const ph_method *method);

/* Whether deserialization can make objects of the class, and fill the fields that it declares. */
bool ph_may_be_deserialized(ph_inquiry *q, const ph_class *class_);

/* Lists the classes that a value of the type can have. Returns false if there may be others. */
bool ph_list_subtypes(ph_inquiry *q, const ph_type *type, ph_type_vector *list);

/* Whether the main class rules out callers that cannot be seen. */
bool ph_is_closed_to_callers(ph_inquiry *q, const ph_method *method);

/* ---- callees.c and collections.c ---- */

/* As ph_call, for one that no model covers. */
const ph_possible *ph_result_of_call(ph_walk *w, ph_value call, ph_call_info *info);

/* The result of a call on a collection that never changes, or of one that makes such a collection; or NULL.
 * `arguments` are exported, and have one receiver. */
const ph_possible *ph_result_of_collection(ph_inquiry *q, const ph_method_ref *callee, bool is_static,
                                           ph_sets arguments);

/* ---- readers.c ---- */

/* Whether the method that a call runs neither changes nor keeps the array that is this operand. */
bool ph_callee_only_reads(ph_walk *w, ph_value call, uint32_t index);

/* The same for all code that loads an array from a field. */
bool ph_is_only_read_from(ph_inquiry *q, const ph_field *field);

/* Whether a store is the last use of an array that was made and filled just before. */
bool ph_stores_fresh_table(const ph_ir *ir, ph_value store);

/* ---- callers.c ---- */

/* Runs the walk from what all callers pass, if all are known. */
bool ph_run_from_callers(ph_walk *w);

/* The parameters that a walk needs, as values. */
ph_span ph_needed_parameters(const ph_walk *w);

/* The question of what a call passes for those parameters of its callee, and its answer as entries to the
 * callee. */
ph_question ph_question_of_arguments(ph_inquiry *q, const ph_ir *ir, ph_value call, ph_span parameters);
void ph_add_entries(ph_inquiry *q, const ph_ir *ir, const ph_question *question, ph_span parameters,
                    ph_scenarios *entries);

/* ---- fields.c and assignment.c ---- */

const ph_possible *ph_value_of_field(ph_walk *w, ph_value v);

/* A value that the heap gave, as a set. */
const ph_possible *ph_possible_of_shadow(ph_inquiry *q, ph_known value, const ph_type *declared);

/* Whether code may read the field before its initializer or constructor has assigned it. */
bool ph_may_be_unassigned(ph_inquiry *q, const ph_field *field);

/* Whether a thread that gets an object by a data race still sees what the constructor stored in the field. */
bool ph_is_safe_from_races(ph_inquiry *q, const ph_field *field);

/* Whether a constructor may throw before it assigns the field, and so leave it to a subclass's finalizer. */
bool ph_may_be_finalized_unassigned(ph_inquiry *q, const ph_field *field);

/* Whether an instruction names this field. */
bool ph_accesses(ph_inquiry *q, const ph_ir *ir, ph_value v, const ph_field *field);

#endif
