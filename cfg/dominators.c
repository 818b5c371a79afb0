#include <phial/dominators.h>
#include <phial/vector.h>

/* An edge dominates its target if every other way in comes from below the target. */
static ph_edge sole_entry_of(const ph_dominators *dominators, ph_block b)
{
    ph_edge entry = PH_NO_EDGE;
    ph_each_of(e, ph_edges_into(dominators->view, b)) {
        if (ph_dominates(dominators, b, ph_edge_source(dominators->view, e)))
            continue;
        if (entry != PH_NO_EDGE)
            return PH_NO_EDGE;
        entry = e;
    }
    return entry;
}

const ph_dominators *ph_compute_dominators(const ph_view *view, ph_arena *arena)
{
    const ph_ir *ir = view->ir;
    const ph_block *parent = ph_immediate_dominators(arena, &view->graph, ph_root(view));
    ph_span reached = view->order;
    reached.count -= !view->is_reversed && parent[ph_exit(ir)] == PH_NO_BLOCK;

    /* The edges into a dead end all come from below it, so none is taken for its sole entry. */
    ph_edge *sole_entry = ph_new_uninitialized(arena, ph_edge, ir->block_count);
    ph_dominators dominators = {view, ph_forest_of(arena, ir->block_count, parent, reached), sole_entry};
    ph_each_block(b, ir)
        sole_entry[b] = sole_entry_of(&dominators, b);
    return ph_copy(arena, &dominators, sizeof dominators);
}

const ph_dominators *ph_compute_post_dominators(const ph_view *view, ph_arena *arena)
{
    return ph_compute_dominators(ph_view_reversed(view, arena), arena);
}

/* ---- Values ---- */

/* The one edge by which `v` leaves its block, or PH_NO_EDGE if it leaves by all that stay in the method. */
static ph_edge defining_edge(const ph_ir *ir, ph_value v)
{
    ph_block b = ph_block_of(ir, v);
    if (v != ph_last_instruction(ir, b) || !ph_has(ir, v, PH_THROWS))
        return ph_edge_of(ir, v);
    return ir->blocks[b].first_out;
}

static bool is_defined_on_entry(const ph_dominators *dominators, ph_value v, ph_block b)
{
    const ph_ir *ir = dominators->view->ir;
    ph_block home = ph_block_of(ir, v);
    ph_edge e = defining_edge(ir, v);
    if (e == PH_NO_EDGE)
        return home != b && ph_dominates(dominators, home, b);
    return ph_edge_dominates(dominators, e, b) && (!ph_is_exceptional(ir, e) || e == ph_edge_of(ir, v));
}

/* Whether an instruction of the block, `v` or one before it, may have thrown along this edge out of it. */
static bool may_cut_short(const ph_ir *ir, ph_edge e, ph_value v)
{
    ph_block b = ir->edges[e].from;
    if (!ph_is_exceptional(ir, e))
        return false;
    return ir->edges[e].to == ph_exit(ir) ? ph_op(ir, v) != PH_PHI : v == ph_last_instruction(ir, b);
}

bool ph_is_defined_after_edge(const ph_dominators *dominators, ph_value v, ph_edge e)
{
    const ph_ir *ir = dominators->view->ir;
    ph_block from = ir->edges[e].from;
    if (!ph_definition(ir, v))
        return true;
    if (ph_block_of(ir, v) != from)
        return is_defined_on_entry(dominators, v, from);
    return ph_edge_of(ir, v) != PH_NO_EDGE ? ph_edge_of(ir, v) == e : !may_cut_short(ir, e, v);
}

bool ph_is_defined_before(const ph_dominators *dominators, ph_value v, ph_value at)
{
    const ph_ir *ir = dominators->view->ir;
    if (!ph_definition(ir, v))
        return true;
    if (ph_block_of(ir, v) != ph_block_of(ir, at))
        return is_defined_on_entry(dominators, v, ph_block_of(ir, at));
    if (v >= at || ph_op(ir, at) == PH_PHI)
        return false;
    return ph_edge_of(ir, at) == PH_NO_EDGE || ph_is_defined_after_edge(dominators, v, ph_edge_of(ir, at));
}

/* ---- Frontiers ---- */

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm", 2001. A walk stops where an earlier one
 * for the same block has been, so each step adds to the result. */
ph_graph ph_compute_frontiers(const ph_dominators *dominators, ph_arena *arena)
{
    const ph_view *view = dominators->view;
    uint32_t block_count = view->ir->block_count;
    ph_block *latest = ph_new_uninitialized(arena, ph_block, block_count);
    memset(latest, 0xFF, block_count * sizeof *latest);

    PH_VECTOR(ph_arc) arcs = {0};
    ph_each_of(join, view->order) {
        ph_each_of(e, ph_edges_into(view, join)) {
            for (ph_block b = ph_edge_source(view, e);
                 b != ph_immediate_dominator(dominators, join) && latest[b] != join;
                 b = ph_immediate_dominator(dominators, b)) {
                latest[b] = join;
                ph_push(arena, &arcs, (ph_arc){b, join});
            }
        }
    }
    return ph_graph_of_arcs(arena, block_count, arcs.items, arcs.count);
}
