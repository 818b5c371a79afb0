#include <phial/view.h>

/* Sets the order and the ranks from the graph. */
static void order_blocks(ph_view *view, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    uint32_t *order = ph_new_uninitialized(arena, uint32_t, ir->block_count);
    uint32_t *rank = ph_new_uninitialized(arena, uint32_t, ir->block_count);
    uint32_t count =
        ph_reverse_postorder(arena, &view->graph, view->is_reversed ? ph_exit(ir) : PH_ENTRY, order);
    memset(rank, 0xFF, ir->block_count * sizeof *rank);
    for (uint32_t i = 0; i < count; i++)
        rank[order[i]] = i;
    if (rank[ph_exit(ir)] == PH_NO_NODE) {
        rank[ph_exit(ir)] = count;
        order[count++] = ph_exit(ir);
    }
    view->order = (ph_span){order, count};
    view->rank = rank;
}

static void find_what_remains(ph_view *view, ph_edge_filter *keeps, const void *user, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    ph_block *pending = ph_new_uninitialized(arena, ph_block, ir->block_count);
    uint32_t pending_count = 0;
    ph_bitset_add(view->blocks, ph_exit(ir));
    ph_bitset_add(view->blocks, PH_ENTRY);
    pending[pending_count++] = PH_ENTRY;
    while (pending_count > 0) {
        ph_block b = pending[--pending_count];
        ph_each_out_edge(e, ir, b) {
            if (!keeps(ir, e, user))
                continue;
            ph_bitset_add(view->edges, e);
            if (ph_bitset_add(view->blocks, ir->edges[e].to))
                pending[pending_count++] = ir->edges[e].to;
        }
    }
}

static void list_edges(ph_view *view, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    uint32_t *first_out = ph_new(arena, uint32_t, ir->block_count + 1);
    uint32_t *first_in = ph_new(arena, uint32_t, ir->block_count + 1);
    ph_edge *out_edges = ph_new_uninitialized(arena, ph_edge, ir->edge_count);
    ph_edge *in_edges = ph_new_uninitialized(arena, ph_edge, ir->edge_count);
    ph_block *targets = ph_new_uninitialized(arena, ph_block, ir->edge_count);
    uint32_t out_count = 0;
    uint32_t in_count = 0;
    ph_each_block(b, ir) {
        ph_each_out_edge(e, ir, b) {
            if (ph_has_edge(view, e)) {
                targets[out_count] = ir->edges[e].to;
                out_edges[out_count++] = e;
            }
        }
        ph_each_in_edge(e, ir, b)
            if (ph_has_edge(view, e))
                in_edges[in_count++] = e;
        first_out[b + 1] = out_count;
        first_in[b + 1] = in_count;
    }
    view->graph = (ph_graph){ir->block_count, first_out, targets};
    view->leaving = (ph_graph){ir->block_count, first_out, out_edges};
    view->entering = (ph_graph){ir->block_count, first_in, in_edges};
}

const ph_view *ph_view_filtered(const ph_ir *ir, ph_edge_filter *keeps, const void *user, ph_arena *arena)
{
    ph_view *view = ph_new_uninitialized(arena, ph_view, 1);
    *view = (ph_view){ir, ph_bitset_new(arena, ir->block_count), ph_bitset_new(arena, ir->edge_count)};
    find_what_remains(view, keeps, user, arena);
    list_edges(view, arena);
    order_blocks(view, arena);
    return view;
}

static bool is_any(const ph_ir *ir, ph_edge e, const void *user)
{
    return true;
}

static bool is_normal(const ph_ir *ir, ph_edge e, const void *user)
{
    return !ph_is_exceptional(ir, e);
}

const ph_view *ph_view_all(const ph_ir *ir, ph_arena *arena)
{
    return ph_view_filtered(ir, is_any, NULL, arena);
}

const ph_view *ph_view_normal(const ph_ir *ir, ph_arena *arena)
{
    return ph_view_filtered(ir, is_normal, NULL, arena);
}

/* ---- Reversing ---- */

/* The view's edges as arcs between blocks, and an arc from its root to each of `extras`. */
static ph_graph graph_with_extras(const ph_view *view, ph_span extras, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    ph_arc *arcs = ph_new_uninitialized(arena, ph_arc, ir->edge_count + extras.count);
    uint32_t count = 0;
    ph_each_of(b, extras)
        arcs[count++] = (ph_arc){ph_exit(ir), b};
    ph_each_bit(e, view->edges)
        arcs[count++] = (ph_arc){ph_edge_source(view, e), ph_edge_target(view, e)};
    return ph_graph_of_arcs(arena, ir->block_count, arcs, count);
}

/* Adds to `reached` what `start` reaches. `pending` has room for every block. */
static void flood(const ph_view *view, ph_block start, ph_bitset reached, ph_block *pending)
{
    uint32_t pending_count = 0;
    pending[pending_count++] = start;
    ph_bitset_add(reached, start);
    while (pending_count > 0)
        ph_each_of(e, ph_edges_from(view, pending[--pending_count]))
            if (ph_bitset_add(reached, ph_edge_target(view, e)))
                pending[pending_count++] = ph_edge_target(view, e);
}

/* As in Kosaraju's algorithm: in the reverse postorder of a search that is restarted until it has seen every
 * block, the first one not yet reached lies in a component that no other leads to. Restarting from the latest
 * block makes that the last of its component. */
static ph_span find_dead_ends(const ph_view *reversed, ph_span forward_order, ph_arena *arena)
{
    const ph_ir *ir = reversed->ir;
    ph_graph restarting = graph_with_extras(reversed, forward_order, arena);
    ph_block *blocks = ph_new_uninitialized(arena, ph_block, ir->block_count);
    ph_span candidates = {blocks, ph_reverse_postorder(arena, &restarting, ph_exit(ir), blocks)};

    ph_bitset reached = ph_bitset_new(arena, ir->block_count);
    ph_block *pending = ph_new_uninitialized(arena, ph_block, ir->block_count);
    flood(reversed, ph_exit(ir), reached, pending);
    uint32_t count = 0;
    ph_each_of(b, candidates) {
        if (!ph_bitset_has(reached, b)) {
            flood(reversed, b, reached, pending);
            blocks[count++] = b;
        }
    }
    return (ph_span){blocks, count};
}

const ph_view *ph_view_reversed(const ph_view *view, ph_arena *arena)
{
    ph_view *reversed = ph_new_uninitialized(arena, ph_view, 1);
    *reversed = (ph_view){view->ir,
                          view->blocks,
                          view->edges,
                          !view->is_reversed,
                          .leaving = view->entering,
                          .entering = view->leaving};
    if (reversed->is_reversed)
        reversed->dead_ends = find_dead_ends(reversed, view->order, arena);
    reversed->graph = graph_with_extras(reversed, reversed->dead_ends, arena);
    order_blocks(reversed, arena);
    return reversed;
}
