/* The value analysis, given its settings and what is known of the whole program. Most clients want
 * phial/values.h, which takes both from the run. */
#ifndef PHIAL_VALUE_QUERY_H
#define PHIAL_VALUE_QUERY_H

#include <phial/class_index.h>
#include <phial/models.h>
#include <phial/path_engine.h>
#include <phial/shadow_heap.h>

PH_BEGIN_API

/* What the program precision takes as given. */
typedef struct ph_whole_program {
    const ph_class_index *index;
    ph_map reflected; /* the set of members that reflection reaches */
    ph_heap *heap;    /* which heeds those */

    /* These are set only if a main class closes the world. */
    const ph_subtypes *subtypes;
    bool has_unknown_calls, has_unknown_constructions; /* by reflection */
} ph_whole_program;

/* One query, with the budget that all the methods which it visits share. No result outlives it, so no answer
 * depends on what a thread has done before. Set all that comes before `steps_left`, and leave the rest zero.
 */
typedef struct ph_query {
    ph_finder finder;
    ph_arena *arena;
    const ph_common_types *common;
    ph_precision precision;
    const ph_path_policy *policy;
    uint32_t most_values, most_paths, most_iterations, most_depth;
    bool explains;
    int64_t most_steps;
    ph_path_counts *counts; /* where to add up the work; may be NULL */
    ph_drawing *drawing;    /* where to add a figure for each run on the method itself; may be NULL */
    bool *has_run_out;      /* set if a question about another method runs out of steps; may be NULL */

    /* For the program precision. If an answer rests on the heap, the whole program is among the view's
     * `trusted`. */
    const ph_whole_program *whole;
    ph_member_view members;

    int64_t steps_left;
    uint32_t walks; /* that are under way */
    ph_point focus; /* what is being computed, and so where a loss is */
    ph_map calls;   /* their sorts, by callee and opcode */
    ph_map results, fields, askers;
    ph_dictionary first_steps;
    struct ph_query *cheaper;
} ph_query;

/* The query to try when this one runs out of steps: it has fewer paths, or looks less deep. It is made once.
 * Returns NULL if there is none at this precision. */
ph_query *ph_cheaper_query(ph_query *q);

/* As ph_ask and ph_need_values. They work on copies of a query that has not been used. */
const char *ph_answer_questions(const ph_query *settings, const ph_ir *ir, ph_question *questions,
                                uint32_t count);
const ph_values *ph_find_values(const ph_query *settings, const ph_ir *ir);

/* As ph_solve_paths. */
ph_findings ph_solve_path_problem(const ph_query *settings, ph_context *cx, const ph_path_problem *problem);

/* What ph_fold_pass makes of the current method, given its values. */
const ph_ir *ph_fold_values(ph_context *cx, const ph_values *values);

/* ---- The operands of reflective calls, through chains of calls ---- */

typedef PH_VECTOR(ph_scenario) ph_scenarios;

/* The question whose answer decides a reflective call: it asks for the operands that matter. */
ph_question ph_question_about(const ph_ir *ir, ph_value call, const ph_reflective_api *api, ph_arena *arena);

typedef struct ph_awaited {
    ph_value parameter; /* 0 if there is none */
    uint32_t operand;   /* the index in a tuple of what is computed from it */
} ph_awaited;

/* The way from a call in a method down to a reflective call. */
typedef struct ph_call_chain {
    const ph_method *method;
    uint32_t bci;
    const struct ph_call_chain *next; /* in the callee; NULL if this is the reflective call */
    const ph_reflective_api *api;
    ph_span parameters; /* of the method: those that the chain needs */
    ph_awaited awaited;
} ph_call_chain;

typedef enum ph_start {
    PH_FROM_ANY_ARGUMENTS,
    PH_IF_IT_TAKES_ARGUMENTS, /* the same, but there are no operands unless they are computed from a parameter
                               */
    PH_FROM_CALLERS,
} ph_start;

/* For ph_follow_chain: calls that lead to reflection, but that no chain begins with. */
typedef struct ph_omissions {
    const ph_map *calls; /* a set of methods and bytecode indices, and of those methods and PH_ANY_BCI */
    bool are_reached;    /* set if a method of the chain may make one, given what the chain passes to it */
} ph_omissions;

#define PH_ANY_BCI UINT32_MAX

/* The operands at the end of a chain whose first method has this IR; sets the chain's `parameters`. Returns
 * false if the query's `steps_left` run out. `omissions` may be NULL. */
bool ph_follow_chain(ph_query *q, const ph_ir *ir, ph_call_chain *chain, ph_start start,
                     ph_scenarios *operands, ph_omissions *omissions);

PH_END_API
#endif
