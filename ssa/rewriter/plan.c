/* Cutting the model into the blocks of the result: one ends at each instruction that still has a handler. */
#include "model.h"

typedef struct planner {
    const ph_rewriter *r;
    uint32_t *first_piece; /* by block */
    uint32_t *slots;
    uint32_t slot_count;
    PH_VECTOR(ph_piece) pieces;
    PH_VECTOR(ph_planned_edge) edges;
    PH_VECTOR(ph_edge) links;
    PH_VECTOR(uint32_t) writes;
} planner;

static bool has_flag(const ph_node *node, uint32_t flags)
{
    return !node->is_removed && ph_opcodes[node->op].flags & flags;
}

static uint32_t count_links(const ph_rewriter *r, ph_range links)
{
    uint32_t count = 0;
    for (ph_edge e = links.first; e < links.end; e++)
        count += !r->links.items[e].is_removed;
    return count;
}

static bool has_handlers(const ph_rewriter *r, const ph_node *node)
{
    return (has_flag(node, PH_THROWS) || node->op == PH_RETURN) && count_links(r, node->handlers);
}

static void cut_block(planner *p, ph_block block)
{
    const ph_rewriter *r = p->r;
    const ph_copy_of_body *copy = &r->blocks.items[block];
    ph_piece piece = {block, r->bodies.items[copy->body].first, .is_first = true};
    p->first_piece[block] = p->pieces.count;
    bool must_end = false;
    for (ph_value v = piece.first; v; v = r->nodes.items[v].next) {
        const ph_node *node = &r->nodes.items[v];
        if (node->is_removed)
            continue;
        if (must_end) {
            piece.end = v;
            ph_push(r->scratch, &p->pieces, piece);
            piece = (ph_piece){block, v};
        }
        must_end = has_handlers(r, node);
    }
    piece.drops_branch = count_links(r, copy->normal_links) <= 1;
    ph_push(r->scratch, &p->pieces, piece);
}

static void give_slots(planner *p, ph_range nodes)
{
    for (ph_value v = nodes.first; v < nodes.end; v++)
        if (p->slots[v] == PH_NO_SLOT && p->r->nodes.items[v].kind != PH_KIND_VOID)
            p->slots[v] = p->slot_count++;
}

/* Phis need a variable, and so does all that may be emitted twice: in a clone, or on a link that two
 * instructions share. */
static void find_slots(planner *p)
{
    const ph_rewriter *r = p->r;
    bool *is_cloned = ph_new(r->scratch, bool, r->bodies.count);
    bool *is_taken = ph_new(r->scratch, bool, r->links.count);
    for (ph_block b = 0; b < r->blocks.count; b++)
        is_cloned[r->blocks.items[b].body] |= r->blocks.items[b].body != b;
    memset(p->slots, 0xFF, r->nodes.count * sizeof *p->slots);
    for (ph_value v = 1; v < r->nodes.count; v++) {
        const ph_node *node = &r->nodes.items[v];
        if (node->op == PH_PHI || (node->body != PH_NO_BLOCK && is_cloned[node->body]))
            give_slots(p, (ph_range){v, v + 1});
        for (ph_edge e = node->handlers.first; e < node->handlers.end && !node->is_removed; e++) {
            if (is_taken[e])
                give_slots(p, r->links.items[e].values);
            is_taken[e] = true;
        }
    }
}

static void add_write(planner *p, ph_value v)
{
    if (p->slots[v] != PH_NO_SLOT)
        ph_push(p->r->scratch, &p->writes, p->slots[v]);
}

static void add_edge(planner *p, ph_planned_edge edge, ph_edge link)
{
    ph_push(p->r->scratch, &p->edges, edge);
    ph_push(p->r->scratch, &p->links, link);
}

