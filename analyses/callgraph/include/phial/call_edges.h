/* A finished call graph, whatever built it. It is indexed both ways and never changes, so any thread may ask
 * it. phial/call_graph.h builds one. */
#ifndef PHIAL_CALL_EDGES_H
#define PHIAL_CALL_EDGES_H

#include <phial/graph.h>
#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_call_graph ph_call_graph;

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

/* How a node hands operands on. Clients need not look at it: see ph_call_edge. */
typedef enum ph_passing {
    PH_PASSES_BY_KIND,   /* an invoke instruction passes its operands, and any other call nothing that is seen
                          */
    PH_PASSES_FROM,      /* the operands from `position` on */
    PH_PASSES_ITEMS,     /* those of the array at `position`, after the receiver if there is one */
    PH_PASSES_CAPTURES,  /* of a lambda: its `position` captures, and then all operands but the receiver */
    PH_PASSES_TO_HANDLER /* of a proxy */
} ph_passing;

/* One instruction can make several, such as a call and a class initialisation. */
typedef struct ph_call {
    const ph_method *caller; /* NULL for an entry point */
    uint32_t bci;            /* PH_NO_BCI for a call by native code */
    uint32_t line;
    ph_call_kind kind;
    uint8_t passing, position; /* a ph_passing */
    bool constructs, has_receiver;
    const char *reason; /* of an entry point: why it is one. Of another call, ask ph_unseen_targets */
} ph_call;

typedef PH_VECTOR(const ph_call *) ph_calls;

/* By class name, and then in the order of the class file; so are all lists of methods here. */
ph_methods ph_reachable_methods(const ph_call_graph *graph);
bool ph_is_reachable(const ph_call_graph *graph, const ph_method *method);

/* The calls that a method makes, by bci; or for NULL, the entry points. */
ph_calls ph_calls_in(const ph_call_graph *graph, const ph_method *method);

/* The arena owns the results of these two.  */
ph_methods ph_callees(const ph_call_graph *graph, const ph_call *call, ph_arena *arena);
ph_calls ph_callers(const ph_call_graph *graph, const ph_method *method, ph_arena *arena);

/* Why the call may have targets besides its callees, or NULL. `arena` is for scratch. */
const char *ph_unseen_targets(const ph_call *call, ph_arena *arena);

/* A shortest chain of calls from an entry point to the method, or none if it is not reachable. A chain from
 * the program's own entry points is preferred to one from the JVM's, and either to one with an assumed call.
 */
ph_calls ph_why_reachable(const ph_call_graph *graph, const ph_method *method, ph_arena *arena);

/* ---- Edges, which say what becomes of each operand ---- */

typedef enum ph_source_kind {
    PH_FROM_UNSEEN_CODE, /* it may be any value of its type */
    PH_FROM_OPERAND,     /* of the instruction, boxed or unboxed as need be */
    PH_FROM_ITEM,        /* of the array that is that operand, as for Method.invoke */
    PH_FROM_OPERANDS,    /* it is a new array of that operand and all after it, as for a proxy */
    PH_FROM_NEW_OBJECT,  /* which the call makes, and gives as its result */
} ph_source_kind;

/* Where a parameter gets its value. The instruction is the call, or else the one that made a lambda. */
typedef struct ph_argument_source {
    ph_source_kind kind;
    const ph_method *method;
    uint32_t bci;
    uint32_t operand, item;
} ph_argument_source;

typedef struct ph_call_edge {
    const ph_call *call;
    const ph_method *callee;
    PH_VECTOR(ph_argument_source) sources; /* one for each parameter, with `this` first */
    bool gives_result;                     /* what the callee returns is the instruction's result */
    bool is_indirect; /* the receiver is a lambda or a proxy that calls another, whose captures the sources
                         name */
    bool is_through_proxy; /* the callee runs as the handler of a proxy */
} ph_call_edge;

typedef PH_VECTOR(ph_call_edge) ph_call_edges;

/* A callee has an edge for each way in which the call gets to it. The arena owns the results. */
ph_call_edges ph_edges_of_call(const ph_call_graph *graph, const ph_call *call, ph_arena *arena);
ph_call_edges ph_edges_to_method(const ph_call_graph *graph, const ph_method *method, ph_arena *arena);

/* ---- For an algorithm that builds a graph ---- */

/* Many calls have the same callees, so a call may delegate to nodes that it shares with others. The nodes
 * begin with the entry points, then come the calls of each method in turn, and last those that are only
 * delegated to. */
typedef struct ph_call_node {
    ph_call call;
    const ph_call_graph *graph; /* ph_finish_call_graph sets it */
} ph_call_node;

typedef struct ph_call_graph_parts {
    ph_methods methods; /* in the order of ph_reachable_methods */
    ph_call_node *nodes;
    const uint32_t *first_call; /* by method, and one more for the end of the last */
    uint32_t own_root_count;    /* the first entry points are the program's own, and the rest the JVM's */
    ph_graph callees;           /* from a node to methods */
    ph_graph delegates;         /* from a node to nodes */
    const void *solution;       /* what else the algorithm keeps */
} ph_call_graph_parts;

/* The graph borrows the parts, and the arena owns the rest. */
const ph_call_graph *ph_finish_call_graph(const ph_call_graph_parts *parts, ph_arena *arena);
const ph_call_graph_parts *ph_parts_of(const ph_call_graph *graph);

PH_END_API
#endif
