/* Recording edits in the model. */
#include "model.h"
#include <phial/arithmetic.h>

static ph_value add_node(ph_rewriter *r, ph_node node)
{
    ph_push(r->scratch, &r->nodes, node);
    return r->nodes.count - 1;
}

ph_value ph_rewriter_constant(ph_rewriter *r, ph_constant constant)
{
    return add_node(
        r, (ph_node){constant.op, ph_constant_kind(constant), .as = constant.as, .body = PH_NO_BLOCK});
}

/* Following the chain first keeps it free of cycles. */
void ph_replace_value(ph_rewriter *r, ph_value old, ph_value replacement)
{
    while (replacement != old && r->nodes.items[replacement].replacement)
        replacement = r->nodes.items[replacement].replacement;
    if (replacement != old)
        r->nodes.items[old].replacement = replacement;
}

void ph_replace_arg(ph_rewriter *r, ph_value user, uint32_t index, ph_value replacement)
{
    const ph_node *node = &r->nodes.items[user];
    if (index < node->arg_count)
        node->args[index] = replacement;
    else if (!r->mistake.cause[0])
        ph_set_error(&r->mistake, "ph_replace_arg: v%u (%s) has no operand %u", user,
                     ph_opcodes[node->op].name, index);
}

void ph_remove_instruction(ph_rewriter *r, ph_value v)
{
    r->nodes.items[v].is_removed = true;
}

static ph_value insert(ph_rewriter *r, ph_instruction instruction, uint32_t bci, ph_block body, ph_value at)
{
    ph_value *args = ph_copy(r->scratch, instruction.args, instruction.arg_count * sizeof *args);
    ph_value v = add_node(r, (ph_node){instruction.op, instruction.kind, bci, instruction.as, args,
                                       instruction.arg_count, instruction.method});
    ph_place_node(r, v, body, at);
    return v;
}

ph_value ph_insert_before(ph_rewriter *r, ph_value at, ph_instruction instruction)
{
    ph_node model = r->nodes.items[at];
    if (model.body == PH_NO_BLOCK || (!model.previous && r->bodies.items[model.body].first != at)) {
        if (!r->mistake.cause[0])
            ph_set_error(&r->mistake,
                         "nothing can be inserted before v%u (%s), which is no instruction within a block",
                         at, ph_opcodes[model.op].name);
        return add_node(r, (ph_node){instruction.op, instruction.kind, .body = PH_NO_BLOCK});
    }
    if (!instruction.method)
        instruction.method = model.method;
    ph_value v = insert(r, instruction, model.bci, model.body, at);
    ph_node *node = &r->nodes.items[v];
    node->handlers = model.handlers;
    node->unrouted = model.unrouted;
    node->model = model.is_anchor && model.model ? model.model : at;
    return v;
}

void ph_rule_out_exceptions(ph_rewriter *r, ph_value inserted, uint32_t flags)
{
    r->nodes.items[inserted].ruled_out |= flags;
}

ph_value ph_replace_instruction(ph_rewriter *r, ph_value old, ph_instruction instruction)
{
    ph_value v = ph_insert_before(r, old, instruction);
    ph_replace_value(r, old, v);
    ph_remove_instruction(r, old);
    return v;
}

ph_value ph_append_instruction(ph_rewriter *r, ph_block block, ph_instruction instruction)
{
    ph_block body = r->blocks.items[block].body;
    ph_body *holder = &r->bodies.items[body];
    const ph_node *last = &r->nodes.items[holder->last];
    holder->may_throw_out |= (ph_opcodes[instruction.op].flags & PH_THROWS) != 0;
    bool is_terminated = ph_opcodes[last->op].flags & PH_IS_TERMINATOR;
    return insert(r, instruction, is_terminated ? last->bci : holder->bci, body,
                  is_terminated ? holder->last : 0);
}

ph_value ph_insert_phi(ph_rewriter *r, ph_block block, ph_kind kind)
{
    ph_block body = r->blocks.items[block].body;
    ph_body *holder = &r->bodies.items[body];
    ph_value v = add_node(r, (ph_node){PH_PHI, kind, holder->bci,
                                       .args = ph_new(r->scratch, ph_value, holder->in_count),
                                       holder->in_count, .body = body});
    ph_push(r->scratch, &holder->phis, v);
    return v;
}

static ph_opcode conversion_to(ph_sort sort)
{
    return sort == PH_TYPE_BYTE    ? PH_I2B
           : sort == PH_TYPE_CHAR  ? PH_I2C
           : sort == PH_TYPE_SHORT ? PH_I2S
                                   : PH_IAND;
}

