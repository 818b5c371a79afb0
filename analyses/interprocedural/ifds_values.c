/* Facts about values, which move along def-use edges. */
#include "ifds.h"

static void move(ph_ifds *s, uint32_t node, ph_value at)
{
    ph_propagate(s->tabulation, (ph_transition){node, s->current->fact, at});
}

static bool may_leave_by(const ph_ir *ir, ph_value thrower)
{
    return ph_way_out(ir, ph_block_of(ir, thrower)) != PH_NO_EDGE;
}

static void take_thrown(ph_ifds *s, const receiver *self, ph_ifds_fact fact)
{
    const ph_ir *ir = self->procedure->ir;
    for (ph_value caught = 0; (caught = ph_next_exception(ir, self->at, caught));)
        ph_propagate(s->tabulation, (ph_transition){caught, fact.detail, self->at, fact.function});
    if (may_leave_by(ir, self->at))
        ph_propagate(s->tabulation,
                     (ph_transition){node_of_port(ir, EXCEPTION_PORT), fact.detail, self->at, fact.function});
}

/* An array of arguments, as Method.invoke takes and a proxy makes, shares its facts with its items. */
static bool takes_operand(const ph_argument_source *source, uint32_t operand)
{
    return source->kind == PH_FROM_OPERANDS
               ? operand >= source->operand
               : (source->kind == PH_FROM_OPERAND || source->kind == PH_FROM_ITEM) &&
                     operand == source->operand;
}

/* ---- Forward ---- */

/* Whoever calls a lambda, its captures come from where it was made. */
static void pass_operand(ph_ifds *s, ph_value at, uint32_t operand)
{
    const ph_procedure *in = s->current->procedure;
    bool captures = ph_call_site(in->ir, at) && ph_lambda_target(ph_call_site(in->ir, at));
    ph_each(edge, &(captures ? ph_targets_of_lambda : ph_targets_at)(s->graph, in, at)->edges) {
        const ph_procedure *callee = ph_procedure_of(s->graph, edge->callee);
        for (uint32_t i = 0; callee && i < edge->sources.count; i++) {
            if (!ph_is_passed_at(&edge->sources.items[i], in->ir, at) ||
                !takes_operand(&edge->sources.items[i], operand))
                continue;
            if (captures)
                ph_jump(s->tabulation, callee,
                        (ph_transition){1 + i, s->current->fact, at, s->problem.any_value});
            else
                ph_ifds_enter(s, at, edge, 1 + i);
        }
    }
}

static void meet_user(ph_ifds *s, ph_value v, ph_value user)
{
    const ph_ir *ir = s->current->procedure->ir;
    ph_ifds_fact fact = {v, s->current->fact};
    if (ph_op(ir, user) == PH_PHI) {
        move(s, user, 0);
        return;
    }
    ph_ifds_meet(s, user, fact);
    if (ph_op(ir, user) == PH_RETURN)
        move(s, node_of_port(ir, RESULT_PORT), user);
    if (ph_op(ir, user) == PH_ATHROW)
        take_thrown(s, &(receiver){NULL, s->current->procedure, user}, fact);
    for (uint32_t i = 0; ph_has(ir, user, PH_IS_CALL) && i < ph_arg_count(ir, user); i++)
        if (ph_arg(ir, user, i) == v)
            pass_operand(s, user, i);
}

static void step_forward(ph_ifds *s, const ph_path_edge *edge)
{
    if (edge->node >= edge->procedure->ir->value_count) {
        ph_ifds_leave(s);
        return;
    }
    ph_value last = 0;
    ph_each_use(user, edge->procedure->uses, edge->node) {
        if (user != last)
            meet_user(s, edge->node, user);
        last = user;
    }
}

/* ---- Backward ---- */

static void enter_callees(ph_ifds *s, ph_value at, port by)
{
    ph_each(edge, &ph_targets_at(s->graph, s->current->procedure, at)->edges) {
        const ph_procedure *callee = ph_procedure_of(s->graph, edge->callee);
        if (callee && (by == EXCEPTION_PORT || edge->gives_result))
            ph_ifds_enter(s, at, edge, node_of_port(callee->ir, by));
    }
}

static void go_to_thrower(ph_ifds *s, ph_value thrower)
{
    const ph_ir *ir = s->current->procedure->ir;
    ph_op(ir, thrower) == PH_ATHROW ? move(s, ph_arg(ir, thrower, 0), thrower)
                                    : enter_callees(s, thrower, EXCEPTION_PORT);
}

static void go_to_captures(ph_ifds *s, ph_value parameter)
{
    ph_each(maker, &ph_callers_of(s->graph, s->current->procedure)->lambdas) {
        const ph_ir *ir = maker->procedure->ir;
        const ph_argument_source *source = &maker->edge->sources.items[parameter - 1];
        if (source->kind == PH_FROM_OPERAND && ph_is_passed_at(source, ir, maker->at) &&
            ph_arg(ir, maker->at, source->operand))
            ph_jump(s->tabulation, maker->procedure,
                    (ph_transition){ph_arg(ir, maker->at, source->operand), s->current->fact, 0,
                                    s->problem.any_value});
    }
}

static void step_back_from_port(ph_ifds *s, const ph_ir *ir, bool is_result)
{
    ph_each_instruction(v, ir)
        if (is_result && ph_op(ir, v) == PH_RETURN && ph_arg_count(ir, v))
            move(s, ph_arg(ir, v, 0), v);
        else if (!is_result && ph_has(ir, v, PH_THROWS_OTHER) && may_leave_by(ir, v))
            go_to_thrower(s, v);
}

static void step_backward(ph_ifds *s, const ph_path_edge *edge)
{
    const ph_ir *ir = edge->procedure->ir;
    ph_value v = edge->node;
    if (v >= ir->value_count) {
        step_back_from_port(s, ir, v == node_of_port(ir, RESULT_PORT));
    } else if (ph_op(ir, v) == PH_PHI) {
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            move(s, ph_arg(ir, v, i), 0);
    } else {
        ph_ifds_meet(s, v, (ph_ifds_fact){v, edge->fact});
        if (ph_has(ir, v, PH_IS_PARAMETER)) {
            ph_ifds_leave(s);
            go_to_captures(s, v);
        } else if (ph_op(ir, v) == PH_CATCH) {
            go_to_thrower(s, ph_cause(ir, v));
        } else {
            enter_callees(s, v, RESULT_PORT);
        }
    }
}

void ph_ifds_step_value(ph_ifds *s, const ph_path_edge *edge)
{
    s->problem.is_backward ? step_backward(s, edge) : step_forward(s, edge);
}

void ph_ifds_return_value(ph_ifds *s, const ph_path_edge *summary, const ph_caller *call)
{
    const ph_ir *ir = call->procedure->ir;
    receiver to = {ph_ifds_take_at_node, call->procedure, call->at, call->at, call};
    if (s->problem.is_backward) {
        const ph_argument_source *source = &call->edge->sources.items[summary->node - 1];
        for (uint32_t i = 0; ph_is_passed_at(source, ir, call->at) && (to.node = ph_arg(ir, call->at, i));
             i++)
            if (takes_operand(source, i))
                ph_ifds_return(s, summary, &to);
    } else if (summary->node == node_of_port(summary->procedure->ir, EXCEPTION_PORT)) {
        to.take = take_thrown;
        ph_ifds_return(s, summary, &to);
    } else if (call->edge->gives_result) {
        ph_ifds_return(s, summary, &to);
    }
}
