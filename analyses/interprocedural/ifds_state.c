/* Facts about the program's state, which move along the edges of control. An instruction that throws has had
 * no effect, unless it is a call. */
#include "ifds.h"

/* The point of the first instruction from `v` on in the direction of the problem; past the block's, that of
 * the block. */
static uint32_t point_from(const ph_ir *ir, ph_block b, ph_value v)
{
    bool is_inside = ir->blocks[b].first_instruction <= v && v < ir->blocks[b].first_edge_value;
    return is_inside ? point_at(ir, v) : point_of_block(ir, b);
}

static uint32_t first_point_in(const ph_ifds *s, const ph_ir *ir, ph_block b)
{
    return point_from(ir, b,
                      s->problem.is_backward ? ph_last_instruction(ir, b) : ir->blocks[b].first_instruction);
}

uint32_t ph_ifds_next_point(const ph_ifds *s, const ph_ir *ir, ph_value at)
{
    ph_block b = ph_block_of(ir, at);
    if (b == PH_NO_BLOCK)
        return point_of_block(ir, PH_ENTRY);
    if (ph_op(ir, at) == PH_CATCH)
        b = ir->edges[ph_edge_of(ir, at)].to;
    if (ph_op(ir, at) == PH_CATCH || ph_op(ir, at) == PH_PHI)
        return s->problem.is_backward ? point_of_block(ir, b) : first_point_in(s, ir, b);
    return point_from(ir, b, s->problem.is_backward ? at - 1 : at + 1);
}

static void move(ph_ifds *s, uint32_t node)
{
    ph_propagate(s->tabulation, (ph_transition){node, s->current->fact});
}

void ph_ifds_throw_state(ph_ifds *s, const receiver *thrower, ph_ifds_fact fact)
{
    const ph_ir *ir = thrower->procedure->ir;
    ph_block b = ph_block_of(ir, thrower->at);
    ph_each_out_edge(e, ir, b) {
        bool leaves = e == ph_way_out(ir, b);
        if (leaves || (ph_is_exceptional(ir, e) && thrower->at == ph_last_instruction(ir, b)))
            ph_propagate(s->tabulation, (ph_transition){leaves ? node_of_port(ir, ABRUPT_EXIT_PORT)
                                                               : first_point_in(s, ir, ir->edges[e].to),
                                                        fact.detail, 0, fact.function});
    }
}

static void enter_callees(ph_ifds *s, ph_value at, bool is_abrupt)
{
    ph_each(edge, &ph_targets_at(s->graph, s->current->procedure, at)->edges) {
        const ph_procedure *callee = ph_procedure_of(s->graph, edge->callee);
        if (callee)
            ph_ifds_enter(s, at, edge,
                          is_abrupt ? node_of_port(callee->ir, ABRUPT_EXIT_PORT)
                                    : point_of_block(callee->ir, s->problem.is_backward ? ph_exit(callee->ir)
                                                                                        : PH_ENTRY));
    }
}

/* Whether it may throw with the state as it was before. */
static bool may_throw_at_once(ph_ifds *s, ph_value v)
{
    const ph_procedure *in = s->current->procedure;
    return ph_has(in->ir, v, PH_IS_CALL) ? ph_targets_at(s->graph, in, v)->is_reachable
                                         : ph_has(in->ir, v, PH_THROWS);
}

static void go_back_to_thrower(ph_ifds *s, const ph_ir *ir, ph_value v)
{
    if (!may_throw_at_once(s, v))
        return;
    move(s, ph_ifds_next_point(s, ir, v));
    enter_callees(s, v, true);
    if (ph_targets_at(s->graph, s->current->procedure, v)->unseen)
        move(s, point_at(ir, v));
}

static void leave_block_backward(ph_ifds *s, const ph_ir *ir, ph_block b, bool is_abrupt)
{
    ph_each_in_edge(e, ir, b) {
        ph_block from = ir->edges[e].from;
        if (!ph_is_exceptional(ir, e) && !is_abrupt)
            move(s, first_point_in(s, ir, from));
        else if (ph_is_exceptional(ir, e) && b != ph_exit(ir))
            go_back_to_thrower(s, ir, ph_last_instruction(ir, from));
        else if (ph_is_exceptional(ir, e) && is_abrupt)
            ph_each_in_block(v, ir, from)
                go_back_to_thrower(s, ir, v);
    }
}

void ph_ifds_step_state(ph_ifds *s, const ph_path_edge *edge)
{
    const ph_ir *ir = edge->procedure->ir;
    bool is_abrupt = edge->node == node_of_port(ir, ABRUPT_EXIT_PORT);
    ph_block b = is_abrupt ? ph_exit(ir) : edge->node - point_of_block(ir, 0);
    if (edge->node < point_of_block(ir, 0)) {
        ph_value at = edge->node - point_at(ir, 0);
        ph_ifds_fact fact = {0, edge->fact};
        if (!s->problem.is_backward && may_throw_at_once(s, at))
            ph_ifds_throw_state(s, &(receiver){NULL, edge->procedure, at}, fact);
        enter_callees(s, at, false);
        ph_ifds_meet(s, at, fact);
    } else if (b == (s->problem.is_backward ? PH_ENTRY : ph_exit(ir))) {
        ph_ifds_leave(s);
    } else if (s->problem.is_backward) {
        leave_block_backward(s, ir, b, is_abrupt);
    } else {
        ph_each_out_edge(e, ir, b)
            if (!ph_is_exceptional(ir, e))
                move(s, first_point_in(s, ir, ir->edges[e].to));
    }
}

/* Going forward, a class initializer returns to before its instruction, whose callee runs next. */
void ph_ifds_return_state(ph_ifds *s, const ph_path_edge *summary, const ph_caller *call)
{
    const ph_ir *ir = call->procedure->ir;
    bool is_abrupt = summary->node == node_of_port(summary->procedure->ir, ABRUPT_EXIT_PORT);
    bool precedes = !s->problem.is_backward && call->edge->call->kind == PH_CALLS_INITIALIZER;
    ph_ifds_return(
        s, summary,
        &(receiver){is_abrupt ? ph_ifds_throw_state : ph_ifds_take_at_node, call->procedure, call->at,
                    precedes ? point_at(ir, call->at) : ph_ifds_next_point(s, ir, call->at), call});
}
