/* What the files that add one method's edges to the graph of flow.h share. */
#ifndef PHIAL_ANALYSES_METADATA_FLOW_BUILDER_H
#define PHIAL_ANALYSES_METADATA_FLOW_BUILDER_H

#include "flow.h"

typedef struct flow_builder {
    flow_graph *g;
    const ph_call_graph *calls;
    const ph_map *sites;
    ph_arena scratch;
    flow_id class_values; /* all that is given to a ClassValue */
    flow_id thrown;       /* all that the application throws */

    const ph_ir *ir;
    flow_id *nodes; /* by value */
    ph_map calls_by_bci;
    ph_map dispatchers;
} flow_builder;

/* ---- flow_of_code.c ---- */

/* 0 for a value that is no reference, and for value 0. */
flow_id ph_flow_value(flow_builder *b, ph_value v);

void ph_flow_link(flow_builder *b, ph_value from, ph_value to, flow_edge_kind kind);
void ph_flow_convert(flow_builder *b, ph_value from, ph_value to, flow_edge conversion);
void ph_flow_add_source(flow_builder *b, ph_value v, flow_source source);

/* ---- flow_of_lookups.c and flow_of_names.c. Each returns whether the instruction is of its kind. ---- */

bool ph_flow_add_lookup(flow_builder *b, ph_value call);
bool ph_flow_add_class_query(flow_builder *b, ph_value call);
bool ph_flow_add_concatenation(flow_builder *b, ph_value v);

#endif
