/* IFDS on SSA form. A procedure has these nodes: its values; a point for each instruction, which a fact about
 * the state is about to meet; one for each block, where such a fact leaves it; and the ports below. */
#ifndef PHIAL_ANALYSES_INTERPROCEDURAL_IFDS_H
#define PHIAL_ANALYSES_INTERPROCEDURAL_IFDS_H

#include <phial/ifds.h>

typedef enum port { RESULT_PORT, EXCEPTION_PORT, ABRUPT_EXIT_PORT } port;

/* Takes what a flow function generates to where it belongs. */
typedef struct receiver {
    void (*take)(ph_ifds *s, const struct receiver *self, ph_ifds_fact fact);
    const ph_procedure *procedure;
    ph_value at;
    uint32_t node;
    const ph_caller *call;
} receiver;

struct ph_ifds {
    ph_context *cx;
    ph_ifds_problem problem;
    ph_supergraph *graph;
    ph_tabulation *tabulation;
    ph_procedures procedures;
    const ph_path_edge *current; /* NULL while there are only seeds */
    const receiver *receiver;
    ph_findings findings;
    ph_map reported; /* the set of path edges and instructions that have a finding */
    ph_map facts;    /* by procedure and node, once results are asked for */
    bool is_complete;
};

static inline uint32_t point_at(const ph_ir *ir, ph_value v)
{
    return ir->value_count + v;
}

static inline uint32_t point_of_block(const ph_ir *ir, ph_block b)
{
    return 2 * ir->value_count + b;
}

static inline uint32_t node_of_port(const ph_ir *ir, port which)
{
    return 2 * ir->value_count + ir->block_count + which;
}

/* ---- ifds.c ---- */

/* Calls `normal`, and `unseen` if it applies. */
void ph_ifds_meet(ph_ifds *s, ph_value at, ph_ifds_fact fact);
void ph_ifds_enter(ph_ifds *s, ph_value at, const ph_call_edge *edge, uint32_t node);
/* Passes a summary through `on_return`, and what that generates to `to`. */
void ph_ifds_return(ph_ifds *s, const ph_path_edge *summary, const receiver *to);
void ph_ifds_leave(ph_ifds *s);
/* A receiver's `take` that adds the fact at its node. */
void ph_ifds_take_at_node(ph_ifds *s, const receiver *self, ph_ifds_fact fact);

/* ---- ifds_values.c and ifds_state.c ---- */

void ph_ifds_step_value(ph_ifds *s, const ph_path_edge *edge);
void ph_ifds_return_value(ph_ifds *s, const ph_path_edge *summary, const ph_caller *call);
void ph_ifds_step_state(ph_ifds *s, const ph_path_edge *edge);
void ph_ifds_return_state(ph_ifds *s, const ph_path_edge *summary, const ph_caller *call);
/* The point that follows an instruction, or the start of the method if `at` is a parameter or a constant. */
uint32_t ph_ifds_next_point(const ph_ifds *s, const ph_ir *ir, ph_value at);
/* Adds a fact about the state wherever the instruction's exceptions go. */
void ph_ifds_throw_state(ph_ifds *s, const receiver *thrower, ph_ifds_fact fact);

#endif
