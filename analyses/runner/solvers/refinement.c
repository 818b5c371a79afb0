/* Puts predicates to a domain in the forms that it understands, and matches exceptions with their edges. */
#include "sparse.h"

/* ---- Predicates ---- */

static ph_value find_constant(ph_sparse *sparse, ph_constant constant)
{
    const ph_ir *ir = sparse->public.ir;
    if (!sparse->has_constants)
        ph_each_constant(v, ir)
            if (ph_op(ir, v) == PH_INT || ph_op(ir, v) == PH_CLASS)
                *ph_map_slot(sparse->public.arena, &sparse->constants, ph_op(ir, v), ir->records[v].as.bits) =
                    (void *)&ir->records[v];
    sparse->has_constants = true;
    const ph_record *record = ph_map_get(&sparse->constants, constant.op, constant.as.bits);
    return record ? (ph_value)(record - ir->records) : 0;
}

static ph_fact of_constant(ph_sparse *sparse, ph_constant constant)
{
    if (constant.op == PH_NONE)
        return 0;
    return sparse->domain.of_constant ? sparse->domain.of_constant(&sparse->public, constant)
                                      : sparse->facts[find_constant(sparse, constant)];
}

static ph_fact without_case(ph_sparse *sparse, ph_fact x, ph_edge e)
{
    const ph_edge_record *edge = &sparse->public.ir->edges[e];
    ph_fact key = x && edge->kind == PH_EDGE_CASE
                      ? of_constant(sparse, ph_int_constant(ph_case_key(sparse->public.ir, e)))
                      : 0;
    return key ? sparse->domain.assume(&sparse->public, x, PH_NE, key) : x;
}

/* Both upwards and downwards, since an interval can lose only the keys at its ends. */
static ph_fact without_cases(ph_sparse *sparse, ph_fact x, ph_value switch_)
{
    const ph_ir *ir = sparse->public.ir;
    const ph_block_record *block = &ir->blocks[ph_block_of(ir, switch_)];
    for (ph_edge e = block[0].first_out; e < block[1].first_out; e++)
        x = without_case(sparse, x, e);
    for (ph_edge e = block[1].first_out; e > block[0].first_out; e--)
        x = without_case(sparse, x, e - 1);
    return x;
}

static bool is_plain_ordering(const ph_ir *ir, const ph_predicate *predicate)
{
    ph_kind kind = ph_kind_of(ir, predicate->value);
    return predicate->relation >= PH_LT && predicate->relation <= PH_GE && kind != PH_KIND_FLOAT &&
           kind != PH_KIND_DOUBLE;
}

/* What remains of the predicate's value. */
static ph_fact assumed(ph_sparse *sparse, const ph_predicate *predicate)
{
    const ph_solver *s = &sparse->public;
    const ph_domain *domain = &sparse->domain;
    ph_fact x = sparse->facts[predicate->value];
    if (!x || !predicate->relation)
        return 0;
    if (domain->assume && predicate->relation == PH_NO_CASE)
        return without_cases(sparse, x, predicate->cause);

    ph_fact y = predicate->bound ? sparse->facts[predicate->bound] : of_constant(sparse, predicate->constant);
    if (domain->assume && is_plain_ordering(s->ir, predicate))
        return y ? domain->assume(s, x, predicate->relation, y) : x;
    if (domain->assume && predicate->relation == PH_INSTANCEOF)
        return domain->assume(s, x, PH_INSTANCEOF, y);
    return domain->assume_predicate ? domain->assume_predicate(s, x, predicate, y) : x;
}

ph_fact ph_refined(ph_sparse *sparse, ph_value pi)
{
    const ph_ir *ir = sparse->public.ir;
    ph_predicate predicate = {ph_arg(ir, pi, 0), ph_relation(ir, pi), ph_bound(ir, pi),
                              .cause = ph_cause(ir, pi)};
    if (predicate.bound)
        predicate.constant = ph_constant_of(ir, predicate.bound);
    return assumed(sparse, &predicate);
}

/* A domain may know only one way round, as with `x != null`. */
static bool is_impossible(ph_sparse *sparse, const ph_predicate *p)
{
    if (!assumed(sparse, p))
        return true;
    return p->bound && !ph_is_constant(sparse->public.ir, p->bound) &&
           !assumed(sparse,
                    &(ph_predicate){p->bound, ph_rel_swapped(p->relation), p->value,
                                    ph_constant_of(sparse->public.ir, p->value), p->cause, p->policy});
}

bool ph_is_refuted(ph_sparse *sparse, ph_value branch, ph_edge e)
{
    const ph_ir *ir = sparse->public.ir;
    if (!sparse->domain.assume && !sparse->domain.assume_predicate)
        return false;
    ph_predicate predicates[PH_MAX_PREDICATES];
    unsigned count = ph_edge_predicates(ir, branch, e, predicates);
    if (count > 0 && is_impossible(sparse, &predicates[0]))
        return true;
    if (count < 2 || !is_impossible(sparse, &predicates[1]))
        return false;

    /* The verdict rests on the operands of the test, which are not the branch's own. */
    ph_value test = predicates[0].value;
    for (; ph_op(ir, test) == PH_PI; test = ph_arg(ir, test, 0))
        ph_bitset_add(sparse->relays, test);
    ph_bitset_add(sparse->relays, test);
    return true;
}

/* ---- Exceptions ---- */

static uint32_t thrown_by(const ph_sparse *sparse, ph_value v)
{
    uint32_t flags = ph_opcodes[ph_op(sparse->public.ir, v)].flags & PH_THROWS;
    return flags && sparse->domain.throws ? flags & sparse->domain.throws(&sparse->public, v, flags) : flags;
}

/* What the last instruction of the edge's block throws and no earlier handler is sure to catch. */
static uint32_t left_for(const ph_sparse *sparse, ph_value last, ph_edge e)
{
    const ph_ir *ir = sparse->public.ir;
    uint32_t flags = thrown_by(sparse, last);
    /* Only a handler for everything is sure to catch that, and no other follows it. */
    if (flags & PH_THROWS_OTHER)
        return e == ph_way_out(ir, ir->edges[e].from) && ph_has_handlers(ir, ir->edges[e].from) &&
                       ph_caught_by_name(ph_catch_type(ir, e - 1)) == PH_THROWS
                   ? 0
                   : flags;
    for (ph_edge earlier = ir->blocks[ir->edges[e].from].first_out; earlier < e && flags; earlier++)
        if (ph_is_exceptional(ir, earlier))
            flags &= ~ph_caught_by_name(ph_catch_type(ir, earlier));
    return flags;
}

bool ph_may_throw_along(const ph_sparse *sparse, ph_edge e)
{
    const ph_ir *ir = sparse->public.ir;
    ph_block b = ir->edges[e].from;
    ph_value last = ph_last_instruction(ir, b);
    bool is_way_out = ir->edges[e].to == ph_exit(ir);
    if (is_way_out)
        for (ph_value v = ir->blocks[b].first_instruction; v < PH_MIN(last, sparse->reached_end[b]); v++)
            if (thrown_by(sparse, v))
                return true;
    if (!last || last >= sparse->reached_end[b])
        return false;
    /* A return has handlers only where the monitors may be unbalanced. */
    if (ph_op(ir, last) == PH_RETURN)
        return !is_way_out;
    if (!sparse->domain.throws && !is_way_out)
        return true;
    uint32_t flags = left_for(sparse, last, e);
    return is_way_out ? flags != 0
                      : ph_may_catch(ph_program_of(sparse->public.cx), ph_catch_type(ir, e), flags);
}
