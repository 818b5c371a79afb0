/* Turning what the solver has found into a finished graph, and asking for its points-to sets. */
#include "engine.h"

static int by_name_and_loader(const void *a, const void *b)
{
    return ph_order_of_types((*(cone *const *)a)->type, (*(cone *const *)b)->type);
}

static int by_bci(const void *left, const void *right)
{
    const ph_call *a = *(const ph_call *const *)left;
    const ph_call *b = *(const ph_call *const *)right;
    return a->bci != b->bci ? (a->bci > b->bci) - (a->bci < b->bci)
                            : ((const site *)a)->serial - ((const site *)b)->serial;
}

/* Sites lie all over memory, so each is read only once. */
typedef struct numbering {
    ph_call_node *nodes;
    uint32_t *first_callee, *first_delegate;
    ph_arena scratch;
    PH_VECTOR(const reached *) callees;
    PH_VECTOR(site *) delegates;
    uint32_t count;
} numbering;

static bool pass_alike(const ph_call *a, const ph_call *b)
{
    return a->kind == b->kind && a->passing == b->passing && a->position == b->position &&
           a->constructs == b->constructs && a->has_receiver == b->has_receiver;
}

/* From here on, a site's `serial` is the complement of its node. */
static void add_to_last_node(numbering *n, site *s)
{
    s->serial = ~(int32_t)(n->count - 1);
    if (s->call.reason && !n->nodes[n->count - 1].call.reason)
        n->nodes[n->count - 1].call.reason = s->call.reason;
    ph_cg_each(i, s->callees)
        ph_push(&n->scratch, &n->callees, ph_cg_member(s->callees, i));
    ph_cg_each(i, s->delegates)
        ph_push(&n->scratch, &n->delegates, ph_cg_member(s->delegates, i));
    n->first_callee[n->count] = n->callees.count;
    n->first_delegate[n->count] = n->delegates.count;
}

static void number(numbering *n, site *s)
{
    if (s->serial < 0)
        return;
    n->nodes[n->count++].call = s->call;
    add_to_last_node(n, s);
}

/* The calls that one instruction makes in all contexts become one node for each kind. */
static void number_calls_of(numbering *n, const reached *m)
{
    ph_each(call, &m->calls) {
        if (((const site *)*call)->serial < 0)
            continue;
        number(n, (site *)*call);
        for (const ph_call *const *other = call + 1;
             m->next_clone && other < m->calls.items + m->calls.count && (*other)->bci == (*call)->bci;
             other++)
            if (pass_alike(*call, *other))
                add_to_last_node(n, (site *)*other);
    }
}

/* Several clones of a callee give one arc. */
static const uint32_t *rank_callees(engine *e, numbering *n)
{
    uint32_t *ranks = ph_new_uninitialized(e->arena, uint32_t, n->callees.count);
    uint32_t count = 0;
    for (uint32_t end = 1, i = 0; end <= n->count; end++) {
        for (; i < n->first_callee[end]; i++) {
            reached *plain = n->callees.items[i]->plain;
            if (plain->last_node != end)
                ranks[count++] = plain->rank;
            plain->last_node = end;
        }
        n->first_callee[end] = count;
    }
    return ranks;
}

enum { AHEAD = 2 }; /* methods, for each pointer on the way from the list to a site */

static void prefetch(reached *const *next)
{
    __builtin_prefetch(next[(size_t)3 * AHEAD]);
    __builtin_prefetch((const void *)next[(size_t)2 * AHEAD]->calls.items);
    ph_each(call, &next[AHEAD]->calls) {
        __builtin_prefetch(*call);
        __builtin_prefetch(&((const site *)*call)->delegates);
    }
}

static void number_calls(engine *e, numbering *n, ph_call_graph_parts *parts)
{
    PH_VECTOR(reached *) all = {0};
    PH_VECTOR(uint32_t) first_call = {0};
    ph_each(root, &e->roots)
        number(n, (site *)*root);
    ph_sort_items(&e->owners, by_name_and_loader);
    ph_each(owner, &e->owners)
        for (uint32_t i = 0; i < (*owner)->type->loaded->method_count; i++)
            if ((*owner)->methods[i])
                ph_push(&n->scratch, &all, (*owner)->methods[i]);
    for (uint32_t i = 0; i < all.count; i++) {
        reached *m = all.items[i];
        if (i + 3 * AHEAD < all.count)
            prefetch(all.items + i);
        m->rank = i;
        ph_push(e->arena, &parts->methods, m->method);
        ph_push(e->arena, &first_call, n->count);
        if (m->has_calls_out_of_order)
            ph_sort_items(&m->calls, by_bci);
        number_calls_of(n, m);
    }
    ph_push(e->arena, &first_call, n->count);
    parts->first_call = first_call.items;
}

