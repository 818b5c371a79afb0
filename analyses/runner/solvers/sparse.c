/* The iteration of the sparse conditional solver.
 *
 * Blocks are swept in reverse postorder, so a method without loops is solved in one sweep. A value's first
 * fact wakes nobody, because its users are not reached before it has one. Def-use chains are therefore built
 * only once some fact rises.
 */
#include "sparse.h"

/* How often a value may rise, beyond once for each value that could feed it. */
enum { SPARE_RISES = 1000, NARROWING_SWEEPS = 2 };

ph_fact ph_join_bits(const ph_solver *s, ph_fact a, ph_fact b)
{
    return a | b;
}

static bool is_same(const ph_sparse *sparse, ph_fact a, ph_fact b)
{
    return a == b || (a && b && sparse->domain.equals && sparse->domain.equals(&sparse->public, a, b));
}

static ph_fact joined(const ph_sparse *sparse, ph_fact a, ph_fact b)
{
    if (!a || !b || a == b)
        return a | b;
    return sparse->domain.join(&sparse->public, a, b);
}

/* ---- Facts ---- */

static void wake_users(ph_sparse *sparse, ph_value v)
{
    const ph_solver *s = &sparse->public;
    ph_each_use(user, ph_need_uses(s->cx), v) {
        ph_block b = ph_block_of(s->ir, user);
        if (ph_block_reached(s, b)) {
            ph_bitset_add(sparse->stale, user);
            ph_bitset_add(sparse->pending, b);
        }
    }
}

static void count_rise(ph_sparse *sparse, ph_value v)
{
    const ph_solver *s = &sparse->public;
    if (!sparse->rises)
        sparse->rises = ph_new(s->arena, uint32_t, s->ir->value_count);
    if (++sparse->rises[v] > s->ir->value_count + SPARE_RISES)
        ph_give_up(s->cx,
                   "the fact of v%u does not settle: the domain's join must give a fact at or above both of "
                   "its operands, and a lattice with long chains needs widen",
                   v);
}

/* `fact` must be at or above what the value had. */
static void raise_to(ph_sparse *sparse, ph_value v, ph_fact fact)
{
    ph_fact before = sparse->facts[v];
    bool rises = before && !is_same(sparse, before, fact);
    if (rises || !before)
        sparse->facts[v] = fact;
    if (rises)
        count_rise(sparse, v);
    if (rises || (before && ph_bitset_has(sparse->relays, v)))
        wake_users(sparse, v);
}

static bool take_stale(ph_sparse *sparse, ph_value v)
{
    bool is_stale = ph_bitset_has(sparse->stale, v);
    ph_bitset_remove(sparse->stale, v);
    return is_stale;
}

static inline ph_fact evaluated(ph_sparse *sparse, ph_value v)
{
    return ph_op(sparse->public.ir, v) == PH_PI ? ph_refined(sparse, v)
                                                : sparse->domain.eval(&sparse->public, v);
}

static inline void update(ph_sparse *sparse, ph_value v)
{
    if (!sparse->facts[v])
        sparse->facts[v] = evaluated(sparse, v);
    else if (take_stale(sparse, v))
        raise_to(sparse, v, joined(sparse, sparse->facts[v], evaluated(sparse, v)));
}

/* Joins into `fact` the operands that come by edges that go backwards, or by the others. */
static ph_fact with_operands(const ph_sparse *sparse, ph_value phi, ph_fact fact, bool backwards)
{
    const ph_solver *s = &sparse->public;
    ph_block b = ph_block_of(s->ir, phi);
    ph_each_in_edge(e, s->ir, b)
        if ((s->ir->edges[e].from >= b) == backwards && ph_edge_reached(s, e))
            fact = joined(sparse, fact, sparse->facts[ph_phi_arg(s->ir, phi, e)]);
    return fact;
}

/* Only growth that comes round the loop is widened, so an inner loop keeps the bounds of the outer one. */
static void update_phi(ph_sparse *sparse, ph_value phi)
{
    ph_fact entering = with_operands(sparse, phi, sparse->facts[phi], false);
    ph_fact all = with_operands(sparse, phi, entering, true);
    if (sparse->domain.widen && entering && !is_same(sparse, entering, all)) {
        all = sparse->domain.widen(&sparse->public, entering, all);
        sparse->has_widened = true;
    }
    raise_to(sparse, phi, all);
}

/* ---- Control ---- */

/* Returns whether control gets to the end of the block. */
static bool update_instructions(ph_sparse *sparse, ph_block b)
{
    const ph_ir *ir = sparse->public.ir;
    ph_each_in_block(v, ir, b) {
        if (ph_has(ir, v, PH_IS_TERMINATOR))
            break;
        update(sparse, v);
        if (!sparse->facts[v]) {
            sparse->reached_end[b] = v + 1;
            return false;
        }
    }
    sparse->reached_end[b] = ir->blocks[b].first_edge_value;
    return true;
}

static void forget(ph_sparse *sparse, ph_value first, ph_value end)
{
    memset(sparse->facts + first, 0, (end - first) * sizeof *sparse->facts);
}

