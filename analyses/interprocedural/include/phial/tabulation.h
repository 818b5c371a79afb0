/* The tabulation algorithm (Reps, Horwitz and Sagiv, 1995), with the edge functions of IDE (Sagiv, Reps and
 * Horwitz, 1996). It keeps the worklist and the summaries, matches returns with calls, and remembers a path
 * to each fact. What a node and a fact mean is up to its client; phial/ifds.h and phial/dependences.h are the
 * two that most passes want.
 *
 * In
 *
 *     String same(String x) { return x; }
 *     a = same(secret);  b = same("open");  c = same(secret2);
 *
 * the fact on `secret` enters `same` at `x`, which begins an *entry*. Each fact found from there on is a
 * *path edge* of that entry. The one that reaches the result is its *summary*, and returns only to the calls
 * that entered with the same fact: `c` reuses it, and `b` gets nothing. A fact that began within a method has
 * no such call, and returns to all.
 *
 * One thread works through the procedures, breadth first, so the results do not depend on the number of
 * threads.
 */
#ifndef PHIAL_TABULATION_H
#define PHIAL_TABULATION_H

#include <phial/supergraph.h>

PH_BEGIN_API

typedef struct ph_tabulation ph_tabulation;

/* The edge functions of an IDE problem. NULL is the identity, which `compose` is never given. A value is a
 * function that ignores its argument, and a seed's function must be one. Repeated joins must come to an end.
 */
typedef struct ph_edge_functions {
    const void *(*compose)(ph_arena *arena, const void *first, const void *then);
    /* It must return `known` itself if that covers `other`. */
    const void *(*join)(ph_arena *arena, const void *known, const void *other);
} ph_edge_functions;

/* How a fact gets to a node. */
typedef struct ph_transition {
    uint32_t node;
    uintptr_t fact;
    ph_value at; /* the instruction that moves it, in the procedure where it was; 0 if a path need not show
                    the move */
    const void *function;
} ph_transition;

typedef struct ph_path_edge {
    const ph_procedure *procedure;
    uint32_t node;
    uintptr_t fact;
} ph_path_edge;

/* Each function is called with one path edge as the *current* one, which the functions below go on from. */
typedef struct ph_tabulation_client {
    /* Finds what follows from a new path edge. */
    void (*step)(ph_tabulation *t, const ph_path_edge *edge, void *user);
    /* Takes a summary back to a call; ph_propagate then adds to the caller. `passed` is the path edge that
     * entered there, or NULL if the fact began within the callee. */
    void (*on_return)(ph_tabulation *t, const ph_path_edge *summary, const ph_caller *call,
                      const ph_path_edge *passed, void *user);
    const ph_edge_functions *functions; /* NULL for IFDS */
    uint64_t budget;                    /* the most path edges; 0 for PH_DEFAULT_TABULATION_BUDGET */
    void *user;
} ph_tabulation_client;

enum { PH_DEFAULT_TABULATION_BUDGET = 5000000 };

/* It lives in ph_arena_of(cx). */
ph_tabulation *ph_new_tabulation(ph_context *cx, ph_tabulation_client client);

/* Adds a fact that holds whoever calls the procedure. The path of a seed begins at `to.at` in that procedure.
 */
void ph_seed(ph_tabulation *t, const ph_procedure *procedure, ph_transition to);

/* Goes on until nothing is new. Past the budget, it stops, reports an error, and returns false. */
bool ph_tabulate(ph_tabulation *t);

/* ---- For the client's functions ---- */

/* Makes ph_tabulate return false after this step, with no message. */
void ph_stop_tabulation(ph_tabulation *t);

void ph_propagate(ph_tabulation *t, ph_transition to);
void ph_enter_callee(ph_tabulation *t, const ph_caller *call, const ph_procedure *callee, ph_transition to);

/* Makes the current path edge a summary. Returns false if the fact began within the procedure; the client
 * must then name each caller with ph_return_to. */
bool ph_leave_procedure(ph_tabulation *t);
void ph_return_to(ph_tabulation *t, const ph_caller *call);

/* Goes on in any procedure and forgets the calls so far, as a fact does that is stored in a global variable.
 * The function so far is forgotten too, so the new one must be a value. */
void ph_jump(ph_tabulation *t, const ph_procedure *procedure, ph_transition to);

/* ---- Results ---- */

typedef PH_VECTOR(const ph_path_edge *) ph_path_edges;

/* In the order in which they were found. A fact at a node has one for each entry. */
ph_path_edges ph_all_path_edges(const ph_tabulation *t);

/* The lines by which the fact first got there from a seed, with each return matched to its call. */
ph_finding_path ph_path_to(const ph_tabulation *t, const ph_path_edge *last);

/* Whether that way has a ph_jump into a library. */
bool ph_path_jumps_in_library(const ph_path_edge *last);

/* For IDE, once ph_tabulate is done: the fact's value, for the calls that lead to this entry. */
const void *ph_value_of_path_edge(const ph_tabulation *t, const ph_path_edge *edge);

PH_END_API
#endif
