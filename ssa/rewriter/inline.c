/* Inlining: the callee is imported, and then made to fit the place of the call. */
#include "model.h"

typedef struct inlining {
    ph_rewriter *r;
    const ph_ir *callee;
    ph_node call;
    ph_value offset;
    ph_block entry, exit;
    ph_value result; /* a phi in the callee's exit, or 0 */
} inlining;

/* New links: those of `first`, and then those of `second`. They share their catches with the old ones. */
static ph_range concatenated(ph_rewriter *r, ph_range first, ph_range second)
{
    if (first.first == first.end)
        return second;
    ph_range both = {r->links.count};
    const ph_range parts[] = {first, second};
    for (size_t i = 0; i < PH_COUNT(parts); i++)
        for (ph_edge e = parts[i].first; e < parts[i].end; e++) {
            ph_link link = r->links.items[e];
            ph_push(r->scratch, &r->links, link);
        }
    both.end = r->links.count;
    return both;
}

/* Returns the link to the callee's exit. */
static ph_edge replace_return(const inlining *in, ph_block b)
{
    ph_rewriter *r = in->r;
    ph_value return_ = ph_last_instruction(in->callee, b);
    ph_edge e = r->blocks.items[in->entry + b].normal_links.first;
    if (in->result) {
        ph_value result = ph_narrow_before(r, in->offset + return_, in->callee->method->signature->result,
                                           in->offset + ph_arg(in->callee, return_, 0));
        ph_replace_arg(r, in->result, r->links.items[e].position, result);
    }
    ph_remove_instruction(r, in->offset + return_);
    return e;
}

static void replace_returns(const inlining *in)
{
    uint32_t count = 0;
    ph_edge last = PH_NO_EDGE;
    ph_each_block(b, in->callee)
        if (ph_op(in->callee, ph_last_instruction(in->callee, b)) == PH_RETURN) {
            last = replace_return(in, b);
            count++;
        }
    if (count == 1)
        in->r->links.items[last].is_seam = true;
}

static void adopt_block(const inlining *in, ph_block b)
{
    ph_rewriter *r = in->r;
    const ph_body *site = &r->bodies.items[in->call.body];
    ph_body *body = &r->bodies.items[in->entry + b];
    for (ph_value v = body->first; v; v = r->nodes.items[v].next) {
        ph_node *node = &r->nodes.items[v];
        node->unrouted |= in->call.unrouted;
        if (body->may_throw_out)
            node->handlers = concatenated(r, node->handlers, in->call.handlers);
        else
            ph_withhold_handlers(r, node, &in->call);
    }
    body->may_throw_out &= site->may_throw_out || ph_inserted_may_escape(r, &in->call);
    body->bci = in->call.bci;
    body->origin = site->origin;
}

ph_value ph_inline_call(ph_rewriter *r, ph_value call, const ph_ir *callee)
{
    inlining in = {
        r, callee, r->nodes.items[call], r->nodes.count, r->blocks.count, r->blocks.count + ph_exit(callee)};
    ph_edge first_link = r->links.count;
    ph_import(r, callee);
    for (ph_edge e = first_link; e < r->links.count; e++)
        r->links.items[e].origin = PH_NO_EDGE;
    r->links.items[first_link].is_seam = ph_in_count(callee, PH_ENTRY + 1) == 1;
    ph_each_value(v, callee)
        r->nodes.items[in.offset + v].bci = in.call.bci;
    ph_each_block(b, callee)
        adopt_block(&in, b);

    for (uint32_t i = 0; i < PH_MIN(in.call.arg_count, ph_parameter_count(callee)); i++)
        ph_replace_value(r, in.offset + 1 + i, in.call.args[i]);
    if (in.call.kind != PH_KIND_VOID) {
        in.result = ph_insert_phi(r, in.exit, in.call.kind);
        ph_replace_value(r, call, in.result);
    }
    replace_returns(&in);
    ph_remove_instruction(r, call);
    r->nodes.items[call].callee = (ph_range){in.entry, in.exit + 1};
    return in.offset;
}
