/* Propagation. A change only queues its node, so nothing here recurses along edges.
 *
 * Most nodes only ever repeat one other. So a node has no set of its own for as long as its objects are the
 * first few of another's: it *borrows* that set, and keeps just a count.
 */
#include "engine.h"

enum { MOST_WITH_MIRRORS = 16 }; /* objects of a set, so that mirrors alone never make it saturate */
enum { PREFETCHED = 4 };         /* successors, which lie all over the arena */

cone *ph_cg_filter_for(engine *e, const ph_type *type)
{
    if (type->kind != PH_KIND_REFERENCE)
        return NULL;
    type = type->sort == PH_TYPE_INTERSECTION ? type->parts[0] : type;
    bool is_nameable = type->sort != PH_TYPE_NULL && ph_element_type(type)->sort != PH_TYPE_INTERSECTION;
    return is_nameable ? ph_cg_cone_of(e, type) : e->top;
}

static node *new_node(engine *e, cone *filter)
{
    return ph_copy(e->arena, &(node){filter}, sizeof(node));
}

node *ph_cg_new_node(engine *e, const ph_type *type)
{
    if (e->algorithm != PH_POINTS_TO || (type->kind != PH_KIND_REFERENCE && !ph_is_integral(type->kind)))
        return NULL;
    return new_node(e, ph_cg_filter_for(e, type));
}

node *ph_cg_node_of_object(engine *e, object *o, cone *filter)
{
    return ph_copy(e->arena,
                   &(node){filter, .objects = {o}, .count = 1, .announced = 1, .is_fixed = true,
                           .has_mirrors = o->allocation.denotes},
                   sizeof(node));
}

node *ph_cg_node_of_number(engine *e, int64_t number)
{
    void **known = ph_map_slot(e->arena, &e->numbers, (uint32_t)number, (uintptr_t)((uint64_t)number >> 32));
    if (!*known)
        *known =
            ph_copy(e->arena, &(node){.number = number, .state = ONE_NUMBER, .is_fixed = true}, sizeof(node));
    return *known;
}

static void queue(engine *e, node *n)
{
    if (n->is_queued)
        return;
    n->is_queued = n->successors.word || n->watchers;
    if (n->is_queued) {
        ph_push(e->arena, &e->changed, n);
    } else {
        n->announced = n->count;
        n->has_news = false;
    }
}

/* ---- Growing ---- */

void ph_cg_add_number(engine *e, node *n, number_state state, int64_t number)
{
    if (!n || state == NO_NUMBER || n->state == ANY_NUMBER ||
        (n->state == state && (n->filter || n->number == number)))
        return;
    n->state = (uint8_t)(n->state == NO_NUMBER ? state : ANY_NUMBER);
    if (n->state == ONE_NUMBER && !n->filter)
        n->number = number;
    n->is_fixed = !n->filter && n->state == ANY_NUMBER;
    n->has_news = true;
    queue(e, n);
}

/* Only the first source counts, so that following them back comes to an end. */
static void note_source(engine *e, const node *to, const object *o, const node *from)
{
    void **source = e->explanations
                        ? ph_map_slot(e->arena, &e->explanations->sources, (uintptr_t)to, (uintptr_t)o)
                        : NULL;
    if (source && !*source)
        *source = (void *)from;
}

static void escape_at(engine *e, const node *n, object *o)
{
    if (!o->has_escaped)
        note_source(e, NULL, o, n);
    ph_cg_escape(e, o);
}

static void let_objects_escape(engine *e, const node *n)
{
    for (uint32_t i = 0; i < n->count; i++)
        escape_at(e, n, ph_cg_object_in(n, i));
}

static void saturate(engine *e, node *n)
{
    if (n->is_saturated)
        return;
    if (!n->is_leaking)
        let_objects_escape(e, n);
    if (!n->borrows && !n->lends)
        ph_cg_clear(&e->sets, &n->objects);
    n->is_saturated = n->is_fixed = n->has_news = true;
    n->state = ANY_NUMBER;
    n->count = n->announced = 0;
    n->borrows = false;
    queue(e, n);
}

