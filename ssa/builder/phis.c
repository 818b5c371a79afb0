/* Which phis and pis stay.
 *
 * A phi gets its operands only when a real use reaches it, which gives pruned SSA with no liveness analysis.
 * Then trivial phis go, which on a reducible graph leaves minimal SSA (Aycock and Horspool, 2000).
 */
#include "state.h"
#include <phial/graph.h>

/* Nests of loops can need a round each, so after these the dominator method takes over. */
enum { TRIVIAL_ROUNDS = 4 };

typedef struct settling {
    ph_construction *c;
    const ph_record *records;
    ph_fate *fates;
    PH_VECTOR(ph_value) pending, used_phis;
} settling;

static inline void use(settling *s, ph_value v)
{
    if ((s->records[v].op == PH_PHI || s->records[v].op == PH_PI) && !s->fates[v].is_used) {
        s->fates[v].is_used = true;
        ph_push(s->c->public.scratch, &s->pending, v);
    }
}

static inline void use_operands(settling *s, ph_value v)
{
    const ph_value *pool = s->c->public.operands.items;
    for (uint32_t i = s->records[v].first_operand, end = s->records[v + 1].first_operand; i < end; i++)
        use(s, pool[i]);
}

static uint32_t operand_count(const settling *s, ph_value phi)
{
    return ph_in_count(&s->c->public.draft, s->records[phi].as.phi.block);
}

static ph_value *operands_of(const settling *s, ph_value phi)
{
    return s->c->public.operands.items + s->fates[phi].first_operand;
}

static PH_NORETURN void fail_on_kinds(ph_construction *c, const ph_record *phi)
{
    c->public.bci = phi->bci;
    bool is_local = phi->as.phi.slot < c->plan->local_count;
    ph_fail(c->budget->trap, "%s %u is used as %s, but is not one on every path to here",
            is_local ? "local" : "stack word", phi->as.phi.slot - (is_local ? 0 : c->plan->local_count),
            ph_kind_name(phi->kind));
}

static void give_operands(settling *s, ph_value phi)
{
    ph_construction *c = s->c;
    ph_builder *b = &c->public;
    const ph_record *record = &s->records[phi];
    ph_spend(c->budget, operand_count(s, phi));
    s->fates[phi].first_operand = b->operands.count;
    ph_each_in_edge(e, &b->draft, record->as.phi.block) {
        ph_value operand = ph_frame_read(&c->frames, c->frame_on[e], record->as.phi.slot);
        if (s->records[operand].kind != record->kind)
            fail_on_kinds(c, record);
        ph_push(b->scratch, &b->operands, operand);
        use(s, operand);
    }
}

static void find_used(settling *s)
{
    ph_builder *b = &s->c->public;
    for (ph_value v = 1; v < b->records.count; v++)
        if (s->records[v].op != PH_PI)
            use_operands(s, v);
    while (s->pending.count) {
        ph_value v = ph_pop(&s->pending);
        if (s->records[v].op == PH_PHI)
            give_operands(s, v);
        else
            use_operands(s, v);
    }
    ph_each(phi, &s->c->phis)
        if (s->fates[*phi].is_used)
            ph_push(b->scratch, &s->used_phis, *phi);
}

/* Union-find, with path halving. */
static ph_value representative(ph_fate *fates, ph_value v)
{
    for (; fates[v].replacement; v = fates[v].replacement)
        if (fates[fates[v].replacement].replacement)
            fates[v].replacement = fates[fates[v].replacement].replacement;
    return v;
}

/* The one value besides itself that a phi merges, or 0 if there are more. */
static ph_value sole_operand(const settling *s, ph_value phi)
{
    ph_value sole = 0;
    for (uint32_t i = 0; i < operand_count(s, phi); i++) {
        ph_value operand = representative(s->fates, operands_of(s, phi)[i]);
        if (operand == phi || operand == sole)
            continue;
        if (sole)
            return 0;
        sole = operand;
    }
    return sole;
}

/* Returns whether it found any. */
static bool replace_trivial(settling *s)
{
    bool found = false;
    ph_each(phi, &s->used_phis)
        if (!s->fates[*phi].replacement && (s->fates[*phi].replacement = sole_operand(s, *phi)))
            found = true;
    return found;
}

/* A group of phis is redundant if only one value flows into it (Braun et al., 2013), and trivial phis are
 * just the groups of one. In the graph of that flow, below a root that feeds all other values, the one value
 * dominates the group. */
static void replace_dominated(settling *s)
{
    ph_builder *b = &s->c->public;
    PH_VECTOR(ph_arc) flow = {0};
    for (ph_value v = 1; v < b->records.count; v++)
        if (s->records[v].op != PH_PHI)
            ph_push(b->scratch, &flow, (ph_arc){0, v});
    ph_each(phi, &s->used_phis)
        for (uint32_t i = 0; i < operand_count(s, *phi); i++)
            if (i == 0 || operands_of(s, *phi)[i] != operands_of(s, *phi)[i - 1])
                ph_push(b->scratch, &flow, (ph_arc){operands_of(s, *phi)[i], *phi});

    ph_graph graph = ph_graph_of_arcs(b->scratch, b->records.count, flow.items, flow.count);
    const uint32_t *dominator = ph_immediate_dominators(b->scratch, &graph, 0);
    ph_each(phi, &s->used_phis)
        s->fates[*phi].replacement = dominator[*phi];
}

const ph_fate *ph_settle_phis(ph_construction *c)
{
    settling s = {c, c->public.records.items, ph_new(c->public.scratch, ph_fate, c->public.records.count)};
    find_used(&s);

    int rounds = 0;
    while (rounds < TRIVIAL_ROUNDS && replace_trivial(&s))
        rounds++;
    if (rounds == TRIVIAL_ROUNDS || c->may_be_irreducible)
        replace_dominated(&s);

    ph_each(phi, &s.used_phis)
        if (s.fates[*phi].replacement)
            s.fates[*phi].replacement = representative(s.fates, *phi);
    return s.fates;
}
