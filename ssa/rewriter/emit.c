/* Feeding the planned pieces to the SSA builder, and mapping the result to its origin. */
#include "model.h"
#include <phial/verify.h>

typedef struct copy {
    ph_value node, draft;
} copy;

typedef struct emitter {
    const ph_rewriter *r;
    ph_rewriting_plan planned;
    ph_builder *builder;
    ph_budget budget;
    ph_value *latest;    /* by node: the draft value of its most recent copy */
    ph_block *latest_in; /* by node: the block of the model that this copy was made for */
    ph_block block;      /* that is being emitted */
    PH_VECTOR(copy) copies;
    PH_VECTOR(ph_value) buffer;
} emitter;

static ph_opcode draft_op(const emitter *e, ph_value draft)
{
    return e->builder->records.items[draft].op;
}

/* Notes that `draft` stands for the node, and is a copy of it unless it was made for another before. */
static void note(emitter *e, ph_value v, ph_value draft)
{
    e->latest[v] = draft;
    e->latest_in[v] = e->block;
    ph_push(e->r->scratch, &e->copies, (copy){v, draft});
}

/* The draft value that a node has here; 0 if it has none. */
static ph_value own_value(const emitter *e, ph_value v)
{
    return e->planned.slots[v] == PH_NO_SLOT ? e->latest[v] : ph_ssa_read(e->builder, e->planned.slots[v]);
}

static ph_value value_for_use(emitter *e, ph_value v)
{
    const ph_node *nodes = e->r->nodes.items;
    for (; nodes[v].replacement; v = nodes[v].replacement)
        ph_spend(&e->budget, 1);
    if (ph_opcodes[nodes[v].op].flags & PH_IS_CONSTANT && !e->latest[v])
        note(e, v, ph_ssa_constant(e->builder, (ph_constant){nodes[v].op, nodes[v].as}));
    return own_value(e, v);
}

static void define(emitter *e, ph_value v, ph_value draft)
{
    note(e, v, draft);
    if (e->planned.slots[v] != PH_NO_SLOT)
        ph_ssa_write(e->builder, e->planned.slots[v], draft);
}

/* An instruction without a result has no variable, so only within a clone is it known which copy has run. */
static ph_value copy_of_cause(const emitter *e, ph_value v)
{
    const ph_node *cause = &e->r->nodes.items[v];
    bool is_in_doubt = cause->kind == PH_KIND_VOID && e->r->bodies.items[cause->body].is_cloned;
    return is_in_doubt && e->latest_in[v] != e->block ? 0 : own_value(e, v);
}

/* A pi that has lost its cause or its bound is just its operand. */
static void emit_pi(emitter *e, ph_value v, bool edge_has_changed)
{
    const ph_node *pi = &e->r->nodes.items[v];
    const ph_node *cause = &e->r->nodes.items[pi->as.on_edge.cause];
    ph_value value = value_for_use(e, pi->args[0]);
    ph_value bound = pi->arg_count > 1 ? value_for_use(e, pi->args[1]) : 0;
    ph_value proof = copy_of_cause(e, pi->as.on_edge.cause);
    bool holds = value && (bound || pi->arg_count == 1) && !edge_has_changed && !pi->is_removed &&
                 !cause->is_removed && draft_op(e, proof) == cause->op &&
                 !(ph_opcodes[draft_op(e, value)].flags & PH_IS_CONSTANT);
    define(e, v, holds ? ph_ssa_pi(e->builder, value, pi->as.on_edge.relation, bound, proof) : value);
}

static void emit_instruction(emitter *e, ph_value v)
{
    const ph_node *node = &e->r->nodes.items[v];
    e->buffer.count = 0;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        ph_value operand = value_for_use(e, node->args[i]);
        if (!operand)
            ph_fail(e->budget.trap, "v%u uses v%u, which was removed or does not reach it", v, node->args[i]);
        ph_push(e->r->scratch, &e->buffer, operand);
    }
    ph_spend(&e->budget, PH_WORK_PER_RECORD);
    define(e, v, ph_ssa_emit(e->builder, node->op, node->kind, node->as, e->buffer.items, node->arg_count));
}