/* A parameter's type proves nothing, since the JVM lets a caller pass any int. */
static bool plainly_fits(const ph_node *node, const ph_type *type)
{
    switch (ph_opcodes[node->op].detail) {
    case PH_DETAIL_NUMBER: return ph_narrowed(type->sort, node->as).bits == node->as.bits;
    case PH_DETAIL_FIELD: return node->as.field->type == type;
    case PH_DETAIL_METHOD: return node->as.method->signature->result == type;
    default:
        return node->op == PH_INSTANCEOF || (node->op != PH_IAND && node->op == conversion_to(type->sort));
    }
}

static bool fits(const ph_rewriter *r, const ph_node *node, const ph_type *type)
{
    for (uint32_t i = 0; node->op == PH_PHI && i < node->arg_count; i++)
        if (!plainly_fits(ph_final_node(r, node->args[i]), type))
            return false;
    return node->op == PH_PHI ? node->arg_count > 0 : plainly_fits(node, type);
}

ph_value ph_narrow_before(ph_rewriter *r, ph_value at, const ph_type *type, ph_value v)
{
    if (type->kind != PH_KIND_INT || type->sort == PH_TYPE_INT || fits(r, ph_final_node(r, v), type))
        return v;
    ph_opcode op = conversion_to(type->sort);
    ph_value args[] = {v, ph_rewriter_constant(r, ph_int_constant(1))};
    return ph_insert_before(r, at,
                            (ph_instruction){op, PH_KIND_INT, {0}, args, ph_opcodes[op].operand_count});
}

ph_value ph_rewriter_variable(ph_rewriter *r, ph_kind kind)
{
    return add_node(r, (ph_node){PH_PHI, kind, .body = PH_NO_BLOCK});
}

void ph_assign_before(ph_rewriter *r, ph_value at, ph_value variable, ph_value v)
{
    ph_value assignment = ph_insert_before(r, at, (ph_instruction){PH_NONE, .args = &v, .arg_count = 1});
    r->nodes.items[assignment].variable = variable;
}

void ph_remove_edge(ph_rewriter *r, ph_edge e)
{
    ph_link *link = &r->links.items[e];
    link->is_removed = true;
    if (link->kind == PH_EDGE_EXCEPTION && link->to == ph_exit(r->ir))
        r->bodies.items[link->from].may_throw_out = false;
}

ph_block ph_clone_block(ph_rewriter *r, ph_block block)
{
    ph_copy_of_body model = r->blocks.items[block];
    ph_copy_of_body clone = {model.body, {r->links.count}};
    for (ph_edge e = model.normal_links.first; e < model.normal_links.end; e++) {
        ph_link link = r->links.items[e];
        link.from = r->blocks.count;
        ph_push(r->scratch, &r->links, link);
    }
    clone.normal_links.end = r->links.count;
    r->bodies.items[model.body].is_cloned = true;
    ph_push(r->scratch, &r->blocks, clone);
    ph_push(r->scratch, &r->bodies, (ph_body){0});
    return r->blocks.count - 1;
}

ph_edge ph_edge_of_clone(const ph_rewriter *r, ph_block clone, ph_edge e)
{
    const ph_link *link = &r->links.items[e];
    if (link->kind == PH_EDGE_EXCEPTION)
        return e;
    return r->blocks.items[clone].normal_links.first + (e - r->blocks.items[link->from].normal_links.first);
}

void ph_redirect_edge(ph_rewriter *r, ph_edge e, ph_block clone)
{
    r->links.items[e].to = clone;
}

void ph_assume_arguments(ph_rewriter *r, const ph_argument *arguments)
{
    uint32_t count = ph_parameter_count(r->ir);
    if (!r->parameters)
        r->parameters = ph_new(r->scratch, ph_assumed_type, count);
    for (uint32_t i = 0; i < count; i++) {
        if (arguments[i].constant.op != PH_NONE)
            ph_replace_value(r, i + 1, ph_rewriter_constant(r, arguments[i].constant));
        if (arguments[i].assumed.type)
            r->parameters[i] = arguments[i].assumed;
    }
}

const ph_ir *ph_specialize(const ph_ir *ir, const ph_argument *arguments, ph_arena *result, ph_error *error)
{
    ph_arena scratch = {.allocator = result->allocator};
    ph_rewriter *r = ph_rewriter_new(ir, &scratch);
    ph_assume_arguments(r, arguments);
    const ph_ir *specialized = ph_rewriter_finish(r, result, error);
    ph_arena_free(&scratch);
    return specialized;
}
