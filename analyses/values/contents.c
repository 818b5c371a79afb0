/* The arrays, builders and other objects that only this method can reach. */
#include "walk.h"

const ph_local_state *ph_find_contents(ph_query *q, const ph_local_state *list, const ph_instance *object)
{
    for (; list && !(list->object->site == object->site && ph_same_instance(list->object, object));
         list = list->next)
        ph_charge(q, 1);
    return list;
}

static const ph_local_state *prepended(ph_query *q, ph_local_state state, const ph_local_state *list)
{
    state.next = list;
    return ph_copy(q->arena, &state, sizeof state);
}

static const ph_local_state *with_contents(ph_query *q, const ph_local_state *list, ph_local_state changed)
{
    const ph_local_state *old = ph_find_contents(q, list, changed.object);
    const ph_local_state *rest = old ? old->next : list;
    for (; old && list != old; list = list->next)
        rest = prepended(q, *list, rest);
    return prepended(q, changed, rest);
}

static ph_loss loss_by_escape(const ph_walk *w, const ph_instance *object, ph_value at)
{
    return (ph_loss){object->head.type->sort == PH_TYPE_ARRAY ? PH_LOST_WITH_ARRAY
                     : ph_has_members(object)                 ? PH_LOST_WITH_OBJECT
                                                              : PH_LOST_WITH_BUILDER,
                     .at = {w->ir, at}};
}

static const ph_possible *const *cells_in(ph_walk *w, const ph_local_state *list, const ph_instance *object,
                                          ph_loss *loss)
{
    const ph_local_state *found = object->site ? ph_find_contents(w->q, list, object) : NULL;
    *loss = found                ? loss_by_escape(w, object, found->escape)
            : object->loss.at.ir ? object->loss
                                 : ph_loss_here(w->q, PH_LOST_AT_SOURCE);
    return found ? found->cells : object->cells;
}

const ph_possible *const *ph_cells_of(ph_walk *w, const ph_instance *object, ph_loss *loss)
{
    return cells_in(w, w->now.contents, object, loss);
}

void ph_set_cells(ph_walk *w, const ph_instance *object, const ph_possible *const *cells)
{
    w->now.contents = with_contents(w->q, w->now.contents, (ph_local_state){object, cells});
}

/* ---- Escape ---- */

typedef PH_VECTOR(const ph_instance *) instances;

static void push_locals(ph_query *q, instances *pending, ph_sets sets)
{
    ph_charge(q, sets.count / 4);
    ph_each(set, &sets) {
        for (uint32_t i = 0; (*set)->kind == PH_KIND_REFERENCE && i < (*set)->count; i++)
            if (ph_local_of((*set)->items[i]))
                ph_push(q->arena, pending, ph_local_of((*set)->items[i]));
    }
}

static void push_held(ph_query *q, instances *pending, const ph_local_state *holder)
{
    if (holder && holder->cells)
        push_locals(q, pending, (ph_sets){holder->cells, ph_cell_count(holder->object)});
}

static const ph_local_state *escaped(ph_query *q, const ph_local_state *list, instances pending, ph_value at)
{
    while (pending.count) {
        const ph_local_state *found = ph_find_contents(q, list, ph_pop(&pending));
        if (!found || !found->cells)
            continue;
        push_held(q, &pending, found);
        list = with_contents(q, list, (ph_local_state){found->object, NULL, at});
    }
    return list;
}

static const ph_local_state *escaped_one(ph_query *q, const ph_local_state *list, const ph_instance *object,
                                         ph_value at)
{
    return escaped(q, list, (instances){ph_copy(q->arena, &object, sizeof object), 1, 1}, at);
}

void ph_let_escape(ph_walk *w, const ph_possible *possible, ph_value at)
{
    instances pending = {0};
    push_locals(w->q, &pending, (ph_sets){&possible, 1});
    w->now.contents = escaped(w->q, w->now.contents, pending, at);
}

void ph_let_elements_escape(ph_walk *w, const ph_possible *arrays, ph_value at)
{
    instances pending = {0};
    ph_each(item, arrays)
        if (ph_local_of(*item))
            push_held(w->q, &pending, ph_find_contents(w->q, w->now.contents, ph_local_of(*item)));
    w->now.contents = escaped(w->q, w->now.contents, pending, at);
}

ph_known ph_allocate_local(ph_walk *w, ph_instance object, const ph_possible *const *cells)
{
    ph_query *q = w->q;
    if (!w->slice.marks[object.site].holding)
        return ph_plain_instance(q, object.head.type, object.length);
    ph_known item = ph_new_instance(q, object);
    /* A path drops what it cannot reach whenever it leaves a block. So this is the object of an earlier
     * iteration, which nothing could tell from the new one. */
    if (w->has_loops && ph_find_contents(q, w->now.contents, ph_instance_of(item))) {
        instances inside = {0};
        push_locals(q, &inside, (ph_sets){cells, ph_cell_count(&object)});
        w->now.contents = escaped(q, escaped_one(q, w->now.contents, ph_instance_of(item), object.site),
                                  inside, object.site);
    } else {
        w->now.contents = prepended(q, (ph_local_state){ph_instance_of(item), cells}, w->now.contents);
    }
    return item;
}

