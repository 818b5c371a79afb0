/* The program precision: each call, field and parameter that a walk needs is a question about another method,
 * and so another walk of the same query. */
#ifndef PHIAL_ANALYSES_VALUES_PROGRAM_PROGRAM_H
#define PHIAL_ANALYSES_VALUES_PROGRAM_PROGRAM_H

#include "walk.h"

#include <phial/jdk.h>
#include <phial/resolution.h>

typedef PH_VECTOR(ph_question) ph_questions;

/* ---- subqueries.c ---- */

/* As ph_slice_for, and at the same charge. A slice of a cached IR is made only once. */
ph_slice ph_recall_slice(ph_query *q, const ph_ir *ir, const ph_question *questions, uint32_t count);

/* How far a question about another method may go. */
typedef struct ph_budget {
    uint32_t depth; /* 0 if it may not be asked at all */
    int64_t steps;
} ph_budget;

/* For what the value `v` of a walk needs. One that only decides branches gets less. */
ph_budget ph_budget_for(const ph_walk *w, ph_value v);

/* The same unknown value, if it is so because the steps of this budget ran out. */
const ph_possible *ph_past_budget(ph_query *q, const ph_possible *unknown, ph_budget budget);

/* Whether to look for where a parameter or a field gets its value. Of most objects, a test asks only whether
 * they are null. */
bool ph_is_worth_tracing(const ph_walk *w, ph_value v, const ph_type *type);

/* Questions about another method. */
typedef struct ph_subquery {
    const ph_ir *ir;
    ph_questions questions;
    ph_destination destination;
    ph_scenarios entries; /* with none, the method's callers give them */
} ph_subquery;

/* Answers them, and takes the steps from the budget. Returns false if that is not enough. */
bool ph_run_subquery(ph_query *q, ph_subquery *subquery, ph_budget *budget);

/* The same, and gives the union of the first value in all the answers, or NULL. If one of those has several
 * values because a budget merged the paths to it, names that budget in `merged_by`, unless it is set. */
const ph_possible *ph_ask_for_values(ph_query *q, ph_subquery *subquery, ph_budget *budget,
                                     const ph_type *type, const char **merged_by);

/* ---- openness.c: what code that cannot be seen may do ---- */

/* Whether deserialization can make objects of the class, and fill the fields that it declares. */
bool ph_may_be_deserialized(ph_query *q, const ph_class *class_);

/* Lists the classes that a value of the type can have. Returns false if there may be others. */
bool ph_list_subtypes(ph_query *q, const ph_type *type, ph_type_vector *list);

/* Whether the main class rules out stores that cannot be seen. If so, gives all that the program has. */
bool ph_find_all_writes(ph_query *q, const ph_field *field, ph_writes *writes);

/* Whether the main class rules out callers that cannot be seen. */
bool ph_is_closed_to_callers(ph_query *q, const ph_method *method);

/* ---- callees.c and collections.c ---- */

/* As ph_call, for one that no model covers. */
const ph_possible *ph_result_of_call(ph_walk *w, ph_value call, ph_call_info *info);

/* The code of String is not read, but it can be run. Gives `otherwise` for any other call. */
const ph_possible *ph_result_of_string_method(ph_walk *w, ph_value call, const ph_possible *otherwise);

/* The result of a call on a collection that never changes, or of one that makes such a collection; or NULL.
 * `arguments` are exported, and have one receiver. */
const ph_possible *ph_result_of_collection(ph_query *q, const ph_method_ref *callee, bool is_static,
                                           ph_sets arguments);

/* ---- evaluation.c ---- */

/* The results of a method, if its arguments are known and it is pure; or NULL. */
const ph_possible *ph_result_by_evaluation(ph_walk *w, const ph_method *method, ph_sets arguments);

/* ---- local_objects.c ---- */

/* For the slice: whether an object of the class may be local, and whether an instruction may change one that
 * is its first operand without letting it escape. */
bool ph_may_be_local_type(ph_query *q, const ph_type *type);
bool ph_changes_local_object(ph_query *q, const ph_ir *ir, ph_value v);

/* What a constructor makes, as a local object; or NULL if it cannot be one. */
const ph_possible *ph_new_local_object(ph_walk *w, ph_value call, ph_instance made);

/* Whether all that an instruction does to its first operand is known, if that is this object. */
bool ph_is_understood_on(ph_walk *w, ph_value v, const ph_instance *object);

/* Does an instruction to those local objects on which it is understood. Gives its result, which for a void
 * one is any set; or NULL if its first operand may be anything else. */
const ph_possible *ph_act_on_locals(ph_walk *w, ph_value v);

/* An operand as it is once it has escaped into a field or a collection. */
const ph_possible *ph_stored_arg(ph_walk *w, ph_value v, uint32_t index);

/* ---- local_collections.c. These are the cases of the above for collections. ---- */

bool ph_is_local_collection_type(const ph_type *type);
bool ph_changes_collection(const ph_method_ref *callee);
bool ph_makes_view(const ph_method_ref *callee);
const ph_possible *ph_new_local_collection(ph_walk *w, ph_value object, const ph_method_ref *constructor);
bool ph_is_collection_call(ph_walk *w, ph_value call, const ph_instance *object);

/* Replaces `cells` if the call changes them. */
const ph_possible *ph_call_on_collection(ph_walk *w, ph_value call, ph_known receiver,
                                         const ph_possible *const **cells);

/* ---- readers.c ---- */

/* Whether the method that a call runs neither changes nor keeps the array that is this operand. */
bool ph_callee_only_reads(ph_walk *w, ph_value call, uint32_t index);

/* Whether it does nothing to the builder that is this operand but read it and append to it. */
bool ph_callee_only_appends(ph_walk *w, ph_value call, uint32_t index);

/* Whether no code that loads an array from a field changes or keeps it. */
bool ph_is_only_read_from(ph_query *q, const ph_field *field);

/* Whether a store is the last use of an array that was made and filled just before. */
bool ph_stores_fresh_table(const ph_ir *ir, ph_value store);

/* ---- callers.c ---- */

/* Runs the walk from what all callers pass, if all are known. */
bool ph_run_from_callers(ph_walk *w);

/* The parameters that a walk needs, as values. */
ph_span ph_needed_parameters(const ph_walk *w);

/* The question of what a call passes for those parameters of its callee, and its answer as entries to the
 * callee. */
ph_question ph_question_of_arguments(ph_query *q, const ph_ir *ir, ph_value call, ph_span parameters);
void ph_add_entries(ph_query *q, const ph_ir *ir, const ph_question *question, ph_span parameters,
                    ph_scenarios *entries);

/* ---- fields.c ---- */

const ph_possible *ph_value_of_field(ph_walk *w, ph_value v);

/* A value that the heap gave, as a set. */
const ph_possible *ph_possible_of_shadow(ph_query *q, ph_known value, const ph_type *declared);

#endif
