/* Turning what the solver has found into a finished graph. */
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