static void emit_nodes(emitter *e, const ph_piece *piece)
{
    for (ph_value v = piece->first; v != piece->end; v = e->r->nodes.items[v].next) {
        const ph_node *node = &e->r->nodes.items[v];
        if (node->variable) {
            ph_ssa_write(e->builder, e->planned.slots[node->variable], value_for_use(e, node->args[0]));
            continue;
        }
        if (node->op == PH_NONE) {
            ph_ssa_name(e->builder, node->as.phi.slot, value_for_use(e, node->args[0]), node->bci,
                        node->as.phi.block);
            continue;
        }
        e->builder->bci = node->bci;
        if (node->model && (!node->is_removed || node->callee.end))
            ph_check_handlers(e->r, v, e->budget.trap);
        if (node->op == PH_PI)
            emit_pi(e, v, false);
        else if (!node->is_removed && !(piece->drops_branch && (node->op == PH_IF || node->op == PH_SWITCH)))
            emit_instruction(e, v);
    }
}

/* Phis take their operands all at once, so every one is read before any is written. */
static void emit_link(emitter *e, const ph_link *link, ph_edge_kind kind)
{
    const ph_rewriter *r = e->r;
    for (ph_value v = link->values.first; v < link->values.end; v++) {
        if (r->nodes.items[v].op == PH_CATCH)
            define(e, v, ph_ssa_catch(e->builder));
        else
            emit_pi(e, v, kind != link->kind);
    }
    const ph_body *target = &r->bodies.items[r->blocks.items[link->to].body];
    ph_spend(&e->budget, target->phis.count);
    e->buffer.count = 0;
    ph_each(phi, &target->phis) {
        ph_value operand = value_for_use(e, r->nodes.items[*phi].args[link->position]);
        ph_push(r->scratch, &e->buffer, operand);
    }
    for (uint32_t i = 0; i < target->phis.count; i++)
        ph_ssa_write(e->builder, e->planned.slots[target->phis.items[i]], e->buffer.items[i]);
}

static void emit_piece(emitter *e, const ph_piece *piece)
{
    e->block = piece->block;
    if (piece->is_first)
        ph_each(phi, &e->r->bodies.items[e->r->blocks.items[piece->block].body].phis)
            note(e, *phi, own_value(e, *phi));
    emit_nodes(e, piece);
    if (piece->sewn != piece->next && piece->sewn != PH_NO_PIECE)
        emit_link(e, &e->r->links.items[e->r->blocks.items[piece->block].normal_links.first], PH_EDGE_FALL);
}

static void emit_block(emitter *e, ph_block block)
{
    ph_builder *b = e->builder;
    ph_ssa_enter(b, block);
    for (ph_value v = 1; block == PH_ENTRY && v <= ph_parameter_count(e->r->ir); v++)
        emit_instruction(e, v);
    for (uint32_t i = b->planned_as[block]; i != PH_NO_PIECE; i = e->planned.pieces[i].sewn)
        emit_piece(e, &e->planned.pieces[i]);

    const ph_edge *link = e->planned.links + e->planned.plan.blocks[b->planned_as[block]].first_edge;
    ph_each_out_edge(edge, &b->draft, block) {
        ph_ssa_begin_edge(b, edge);
        if (*link != PH_NO_EDGE)
            emit_link(e, &e->r->links.items[*link], b->draft.edges[edge].kind);
        ph_ssa_end_edge(b);
        link++;
    }
}

