/* The supergraph: the IR of the reachable methods, joined by the edges of the run's call graph in both
 * directions. Each part is made when it is first asked for.
 *
 * It lives in ph_arena_of(cx), and belongs to one thread.
 */
#ifndef PHIAL_SUPERGRAPH_H
#define PHIAL_SUPERGRAPH_H

#include <phial/call_edges.h>

PH_BEGIN_API

typedef struct ph_supergraph ph_supergraph;

/* Chooses the methods that belong to a supergraph. The others count as unseen code. */
typedef bool ph_method_filter(const ph_method *method);

/* A filter for all but the JDK, unless that is an input. */
bool ph_is_outside_jdk(const ph_method *method);

/* A filter for the inputs, without the libraries that they bundle. */
bool ph_is_own_method(const ph_method *method);

/* Call it from a program pass. Without a filter, it has every reachable method. */
ph_supergraph *ph_new_supergraph(ph_context *cx, ph_method_filter *includes);

/* A method with its IR, which has no pis. */
typedef struct ph_procedure {
    const ph_method *method;
    const ph_ir *ir;
    const ph_uses *uses;
    uint32_t number; /* from 0, in the order in which they were asked for */
} ph_procedure;

typedef PH_VECTOR(const ph_procedure *) ph_procedures;

/* NULL if the method is not reachable, is filtered out, or has no IR. */
const ph_procedure *ph_procedure_of(ph_supergraph *graph, const ph_method *method);

/* Those of all methods that pass a second filter, which may be NULL. The run's threads build their IR. */
ph_procedures ph_all_procedures(ph_supergraph *graph, ph_method_filter *selects);

/* What one instruction runs: its callees, through lambdas and resolved reflection too, and class
 * initializers. */
typedef struct ph_targets_of_site {
    ph_call_edges edges; /* to methods that the filter includes, and that have code */
    const char *unseen;  /* why it may run other code too, or NULL */
    bool is_reachable;   /* false of a call that never runs, and of an instruction that calls nothing */
} ph_targets_of_site;

const ph_targets_of_site *ph_targets_at(ph_supergraph *graph, const ph_procedure *procedure, ph_value at);

/* The same for what the lambda runs that an invokedynamic makes. The operands of these edges are the
 * captures, and then the arguments of whoever calls the lambda. */
const ph_targets_of_site *ph_targets_of_lambda(ph_supergraph *graph, const ph_procedure *procedure,
                                               ph_value made);

typedef struct ph_caller {
    const ph_procedure *procedure;
    ph_value at;
    const ph_call_edge *edge;
} ph_caller;

typedef PH_VECTOR(ph_caller) ph_caller_list;

typedef struct ph_callers_of_procedure {
    ph_caller_list calls;
    ph_caller_list lambdas; /* the instructions that make a lambda which runs it */
    bool is_entry_point;    /* or unresolved reflection may call it */
    bool is_called_back;    /* by the JVM, or by a method that is filtered out */
} ph_callers_of_procedure;

const ph_callers_of_procedure *ph_callers_of(ph_supergraph *graph, const ph_procedure *procedure);

/* Whether a parameter gets its value from the instruction `at` itself, and not from what a lambda has
 * captured. */
static inline bool ph_is_passed_at(const ph_argument_source *source, const ph_ir *ir, ph_value at)
{
    return source->method == ir->method && source->bci == ph_bci(ir, at);
}

PH_END_API
#endif
