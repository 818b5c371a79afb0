/* Joins and meets of reference types. With interfaces, classes form no lattice; intersections complete it. */
#include "ancestry.h"
#include <phial/hierarchy.h>
#include <stdlib.h>

/* A chain of casts could otherwise build an intersection as long as the method. */
enum { MOST_PARTS_OF_A_MEET = 8 };

typedef PH_VECTOR(const ph_type *) type_list;

static bool is_below(ph_program *program, const ph_type *sub, const ph_type *super)
{
    return ph_is_subtype(program, sub, super) == PH_YES;
}

static bool have_reference_components(const ph_type *a, const ph_type *b)
{
    return a->sort == PH_TYPE_ARRAY && b->sort == PH_TYPE_ARRAY && a->component->kind == PH_KIND_REFERENCE &&
           b->component->kind == PH_KIND_REFERENCE;
}

/* A phantom may be either. */
static bool may_be_interface(const ph_class *class_)
{
    return class_->is_phantom || class_->flags & PH_ACC_INTERFACE;
}

/* The one part that is known to be no interface, or NULL. */
static const ph_class *class_part(ph_program *program, const ph_type *type)
{
    const ph_class *first = ph_load(program, ph_part(type, 0), PH_HIERARCHY);
    return may_be_interface(first) ? NULL : first;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const ph_type *const *)a)->name, (*(const ph_type *const *)b)->name);
}

/* `parts` begins with a class, which may be Object. */
static const ph_type *intersect(ph_program *program, type_list parts)
{
    qsort(parts.items + 1, parts.count - 1, sizeof(void *), by_name);
    uint32_t first = parts.count > 1 && parts.items[0] == ph_common(program->universe)->object;
    uint32_t count = parts.count - first;
    return count == 1 ? parts.items[first]
                      : ph_intersection_of(program->universe, parts.items + first, count);
}

/* Leaves out what comes only from `base` and above, so that a deep chain above the join costs nothing. */
static ph_class_set interfaces_below(ph_program *program, const ph_type *type, const ph_class *base,
                                     ph_arena *arena)
{
    ph_class_set set = {arena};
    for (uint32_t i = 0; i < ph_part_count(type); i++) {
        const ph_class *part = ph_load(program, ph_part(type, i), PH_HIERARCHY);
        if (may_be_interface(part))
            ph_class_set_add(&set, part);
        ph_add_interfaces(&set, part, base && !may_be_interface(part) ? base->depth + 1 : 0, NULL);
    }
    return set;
}

static const ph_type *join_classes(ph_program *program, const ph_type *a, const ph_type *b, ph_arena *arena)
{
    const ph_class *class_a = class_part(program, a);
    const ph_class *class_b = class_part(program, b);
    const ph_class *base = class_a && class_b ? ph_common_superclass(class_a, class_b) : NULL;
    ph_class_set of_a = interfaces_below(program, a, base, arena);
    ph_class_set of_b = interfaces_below(program, b, base, arena);

    ph_class_set implied = {arena};
    ph_each(shared, &of_a.list)
        if (ph_class_set_has(&of_b, *shared))
            for (uint32_t i = 0; i < (*shared)->interface_count; i++)
                ph_class_set_add(&implied, (*shared)->interfaces[i]);

    type_list parts = {0};
    ph_push(arena, &parts, base ? base->type : ph_common(program->universe)->object);
    ph_each(shared, &of_a.list)
        if (ph_class_set_has(&of_b, *shared) && !ph_class_set_has(&implied, *shared) &&
            !is_below(program, parts.items[0], (*shared)->type))
            ph_push(arena, &parts, (*shared)->type);
    return intersect(program, parts);
}

/* The least type above an array that is no array. */
static const ph_type *above_arrays(ph_program *program)
{
    const ph_common_types *common = ph_common(program->universe);
    return ph_intersection_of(program->universe, (const ph_type *[]){common->serializable, common->cloneable},
                              2);
}

// NOLINTNEXTLINE(misc-no-recursion): once for each dimension
static const ph_type *join_anew(ph_program *program, const ph_type *a, const ph_type *b)
{
    if (is_below(program, a, b))
        return b;
    if (is_below(program, b, a))
        return a;
    if (have_reference_components(a, b))
        return ph_array_of(program->universe, ph_join(program, a->component, b->component));
    if (a->sort == PH_TYPE_ARRAY && b->sort == PH_TYPE_ARRAY)
        return ph_common(program->universe)->object;
    ph_arena arena = {.allocator = program->allocator};
    const ph_type *join = join_classes(program, a->sort == PH_TYPE_ARRAY ? above_arrays(program) : a,
                                       b->sort == PH_TYPE_ARRAY ? above_arrays(program) : b, &arena);
    ph_arena_free(&arena);
    return join;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each dimension
const ph_type *ph_join(ph_program *program, const ph_type *a, const ph_type *b)
{
    const ph_type *object = ph_common(program->universe)->object;
    if (a == b || b->sort == PH_TYPE_NULL || a == object)
        return a;
    if (a->sort == PH_TYPE_NULL || b == object)
        return b;

    pthread_mutex_lock(&program->lock);
    const ph_type *join = ph_map_get(&program->joins, (uintptr_t)a, (uintptr_t)b);
    pthread_mutex_unlock(&program->lock);
    if (!join) {
        join = join_anew(program, a, b);
        pthread_mutex_lock(&program->lock);
        *ph_map_slot(&program->arena, &program->joins, (uintptr_t)a, (uintptr_t)b) = (void *)join;
        pthread_mutex_unlock(&program->lock);
    }
    return join;
}

/* Adds the parts of `type` that `other` does not imply, or for a part of both, once. Returns false on a
 * second class. */
static bool add_parts(ph_program *program, const ph_type *type, const ph_type *other, bool keeps_shared,
                      type_list *parts)
{
    for (uint32_t i = 0; i < ph_part_count(type); i++) {
        const ph_type *part = ph_part(type, i);
        bool is_shared = false;
        for (uint32_t j = 0; j < ph_part_count(other); j++)
            is_shared |= ph_part(other, j) == part;
        if (is_shared ? !keeps_shared : is_below(program, other, part))
            continue;
        if (!class_part(program, part) && parts->count < parts->capacity)
            parts->items[parts->count++] = part;
        else if (class_part(program, part) && parts->items[0] == ph_common(program->universe)->object)
            parts->items[0] = part;
        else
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each dimension
const ph_type *ph_meet(ph_program *program, const ph_type *a, const ph_type *b)
{
    const ph_type *object = ph_common(program->universe)->object;
    if (a == object || is_below(program, b, a))
        return b;
    if (is_below(program, a, b))
        return a;
    if (have_reference_components(a, b))
        return ph_array_of(program->universe, ph_meet(program, a->component, b->component));
    if (a->sort == PH_TYPE_ARRAY || b->sort == PH_TYPE_ARRAY || ph_is_leaf(program, a) ||
        ph_is_leaf(program, b))
        return b;
    const ph_type *room[MOST_PARTS_OF_A_MEET] = {object};
    type_list parts = {room, 1, PH_COUNT(room)};
    return add_parts(program, a, b, true, &parts) && add_parts(program, b, a, false, &parts)
               ? intersect(program, parts)
               : b;
}
