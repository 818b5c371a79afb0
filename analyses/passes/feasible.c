/* An access may need one analysis to rule out null and another to rule out its index, so the two are put
 * together for each instruction, and not for each edge. The lattice is just "completes" above bottom. */
#include <phial/constants.h>
#include <phial/feasible.h>

typedef struct evidence {
    const ph_solver *nullness;
    const ph_ranges *ranges;
    const ph_solver *constants; /* NULL if it could add nothing */
} evidence;

static ph_fact eval(const ph_solver *s, ph_value v)
{
    const evidence *known = s->user;
    return ph_fact_of(known->nullness, v) && ph_fact_of(known->ranges->solver, v);
}

static uint32_t throws(const ph_solver *s, ph_value v, uint32_t flags)
{
    const evidence *known = s->user;
    return flags & ~ph_disproved_by_nullness(known->nullness, v) & ~ph_disproved_by_ranges(known->ranges, v);
}

static bool may_take(const ph_solver *s, ph_edge e)
{
    const evidence *known = s->user;
    return ph_edge_reached(known->nullness, e) && ph_edge_reached(known->ranges->solver, e) &&
           (!known->constants || ph_edge_reached(known->constants, e));
}

/* Ranges know all that constants do of integers. */
static bool compares_reals(const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) >= PH_FCMPL && ph_op(ir, v) <= PH_DCMPG)
            return true;
    return false;
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    evidence *known = ph_new_uninitialized(ph_arena_of(cx), evidence, 1);
    *known = (evidence){ph_need_nullness(cx), ph_need_ranges(cx),
                        compares_reals(ir) ? ph_need_constants(cx) : NULL};
    return ph_solve(
        cx, &(ph_domain){
                .eval = eval, .join = ph_join_bits, .throws = throws, .may_take = may_take, .user = known});
}

const ph_solver *ph_need_feasible(ph_context *cx)
{
    static const ph_pass pass = {"feasible", .compute = compute};
    return ph_need(cx, &pass);
}

const ph_view *ph_view_feasible(ph_context *cx)
{
    return ph_view_solved(ph_need_feasible(cx));
}
