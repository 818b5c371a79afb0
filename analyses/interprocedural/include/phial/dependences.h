/* A ready domain for the tabulation solver: which data depends on which, forward or backward, through values,
 * calls, fields, arrays, collections, lambdas and exceptions. Taint analysis and slicing are its clients.
 *
 * Each procedure has a graph whose nodes are its values, by their numbers, and some more. A fact is a node,
 * an *access path* from it such as `.owner.name`, and labels. The solver finds the aliases of a path itself,
 * and clients see only the nodes that hold the data. docs/across-methods.md has the rules and the limits.
 */
#ifndef PHIAL_DEPENDENCES_H
#define PHIAL_DEPENDENCES_H

#include <phial/tabulation.h>

PH_BEGIN_API

typedef struct ph_dependence_graph ph_dependence_graph;

/* How one node depends on another, apart from being a copy of it. */
typedef enum ph_dependence_kind {
    PH_DERIVES = 1 << 0,      /* it is computed from its data */
    PH_MEASURES = 1 << 1,     /* it is a length or the result of a test */
    PH_DEREFERENCED = 1 << 2, /* it is loaded from that object */
    PH_SELECTS =
        1 << 3, /* that is its index, the object that it is stored in, or the receiver that chooses it */
    PH_CONTROLS = 1 << 4, /* that decides whether it runs */
    PH_ALL_DEPENDENCES = (1 << 5) - 1,
} ph_dependence_kind;

/* A call, or what a method reference calls. Its operands and results are nodes. */
typedef struct ph_modelled_call {
    ph_value at;
    const ph_method_ref *callee;
    bool is_static;
    const uint32_t *operands; /* with the receiver, or the object that a constructor is given */
    uint32_t operand_count;
    uint32_t result, exception;
} ph_modelled_call;

typedef enum ph_call_treatment {
    PH_FOLLOW_CALL,
    PH_TREAT_AS_LIBRARY, /* its code is not followed, and it gets the model that the JDK's methods get */
    PH_SKIP_CALL,        /* the client has added all that it does */
} ph_call_treatment;

/* The functions may be left out. */
typedef struct ph_dependence_problem {
    bool is_backward;
    unsigned follows; /* ph_dependence_kinds */

    /* These two are called while a procedure's graph is built, and may add to it. All graphs are built anew
     * if the solver starts again with fewer libraries. */
    void (*prepare)(ph_dependence_graph *graph, const ph_procedure *procedure, void *user);
    ph_call_treatment (*model)(ph_dependence_graph *graph, const ph_procedure *procedure,
                               const ph_modelled_call *call, void *user);

    /* Whether the data in a value may go on at an instruction that uses it. It may change the labels. Only a
     * forward problem is asked. */
    bool (*allows)(const ph_procedure *procedure, ph_value v, ph_value at, uint32_t *labels, void *user);
    /* Told of each instruction that moves the data, perhaps many times. */
    void (*moves)(const ph_procedure *procedure, ph_value at, void *user);
    /* Told when the data gets to a node. `watcher` is what ph_watch_node was given for it, or NULL. */
    void (*reaches)(const ph_path_edge *edge, uint32_t labels, const void *watcher, void *user);

    /* Data with one of these labels is an object itself, so nothing that is computed from it has the data. */
    uint32_t identity_labels;
    uint64_t budget; /* as for phial/tabulation.h */
    void *user;
} ph_dependence_problem;

/* Builds the graphs of `starts`, and follows their seeds as far as they go. It builds other graphs as they
 * are needed, and ignores their seeds. The result gives paths, and lives in ph_arena_of(cx). */
const ph_tabulation *ph_solve_dependences(ph_context *cx, ph_supergraph *supergraph, ph_procedures starts,
                                          const ph_dependence_problem *problem);

/* ---- Adding to a graph ---- */

uint32_t ph_add_node(ph_dependence_graph *graph);

/* `to` is computed from `from`. On the way, the data gains some labels and loses others. */
void ph_add_derivation(ph_dependence_graph *graph, uint32_t from, uint32_t to, ph_value at, uint32_t gained,
                       uint32_t lost);

/* `to` may be any object, all of whose parts are computed from `from`, as a parser makes it. */
void ph_add_construction(ph_dependence_graph *graph, uint32_t from, uint32_t to, ph_value at);

/* A node for an operand together with all that it holds at the instruction: its elements, and the text that
 * its toString gives. */
uint32_t ph_node_of_all_within(ph_dependence_graph *graph, uint32_t holder, ph_value at);

/* Puts `from` among what `holder` holds. */
void ph_store_within(ph_dependence_graph *graph, uint32_t from, uint32_t holder, ph_value at);

/* `at` is where its paths begin. */
void ph_seed_node(ph_dependence_graph *graph, uint32_t node, ph_value at, uint32_t labels);

/* From `prepare`: seeds its result, and all else that it does. */
void ph_seed_instruction(ph_dependence_graph *graph, ph_value at);

/* A node has at most one watcher. */
void ph_watch_node(ph_dependence_graph *graph, uint32_t node, const void *watcher);

PH_END_API
#endif
