/* Which blocks are reachable. An edge is taken only once some value can take it. In
 *
 *     if (mode == Mode.FAST) ...
 *
 * the first edge waits until `mode` may be that constant, and the second until it may be anything else.
 */
#include "engine.h"
#include <phial/arithmetic.h>

/* Watchers are called at any time, so they must do without IR. */
typedef struct branch {
    reached *method;
    ph_block block;
    bool is_waiting;
} branch;

static node *arg_node(engine *e, reached *m, ph_value v, uint32_t index)
{
    return ph_cg_node_of(e, m, ph_arg(m->body->ir, v, index));
}

static void take_edge(engine *e, reached *m, ph_edge edge)
{
    ph_block to = m->body->ir->edges[edge].to;
    if (!ph_bitset_add(m->edges, edge))
        return;
    ph_each_phi(phi, m->body->ir, to)
        ph_cg_connect(e, ph_cg_node_of(e, m, ph_phi_arg(m->body->ir, phi, edge)), ph_cg_node_of(e, m, phi));
    if (ph_bitset_add(m->blocks, to))
        ph_push(e->arena, &e->pending, (pending_block){to});
}

/* ---- References ---- */

static bool may_be_null(const engine *e, const node *n)
{
    return n == e->nothing || n->state != NO_NUMBER;
}

static bool may_be_object(const node *n)
{
    return n->count || n->state == ANY_NUMBER;
}

/* Two abstract objects may stand for one object, as a shadow and its twin do, unless they are two constants
 * of an enum. */
static bool may_share_object(const node *a, const node *b)
{
    if (a->state == ANY_NUMBER || b->state == ANY_NUMBER)
        return may_be_object(a) && may_be_object(b);
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t k = 0; k < b->count; k++) {
            const ph_field *one = ph_cg_object_in(a, i)->constant;
            const ph_field *other = ph_cg_object_in(b, k)->constant;
            if (!one || !other || one == other)
                return true;
        }
    return false;
}

/* The enum constant that all of its objects are, or NULL. */
static const ph_field *only_constant(const node *n)
{
    const ph_field *constant = n->count && n->state != ANY_NUMBER ? ph_cg_object_in(n, 0)->constant : NULL;
    for (uint32_t i = 1; constant && i < n->count; i++)
        if (ph_cg_object_in(n, i)->constant != constant)
            return NULL;
    return constant;
}

static bool may_be_equal(const engine *e, const node *a, const node *b)
{
    return (may_be_null(e, a) && may_be_null(e, b)) || may_share_object(a, b);
}

static bool may_differ(const engine *e, const node *a, const node *b)
{
    if ((may_be_object(a) && may_be_null(e, b)) || (may_be_null(e, a) && may_be_object(b)))
        return true;
    return may_be_object(a) && may_be_object(b) &&
           (!only_constant(a) || only_constant(a) != only_constant(b));
}

/* ---- Switches on enums ---- */

/* Compilers switch on `x.ordinal()`, or on what a static table has there. */
typedef struct enum_switch {
    node *subject; /* NULL for any other switch */
    const ph_field *table;
} enum_switch;

static enum_switch as_enum_switch(engine *e, reached *m, ph_value test)
{
    const ph_ir *ir = m->body->ir;
    ph_value v = ph_arg(ir, test, 0);
    const ph_field *table = NULL;
    if (ph_op(ir, v) == PH_IALOAD && ph_op(ir, ph_arg(ir, v, 0)) == PH_GETSTATIC &&
        (table = m->body->members[ph_arg(ir, v, 0)]))
        v = ph_arg(ir, v, 1);
    const ph_method *callee = ph_op(ir, v) == PH_INVOKEVIRTUAL ? m->body->members[v] : NULL;
    bool is_ordinal =
        callee && strcmp(callee->name, "ordinal") == 0 && ph_type_is(callee->owner->type, "java/lang/Enum");
    return (enum_switch){is_ordinal ? arg_node(e, m, v, 0) : NULL, table};
}

