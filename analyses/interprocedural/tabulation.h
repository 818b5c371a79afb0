/* What the solver shares with the code that reads paths from it. */
#ifndef PHIAL_ANALYSES_INTERPROCEDURAL_TABULATION_H
#define PHIAL_ANALYSES_INTERPROCEDURAL_TABULATION_H

#include <phial/tabulation.h>

typedef struct entry entry;

typedef enum arrival { BY_SEED, BY_STEP, BY_CALL, BY_RETURN, BY_JUMP } arrival;

/* All after `function` tells how it was first found. */
typedef struct path_edge {
    ph_path_edge shown;
    entry *entry;
    const void *function; /* from the entry's fact to this one */
    const struct path_edge *earlier;
    const struct path_edge *passed; /* after a return, what entered the callee; NULL if nothing did */
    ph_value at;
    uint8_t arrival;
    bool is_queued, is_summary;
} path_edge;

typedef struct incoming {
    const path_edge *passed;
    ph_caller call;
    ph_value at;
    const void *function;
    entry *callee;
} incoming;

/* Each procedure also has a *root* entry, for the facts that hold whoever calls it. */
struct entry {
    bool is_root, has_value;
    ph_map edges; /* by the node and the fact */
    PH_VECTOR(const incoming *) callers;
    PH_VECTOR(const path_edge *) summaries;
    PH_VECTOR(const incoming *) calls; /* that it makes, for IDE */
    const void *value;
};

/* Where ph_propagate adds a fact, and what leads there. */
typedef struct origin {
    entry *entry;
    const ph_procedure *procedure;
    const void *function;
    const path_edge *earlier, *passed;
    arrival arrival;
} origin;

/* What the solver keeps for one procedure. */
typedef struct procedure_state {
    entry root;
    ph_map entries;                 /* by the node and the fact */
    PH_VECTOR(path_edge *) pending; /* from `done_count` on */
    uint32_t done_count;
    bool is_queued;
} procedure_state;

typedef struct worklist {
    PH_VECTOR(procedure_state *) procedures;
    uint32_t done_count;
} worklist;

struct ph_tabulation {
    ph_context *cx;
    ph_arena *arena;
    ph_tabulation_client client;
    PH_VECTOR(procedure_state *) states; /* by the number of the procedure */
    uint64_t queued_count;
    bool is_stopped;
    ph_path_edges all;
    worklist own, others; /* in the inputs, and elsewhere */

    origin origin;
};

#endif
