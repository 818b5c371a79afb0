/* Placing pis (Bodik, Gupta and Sarkar, "ABCD", 2000), and the built-in policies.
 *
 * A pi is one more write to each slot that holds its value, so the merging of frames gives it phis like any
 * other.
 */
#include "state.h"

/* Looking at a slot is much cheaper than a unit of work. */
enum { SLOTS_PER_UNIT = 8 };

struct ph_pi_site {
    ph_construction *construction;
};

const char *ph_pi_policy_name(unsigned index)
{
    static const char *const names[] = {"null", "instanceof", "compare", "switch", "equals", "deref"};
    return index < PH_COUNT(names) ? names[index] : NULL;
}

void ph_note_holder(ph_construction *c, uint32_t slot, ph_value v)
{
    ph_arena *scratch = c->public.scratch;
    ph_value origin = ph_origin_of(c, v);
    if (!origin || ph_opcodes[c->public.records.items[origin].op].flags & PH_IS_CONSTANT)
        return;
    while (c->holders.count <= origin)
        ph_push(scratch, &c->holders, NULL);
    size_t seen = 0;
    const ph_holder *known = c->holders.items[origin];
    for (; known && known->slot != slot; known = known->next)
        seen++;
    ph_spend(c->budget, seen / SLOTS_PER_UNIT);
    if (!known)
        c->holders.items[origin] =
            ph_copy(scratch, &(ph_holder){slot, c->holders.items[origin]}, sizeof *known);
}

/* Sets c->slots to those that hold `origin` under any name, and returns its newest name; 0 if there is none.
 */
static ph_value find_holders(ph_construction *c, ph_value origin)
{
    ph_value newest = 0;
    size_t seen = 0;
    c->slots.count = 0;
    for (const ph_holder *h = origin < c->holders.count ? c->holders.items[origin] : NULL; h;
         h = h->next, seen++) {
        ph_value held = h->slot < ph_slot_limit(c) ? ph_ssa_read(&c->public, h->slot) : 0;
        if (ph_origin_of(c, held) == origin) {
            ph_push(c->public.scratch, &c->slots, h->slot);
            newest = PH_MAX(newest, held);
        }
    }
    ph_spend(c->budget, seen / SLOTS_PER_UNIT);
    return newest;
}

static void remember_origin(ph_construction *c, ph_value pi, ph_value origin)
{
    while (c->origins.count < pi) {
        ph_value itself = c->origins.count;
        ph_push(c->public.scratch, &c->origins, itself);
    }
    ph_push(c->public.scratch, &c->origins, origin);
}

ph_value ph_ssa_pi(ph_builder *b, ph_value value, ph_rel relation, ph_value bound, ph_value cause)
{
    ph_construction *c = ph_construction_of(b);
    ph_spend(c->budget, PH_WORK_PER_RECORD);
    ph_detail detail = {.on_edge = {cause, c->edge & PH_NO_EDGE, relation & 0xFF}};
    ph_value pi =
        ph_ssa_emit(b, PH_PI, ph_ssa_kind(b, value), detail, (ph_value[]){value, bound}, bound ? 2 : 1);
    remember_origin(c, pi, ph_origin_of(c, value));
    return pi;
}

/* `bound` may be 0, and then `constant` is the bound if it is one. It enters the symbol table only if there
 * is a pi. */
static void add_pi(ph_construction *c, ph_predicate predicate)
{
    ph_builder *b = &c->public;
    ph_value newest = find_holders(c, ph_origin_of(c, predicate.value));
    if (!newest)
        return;
    if (!predicate.bound && predicate.constant.op != PH_NONE)
        predicate.bound = ph_ssa_constant(b, predicate.constant);

    ph_spend(c->budget, c->slots.count);
    ph_value pi = ph_ssa_pi(b, newest, predicate.relation, predicate.bound, predicate.cause);
    ph_each(slot, &c->slots)
        ph_set_slot(c, *slot, pi);
}

void ph_add_pi(ph_pi_site *site, ph_value value, ph_rel relation, ph_value bound, ph_value cause)
{
    add_pi(site->construction, (ph_predicate){value, relation, bound, .cause = cause});
    ph_draft(site->construction);
}

ph_value ph_pi_constant(ph_pi_site *site, ph_constant constant)
{
    ph_value v = ph_ssa_constant(&site->construction->public, constant);
    ph_draft(site->construction);
    return v;
}

static void add_branch_pis(ph_construction *c, ph_value branch)
{
    ph_predicate predicates[PH_MAX_PREDICATES];
    unsigned count = ph_edge_predicates(ph_draft(c), branch, c->edge, predicates);
    for (unsigned i = 0; i < count; i++) {
        ph_predicate p = predicates[i];
        if (!(c->pis.built_in & p.policy))
            continue;
        add_pi(c, p);
        if (p.bound)
            add_pi(c, (ph_predicate){p.bound, ph_rel_swapped(p.relation), p.value, .cause = p.cause});
    }
    for (size_t i = 0; i < c->pis.policy_count; i++)
        if (c->pis.policies[i].on_edge)
            c->pis.policies[i].on_edge(&(ph_pi_site){c}, ph_draft(c), branch, c->edge,
                                       c->pis.policies[i].user);
}

/* Only saves pis that would say nothing new, so it need not look far. */
static bool is_plainly_not_null(ph_construction *c, ph_value v)
{
    const ph_ir *ir = ph_draft(c);
    if (ph_op(ir, v) == PH_PI && ph_relation(ir, v) == PH_NE && ph_op(ir, ph_bound(ir, v)) == PH_NULL)
        return true;
    return ph_has(ir, ph_origin_of(c, v), PH_NEVER_NULL);
}

void ph_ssa_completed(ph_builder *b, ph_value instruction)
{
    ph_construction *c = ph_construction_of(b);
    ph_value reference = ph_dereferenced(ph_draft(c), instruction);
    if (c->pis.built_in & PH_PI_DEREF && reference && !is_plainly_not_null(c, reference))
        add_pi(c, (ph_predicate){reference, PH_NE, .constant = {PH_NULL}, .cause = instruction});
    for (size_t i = 0; i < c->pis.policy_count; i++)
        if (c->pis.policies[i].after)
            c->pis.policies[i].after(&(ph_pi_site){c}, ph_draft(c), instruction, c->pis.policies[i].user);
}

void ph_add_edge_pis(ph_construction *c)
{
    const ph_ir *ir = ph_draft(c);
    ph_edge_kind kind = c->public.draft.edges[c->edge].kind;
    if (kind != PH_EDGE_FALL && kind != PH_EDGE_EXCEPTION)
        add_branch_pis(c, c->last_instruction);
    else if (kind == PH_EDGE_FALL && ph_has_handlers(ir, c->block))
        ph_ssa_completed(&c->public, c->last_instruction);
}
