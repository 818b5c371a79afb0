/* Propagation. A change only queues its node, so nothing here recurses along edges. */
#include "engine.h"

node *ph_cg_new_node(engine *e, const ph_type *type)
{
    if (e->algorithm != PH_POINTS_TO || (type->kind != PH_KIND_REFERENCE && !ph_cg_is_integral(type->kind)))
        return NULL;
    node *n = ph_new(e->arena, node, 1);
    if (type->kind == PH_KIND_REFERENCE) {
        type = type->sort == PH_TYPE_INTERSECTION ? type->parts[0] : type;
        bool is_nameable = type->sort != PH_TYPE_NULL && ph_element_type(type)->sort != PH_TYPE_INTERSECTION;
        n->filter = ph_cg_cone_of(e, is_nameable ? type : e->common->object);
    }
    return n;
}

static void queue(engine *e, node *n)
{
    if (!n->is_queued)
        ph_push(e->arena, &e->changed, n);
    n->is_queued = true;
}

void ph_cg_add_number(engine *e, node *n, number_state state, int64_t number)
{
    if (!n || state == NO_NUMBER || n->state == ANY_NUMBER || (n->state == state && n->number == number))
        return;
    n->state = (uint8_t)(n->state == NO_NUMBER ? state : ANY_NUMBER);
    n->number = number;
    n->has_news = true;
    queue(e, n);
}

static void saturate(engine *e, node *n)
{
    if (n->is_saturated)
        return;
    n->is_saturated = n->has_news = true;
    n->state = ANY_NUMBER;
    ph_each(o, &n->objects)
        ph_cg_escape(e, *o);
    n->objects.count = n->announced = 0;
    queue(e, n);
}

void ph_cg_add_object(engine *e, node *n, object *o)
{
    if (!n || !n->filter || (n->is_saturated && o->has_escaped))
        return;
    ph_each(known, &n->objects)
        if (*known == o)
            return;
    if (!ph_cg_may_be_instance(e, o, n->filter))
        return;
    if (n->objects.count == e->most_objects)
        saturate(e, n);
    if (n->is_saturated) {
        ph_cg_escape(e, o);
        return;
    }
    ph_push(e->arena, &n->objects, o);
    queue(e, n);
}

static void add_successor(engine *e, node *from, node *to)
{
    if (from->filter || from->state != ANY_NUMBER)
        ph_push(e->arena, &from->successors, to);
    ph_cg_add_number(e, to, from->state, from->number);
    for (uint32_t i = 0; i < from->announced; i++)
        ph_cg_add_object(e, to, from->objects.items[i]);
}

static node *all_of(engine *e, cone *type)
{
    if (!type->all) {
        type->all = ph_cg_new_node(e, type->type);
        type->all->is_open = true;
        type->all->state = ANY_NUMBER;
        for (uint32_t i = 0; i < type->escaped.count && !type->all->is_saturated; i++)
            ph_cg_add_object(e, type->all, type->escaped.items[i]);
    }
    return type->all;
}

void ph_cg_open(engine *e, node *n)
{
    if (!n || n->is_open)
        return;
    n->is_open = true;
    if (!n->filter)
        ph_cg_add_number(e, n, ANY_NUMBER, 0);
    else if (all_of(e, n->filter)->is_saturated)
        saturate(e, n);
    else
        add_successor(e, n->filter->all, n);
}

void ph_cg_connect(engine *e, node *from, node *to)
{
    if (!to || from == to || from == e->nothing)
        return;
    if (!from || !from->filter != !to->filter || from->is_saturated)
        ph_cg_open(e, to);
    else
        add_successor(e, from, to);
}

void ph_cg_leak(engine *e, node *n)
{
    if (n && n->filter && !n->is_leaking) {
        n->is_leaking = true;
        ph_cg_connect(e, n, e->sink);
    }
}

void ph_cg_watch(engine *e, node *n, watcher w)
{
    if (!n || n == e->nothing)
        return;
    bool is_final = n->is_saturated || (!n->filter && n->state == ANY_NUMBER);
    if (!is_final)
        ph_push(e->arena, &n->watchers, ph_copy(e->arena, &w, sizeof w));
    if (n->state != NO_NUMBER)
        w.notify(e, &w, n, NULL);
    for (uint32_t i = 0; i < n->announced; i++)
        w.notify(e, &w, n, n->objects.items[i]);
}

static void announce_news(engine *e, node *n)
{
    bool is_saturated = n->is_saturated;
    n->has_news = false;
    for (uint32_t i = 0; i < n->successors.count; i++) {
        node *next = n->successors.items[i];
        if (!is_saturated)
            ph_cg_add_number(e, next, n->state, n->number);
        else if (n == n->filter->all)
            saturate(e, next);
        else
            ph_cg_open(e, next);
    }
    for (uint32_t i = 0; i < n->watchers.count; i++)
        n->watchers.items[i]->notify(e, n->watchers.items[i], n, NULL);
    if (is_saturated)
        n->successors.count = n->watchers.count = 0;
}

void ph_cg_announce(engine *e, node *n)
{
    n->is_queued = false;
    if (n->has_news)
        announce_news(e, n);
    while (n->announced < n->objects.count) {
        object *o = n->objects.items[n->announced++];
        for (uint32_t i = 0; i < n->successors.count; i++)
            ph_cg_add_object(e, n->successors.items[i], o);
        for (uint32_t i = 0; i < n->watchers.count; i++)
            n->watchers.items[i]->notify(e, n->watchers.items[i], n, o);
    }
}
