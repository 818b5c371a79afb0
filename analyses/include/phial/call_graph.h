/* Call graphs, built on the fly from the entry points, so that only what they reach is loaded.
 * docs/call-graphs.md has the rules.
 *
 * The entry point is the run's `main_class`, or else that of an input's manifest, or else the whole public
 * API of the inputs; annotations add more. The run's `notes` are told which they were. A call that may have
 * targets which the graph cannot see says why. A graph never changes, so any thread may ask it.
 */
#ifndef PHIAL_CALL_GRAPH_H
#define PHIAL_CALL_GRAPH_H

#include <phial/known.h>
#include <phial/pass.h>

PH_BEGIN_API

typedef enum ph_algorithm {
    PH_CHA,       /* a receiver is of any class below its declared type */
    PH_RTA,       /* of any such class that reachable code instantiates */
    PH_POINTS_TO, /* one of the objects that flow there; and branches that no value can take are dead */
} ph_algorithm;

/* "cha", "rta" and "points-to", and then NULL. */
extern const char *const ph_algorithm_names[];

typedef struct ph_call_graph ph_call_graph;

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

typedef enum ph_call_kind {
    PH_CALLS_STATIC,
    PH_CALLS_SPECIAL,
    PH_CALLS_VIRTUAL,
    PH_CALLS_INTERFACE,
    PH_CALLS_DYNAMIC,     /* a bootstrap method, or what its call site runs */
    PH_CALLS_HANDLE,      /* the target of a method handle constant */
    PH_CALLS_INITIALIZER, /* of a class */
    PH_CALLS_REFLECTION,
    PH_CALLS_RUNTIME, /* by the JVM: a thread's run, a finalizer, a callback of serialization */
    PH_CALLS_ASSUMED, /* what a call with unseen targets may run in the application */
} ph_call_kind;

/* "static" and so on. */
const char *ph_call_kind_name(ph_call_kind kind);

#define PH_NO_BCI UINT32_MAX

/* One instruction can make several, such as a call and a class initialisation. */
typedef struct ph_call {
    const ph_method *caller; /* NULL for an entry point */
    uint32_t bci;            /* PH_NO_BCI for a call by native code */
    uint32_t line;
    ph_call_kind kind;
    const char *reason; /* of an entry point: why it is one. Of another call, ask ph_unseen_targets */
} ph_call;

typedef PH_VECTOR(const ph_method *) ph_methods;
typedef PH_VECTOR(const ph_call *) ph_calls;

/* By class name, and then in the order of the class file; so are all lists of methods here. */
ph_methods ph_reachable_methods(const ph_call_graph *graph);
bool ph_is_reachable(const ph_call_graph *graph, const ph_method *method);

/* The methods that a glob of phial/selection.h matches, reachable or not: in the inputs, or in any class that
 * it names in full. The arena owns the result. */
ph_methods ph_methods_matching(ph_program *program, const char *glob, ph_arena *arena);

/* Whether it is reachable in the run's own graph, as the `selects` of ph_run_options. */
bool ph_is_reachable_in_run(ph_context *cx, const ph_method *method);

/* The calls that a method makes, by bci; or for NULL, the entry points. */
ph_calls ph_calls_in(const ph_call_graph *graph, const ph_method *method);

/* The arena owns the results of these two. The second looks at every call of the graph. */
ph_methods ph_callees(const ph_call_graph *graph, const ph_call *call, ph_arena *arena);
ph_calls ph_callers(const ph_call_graph *graph, const ph_method *method, ph_arena *arena);

/* Why the call may have targets besides its callees, or NULL. `arena` is for scratch. */
const char *ph_unseen_targets(const ph_call *call, ph_arena *arena);

/* A shortest chain of calls from an entry point to the method, or none if it is not reachable. A chain from
 * the program's own entry points is preferred to one from the JVM's, and either to one with an assumed call.
 */
ph_calls ph_why_reachable(const ph_call_graph *graph, const ph_method *method, ph_arena *arena);

/* What is allocated at one place outside the JDK, or an object of the shadow heap, or else all objects of one
 * type. A lambda or a proxy has its interface as its type. */
typedef struct ph_allocation {
    const ph_type *type;
    const ph_method *method; /* NULL unless it is allocated at one place */
    uint32_t bci;
    const ph_known_object
        *shadow; /* of the run's heap, or NULL. It may stand for later ones of its type too */
} ph_allocation;

typedef struct ph_points_to_set {
    PH_VECTOR(const ph_allocation *) objects;
    bool is_saturated; /* it was given up as too large, and so holds every object of its type that has escaped
                        */
} ph_points_to_set;

/* A method's IR as graphs see it, without the run's pis and derivations, in ph_workspace_of(cx). Returns
 * NULL, and says why, if there is none. `error` may be NULL. */
const ph_ir *ph_call_graph_ir(ph_context *cx, const ph_method *method, ph_error *error);

/* For a reference of that IR, in a PH_POINTS_TO graph. It is empty for a value that nothing uses. The arena
 * owns the result. */
ph_points_to_set ph_points_to(const ph_call_graph *graph, const ph_method *method, ph_value v,
                              ph_arena *arena);

PH_END_API
#endif