static void map_graph(const emitter *e, const ph_ir *ir, ph_origin *origin, ph_arena *result)
{
    const ph_rewriter *r = e->r;
    ph_block *blocks = ph_new_uninitialized(result, ph_block, ir->block_count);
    ph_edge *edges = ph_new_uninitialized(result, ph_edge, ir->edge_count);
    ph_each_block(b, ir) {
        uint32_t planned = e->builder->planned_as[b];
        blocks[b] = r->bodies.items[r->blocks.items[e->planned.pieces[planned].block].body].origin;
        const ph_edge *link = e->planned.links + e->planned.plan.blocks[planned].first_edge;
        ph_each_out_edge(edge, ir, b) {
            bool is_way_out = *link == PH_NO_EDGE && ph_is_exceptional(ir, edge);
            edges[edge] = is_way_out            ? ph_way_out(r->ir, blocks[b])
                          : *link == PH_NO_EDGE ? PH_NO_EDGE
                                                : r->links.items[*link].origin;
            link++;
        }
    }
    origin->blocks = blocks;
    origin->edges = edges;
}

static const uint32_t *map_unrouted(const emitter *e, const ph_ir *ir, ph_arena *result)
{
    uint32_t *unrouted = NULL;
    ph_each(one, &e->copies) {
        ph_value v = ph_ssa_number(e->builder, one->draft);
        uint32_t flags = ph_unrouted_in_result(e->r, one->node);
        if (flags && ph_op(ir, v) == e->r->nodes.items[one->node].op) {
            unrouted = unrouted ? unrouted : ph_new(result, uint32_t, ir->value_count);
            unrouted[v] |= flags;
        }
    }
    return unrouted;
}

static const ph_origin *map_to_origin(const emitter *e, const ph_ir *ir, ph_arena *result)
{
    const ph_rewriter *r = e->r;
    ph_value *values = ph_new(result, ph_value, ir->value_count);
    ph_value *derived = ph_new(result, ph_value, r->ir->value_count);
    const ph_method **methods = NULL;
    ph_each(one, &e->copies) {
        ph_value v = ph_ssa_number(e->builder, one->draft);
        const ph_node *node = &r->nodes.items[one->node];
        if (node->method && node->op != PH_PI && node->op != PH_PHI && ph_definition(ir, v)) {
            methods = methods ? methods : ph_new(result, const ph_method *, ir->value_count);
            methods[v] = node->method;
        }
        if (v && !values[v] && one->node < r->ir->value_count && ph_op(ir, v) == ph_op(r->ir, one->node))
            values[v] = one->node;
    }
    ph_each_value(v, r->ir) {
        ph_value node = v;
        while (r->nodes.items[node].replacement)
            node = r->nodes.items[node].replacement;
        derived[v] = ph_ssa_number(e->builder, e->latest[node]);
    }

    ph_origin origin = {r->ir, values, .derived = derived, .methods = methods,
                        .unrouted = map_unrouted(e, ir, result)};
    if (r->parameters)
        origin.parameters = ph_copy(result, r->parameters, ph_parameter_count(ir) * sizeof *r->parameters);
    map_graph(e, ir, &origin, result);
    return ph_copy(result, &origin, sizeof origin);
}

const ph_ir *ph_rewriter_finish(ph_rewriter *r, ph_arena *result, ph_error *error)
{
    ph_trap trap = {error};
    if (setjmp(trap.exit))
        return NULL;
    if (r->mistake.cause[0])
        ph_fail(&trap, "%s", r->mistake.cause);
    emitter e = {r, ph_plan_rewriting(r, &trap), .budget = {&trap},
                 .latest = ph_new(r->scratch, ph_value, r->nodes.count),
                 .latest_in = ph_new(r->scratch, ph_block, r->nodes.count)};
    e.builder = ph_ssa_begin(&e.planned.plan, NULL, &e.budget, r->scratch, result);
    for (ph_block block = PH_ENTRY; block < ph_exit(&e.builder->draft); block++)
        emit_block(&e, block);

    ph_ir *ir = ph_ssa_finish(e.builder);
    ir->origin = map_to_origin(&e, ir, result);
    return ph_verify(ir, r->scratch, error) ? ir : NULL;
}