const ph_call_graph *ph_cg_finish(engine *e)
{
    ph_call_graph_parts parts = {.own_root_count = e->own_root_count, .solution = e};
    numbering n = {ph_new_uninitialized(e->arena, ph_call_node, e->site_count),
                   ph_new_uninitialized(e->arena, uint32_t, e->site_count + 1),
                   ph_new_uninitialized(e->arena, uint32_t, e->site_count + 1),
                   {.allocator = e->arena->allocator}};
    n.first_callee[0] = n.first_delegate[0] = 0;
    number_calls(e, &n, &parts);
    for (uint32_t i = 0; i < n.delegates.count; i++)
        number(&n, n.delegates.items[i]);
    const uint32_t *callees = rank_callees(e, &n);
    uint32_t *delegates = ph_new_uninitialized(e->arena, uint32_t, n.delegates.count);

    for (uint32_t i = 0; i < n.delegates.count; i++)
        delegates[i] = (uint32_t)~n.delegates.items[i]->serial;
    parts.nodes = n.nodes;
    parts.callees = (ph_graph){n.count, n.first_callee, callees};
    parts.delegates = (ph_graph){n.count, n.first_delegate, delegates};
    ph_arena_free(&n.scratch);
    return ph_finish_call_graph(&parts, e->arena);
}

/* ---- Points-to sets ---- */

typedef struct collector {
    ph_context *cx;
    const engine *e;
    ph_points_to_set set;
    ph_map seen;
} collector;

static void add_objects(collector *c, const node *n)
{
    uint32_t escaped = n && n->is_saturated ? n->filter->escaped.count : 0;
    c->set.is_saturated |= n && n->is_saturated;
    for (uint32_t i = 0; n && i < escaped + n->count; i++) {
        const object *o = i < escaped ? n->filter->escaped.items[i] : ph_cg_object_in(n, i - escaped);
        if (ph_map_add(ph_arena_of(c->cx), &c->seen, (uintptr_t)o, 0))
            ph_push(ph_arena_of(c->cx), &c->set.objects, &o->allocation);
    }
}

static void add_node(collector *c, const ph_method *method, ph_value v)
{
    for (const reached *m = ph_cg_reached(c->e, method); m; m = m->next_clone)
        if (m->nodes && v < m->plain->value_count)
            add_objects(c, m->nodes[v]);
}

/* The value of the plain IR that holds the objects of `v`, if `own` is where `v` came from; otherwise 0. */
static ph_value counterpart(const ph_ir *plain, ph_value own, const ph_ir *ir, ph_value v)
{
    if (ph_is_constant(ir, v))
        return ph_op(plain, own) == ph_op(ir, v) &&
                       ph_known_equals(ph_known_of_constant(ph_constant_of(plain, own)),
                                       ph_known_of_constant(ph_constant_of(ir, v)))
                   ? own
                   : 0;
    if (!ph_definition(ir, v))
        return own == v ? own : 0;
    if (!ph_definition(plain, own) || ph_bci(plain, own) != ph_bci(ir, v))
        return 0;
    /* A newvalue stands where its constructor was called. */
    if (ph_op(ir, v) == PH_NEWVALUE || ph_op(ir, v) == PH_ALLOCATE)
        return ph_op(plain, own) == PH_INVOKESPECIAL ? ph_arg(plain, own, 0)
               : ph_op(plain, own) == PH_NEW         ? own
                                                     : 0;
    /* All catches of one instruction have its bci. */
    bool is_other_catch =
        ph_op(plain, own) == PH_CATCH && ph_op(ir, v) == PH_CATCH &&
        ph_catch_type(plain, ph_edge_of(plain, own)) != ph_catch_type(ir, ph_edge_of(ir, v));
    return ph_op(plain, own) == ph_op(ir, v) && !is_other_catch ? own : 0;
}

/* The solver numbers values as IR without pis does, so it goes by what a value is and where it stands. */
static void add_counterparts(collector *c, const ph_ir *ir, ph_value v)
{
    const ph_method *method = ph_definition(ir, v) ? ph_method_of(ir, v) : ir->method;
    const ph_ir *plain = ph_cached_ir(ph_reader_of(c->cx), method);
    bool has_any = ph_op(ir, v) == PH_NULL;
    for (ph_value own = 1; plain && own < plain->value_count; own++) {
        ph_value same = counterpart(plain, own, ir, v);
        if (same)
            add_node(c, method, same);
        has_any |= same != 0;
    }
    if (!has_any)
        ph_give_up(c->cx, "ph_points_to was asked about v%u, which stands for no value of the bytecode", v);
}

ph_points_to_set ph_points_to(const ph_call_graph *graph, ph_context *cx, ph_value v)
{
    collector c = {cx, ph_parts_of(graph)->solution};
    const ph_ir *ir = ph_ir_of(cx);
    if (c.e->algorithm != PH_POINTS_TO)
        ph_give_up(cx, "ph_points_to was given a graph of the algorithm %s",
                   ph_algorithm_names[c.e->algorithm]);
    if (!ir || !v || v >= ir->value_count || ph_kind_of(ir, v) != PH_KIND_REFERENCE)
        ph_give_up(cx, "ph_points_to was asked about v%u, which is no reference of the current method", v);
    if (ir == ph_cached_ir(ph_reader_of(cx), ir->method)) {
        add_node(&c, ir->method, v);
        return c.set;
    }
    PH_VECTOR(ph_value) pending = {0};
    for (ph_push(ph_arena_of(cx), &pending, v); pending.count;) {
        v = ph_without_pis(ir, ph_pop(&pending));
        if (!ph_map_add(ph_arena_of(cx), &c.seen, v, 1))
            continue;
        if (ph_op(ir, v) != PH_PHI)
            add_counterparts(&c, ir, v);
        for (uint32_t i = 0; ph_op(ir, v) == PH_PHI && i < ph_arg_count(ir, v); i++)
            ph_push(ph_arena_of(cx), &pending, ph_arg(ir, v, i));
    }
    return c.set;
}
