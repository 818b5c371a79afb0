/* Questions to a PH_POINTS_TO graph of phial/call_graph.h.
 *
 * A question about a value is about the current method. The IR may have pis, and may be derived; if the value
 * then stands for none of the bytecode's, the method fails. It also fails if the graph is of another
 * algorithm. The answers live in ph_arena_of(cx).
 */
#ifndef PHIAL_POINTS_TO_H
#define PHIAL_POINTS_TO_H

#include <phial/call_edges.h>
#include <phial/contexts.h>

PH_BEGIN_API

/* ---- What a reference points to ---- */

typedef struct ph_points_to_set {
    PH_VECTOR(const ph_allocation *) objects;
    bool is_saturated; /* it was given up as too large, and so holds every object of its type that has escaped
                        */
    bool is_open;      /* it may also be an object that the analysis never saw */
    bool may_be_null;
} ph_points_to_set;

/* In all contexts together. The set is empty in code that is not reachable. Outside the inputs, a parameter
 * that nothing uses is not followed, so its set is open and has no objects. */
ph_points_to_set ph_points_to(const ph_call_graph *graph, ph_context *cx, ph_value v);

/* Whether two references, perhaps of different methods, may be the same object. Null is no object. */
bool ph_may_alias(const ph_points_to_set *a, const ph_points_to_set *b);

/* Whether it is a checkcast, or makes a lambda, which casts its arguments when it is called. */
bool ph_casts(const ph_ir *ir, ph_value v);

/* Those of the objects at such an instruction that may fail its cast. It cannot fail if that is none, and the
 * set is not open. Only the lambdas of the inputs are followed. */
ph_points_to_set ph_failures_of_cast(const ph_call_graph *graph, ph_context *cx, ph_value cast);

typedef enum ph_step_kind {
    PH_STEP_VALUE,   /* a parameter, a call's result, a load, a phi or a cast */
    PH_STEP_RESULT,  /* of a method */
    PH_STEP_FIELD,   /* of one object, or of many */
    PH_STEP_ELEMENT, /* of an array */
    PH_STEP_ESCAPE,  /* from here on, it may be wherever a set of its type is saturated or open */
} ph_step_kind;

typedef struct ph_flow_step {
    ph_step_kind kind;
    const ph_method *method;           /* of a value or a result */
    ph_value value;                    /* in the IR of ph_cached_ir */
    const ph_calling_context *context; /* of the method */
    const ph_field *field;
    const ph_allocation *holder; /* of an element; or of a field, if it is one object */
} ph_flow_step;

typedef PH_VECTOR(ph_flow_step) ph_flow;

/* One way by which an object of the value's set gets there, from its allocation on. It needs the option
 * callgraph.explain. */
ph_flow ph_why_points_to(const ph_call_graph *graph, ph_context *cx, ph_value v, const ph_allocation *object);

/* ---- By context ---- */

typedef PH_VECTOR(const ph_calling_context *) ph_calling_contexts;

/* Those in which the method is reachable. NULL, the empty one, may be among them. */
ph_calling_contexts ph_contexts_of(const ph_call_graph *graph, ph_context *cx, const ph_method *method);

ph_points_to_set ph_points_to_in(const ph_call_graph *graph, ph_context *cx, ph_value v,
                                 const ph_calling_context *context);

typedef struct ph_method_in_context {
    const ph_method *method;
    const ph_calling_context *context;
} ph_method_in_context;

typedef PH_VECTOR(ph_method_in_context) ph_methods_in_context;

/* What a call of ph_calls_in runs, when its caller has that context. */
ph_methods_in_context ph_callees_in(const ph_call_graph *graph, ph_context *cx, const ph_call *call,
                                    const ph_calling_context *context);

/* The current method as it runs in one of its contexts: a parameter that has only one value there is that
 * constant, one whose objects are of one class has that type, and the branches that no value takes are gone.
 * It is derived from the IR of ph_cached_ir. */
const ph_ir *ph_ir_in_context(const ph_call_graph *graph, ph_context *cx, const ph_calling_context *context);

/* ---- What a method reads and writes ---- */

/* A field; or without one, the elements of the arrays of a type. */
typedef struct ph_effect {
    const ph_field *field;
    const ph_type *array;
    bool is_read, is_written;
} ph_effect;

typedef struct ph_effects {
    PH_VECTOR(ph_effect) accesses; /* each once, those of nearer callees first */

    /* The nearest method that may read and write more than these, or NULL: it is native, has a call with
     * unseen targets, or has no IR. */
    const ph_method *unseen;
} ph_effects;

/* With all that it may call, and the class initializers that those may run. This takes time in proportion to
 * the number of those methods. */
ph_effects ph_effects_of(const ph_call_graph *graph, ph_context *cx, const ph_method *method);

PH_END_API
#endif