/* ---- Between blocks ---- */

const ph_local_state *ph_reachable_contents(ph_walk *w, ph_sets roots)
{
    ph_query *q = w->q;
    if (!w->now.contents)
        return NULL;
    const ph_local_state *reached = NULL;
    instances pending = {0};
    push_locals(q, &pending, roots);
    while (pending.count) {
        const ph_instance *object = ph_pop(&pending);
        const ph_local_state *found =
            ph_find_contents(q, reached, object) ? NULL : ph_find_contents(q, w->now.contents, object);
        if (!found)
            continue;
        reached = prepended(q, *found, reached);
        if (w->slice.marks[object->site].holding == PH_HOLDS_NESTED_OBJECTS)
            push_held(q, &pending, found);
    }
    return reached;
}

const ph_local_state *ph_merged_contents(ph_walk *w, const ph_local_state *a, const ph_local_state *b,
                                         ph_combiner *combine)
{
    ph_query *q = w->q;
    PH_VECTOR(const ph_local_state *) escapes = {0};
    const ph_local_state *all = a;
    for (const ph_local_state *theirs = a == b ? NULL : b; theirs; theirs = theirs->next) {
        const ph_local_state *ours = ph_find_contents(q, a, theirs->object);
        if (ours && ours->cells == theirs->cells)
            continue;
        ph_local_state both = ours && !theirs->cells ? *ours : *theirs;
        if (ours && ours->cells && theirs->cells) {
            const ph_possible **cells =
                ph_new_uninitialized(q->arena, const ph_possible *, ph_cell_count(both.object));
            q->focus = (ph_point){w->ir, both.object->site};
            for (uint32_t i = 0; i < ph_cell_count(both.object); i++)
                cells[i] = combine(q, ours->cells[i], theirs->cells[i]);
            ph_charge(q, ph_cell_count(both.object));
            both.cells = cells;
        } else if (ours) {
            /* What it holds on the other path goes with it, once that is in the list. */
            ph_push(q->arena, &escapes, ours->cells ? theirs : ours);
        }
        all = with_contents(q, all, both);
    }
    ph_each(escape, &escapes)
        all = escaped_one(q, all, (*escape)->object, (*escape)->escape);
    return all;
}

/* ---- Between methods ---- */

/* The local objects that the sets lead to in two ways. A callee that had a copy of one would not see what it
 * writes through the other. */
static ph_possible aliased_among(ph_walk *w, ph_sets sets)
{
    ph_query *q = w->q;
    PH_VECTOR(ph_known) met = {0};
    PH_VECTOR(ph_known) aliased = {0};
    instances pending = {0};
    for (push_locals(q, &pending, sets); pending.count;) {
        const ph_instance *object = ph_pop(&pending);
        ph_known item = {PH_KNOWN_OBJECT, {.object = &object->head}};
        if (ph_lists(&(ph_possible){met.items, met.count}, item)) {
            ph_push(q->arena, &aliased, item);
            continue;
        }
        ph_push(q->arena, &met, item);
        push_held(q, &pending, ph_find_contents(q, w->before_release, object));
    }
    return (ph_possible){aliased.items, aliased.count};
}

// NOLINTNEXTLINE(misc-no-recursion): the cells go without contents of their own
static const ph_possible *exported(ph_walk *w, const ph_possible *possible, ph_destination destination,
                                   const ph_possible *aliased)
{
    if (!ph_has_locals(possible))
        return possible;
    ph_query *q = w->q;
    ph_union u = ph_begin_mapping(q, possible);
    ph_each(item, possible) {
        const ph_instance *local = ph_local_of(*item);
        if (!local) {
            ph_unite_item(&u, *item, possible->are_literals);
            continue;
        }
        if (ph_has_members(local)) {
            ph_instance outside = *local;
            outside.length = -1;
            outside.site = outside.serial = 0;
            ph_unite_item(&u, ph_new_instance(q, outside), true);
            continue;
        }
        ph_instance copy = {local->head, local->length};
        const ph_possible *const *cells = cells_in(w, w->before_release, local, &copy.loss);
        /* The caller has its own way to an argument. */
        if (cells && destination != PH_TO_HEAP && !ph_lists(aliased, *item) &&
            (destination != PH_TO_CALLER || ph_definition(w->ir, local->site))) {
            const ph_possible **copies =
                ph_new_uninitialized(q->arena, const ph_possible *, ph_cell_count(local));
            for (uint32_t i = 0; i < ph_cell_count(local); i++)
                copies[i] = exported(w, cells[i], PH_TO_HEAP, aliased);
            ph_charge(q, ph_cell_count(local));
            copy.cells = copies;
            copy.is_copy = destination != PH_TO_TABLE;
        } else if (cells) {
            copy.loss = loss_by_escape(w, local, q->focus.value);
        }
        ph_unite_item(&u, ph_new_instance(q, copy), true);
    }
    return ph_end_union(&u);
}

