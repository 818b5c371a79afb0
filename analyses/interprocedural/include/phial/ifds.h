/* Dataflow across methods, as IFDS and IDE problems. A client gives flow functions, which say what one fact
 * leads to at one instruction. The solver sees to phis, exceptions, arguments, results, lambdas and class
 * initializers.
 *
 * A fact about a value meets only the instructions that use that value; or, going backward, the one that
 * defines it. A fact about the program's state, such as that a lock is held, meets every instruction in the
 * order of control. docs/across-methods.md has the rules, and docs/tutorial.md a pass.
 */
#ifndef PHIAL_IFDS_H
#define PHIAL_IFDS_H

#include <phial/tabulation.h>

PH_BEGIN_API

typedef struct ph_ifds ph_ifds;

typedef struct ph_ifds_fact {
    ph_value value;       /* 0 for a fact about the state */
    uintptr_t detail;     /* the client's own: equal facts have equal details */
    const void *function; /* for IDE, in a fact that is generated: its edge function */
} ph_ifds_fact;

/* It calls ph_generate for each fact that `fact` leads to at the instruction. A fact about a value lasts in
 * any case; one about the state lasts only if it is generated again. */
typedef void ph_flow_function(ph_ifds *solver, const ph_ir *ir, ph_value at, ph_ifds_fact fact);

/* The same on the way into a callee, or back. The solver knows where the fact goes, so the value that is
 * generated does not count. */
typedef void ph_edge_flow_function(ph_ifds *solver, const ph_call_edge *edge, ph_ifds_fact fact);

typedef struct ph_ifds_problem {
    /* Called for each value of each method. The facts that it generates hold whoever calls the method. */
    void (*seed)(ph_ifds *solver, const ph_ir *ir, ph_value v);

    ph_flow_function *normal; /* at a call, it says what goes around the callees */
    ph_flow_function *unseen; /* follows `normal` at a call that may run code outside the supergraph */

    /* The members from here on may be left out. */
    ph_edge_flow_function *on_call, *on_return; /* default: the fact goes on as it is */
    ph_method_filter *includes;                 /* default: all reachable methods, the JDK's too */
    bool is_backward;

    const ph_edge_functions *functions; /* makes it an IDE problem */
    const void *any_value;              /* for IDE: what a value is that a lambda has captured */

    uint64_t budget; /* as for phial/tabulation.h */
    void *user;
} ph_ifds_problem;

/* Call it from a program pass. It reports the findings of ph_report_flow, and the result lives in
 * ph_arena_of(cx). */
ph_ifds *ph_solve_ifds(ph_context *cx, const ph_ifds_problem *problem);

/* ---- For flow functions ---- */

void ph_generate(ph_ifds *solver, ph_ifds_fact fact);

/* From `normal` or `unseen`: a finding at the instruction, with the path of the fact. */
void ph_report_flow(ph_ifds *solver, const char *format, ...) PH_PRINTF(2, 3);

/* Whether code outside the supergraph may call the method, and so give it any arguments. */
bool ph_has_unseen_callers(ph_ifds *solver, const ph_method *method);

/* Whether the instruction may run code outside the supergraph. */
bool ph_has_unseen_targets(ph_ifds *solver, const ph_method *method, ph_value at);

ph_context *ph_context_of_ifds(const ph_ifds *solver);
void *ph_user_of_ifds(const ph_ifds *solver);

/* ---- Results ---- */

typedef PH_VECTOR(ph_ifds_fact) ph_ifds_facts;

/* False if the solver stopped at its budget. */
bool ph_is_complete(const ph_ifds *solver);

ph_procedures ph_solved_procedures(const ph_ifds *solver);

/* The facts about a value; and those about the state that meet an instruction. For IDE, the `function` of
 * each is its value over all calls. */
ph_ifds_facts ph_facts_about(ph_ifds *solver, const ph_method *method, ph_value v);
ph_ifds_facts ph_state_facts_at(ph_ifds *solver, const ph_method *method, ph_value at);

PH_END_API
#endif
