/* From an IR to its model, in which everything keeps its number. */
#include "model.h"

void ph_place_node(ph_rewriter *r, ph_value v, ph_block body, ph_value at)
{
    ph_node *nodes = r->nodes.items;
    ph_body *holder = &r->bodies.items[body];
    ph_value previous = at ? nodes[at].previous : holder->last;
    nodes[v].body = body;
    nodes[v].previous = previous;
    nodes[v].next = at;
    *(previous ? &nodes[previous].next : &holder->first) = v;
    *(at ? &nodes[at].previous : &holder->last) = v;
}

/* What is added to the numbers of the IR that is being imported. */
typedef struct offsets {
    uint32_t value, block;
} offsets;

static void import_values(ph_rewriter *r, const ph_ir *ir, offsets offset)
{
    uint32_t operand_count = ir->records[ir->value_count].first_operand;
    ph_value *args = ph_new_uninitialized(r->scratch, ph_value, operand_count);
    for (uint32_t i = 0; i < operand_count; i++)
        args[i] = offset.value + ir->operands[i];
    ph_reserve(r->scratch, &r->nodes, ir->value_count + ir->source.binding_count + 16);
    for (ph_value v = 0; v < ir->value_count; v++) {
        const ph_record *record = &ir->records[v];
        ph_block b = ph_block_of(ir, v);
        ph_push(r->scratch, &r->nodes,
                (ph_node){record->op, record->kind, record->bci, record->as, args + record->first_operand,
                          ph_arg_count(ir, v), .body = b == PH_NO_BLOCK ? b : offset.block + b});
        if (ph_method_of(ir, v) != r->ir->method)
            ph_last(&r->nodes).method = ph_method_of(ir, v);
        if (record->op == PH_PI)
            ph_last(&r->nodes).as.on_edge.cause += offset.value;
    }
}

static void import_edges(ph_rewriter *r, const ph_ir *ir, ph_block b, offsets offset)
{
    ph_range normal = {r->links.count, r->links.count};
    ph_each_out_edge(e, ir, b) {
        const ph_edge_record *edge = &ir->edges[e];
        ph_range values = {offset.value + ph_first_on_edge(ir, e), offset.value + ph_edge_values_end(ir, e)};
        ph_push(r->scratch, &r->links,
                (ph_link){offset.block + b, offset.block + edge->to, edge->kind, ph_label_of(ir, e),
                          edge->position, values, e});
        if (!ph_is_exceptional(ir, e))
            normal.end++;
        else if (edge->to != ph_exit(ir))
            r->nodes.items[offset.value + ph_last_instruction(ir, b)].handlers =
                (ph_range){normal.end, r->links.count};
        else
            r->bodies.items[offset.block + b].may_throw_out = true;
    }
    ph_push(r->scratch, &r->blocks, (ph_copy_of_body){offset.block + b, normal});
}

void ph_import(ph_rewriter *r, const ph_ir *ir)
{
    offsets offset = {r->nodes.count, r->blocks.count};
    import_values(r, ir, offset);
    ph_each_block(b, ir) {
        ph_push(r->scratch, &r->bodies, (ph_body){.bci = ir->blocks[b].bci, ph_in_count(ir, b), b});
        ph_each_phi(v, ir, b)
            ph_push(r->scratch, &ph_last(&r->bodies).phis, offset.value + v);
        ph_each_in_block(v, ir, b)
            ph_place_node(r, offset.value + v, offset.block + b, 0);
        import_edges(r, ir, b, offset);
    }
    ph_import_unrouted(r, ir, offset.value);
}

static void import_binding(ph_rewriter *r, const ph_binding *binding)
{
    ph_value v = r->nodes.count;
    ph_node node = {PH_NONE, .bci = binding->bci, .as.phi = {binding->slot, !binding->before},
                    ph_copy(r->scratch, &binding->value, sizeof binding->value), 1};
    ph_push(r->scratch, &r->nodes, node);
    bool is_last = binding->before >= r->ir->blocks[binding->block].first_edge_value;
    ph_value first =
        ph_last_instruction(r->ir, binding->block) ? r->ir->blocks[binding->block].first_instruction : 0;
    ph_place_node(r, v, binding->block, is_last ? 0 : binding->before ? binding->before : first);
}

ph_rewriter *ph_rewriter_new(const ph_ir *ir, ph_arena *scratch)
{
    ph_rewriter *r = ph_new(scratch, ph_rewriter, 1);
    *r = (ph_rewriter){ir, scratch};
    ph_import(r, ir);
    for (uint32_t i = 0; i < ir->source.binding_count; i++)
        import_binding(r, &ir->source.bindings[i]);
    if (ir->origin && ir->origin->parameters)
        r->parameters =
            ph_copy(scratch, ir->origin->parameters, ph_parameter_count(ir) * sizeof *r->parameters);
    return r;
}
