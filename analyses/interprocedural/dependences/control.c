/* Control dependence. Each block has a node, on which its instructions depend. It depends on the branches
 * that decide whether it runs, or on the entry, and so on the calls of the procedure. An exception counts as
 * a branch if it is thrown by a `throw`, within a `try`, or by a call that aborts. Such a call need not end
 * its block, so what follows it there has a further node. */
#include "domain.h"

typedef struct controls {
    procedure_graph *graph;
    uint32_t *at_value; /* the node that says whether the instruction runs */
    uint32_t *at_end;   /* by block: the same for its last instruction's normal end */
    uint32_t *counts;   /* by block, and zero between uses */
} controls;

static bool ends_in_branch(const ph_ir *ir, ph_block b)
{
    return ph_has(ir, ph_last_instruction(ir, b), PH_IS_TERMINATOR) || ph_has_handlers(ir, b);
}

static bool is_explicit(const ph_ir *ir, ph_edge e, const void *user)
{
    const controls *c = user;
    ph_block from = ir->edges[e].from;
    return e != ph_way_out(ir, from) || ph_op(ir, ph_last_instruction(ir, from)) == PH_ATHROW ||
           c->at_end[from] != node_of_block(ir, from);
}

/* What decides by which edge control leaves the block. */
static uint32_t branch_of(procedure_graph *g, ph_block b)
{
    ph_value last = ph_last_instruction(g->ir, b);
    return ph_has(g->ir, last, PH_IS_CALL) ? ph_dep_exception_node(g, last) : last;
}

static void add_instructions(controls *c, ph_block b)
{
    procedure_graph *g = c->graph;
    const ph_ir *ir = g->ir;
    uint32_t runs = node_of_block(ir, b);
    ph_each_in_block(v, ir, b) {
        ph_dep_add(g, PH_CONTROLS, c->at_value[v] = runs, v, v);
        bool aborts = ph_dep_aborts(g, v);
        if (aborts || (ph_has(ir, v, PH_IS_CALL) && ph_next_exception(ir, v, 0)))
            ph_dep_add(g, PH_CONTROLS, runs, ph_dep_exception_node(g, v), v);
        if (!aborts)
            continue;
        runs = ph_add_node(g);
        ph_dep_add(g, PH_CONTROLS, ph_dep_exception_node(g, v), runs, v);
        if (ph_dep_exits(ir, v))
            ph_dep_add(g, PH_CONTROLS, runs, exception_port(ir), 0);
    }
    c->at_end[b] = runs;
}

/* A phi depends on the way by which control comes to it. */
static void add_phis(const controls *c, ph_block b)
{
    procedure_graph *g = c->graph;
    const ph_ir *ir = g->ir;
    if (ir->blocks[b].first_phi == ir->blocks[b].first_instruction)
        return;
    uint32_t way = ph_add_node(g);
    ph_each_in_edge(e, ir, b) {
        ph_block from = ir->edges[e].from;
        ph_dep_add(g, PH_CONTROLS, c->at_end[from], way, 0);
        if (ends_in_branch(ir, from))
            ph_dep_add(g, PH_CONTROLS, branch_of(g, from), way, ph_last_instruction(ir, from));
    }
    ph_each_phi(v, ir, b)
        ph_dep_add(g, PH_CONTROLS, way, v, 0);
}

/* A block that follows every arm of a branch depends only on the calls that abort before the branch. */
static void add_branches(const controls *c, const ph_control_dependence *control, ph_block b)
{
    procedure_graph *g = c->graph;
    const ph_ir *ir = g->ir;
    ph_each_of(e, ph_controlling_edges(control, b))
        c->counts[ir->edges[e].from]++;
    ph_each_of(e, ph_controlling_edges(control, b)) {
        ph_block from = ir->edges[e].from;
        ph_value last = ph_last_instruction(ir, from);
        if (!c->counts[from])
            continue;
        bool has_abort = c->at_end[from] != node_of_block(ir, from);
        bool follows_all_arms =
            has_abort && ph_op(ir, last) != PH_ATHROW &&
            c->counts[from] + (ph_way_out(ir, from) != PH_NO_EDGE) == ph_out_count(ir, from);
        if (ends_in_branch(ir, from) && !follows_all_arms)
            ph_dep_add(g, PH_CONTROLS, branch_of(g, from), node_of_block(ir, b), last);
        else
            ph_dep_add(g, PH_CONTROLS, c->at_end[from], node_of_block(ir, b), 0);
        c->counts[from] = 0;
    }
}

void ph_dep_add_control(procedure_graph *g)
{
    const ph_ir *ir = g->ir;
    ph_arena *scratch = g->analysis->scratch;
    controls c = {g, ph_new(scratch, uint32_t, ir->value_count), ph_new(scratch, uint32_t, ir->block_count),
                  ph_new(scratch, uint32_t, ir->block_count)};
    ph_each_block(b, ir)
        add_instructions(&c, b);
    for (uint32_t node = ir->value_count; node < g->nodes.count; node++) {
        ph_value at = g->nodes.items[node].effect_of;
        ph_dep_add(g, PH_CONTROLS, c.at_value[at], node, at);
    }
    const ph_dominators *post_dominators =
        ph_compute_post_dominators(ph_view_filtered(ir, is_explicit, &c, scratch), scratch);
    const ph_control_dependence *control = ph_compute_control_dependence(post_dominators, scratch);
    ph_each_block(b, ir) {
        if (b != PH_ENTRY &&
            (ph_dominates(post_dominators, b, PH_ENTRY) || !ph_controlling_edges(control, b).count))
            ph_dep_add(g, PH_CONTROLS, node_of_block(ir, PH_ENTRY), node_of_block(ir, b), 0);
        add_branches(&c, control, b);
        add_phis(&c, b);
    }
}
