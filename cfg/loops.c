/* Finds loops from the inside out, collapsing each into its header with union-find.
 *
 * Blocks are taken against the view's order. The loop of a header is then all that leads to it through the
 * blocks already taken. An edge joins the search only once its source has been taken, and leaves it when it
 * has been followed, which keeps irreducible graphs near-linear (Ramalingam, "Identifying Loops in Almost
 * Linear Time", 1999).
 */
#include <phial/loops.h>

typedef struct block_state {
    ph_block collapsed_into; /* itself, until a loop takes it in */
    ph_edge first_waiting;   /* the edges into what it stands for that are still to be followed */
    uint32_t earliest_entry; /* the least rank of a predecessor of what it stands for */
    bool is_header, is_irreducible;
} block_state;

typedef struct loop_finder {
    const ph_view *view;
    block_state *states;
    ph_edge *next_waiting; /* by edge */
    ph_block *enclosing_header;
} loop_finder;

static ph_block representative(block_state *states, ph_block b)
{
    while (states[b].collapsed_into != b)
        b = states[b].collapsed_into = states[states[b].collapsed_into].collapsed_into;
    return b;
}

static void add_waiting(loop_finder *finder, block_state *state, ph_edge e)
{
    finder->next_waiting[e] = state->first_waiting;
    state->first_waiting = e;
}

/* Follows the header's waiting edges backwards. At first, those are its back edges. */
static void collapse_loop(loop_finder *finder, ph_block header)
{
    block_state *loop = &finder->states[header];
    while (loop->first_waiting != PH_NO_EDGE) {
        ph_edge e = loop->first_waiting;
        loop->first_waiting = finder->next_waiting[e];
        ph_block b = representative(finder->states, ph_edge_source(finder->view, e));
        if (b == header)
            continue;

        block_state *member = &finder->states[b];
        member->collapsed_into = finder->enclosing_header[b] = header;
        loop->is_irreducible |= member->earliest_entry < finder->view->rank[header];
        loop->earliest_entry = PH_MIN(loop->earliest_entry, member->earliest_entry);
        while (member->first_waiting != PH_NO_EDGE) {
            ph_edge inward = member->first_waiting;
            member->first_waiting = finder->next_waiting[inward];
            add_waiting(finder, loop, inward);
        }
    }
}

static void take_block(loop_finder *finder, ph_block b)
{
    const ph_view *view = finder->view;
    block_state *state = &finder->states[b];
    *state = (block_state){b, PH_NO_EDGE, UINT32_MAX};
    ph_each_of(e, ph_edges_from(view, b))
        if (view->rank[ph_edge_target(view, e)] > view->rank[b])
            add_waiting(finder, &finder->states[representative(finder->states, ph_edge_target(view, e))], e);
    ph_each_of(e, ph_edges_into(view, b)) {
        uint32_t source_rank = view->rank[ph_edge_source(view, e)];
        state->earliest_entry = PH_MIN(state->earliest_entry, source_rank);
        if (source_rank >= view->rank[b])
            add_waiting(finder, state, e);
    }
    state->is_header = state->first_waiting != PH_NO_EDGE;
    collapse_loop(finder, b);
}

static ph_span back_edges_into(const ph_loops *loops, ph_block header, ph_arena *arena)
{
    ph_span entering = ph_edges_into(loops->view, header);
    ph_edge *edges = ph_new_uninitialized(arena, ph_edge, entering.count);
    uint32_t count = 0;
    ph_each_of(e, entering)
        if (ph_is_back_edge(loops, e))
            edges[count++] = e;
    return (ph_span){edges, count};
}

static void describe_loops(ph_loops *loops, const block_state *states, ph_arena *arena)
{
    ph_loop *next = ph_new_uninitialized(arena, ph_loop, loops->count);
    const ph_loop **innermost = ph_new(arena, const ph_loop *, loops->view->ir->block_count);
    loops->items = next;
    loops->innermost = innermost;
    ph_each_of(b, loops->nesting.preorder) {
        ph_block above = loops->nesting.parent[b];
        const ph_loop *around = innermost[b] = above == PH_NO_BLOCK ? NULL : innermost[above];
        if (states[b].is_header) {
            *next = (ph_loop){around,
                              b,
                              around ? around->depth + 1 : 1,
                              states[b].is_irreducible,
                              ph_subtree(&loops->nesting, b),
                              back_edges_into(loops, b, arena)};
            innermost[b] = next++;
        }
    }
}

const ph_loops *ph_compute_loops(const ph_view *view, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    loop_finder finder = {view, ph_new_uninitialized(arena, block_state, ir->block_count),
                          ph_new_uninitialized(arena, ph_edge, ir->edge_count),
                          ph_new_uninitialized(arena, ph_block, ir->block_count)};
    memset(finder.enclosing_header, 0xFF, ir->block_count * sizeof(ph_block));

    ph_loops *loops = ph_new(arena, ph_loops, 1);
    for (uint32_t i = view->order.count; i-- > 0;) {
        take_block(&finder, view->order.items[i]);
        loops->count += finder.states[view->order.items[i]].is_header;
    }
    loops->view = view;
    loops->nesting = ph_forest_of(arena, ir->block_count, finder.enclosing_header, view->order);
    describe_loops(loops, finder.states, arena);
    return loops;
}

ph_span ph_loop_exits(const ph_loops *loops, const ph_loop *loop, ph_arena *arena)
{
    PH_VECTOR(ph_edge) exits = {0};
    ph_each_of(b, loop->blocks)
        ph_each_of(e, ph_edges_from(loops->view, b))
            if (!ph_in_loop(loops, loop, ph_edge_target(loops->view, e)))
                ph_push(arena, &exits, e);
    return (ph_span){exits.items, exits.count};
}