static void stop_borrowing(engine *e, node *n)
{
    pointer_set own = {0};
    for (uint32_t i = 0; i < n->count; i++)
        ph_cg_append(&e->sets, &own, ph_cg_object_in(n, i));
    n->objects = own;
    n->borrows = false;
}

static bool holds(const node *n, const object *o)
{
    return n->count && ph_cg_position(n->borrows ? n->lender->objects : n->objects, o) < n->count;
}

static bool has_room_for_mirror(const node *n)
{
    return !n->merges_mirrors && n->count < MOST_WITH_MIRRORS;
}

/* For an object that passes the filter. */
static void admit(engine *e, node *n, object *o)
{
    if (holds(n, o))
        return;
    if (o->allocation.denotes && !has_room_for_mirror(n) && holds(n, o = o->shape->summary))
        return;
    n->has_mirrors |= o->allocation.denotes != NULL;
    if (n->count == e->most_objects)
        saturate(e, n);
    if (n->is_saturated || n->is_leaking)
        escape_at(e, n, o);
    if (n->is_saturated)
        return;
    if (n->borrows)
        stop_borrowing(e, n);
    ph_cg_append(&e->sets, &n->objects, o);
    n->count++;
    queue(e, n);
}

void ph_cg_add_object(engine *e, node *n, object *o)
{
    if (n && n->filter && !(n->is_saturated && o->has_escaped) && ph_cg_may_be_instance(e, o, n->filter))
        admit(e, n, o);
}

static bool lets_all_through(const engine *e, const node *from, const node *to)
{
    return to->filter == from->filter || to->filter == e->top;
}

/* When a node stops borrowing, those that repeat it can borrow from it instead. */
static void change_lender(node *n, node *owner)
{
    if (n->count > ph_cg_size(owner->objects))
        return;
    for (uint32_t i = 0; i < n->count; i++)
        if (ph_cg_object_in(n, i) != ph_cg_member(owner->objects, i))
            return;
    n->lender = owner;
    owner->lends = true;
}

/* Passes on what has been announced, from the position `first` on. */
static void pass_objects(engine *e, node *from, uint32_t first, node *to)
{
    node *owner = from->borrows ? from->lender : from;
    bool is_unfiltered = lets_all_through(e, from, to);
    if (to->borrows && to->lender != owner && to->count == first)
        change_lender(to, owner);
    for (uint32_t i = first; i < from->announced && to != owner; i++) {
        bool follows = to->borrows ? to->lender == owner : !to->count;
        object *o = ph_cg_object_in(from, i);
        if (to->is_saturated ? o->has_escaped : follows && i < to->count)
            continue;
        if (!is_unfiltered && !ph_cg_may_be_instance(e, o, to->filter))
            continue;
        if (e->explanations && !holds(to, o))
            note_source(e, to, o, from);
        if (to->is_saturated || !follows || i > to->count ||
            (from->has_mirrors && o->allocation.denotes && !has_room_for_mirror(to))) {
            admit(e, to, o);
            continue;
        }
        to->lender = owner;
        to->borrows = owner->lends = true;
        to->has_mirrors |= from->has_mirrors;
        to->count++;
        if (to->is_leaking)
            escape_at(e, to, o);
        queue(e, to);
    }
}

/* ---- Edges and watchers ---- */

static void add_successor(engine *e, node *from, node *to)
{
    if (!from->is_fixed && !ph_cg_insert(&e->sets, &from->successors, to))
        return;
    ph_cg_add_number(e, to, from->state, from->filter ? 0 : from->number);
    if (from->announced)
        pass_objects(e, from, 0, to);
}