static void add_link(planner *p, ph_edge e, ph_edge_kind kind)
{
    const ph_rewriter *r = p->r;
    const ph_link *link = &r->links.items[e];
    add_edge(p,
             (ph_planned_edge){p->first_piece[link->to], kind,
                               kind == link->kind ? link->label : (ph_edge_label){0}},
             e);
    for (ph_value v = link->values.first; v < link->values.end; v++)
        add_write(p, v);
    ph_each(phi, &r->bodies.items[r->blocks.items[link->to].body].phis)
        add_write(p, *phi);
}

/* A switch that has lost its default takes its last case for one. */
static void add_normal_links(planner *p, const ph_piece *piece)
{
    ph_range links = p->r->blocks.items[piece->block].normal_links;
    uint32_t left = count_links(p->r, links);
    if (left == 0 && links.first < links.end)
        add_link(p, links.first, PH_EDGE_FALL);
    for (ph_edge e = links.first; e < links.end; e++) {
        const ph_link *link = &p->r->links.items[e];
        if (!link->is_removed)
            add_link(p, e,
                     piece->drops_branch                         ? PH_EDGE_FALL
                     : --left == 0 && link->kind == PH_EDGE_CASE ? PH_EDGE_DEFAULT
                                                                 : link->kind);
    }
}

static ph_planned_block plan_piece(planner *p, uint32_t index)
{
    const ph_rewriter *r = p->r;
    const ph_piece *piece = &p->pieces.items[index];
    const ph_body *body = &r->bodies.items[r->blocks.items[piece->block].body];
    ph_planned_block planned = {.first_edge = p->edges.count,
                                .first_write = p->writes.count,
                                .bci = piece->is_first ? body->bci : r->nodes.items[piece->first].bci};
    const ph_node *last = &r->nodes.items[0];
    bool may_throw = false;
    for (ph_value v = piece->first; v != piece->end; v = r->nodes.items[v].next) {
        if (r->nodes.items[v].is_removed)
            continue;
        last = &r->nodes.items[v];
        may_throw |= has_flag(last, PH_THROWS);
        add_write(p, v);
    }

    if (piece->end)
        add_edge(p, (ph_planned_edge){index + 1, PH_EDGE_FALL}, PH_NO_EDGE);
    else
        add_normal_links(p, piece);
    if (has_handlers(r, last))
        for (ph_edge e = last->handlers.first; e < last->handlers.end; e++)
            if (!r->links.items[e].is_removed)
                add_link(p, e, PH_EDGE_EXCEPTION);
    /* An athrow must go somewhere too. */
    if ((may_throw && body->may_throw_out) || (last->op == PH_ATHROW && p->edges.count == planned.first_edge))
        add_edge(p, (ph_planned_edge){p->pieces.count - 1, PH_EDGE_EXCEPTION}, PH_NO_EDGE);
    planned.end_edge = p->edges.count;
    planned.end_write = p->writes.count;
    return planned;
}

ph_rewriting_plan ph_plan_rewriting(const ph_rewriter *r)
{
    planner p = {r, ph_new(r->scratch, uint32_t, r->blocks.count),
                 ph_new_uninitialized(r->scratch, uint32_t, r->nodes.count)};
    for (ph_block b = 0; b < r->blocks.count; b++)
        if (b != ph_exit(r->ir))
            cut_block(&p, b);
    cut_block(&p, ph_exit(r->ir));
    find_slots(&p);

    ph_planned_block *blocks = ph_new_uninitialized(r->scratch, ph_planned_block, p.pieces.count);
    for (uint32_t i = 0; i < p.pieces.count; i++)
        blocks[i] = plan_piece(&p, i);
    ph_plan plan = {r->ir->method,
                    blocks,
                    p.edges.items,
                    p.writes.items,
                    p.pieces.count,
                    p.edges.count,
                    p.slot_count,
                    .expected_values = r->nodes.count,
                    .source = r->ir->source,
                    .has_anonymous_locals = true};
    return (ph_rewriting_plan){plan, p.pieces.items, p.links.items, p.slots};
}