static bool can_take_case(engine *e, reached *m, ph_value test, ph_edge edge)
{
    const ph_ir *ir = m->body->ir;
    enum_switch on = as_enum_switch(e, m, test);
    const node *n = on.subject ? on.subject : arg_node(e, m, test, 0);
    if (n->state == ANY_NUMBER)
        return true;
    if (!on.subject)
        return n->state && edge == ph_switch_edge(ir, ir->edges[edge].from, (int32_t)n->number);
    for (uint32_t i = 0; i < n->count; i++) {
        const ph_field *constant = ph_cg_object_in(n, i)->constant;
        int32_t number;
        if (!constant || !ph_cg_fold_ordinal(e, constant, on.table, m->method, &number) ||
            edge == ph_switch_edge(ir, ir->edges[edge].from, number))
            return true;
    }
    return false;
}

/* ---- Any branch ---- */

static bool can_take(engine *e, reached *m, ph_value test, ph_edge edge)
{
    const ph_ir *ir = m->body->ir;
    if (ph_op(ir, test) == PH_SWITCH)
        return can_take_case(e, m, test, edge);
    const node *a = arg_node(e, m, test, 0);
    const node *b = arg_node(e, m, test, 1);
    ph_rel rel =
        ir->edges[edge].kind == PH_EDGE_TAKEN ? ph_relation(ir, test) : ph_rel_negated(ph_relation(ir, test));
    if (a->filter)
        return rel == PH_EQ ? may_be_equal(e, a, b) : may_differ(e, a, b);
    return a->state && b->state &&
           (a->state == ANY_NUMBER || b->state == ANY_NUMBER ||
            rel & ph_compare_integers(a->number, b->number));
}

/* Returns whether none is left. */
static bool take_possible_edges(engine *e, reached *m, ph_block block, ph_value test)
{
    bool are_all_taken = true;
    ph_each_out_edge(edge, m->body->ir, block) {
        if (ph_bitset_has(m->edges, edge))
            continue;
        if (!test || ph_is_exceptional(m->body->ir, edge) || can_take(e, m, test, edge))
            take_edge(e, m, edge);
        else
            are_all_taken = false;
    }
    return are_all_taken;
}

/* A later object can change the answer only if the first is an enum constant. */
static void on_tested(engine *e, watcher *w, const node *tested, object *arrived)
{
    branch *b = w->subject;
    reached *m = b->method;
    const object *first = arrived && tested->count ? ph_cg_object_in(tested, 0) : NULL;
    if (!b->is_waiting || (first && arrived != first && !first->constant))
        return;
    b->is_waiting = false;
    if (m == e->current) {
        ph_push(e->arena, &e->pending, (pending_block){b->block, b});
        return;
    }
    if (!ph_cg_size(m->woken))
        ph_cg_schedule(e, m);
    ph_cg_append(&e->sets, &m->woken, b);
}

void ph_cg_leave_block(engine *e, reached *m, ph_block block)
{
    const ph_ir *ir = m->body->ir;
    ph_value last = ph_last_instruction(ir, block);
    ph_value test =
        e->uses_predicates && (ph_op(ir, last) == PH_IF || ph_op(ir, last) == PH_SWITCH) ? last : 0;
    if (take_possible_edges(e, m, block, test))
        return;
    branch *b = ph_copy(e->arena, &(branch){m, block}, sizeof *b);
    node *subject = ph_op(ir, test) == PH_SWITCH ? as_enum_switch(e, m, test).subject : NULL;
    for (uint32_t i = 0; i < ph_arg_count(ir, test); i++)
        ph_cg_watch(e, subject ? subject : arg_node(e, m, test, i),
                    (watcher){on_tested, b, .wants_null = true});
    b->is_waiting = true;
}

void ph_cg_try_branch_again(engine *e, reached *m, branch *waiting)
{
    waiting->is_waiting =
        !take_possible_edges(e, m, waiting->block, ph_last_instruction(m->body->ir, waiting->block));
}

void ph_cg_wake_branches(engine *e, reached *m)
{
    ph_cg_each(i, m->woken) {
        branch *b = ph_cg_member(m->woken, i);
        ph_push(e->arena, &e->pending, (pending_block){b->block, b});
    }
    ph_cg_clear(&e->sets, &m->woken);
}
