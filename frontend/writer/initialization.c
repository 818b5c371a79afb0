/* The objects that await their constructor (JVMS 4.10.2.4): the results of `new`, and `this` in a
 * constructor. The verifier gives each a type of its own, and lets the code do little with it. */
#include "method.h"

static bool has(const ph_value_list *list, ph_value v)
{
    while (list && list->value != v)
        list = list->next;
    return list;
}

static bool is_listed(const ph_method_writer *w, const ph_value_list *list, ph_value v)
{
    return (ph_op(w->ir, v) == PH_NEW || ph_op(w->ir, v) == PH_THIS) && has(list, v);
}

bool ph_is_uninitialized(const ph_method_writer *w, ph_block b, ph_value v)
{
    return is_listed(w, w->blocks[b].uninitialized, v);
}

static const ph_value_list *without(ph_method_writer *w, const ph_value_list *list, ph_value v)
{
    const ph_value_list *rest = list;
    while (rest->value != v)
        rest = rest->next;
    for (rest = rest->next; list->value != v; list = list->next) {
        ph_spend(&w->budget, PH_WORK_PER_RECORD);
        rest = ph_prepend(w->arena, list->value, rest);
    }
    return rest;
}

static bool may_use_early(const ph_ir *ir, ph_value user, uint32_t index, ph_value object)
{
    if (ph_op(ir, user) == PH_PUTFIELD)
        return index == 0 && ph_op(ir, object) == PH_THIS &&
               ph_accessed_field(ir, user)->owner == ir->method->owner->type;
    return ph_op(ir, user) == PH_IF || (index == 0 && ph_is_constructor_call(ir, user));
}

static bool is_right_constructor(const ph_ir *ir, ph_value call, ph_value object)
{
    const ph_type *owner = ph_callee(ir, call)->owner;
    const ph_class *own = ir->method->owner;
    return ph_op(ir, object) == PH_NEW
               ? owner == ph_named_type(ir, object)
               : owner == own->type || !own->superclass || owner == own->superclass->type;
}

static const ph_value_list *step(ph_method_writer *w, ph_value v, const ph_value_list *waiting)
{
    const ph_ir *ir = w->ir;
    const ph_value *operands = ph_operands_of(w, v);
    for (uint32_t i = 0; waiting && i < ph_arg_count(ir, v); i++)
        if (is_listed(w, waiting, operands[i]) && !may_use_early(ir, v, i, operands[i]))
            ph_fail(w->budget.trap, "v%u uses v%u before its constructor has run", v, operands[i]);
    if (ph_op(ir, v) == PH_RETURN && ph_op(ir, 1) == PH_THIS && has(waiting, 1))
        ph_fail(w->budget.trap, "v%u returns before another constructor has run", v);
    if (!ph_is_constructor_call(ir, v))
        return ph_op(ir, v) == PH_NEW ? ph_prepend(w->arena, v, waiting) : waiting;
    if (!is_listed(w, waiting, operands[0]) || !is_right_constructor(ir, v, operands[0]))
        ph_fail(w->budget.trap, "v%u calls a constructor on v%u, which is no new object of its class", v,
                operands[0]);
    return without(w, waiting, operands[0]);
}

/* The verifier checks a handler against the state both before and after the instruction that throws. */
static void check_state(const ph_method_writer *w, ph_edge e, ph_value v, const ph_value_list *before,
                        const ph_value_list *after)
{
    ph_block to = w->ir->edges[e].to;
    bool is_waiting = ph_is_uninitialized(w, to, v);
    if (is_waiting != is_listed(w, before, v) || is_waiting != is_listed(w, after, v) ||
        (is_waiting && w->values[v].constructor && w->blocks[to].head == to))
        ph_fail(w->budget.trap, "no frame can say whether the constructor of v%u has run in b%u", v, to);
}

static void pass_along(ph_method_writer *w, ph_edge e, const ph_value_list *before,
                       const ph_value_list *after)
{
    const ph_edge_record *edge = &w->ir->edges[e];
    if (edge->position == 0)
        w->blocks[edge->to].uninitialized = before;
    if (!before && !after && !w->blocks[edge->to].uninitialized)
        return;
    ph_each_used_phi(phi, w, edge->to)
        if (is_listed(w, before, ph_operand_on_edge(w, phi, e)))
            ph_fail(w->budget.trap, "v%u merges objects whose constructors have not run", phi);
    if (ph_op(w->ir, 1) == PH_THIS)
        check_state(w, e, 1, before, after);
    ph_each_live_in(v, w, edge->to)
        if (ph_op(w->ir, v) == PH_NEW)
            check_state(w, e, v, before, after);
}

void ph_follow_initialization(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    if (ph_string_is(ph_atom_string(ir->method->name), "<init>") &&
        !ph_type_is(ir->method->owner->type, "java/lang/Object"))
        w->blocks[PH_ENTRY].uninitialized = ph_prepend(w->arena, 1, NULL);
    ph_each_block(b, ir) {
        const ph_value_list *waiting = w->blocks[b].uninitialized;
        const ph_value_list *before_last = waiting;
        ph_each_written(v, ir, b) {
            before_last = waiting;
            waiting = step(w, v, waiting);
        }
        ph_each_out_edge(e, ir, b)
            if (ir->edges[e].to != ph_exit(ir))
                pass_along(w, e, ph_is_exceptional(ir, e) ? before_last : waiting, waiting);
    }
}