node *ph_cg_all_of(engine *e, cone *type)
{
    if (!type->all) {
        type->all = new_node(e, type);
        type->all->is_open = true;
        type->all->state = ANY_NUMBER;
        for (uint32_t i = 0; i < type->escaped.count && !type->all->is_saturated; i++)
            ph_cg_add_object(e, type->all, type->escaped.items[i]);
    }
    return type->all;
}

void ph_cg_open(engine *e, node *n)
{
    if (!n || n->is_open || n->is_fixed)
        return;
    n->is_open = true;
    if (!n->filter)
        ph_cg_add_number(e, n, ANY_NUMBER, 0);
    else if (ph_cg_all_of(e, n->filter)->is_saturated)
        saturate(e, n);
    else
        add_successor(e, n->filter->all, n);
}

void ph_cg_leak(engine *e, node *n)
{
    if (n && n->filter && !n->is_leaking) {
        n->is_leaking = true;
        let_objects_escape(e, n);
    }
}

/* All that a saturated node can still do with an object is to let it escape. */
void ph_cg_connect(engine *e, node *from, node *to)
{
    if (!to || from == to)
        return;
    if (from == e->nothing)
        ph_cg_add_number(e, to, ONE_NUMBER, 0);
    else if (!from || !from->filter != !to->filter || from->is_saturated)
        ph_cg_open(e, to);
    else if (to->is_fixed && (from->is_leaking || lets_all_through(e, from, to)))
        ph_cg_leak(e, from);
    else
        add_successor(e, from, to);
}

static void tell_objects(engine *e, const node *n, uint32_t first, watcher *w)
{
    for (uint32_t i = first; i < n->announced; i++)
        w->notify(e, w, n, ph_cg_object_in(n, i));
}

static void tell_state(engine *e, const node *n, watcher *w)
{
    if (n->state == ANY_NUMBER || (n->state == ONE_NUMBER && (!n->filter || w->wants_null)))
        w->notify(e, w, n, NULL);
}

void ph_cg_watch(engine *e, node *n, watcher prototype)
{
    if (!n || n == e->nothing)
        return;
    watcher *w = &prototype;
    if (!n->is_fixed) {
        prototype.next = n->watchers;
        w = n->watchers = ph_copy(e->arena, &prototype, sizeof prototype);
    }
    tell_state(e, n, w);
    tell_objects(e, n, 0, w);
}

/* ---- Announcing ---- */

static void announce_news(engine *e, node *n)
{
    bool is_fixed = n->is_fixed;
    bool is_saturated = n->is_saturated;
    n->has_news = false;
    ph_cg_each(i, n->successors) {
        node *next = ph_cg_member(n->successors, i);
        if (!is_saturated)
            ph_cg_add_number(e, next, n->state, n->filter ? 0 : n->number);
        else if (n == next->filter->all)
            saturate(e, next);
        else
            ph_cg_open(e, next);
    }
    for (watcher *w = n->watchers; w; w = w->next)
        tell_state(e, n, w);
    if (is_fixed) {
        ph_cg_clear(&e->sets, &n->successors);
        n->watchers = NULL;
    }
}

/* While a node waits, more objects come to it, and they are then passed on together. */
void ph_cg_announce_next(engine *e)
{
    node *n = e->changed.items[e->announced_count++];
    if (e->announced_count == e->changed.count)
        e->announced_count = e->changed.count = 0;
    else if (e->announced_count + PREFETCHED < e->changed.count)
        __builtin_prefetch(e->changed.items[e->announced_count + PREFETCHED]);
    n->is_queued = false;
    if (n->has_news)
        announce_news(e, n);
    uint32_t first = n->announced;
    if (first == n->count)
        return;
    n->announced = n->count;
    ph_cg_each(i, n->successors) {
        if (i + PREFETCHED < ph_cg_size(n->successors))
            __builtin_prefetch(ph_cg_member(n->successors, i + PREFETCHED));
        pass_objects(e, n, first, ph_cg_member(n->successors, i));
    }
    for (watcher *w = n->watchers; w; w = w->next)
        tell_objects(e, n, first, w);
}
