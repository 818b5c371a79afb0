/* Selectors, paths and facts are interned, so that equal ones are one pointer. */
#include "domain.h"
#include <phial/class_index.h>

selector *ph_dep_selector(analysis *a, selector_kind kind, const void *key, uint32_t index)
{
    selector *s = ph_map_ensure(a->arena, &a->selectors, (uintptr_t)key, (uintptr_t)index << 4 | kind, sizeof *s);
    s->kind = kind;
    s->key = key;
    return s;
}

static bool is_element(const selector *s)
{
    return s->kind == ELEMENT || s->kind == INDEX || s->kind == KEYED;
}

bool ph_dep_matches(const selector *held, const selector *accessed)
{
    if (held->kind <= ANY_FIELD || accessed->kind <= ANY_FIELD)
        return held == accessed || held->kind + accessed->kind == FIELD + ANY_FIELD;
    return held == accessed || held->kind == NESTED || (accessed->kind == NESTED && is_content(held)) ||
           (is_element(held) && is_element(accessed) && (held->kind == ELEMENT || accessed->kind == ELEMENT));
}

static bool is_field(const access_path *path)
{
    return path->first->kind <= ANY_FIELD;
}

/* Library objects nest without end, so a long run of their parts becomes one NESTED. */
const access_path *ph_dep_prepend(analysis *a, selector *first, bool is_reversed, const access_path *rest)
{
    enum { LONGEST_RUN = 3 };
    uint32_t run = 1;
    bool is_nested = first->kind == NESTED;
    const access_path *after = rest;
    for (; first->kind > ANY_FIELD && after && !is_field(after); after = after->rest, run++)
        is_nested |= after->first->kind == NESTED;
    bool keeps_role = first->kind == CAPTURE || first->kind == ARGUMENT || first->kind == CALLBACK_RESULT || first->kind == KEYED;
    if (run > LONGEST_RUN || (is_nested && run > 1 && !keeps_role)) {
        for (; rest != after; rest = rest->rest)
            is_reversed |= rest->is_reversed;
        first = ph_dep_selector(a, NESTED, NULL, 0);
    }
    access_path *path = ph_map_ensure(a->arena, &a->paths, (uintptr_t)first + is_reversed, (uintptr_t)rest, sizeof *path);
    *path = (access_path){first, rest, (uint8_t)(rest ? rest->length + 1 : 1), is_reversed};
    return path;
}

uintptr_t ph_dep_intern(analysis *a, fact f)
{
    if (!f.path)
        f = (fact){NULL, f.labels, .is_string = f.is_string};
    uint64_t rest = (uint64_t)f.labels << 32 | (uint64_t)f.since << 11 | (uint64_t)f.returned_by << 2 | (uint64_t)f.seeks_origin << 1 | f.is_string;
    void **known = ph_map_slot(a->arena, &a->facts, (uintptr_t)f.path, (uintptr_t)rest);
    return (uintptr_t)(*known ? *known : (*known = ph_copy(a->arena, &f, sizeof f)));
}

/* ---- Types ---- */

static bool may_be_both(analysis *a, const ph_type *type, const ph_class *owner)
{
    if (ph_is_subtype(a->program, owner->type, type) != PH_NO || ph_is_subtype(a->program, type, owner->type) != PH_NO)
        return true;
    if (type->sort != PH_TYPE_CLASS || !(ph_load(a->program, type, PH_HIERARCHY)->flags & PH_ACC_INTERFACE))
        return type->sort == PH_TYPE_INTERSECTION;
    ph_classes below = ph_classes_below(ph_need_subtypes(a->cx), owner->type, a->arena);
    ph_each(subclass, &below)
        if (ph_is_subtype(a->program, (*subclass)->type, type) != PH_NO)
            return true;
    return false;
}

static bool may_have_part(analysis *a, const ph_type *type, const selector *s)
{
    if (type->sort == PH_TYPE_NULL || type->kind != PH_KIND_REFERENCE)
        return false;
    if (s->kind == FIELD)
        return may_be_both(a, type, ((const ph_field *)s->key)->owner);
    if (type->sort != PH_TYPE_CLASS)
        return s->kind == ELEMENT || s->kind == INDEX || s->kind == NESTED || type->sort == PH_TYPE_INTERSECTION;
    if (s->kind == CAPTURE)
        return type == a->common->object || ph_load(a->program, type, PH_HIERARCHY)->flags & PH_ACC_INTERFACE || type->loaded->is_phantom;
    return type != a->common->string && type != a->common->class_ && !ph_unboxed_type(ph_program_universe(a->program), type);
}

bool ph_dep_may_hold(analysis *a, const ph_type *type, fact f)
{
    enum { NO = 1, YES };
    if (!type || (!f.path && (!f.is_string || type == a->common->string)))
        return true;
    const selector *first = f.path ? f.path->first : NULL;
    uintptr_t known = (uintptr_t)ph_map_get(&a->holders, (uintptr_t)type, (uintptr_t)first);
    if (!known) {
        known = (first ? may_have_part(a, type, first) : ph_is_subtype(a->program, a->common->string, type) != PH_NO) ? YES : NO;
        *ph_map_slot(a->arena, &a->holders, (uintptr_t)type, (uintptr_t)first) = (void *)known;
    }
    return known == YES;
}