void ph_export(ph_walk *w, const ph_possible **sets, uint32_t count, ph_destination destination)
{
    /* Every operand of the call counts, also one that nobody asks about: the callee may write through it. */
    ph_value at = w->q->focus.value;
    ph_sets crossing = {sets, destination == PH_TO_CALLER ? count : 0};
    if (destination == PH_TO_CALLEE && w->before_release)
        crossing = (ph_sets){ph_current_all(w, ph_args(w->ir, at), ph_arg_count(w->ir, at)),
                             ph_arg_count(w->ir, at)};
    ph_possible aliased = aliased_among(w, crossing);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = exported(w, sets[i], destination, &aliased);
}

static ph_known imported(ph_walk *w, ph_known item, ph_value site, uint32_t serial)
{
    ph_query *q = w->q;
    if (item.kind == PH_KNOWN_ARRAY) {
        const ph_known_array *array = item.as.array;
        if (array->count > PH_MOST_CELLS)
            return ph_plain_instance(q, array->type, (int32_t)array->count);
        const ph_possible **cells = ph_new_uninitialized(q->arena, const ph_possible *, array->count);
        for (uint32_t i = 0; i < array->count; i++)
            cells[i] = ph_just(q, array->items[i]);
        ph_charge(q, array->count);
        return ph_allocate_local(w, (ph_instance){{array->type, true}, (int32_t)array->count, site, serial},
                                 cells);
    }
    const ph_instance *copy = ph_instance_of(item);
    return copy && copy->is_copy
               ? ph_allocate_local(w, (ph_instance){copy->head, copy->length, site, serial}, copy->cells)
               : item;
}

const ph_possible *ph_adopt(ph_walk *w, const ph_possible *possible, ph_value site)
{
    ph_known *items = NULL;
    for (uint32_t i = 0; i < possible->count; i++) {
        ph_known item = imported(w, possible->items[i], site, i);
        if (!items && item.as.bits != possible->items[i].as.bits)
            items = ph_copy(w->q->arena, possible->items, possible->count * sizeof *items);
        if (items)
            items[i] = item;
    }
    if (!items)
        return possible;
    ph_possible changed = *possible;
    changed.items = items;
    return ph_keep(w->q, changed);
}

/* ---- For clients and models ---- */

static void spell_out(ph_union *u, const ph_instance *array, ph_loss *loss)
{
    ph_query *q = u->q;
    ph_sets cells = {array->cells, array->cells ? (uint32_t)array->length : 0};
    ph_product product = ph_product_of(cells.items, cells.count, q->arena);
    ph_known_array spelled = {array->head.type, .count = (uint32_t)array->length};
    if (!array->cells || ph_are_too_many(q, product.size)) {
        spelled.items = ph_new(q->arena, ph_known, spelled.count);
        *loss = array->cells || !array->loss.at.ir
                    ? ph_loss_here(q, array->cells ? PH_LOST_TO_SIZE : PH_LOST_AT_SOURCE)
                    : array->loss;
        ph_unite_item(u, (ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(q->arena, &spelled, sizeof spelled)}},
                      true);
        return;
    }
    ph_each(cell, &cells) {
        if ((*cell)->is_open)
            *loss = ph_loss_among(q, cells);
    }
    while (ph_next_tuple(&product)) {
        spelled.items = ph_copy(q->arena, product.tuple.items, spelled.count * sizeof(ph_known));
        ph_charge(q, spelled.count);
        ph_unite_item(u, (ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(q->arena, &spelled, sizeof spelled)}},
                      true);
    }
    u->all.lineage = ph_derived_from(q, &u->all, cells)->lineage;
}

static bool has_known_length(ph_known item)
{
    const ph_instance *array = ph_instance_of(item);
    return array && array->head.type->sort == PH_TYPE_ARRAY && array->length >= 0 &&
           array->length <= PH_MOST_CELLS;
}

const ph_possible *ph_spelled_out(ph_query *q, const ph_possible *possible)
{
    bool has_objects = false;
    ph_each(item, possible)
        has_objects |= item->kind == PH_KNOWN_OBJECT;
    if (!has_objects)
        return possible;
    ph_union u = ph_begin_mapping(q, possible);
    ph_loss loss = {0};
    ph_each(item, possible) {
        if (has_known_length(*item)) {
            spell_out(&u, ph_instance_of(*item), &loss);
            continue;
        }
        ph_unite_item(&u, *item, possible->are_literals);
        if (ph_instance_of(*item) && !loss.at.ir)
            loss = ph_instance_of(*item)->loss;
    }
    if (!u.all.is_open)
        u.all.loss = loss;
    return ph_end_union(&u);
}
