/* Where the exceptions of inserted instructions go.
 *
 * An instruction has edges only to the handlers that can catch what it throws. No other edge can be made for
 * a new instruction: the handler may be missing from the IR, and the values that its phis need are not known.
 * So each node keeps the exceptions for which its edges may be incomplete, and a new one must not throw them.
 */
#include "model.h"

/* The PH_THROWS flags that a handler for this type may catch, whatever its superclasses are. */
static uint32_t possibly_caught(const ph_type *catch_type)
{
    uint32_t caught = ph_caught_by_name(catch_type);
    return caught == PH_THROWS_OTHER ? caught | PH_THROWS_ERROR : caught;
}

/* The exceptions for which an instruction was given all its edges to handlers. */
static uint32_t routed_for(const ph_node *node)
{
    uint32_t flags = ph_opcodes[node->op].flags & PH_THROWS;
    return flags & PH_THROWS_OTHER ? PH_THROWS : flags;
}

/* By bytecode index below `length`, how many of the IR's try ranges may catch any of these flags there. */
static void count_tries(const ph_ir *ir, const uint32_t *caught, uint32_t flags, uint32_t *counts,
                        uint32_t length)
{
    memset(counts, 0, length * sizeof *counts);
    for (uint32_t i = 0; i < ir->try_count; i++)
        if (caught[i] & flags) {
            counts[ir->tries[i].start]++;
            counts[ir->tries[i].end]--;
        }
    for (uint32_t bci = 1; bci < length; bci++)
        counts[bci] += counts[bci - 1];
}

static void import_tries(const ph_ir *ir, ph_node *nodes, ph_arena *scratch)
{
    uint32_t *caught = ph_new_uninitialized(scratch, uint32_t, ir->try_count);
    uint32_t length = 0;
    for (uint32_t i = 0; i < ir->try_count; i++) {
        caught[i] = possibly_caught(ir->tries[i].catch_type);
        length = PH_MAX(length, ir->tries[i].end + 1);
    }
    uint32_t *counts = ph_new_uninitialized(scratch, uint32_t, length);
    for (uint32_t flag = PH_THROWS_NULL_POINTER; flag & PH_THROWS; flag <<= 1) {
        count_tries(ir, caught, flag, counts, length);
        ph_each_instruction(v, ir)
            if (nodes[v].bci < length && counts[nodes[v].bci])
                nodes[v].unrouted |= flag & ~routed_for(&nodes[v]);
    }
    /* An instruction with an edge for each range around it lacks none, whatever it throws. */
    count_tries(ir, caught, PH_THROWS, counts, length);
    ph_each_instruction(v, ir)
        if (nodes[v].unrouted && counts[nodes[v].bci] == nodes[v].handlers.end - nodes[v].handlers.first)
            nodes[v].unrouted = 0;
}

void ph_import_unrouted(ph_rewriter *r, const ph_ir *ir, ph_value offset)
{
    if (ir->try_count && !ir->has_all_handlers)
        import_tries(ir, r->nodes.items + offset, r->scratch);
    else if (ir->origin && ir->origin->unrouted)
        ph_each_instruction(v, ir)
            r->nodes.items[offset + v].unrouted = ir->origin->unrouted[v];
}

void ph_withhold_handlers(const ph_rewriter *r, ph_node *node, const ph_node *call)
{
    uint32_t withheld = 0;
    for (ph_edge e = call->handlers.first; e < call->handlers.end; e++)
        withheld |= possibly_caught(r->links.items[e].label.catch_type);
    for (ph_edge e = node->handlers.first; e < node->handlers.end; e++)
        withheld &= ~ph_surely_caught(r->links.items[e].label.catch_type);
    node->unrouted |= withheld;
}

/* A new instruction has the handlers of another, and may throw less than that did. */
bool ph_may_enter(const ph_rewriter *r, ph_value v, const ph_link *handler)
{
    return !handler->is_removed && (v < r->ir->value_count || ph_opcodes[r->nodes.items[v].op].flags &
                                                                  possibly_caught(handler->label.catch_type));
}

/* What may be caught by those of the node's handlers to which it has no edge in the result. */
static uint32_t lost_with_edges(const ph_rewriter *r, ph_value v)
{
    const ph_node *node = &r->nodes.items[v];
    bool throws = routed_for(node) || node->op == PH_RETURN;
    /* An Error can never be ruled out, so an edge was removed from what may throw one only if its class is no
     * Error, or if the place is never reached. */
    uint32_t known = routed_for(node->model ? &r->nodes.items[node->model] : node) & PH_THROWS_ERROR;
    uint32_t lost = 0;
    uint32_t uncaught = PH_THROWS;
    for (ph_edge e = node->handlers.first; e < node->handlers.end; e++) {
        const ph_link *link = &r->links.items[e];
        const ph_type *type = link->label.catch_type;
        if (throws && ph_may_enter(r, v, link))
            uncaught &= ~ph_surely_caught(type);
        else
            lost |= uncaught & possibly_caught(type) & ~(link->is_removed ? known : 0);
    }
    return lost;
}

uint32_t ph_unrouted_in_result(const ph_rewriter *r, ph_value v)
{
    return r->nodes.items[v].unrouted | lost_with_edges(r, v);
}

/* A copy throws just what its model does, so the same edges serve it. */
static bool is_copy_of_model(const ph_rewriter *r, const ph_node *node)
{
    const ph_node *model = &r->nodes.items[node->model];
    if (model->model || node->op != model->op || node->as.bits != model->as.bits ||
        node->arg_count != model->arg_count)
        return false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (ph_final_node(r, node->args[i]) != ph_final_node(r, model->args[i]))
            return false;
    return true;
}

static uint32_t thrown_by_inserted(const ph_rewriter *r, const ph_node *node)
{
    uint32_t flags = ph_opcodes[node->op].flags;
    if (flags & PH_DEREFERENCES && node->arg_count &&
        ph_opcodes[ph_final_node(r, node->args[0])->op].flags & PH_NEVER_NULL)
        flags &= ~(uint32_t)PH_THROWS_NULL_POINTER;
    return flags & PH_THROWS & ~node->ruled_out;
}

bool ph_inserted_may_escape(const ph_rewriter *r, const ph_node *node)
{
    if (!node->model || is_copy_of_model(r, node))
        return false;
    uint32_t uncaught = thrown_by_inserted(r, node);
    for (ph_edge e = node->handlers.first; e < node->handlers.end; e++)
        if (!r->links.items[e].is_removed)
            uncaught &= ~ph_surely_caught(r->links.items[e].label.catch_type);
    return uncaught;
}

void ph_check_handlers(const ph_rewriter *r, ph_value v, ph_trap *trap)
{
    const ph_node *node = &r->nodes.items[v];
    uint32_t missed = thrown_by_inserted(r, node) & ph_unrouted_in_result(r, v);
    if (!missed || is_copy_of_model(r, node))
        return;
    ph_fail(trap,
            "%s: the %s inserted before v%u (%s, bci %u) may throw %s, which a try around it may catch, but "
            "v%u has no edge to that handler; insert it elsewhere, or call ph_rule_out_exceptions",
            ph_method_name(r->scratch, r->ir->method), ph_opcodes[node->op].name, node->model,
            ph_opcodes[r->nodes.items[node->model].op].name, node->bci, ph_thrown_class_name(missed),
            node->model);
}
