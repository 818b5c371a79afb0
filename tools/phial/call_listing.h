/* The methods, edges and chains of a call graph, as text or JSON Lines. */
#ifndef PHIAL_TOOLS_CALL_LISTING_H
#define PHIAL_TOOLS_CALL_LISTING_H

#include <phial/call_graph.h>

/* Set all but `callees`. */
typedef struct call_listing {
    ph_context *cx;
    const ph_call_graph *graph;
    ph_arena *scratch;
    ph_map callees; /* how each method is written in an edge */
} call_listing;

const char *name_with_loader(ph_arena *arena, const ph_method *method);

void put_method(ph_context *cx, const ph_method *method, ph_arena *scratch);
void put_calls(call_listing *listing, const ph_method *caller);

/* The callee of a call in the chain that ends at `last`. */
const ph_method *callee_in(ph_calls chain, uint32_t index, const ph_method *last);
void put_chain(ph_context *cx, ph_calls chain, const ph_method *last);

#endif