/* Tells whether control may take an edge that it has not taken yet, and if so defines the edge's values. */
static bool try_edge(ph_sparse *sparse, ph_edge e, bool completes)
{
    const ph_ir *ir = sparse->public.ir;
    const ph_edge_record *edge = &ir->edges[e];
    if (sparse->domain.may_take && !sparse->domain.may_take(&sparse->public, e))
        return false;
    if (edge->kind == PH_EDGE_EXCEPTION ? !ph_may_throw_along(sparse, e) : !completes)
        return false;
    if (edge->kind != PH_EDGE_EXCEPTION && edge->kind != PH_EDGE_FALL &&
        ph_is_refuted(sparse, ph_last_instruction(ir, edge->from), e))
        return false;
    ph_each_on_edge(v, ir, e) {
        sparse->facts[v] = evaluated(sparse, v);
        if (!sparse->facts[v]) {
            forget(sparse, ph_first_on_edge(ir, e), v);
            return false;
        }
    }
    return true;
}

static void visit(ph_sparse *sparse, ph_block b)
{
    const ph_solver *s = &sparse->public;
    const ph_ir *ir = s->ir;
    ph_each_phi(phi, ir, b)
        if (take_stale(sparse, phi))
            update_phi(sparse, phi);
    bool completes = update_instructions(sparse, b);
    ph_each_out_edge(e, ir, b) {
        if (ph_edge_reached(s, e)) {
            ph_each_on_edge(v, ir, e)
                update(sparse, v);
        } else if (try_edge(sparse, e, completes)) {
            ph_bitset_add(s->edges, e);
            ph_bitset_add(sparse->pending, ir->edges[e].to);
            ph_each_phi(phi, ir, ir->edges[e].to)
                ph_bitset_add(sparse->stale, phi);
        }
    }
}

/* ---- Narrowing. Each step computes a sound fact from sound facts, so it may stop at any time. ---- */

static bool is_entered(const ph_solver *s, ph_block b)
{
    ph_each_in_edge(e, s->ir, b)
        if (ph_edge_reached(s, e))
            return true;
    return b == PH_ENTRY;
}

/* A dead loop still has its back edge, but not the values from before it. */
static bool has_its_operands(const ph_solver *s, ph_block b)
{
    ph_each_in_block(v, s->ir, b)
        for (uint32_t i = 0; i < ph_arg_count(s->ir, v); i++)
            if (!ph_arg_fact(s, v, i) && ph_block_of(s->ir, ph_arg(s->ir, v, i)) != b)
                return false;
    return true;
}

static bool narrow_phis(ph_sparse *sparse, ph_block b)
{
    ph_each_phi(phi, sparse->public.ir, b) {
        ph_fact before = sparse->facts[phi];
        ph_fact after = with_operands(sparse, phi, with_operands(sparse, phi, 0, false), true);
        sparse->facts[phi] = before && after ? sparse->domain.narrow(&sparse->public, before, after) : 0;
        if (!sparse->facts[phi])
            return false;
    }
    return true;
}

static void narrow(ph_sparse *sparse, ph_block b)
{
    const ph_solver *s = &sparse->public;
    const ph_block_record *block = &s->ir->blocks[b];
    bool is_reached = is_entered(s, b) && has_its_operands(s, b) && narrow_phis(sparse, b);
    forget(sparse, is_reached ? block->first_instruction : block->first_phi, block[1].first_phi);
    sparse->reached_end[b] = 0;
    bool completes = is_reached && update_instructions(sparse, b);
    ph_each_out_edge(e, s->ir, b)
        if (ph_edge_reached(s, e) && !(is_reached && try_edge(sparse, e, completes)))
            ph_bitset_remove(s->edges, e);
}

/* ---- The whole ---- */

static ph_sparse *new_sparse(ph_context *cx, const ph_domain *domain)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_fact *facts = ph_new(arena, ph_fact, ir->value_count);
    ph_value *reached_end = ph_new(arena, ph_value, ir->block_count);
    ph_sparse *sparse = ph_new_uninitialized(arena, ph_sparse, 1);
    *sparse = (ph_sparse){
        .public = {ir, cx, arena, domain->user, facts, reached_end, ph_bitset_new(arena, ir->edge_count)},
        .domain = *domain,
        .facts = facts,
        .reached_end = reached_end,
        .pending = ph_bitset_new(arena, ir->block_count),
        .stale = ph_bitset_new(arena, ir->value_count),
        .relays = ph_bitset_new(arena, ir->value_count),
    };
    return sparse;
}

const ph_solver *ph_solve(ph_context *cx, const ph_domain *domain)
{
    if (!domain->eval || !domain->join)
        ph_give_up(cx, "a domain needs both eval and join");
    ph_sparse *sparse = new_sparse(cx, domain);
    const ph_solver *s = &sparse->public;
    for (ph_value v = 1; v < s->ir->blocks[PH_ENTRY].first_phi; v++)
        sparse->facts[v] = domain->eval(s, v);

    ph_bitset_add(sparse->pending, PH_ENTRY);
    while (ph_bitset_next(sparse->pending, 0) != PH_NO_BIT)
        ph_each_bit(b, sparse->pending) {
            ph_bitset_remove(sparse->pending, b);
            visit(sparse, b);
        }

    for (unsigned sweep = 0; sparse->has_widened && domain->narrow && sweep < NARROWING_SWEEPS; sweep++)
        ph_each_block(b, s->ir)
            if (ph_block_reached(s, b))
                narrow(sparse, b);
    return s;
}

static bool is_taken(const ph_ir *ir, ph_edge e, const void *solver)
{
    return ph_edge_reached(solver, e);
}

const ph_view *ph_view_solved(const ph_solver *s)
{
    return ph_view_filtered(s->ir, is_taken, s, s->arena);
}
