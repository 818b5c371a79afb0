/* Control dependence. Each block has a node, on which its instructions depend. It depends on the branches
 * that decide whether it runs, or on the entry, and so on the calls of the procedure. An exception counts as
 * a branch if it is thrown by a `throw`, or within a `try`. */
#include "domain.h"

static bool is_explicit(const ph_ir *ir, ph_edge e, const void *user)
{
    ph_block from = ir->edges[e].from;
    return e != ph_way_out(ir, from) || ph_op(ir, ph_last_instruction(ir, from)) == PH_ATHROW;
}

/* What decides by which edge control leaves the block. */
static uint32_t branch_of(procedure_graph *g, ph_block b)
{
    ph_value last = ph_last_instruction(g->ir, b);
    return ph_has(g->ir, last, PH_IS_CALL) ? ph_dep_exception_node(g, last) : last;
}

/* A phi depends on the way by which control comes to it. */
static void add_phis(procedure_graph *g, ph_block b)
{
    const ph_ir *ir = g->ir;
    if (ir->blocks[b].first_phi == ir->blocks[b].first_instruction)
        return;
    uint32_t way = ph_add_node(g);
    ph_each_in_edge(e, ir, b) {
        ph_block from = ir->edges[e].from;
        ph_value last = ph_last_instruction(ir, from);
        ph_dep_add(g, PH_CONTROLS, node_of_block(ir, from), way, 0);
        if (ph_has(ir, last, PH_IS_TERMINATOR) || ph_has_handlers(ir, from))
            ph_dep_add(g, PH_CONTROLS, branch_of(g, from), way, last);
    }
    ph_each_phi(v, ir, b)
        ph_dep_add(g, PH_CONTROLS, way, v, 0);
}

void ph_dep_add_control(procedure_graph *g)
{
    const ph_ir *ir = g->ir;
    ph_arena *scratch = g->analysis->scratch;
    const ph_dominators *post_dominators =
        ph_compute_post_dominators(ph_view_filtered(ir, is_explicit, NULL, scratch), scratch);
    const ph_control_dependence *control = ph_compute_control_dependence(post_dominators, scratch);
    ph_each_block(b, ir) {
        uint32_t own = node_of_block(ir, b);
        if (b != PH_ENTRY &&
            (ph_dominates(post_dominators, b, PH_ENTRY) || !ph_controlling_edges(control, b).count))
            ph_dep_add(g, PH_CONTROLS, node_of_block(ir, PH_ENTRY), own, 0);
        ph_each_of(e, ph_controlling_edges(control, b)) {
            ph_block from = ir->edges[e].from;
            ph_value last = ph_last_instruction(ir, from);
            ph_dep_add(g, PH_CONTROLS, last ? branch_of(g, from) : node_of_block(ir, from), own, last);
        }
        ph_each_in_block(v, ir, b)
            ph_dep_add(g, PH_CONTROLS, own, v, v);
        if (ph_has_handlers(ir, b) && ph_has(ir, ph_last_instruction(ir, b), PH_IS_CALL))
            ph_dep_add(g, PH_CONTROLS, own, branch_of(g, b), ph_last_instruction(ir, b));
        add_phis(g, b);
    }
}
