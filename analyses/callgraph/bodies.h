/* The IR of reachable methods: evicted past a budget, and rebuilt on demand. A body is a function of its
 * method alone, so neither who built it nor how often shows in the graph.
 */
#ifndef PHIAL_ANALYSES_CALLGRAPH_BODIES_H
#define PHIAL_ANALYSES_CALLGRAPH_BODIES_H

#include "engine.h"

struct store {
    ph_workspace *workspace;
    ph_arena arena;
    uint32_t generation; /* counts its evictions */
};

/* One thread's bodies. It has two stores, so that what was built last outlives an eviction. */
struct builder {
    ph_context *cx;
    ph_program *program;
    bool needs_types;
    size_t store_limit;
    store stores[2];
    unsigned young;
    ph_arena scratch;
};

/* `budget` is in bytes, for its IR and class files. */
void ph_cg_open_builder(builder *b, const engine *e, size_t budget);
void ph_cg_close_builder(builder *b);

bool ph_cg_is_full(const builder *b);
/* Evicts the older store if it is full. Only the solver knows when no body is in use. */
void ph_cg_make_room(builder *b);
/* For the solver alone, too. */
void ph_cg_forget_if_evicted(reached *m);
/* Those that have no body, or have forgotten it. What finds no room is left to ph_cg_load_body. */
void ph_cg_build_all(builder *b, pointer_set methods);

#endif
