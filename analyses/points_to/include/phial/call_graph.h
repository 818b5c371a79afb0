/* Call graphs, built on the fly from the entry points, so that only what they reach is loaded.
 * docs/call-graphs.md has the rules.
 *
 * The entry point is the run's `main_class`, or else that of an input's manifest, or else the whole public
 * API of the inputs; annotations add more. The run's `notes` are told which they were. A call that may have
 * targets which the graph cannot see says why. A graph never changes, so any thread may ask it.
 */
#ifndef PHIAL_CALL_GRAPH_H
#define PHIAL_CALL_GRAPH_H

#include <phial/call_edges.h>

#include <phial/points_to.h>

PH_BEGIN_API

typedef enum ph_algorithm {
    PH_CHA,       /* a receiver is of any class below its declared type */
    PH_RTA,       /* of any such class that reachable code instantiates */
    PH_POINTS_TO, /* one of the objects that flow there; and branches that no value can take are dead */
} ph_algorithm;

/* "cha", "rta" and "points-to", and then NULL. */
extern const char *const ph_algorithm_names[];

/* What the option callgraph.context takes: "auto", "none", "1-call" and so on, and then NULL. Its `object`
 * may be a ph_context_policy instead. */
extern const char *const ph_context_names[];

/* The method at which the launcher of JDK 25 starts a class; or NULL, and why. It may be inherited, and need
 * be neither static nor public. `error` may be NULL. */
const ph_method *ph_main_method_of(ph_program *program, const ph_class *class_, ph_error *error);

/* The same for a class that is named as users write it. */
const ph_method *ph_main_method(ph_program *program, const char *name, ph_error *error);

/* Builds a graph in ph_arena_of(cx), from a program pass. The options of ph_callgraph_pass apply, but for its
 * algorithm. Meanwhile the heap's callbacks may run on threads of the graph's own. */
const ph_call_graph *ph_build_call_graph(ph_context *cx, ph_algorithm algorithm);

/* The run's own graph, by the algorithm that the option callgraph.algorithm names. */
const ph_call_graph *ph_need_call_graph(ph_context *cx);
extern const ph_pass ph_callgraph_pass;

/* The methods that a glob of phial/selection.h matches, reachable or not: in the inputs, or in any class that
 * it names in full. The arena owns the result. */
ph_methods ph_methods_matching(ph_program *program, const char *glob, ph_arena *arena);

/* Whether it is reachable in the run's own graph, as the `selects` of ph_run_options. */
bool ph_is_reachable_in_run(ph_context *cx, const ph_method *method);

PH_END_API
#endif
