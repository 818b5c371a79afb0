/* Cutting the model into the blocks of the result: one ends at each instruction that still has a handler. */
#include "model.h"

typedef struct planner {
    const ph_rewriter *r;
    ph_trap *trap;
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

/* A return has handlers where monitors may be unbalanced. */
static bool may_throw(const ph_node *node)
{
    return has_flag(node, PH_THROWS) || (node->op == PH_RETURN && !node->is_removed);
}

static uint32_t count_links(const ph_rewriter *r, ph_range links)
{
    uint32_t count = 0;
    for (ph_edge e = links.first; e < links.end; e++)
        count += !r->links.items[e].is_removed;
    return count;
}

static bool has_handlers(const ph_rewriter *r, ph_value v)
{
    const ph_node *node = &r->nodes.items[v];
    for (ph_edge e = node->handlers.first; e < node->handlers.end && may_throw(node); e++)
        if (ph_may_enter(r, v, &r->links.items[e]))
            return true;
    return false;
}

static ph_piece end_piece(planner *p, ph_piece piece, ph_value end)
{
    piece.end = end;
    piece.next = p->pieces.count + 1;
    ph_push(p->r->scratch, &p->pieces, piece);
    return (ph_piece){piece.block, end};
}

static void cut_block(planner *p, ph_block block)
{
    const ph_rewriter *r = p->r;
    const ph_copy_of_body *copy = &r->blocks.items[block];
    ph_piece piece = {block, r->bodies.items[copy->body].first, .is_first = true};
    p->first_piece[block] = p->pieces.count;
    for (ph_value v = piece.first; v; v = r->nodes.items[v].next) {
        const ph_node *node = &r->nodes.items[v];
        if (node->callee.end && block != copy->body)
            ph_fail(p->trap, "v%u is an inlined call or a new branch, so its block cannot be cloned", v);
        bool would_fill_entry = block == PH_ENTRY && piece.is_first && node->op != PH_NONE;
        if (node->callee.end || (piece.thrower && !node->is_removed) || would_fill_entry)
            piece = end_piece(p, piece, v);
        if (has_handlers(r, v))
            piece.thrower = v;
    }
    piece.next = PH_NO_PIECE;
    piece.drops_branch = count_links(r, copy->normal_links) <= 1;
    ph_push(r->scratch, &p->pieces, piece);
}

/* Leads control through each inlined callee, with no more blocks than it needs. A callee's exit is one piece,
 * and comes after the piece that calls it. */
static void sew_pieces(planner *p)
{
    const ph_rewriter *r = p->r;
    ph_each(piece, &p->pieces) {
        ph_range callee = r->nodes.items[piece->end].callee;
        ph_range links = r->blocks.items[piece->block].normal_links;
        if (callee.end) {
            p->pieces.items[p->first_piece[callee.end - 1]].next = piece->next;
            piece->next = p->first_piece[callee.first];
        }
        if (piece->thrower || piece == p->pieces.items)
            piece->sewn = PH_NO_PIECE;
        else if (!piece->end && links.first < links.end && r->links.items[links.first].is_seam)
            piece->sewn = p->first_piece[r->links.items[links.first].to];
        else
            piece->sewn = piece->next;
        if (piece->sewn != PH_NO_PIECE)
            p->pieces.items[piece->sewn].is_sewn = true;
    }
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
    bool *is_taken = ph_new(r->scratch, bool, r->nodes.count); /* by catch */
    memset(p->slots, 0xFF, r->nodes.count * sizeof *p->slots);
    for (ph_value v = 1; v < r->nodes.count; v++) {
        const ph_node *node = &r->nodes.items[v];
        if (node->op == PH_PHI || (node->body != PH_NO_BLOCK && r->bodies.items[node->body].is_cloned))
            give_slots(p, (ph_range){v, v + 1});
        for (ph_edge e = node->handlers.first; e < node->handlers.end && may_throw(node); e++) {
            ph_range values = r->links.items[e].values;
            if (is_taken[values.first])
                give_slots(p, values);
            is_taken[values.first] = true;
        }
    }
}

static void add_write(planner *p, ph_value v)
{
    if (p->slots[v] != PH_NO_SLOT)
        ph_push(p->r->scratch, &p->writes, p->slots[v]);
}

static void add_phi_writes(planner *p, ph_block block)
{
    ph_each(phi, &p->r->bodies.items[p->r->blocks.items[block].body].phis)
        add_write(p, *phi);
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
    add_phi_writes(p, link->to);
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

/* Returns whether an exception may leave the method from the piece. */
static bool add_node_writes(planner *p, const ph_piece *piece)
{
    const ph_rewriter *r = p->r;
    bool body_may_throw_out = r->bodies.items[r->blocks.items[piece->block].body].may_throw_out;
    bool throws = false;
    for (ph_value v = piece->first; v != piece->end; v = r->nodes.items[v].next) {
        const ph_node *node = &r->nodes.items[v];
        throws |= has_flag(node, PH_THROWS) && (body_may_throw_out || ph_inserted_may_escape(r, node));
        if (!node->is_removed || node->op == PH_PI)
            add_write(p, node->variable ? node->variable : v);
    }
    return throws;
}

static ph_planned_block plan_piece(planner *p, const ph_piece *piece)
{
    const ph_rewriter *r = p->r;
    const ph_body *body = &r->bodies.items[r->blocks.items[piece->block].body];
    ph_planned_block planned = {.first_edge = p->edges.count,
                                .first_write = p->writes.count,
                                .bci = piece->is_first ? body->bci : r->nodes.items[piece->first].bci};
    bool may_throw_out = add_node_writes(p, piece);
    while (piece->sewn != PH_NO_PIECE) {
        piece = &p->pieces.items[piece->sewn];
        if (piece->is_first)
            add_phi_writes(p, piece->block);
        may_throw_out |= add_node_writes(p, piece);
    }

    if (piece->next != PH_NO_PIECE)
        add_edge(p, (ph_planned_edge){piece->next, PH_EDGE_FALL}, PH_NO_EDGE);
    else
        add_normal_links(p, piece);
    ph_range handlers = r->nodes.items[piece->thrower].handlers;
    for (ph_edge e = handlers.first; e < handlers.end; e++)
        if (ph_may_enter(r, piece->thrower, &r->links.items[e]))
            add_link(p, e, PH_EDGE_EXCEPTION);
    /* An athrow must go somewhere too. */
    if (may_throw_out || (p->edges.count == planned.first_edge && piece != &ph_last(&p->pieces)))
        add_edge(p, (ph_planned_edge){p->pieces.count - 1, PH_EDGE_EXCEPTION}, PH_NO_EDGE);
    planned.end_edge = p->edges.count;
    planned.end_write = p->writes.count;
    return planned;
}

ph_rewriting_plan ph_plan_rewriting(const ph_rewriter *r, ph_trap *trap)
{
    planner p = {r, trap, ph_new(r->scratch, uint32_t, r->blocks.count),
                 ph_new_uninitialized(r->scratch, uint32_t, r->nodes.count)};
    for (ph_block b = 0; b < r->blocks.count; b++)
        if (b != ph_exit(r->ir))
            cut_block(&p, b);
    cut_block(&p, ph_exit(r->ir));
    sew_pieces(&p);
    find_slots(&p);

    ph_planned_block *blocks = ph_new_uninitialized(r->scratch, ph_planned_block, p.pieces.count);
    for (uint32_t i = 0; i < p.pieces.count; i++)
        blocks[i] = p.pieces.items[i].is_sewn ? (ph_planned_block){0} : plan_piece(&p, &p.pieces.items[i]);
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
