#include "exposure.h"

#include <phial/runner.h>

static bool has_name(ph_open_lookup lookup, ph_atom name)
{
    return !lookup.name || lookup.name == name;
}

static bool escapes(ph_exposure *e, const ph_type *type)
{
    if (!e->escaping.words)
        e->escaping = ph_find_escaping_classes(e->cx, e->index);
    return ph_bitset_has(e->escaping,
                         (uint32_t)(uintptr_t)ph_map_get(&e->index->own_indices, (uintptr_t)type, 0) - 1);
}

/* A class that does not escape can still be loaded by a name that comes from outside. That is enough to reach
 * its static members, and the fields that a closed world alone would have protected. */
static bool may_find(ph_exposure *e, ph_open_lookup lookup, const ph_type *type, uint32_t flags)
{
    bool needs_no_escape = flags & PH_ACC_STATIC || (ph_run_options_of(e->cx)->main_class &&
                                                     !(flags & (PH_ACC_PRIVATE | PH_ACC_FINAL)));
    return lookup.owner || needs_no_escape || escapes(e, type);
}

/* No reflection can write a field that is static and final. */
static void add_members(ph_exposure *e, ph_open_lookup lookup, const ph_type *type, ph_members *members)
{
    const ph_class *class_ = ph_load(ph_program_of(e->cx), type, PH_SIGNATURES);
    ph_each_field(field, class_)
        if (lookup.sort == PH_FIELDS && has_name(lookup, field->name) &&
            ~field->flags & (PH_ACC_STATIC | PH_ACC_FINAL) && may_find(e, lookup, type, field->flags))
            ph_push(ph_arena_of(e->cx), members, field);
    ph_each_method(method, class_) {
        ph_member_sort sort = method->name[0] == '<' ? PH_CONSTRUCTORS : PH_METHODS;
        bool is_lambda = method->flags & PH_ACC_SYNTHETIC && !lookup.name;
        if (sort == lookup.sort && has_name(lookup, method->name) && method->flags & PH_ACC_PRIVATE &&
            !is_lambda && may_find(e, lookup, type, method->flags))
            ph_push(ph_arena_of(e->cx), members, method);
    }
}

/* A lookup of fields may also find those that the class inherits. */
static void add_members_through(ph_exposure *e, ph_open_lookup lookup, ph_members *members)
{
    if (!ph_map_get(&e->index->own_indices, (uintptr_t)lookup.owner, 0))
        return;
    add_members(e, lookup, lookup.owner, members);
    if (lookup.sort != PH_FIELDS)
        return;
    ph_classes above =
        ph_supertypes(ph_load(ph_program_of(e->cx), lookup.owner, PH_HIERARCHY), ph_arena_of(e->cx));
    for (uint32_t i = 1; i < above.count; i++)
        if (ph_map_get(&e->index->own_indices, (uintptr_t)above.items[i]->type, 0))
            ph_each_field(field, ph_load(ph_program_of(e->cx), above.items[i]->type, PH_SIGNATURES))
                if (has_name(lookup, field->name) && !(field->flags & PH_ACC_PRIVATE) &&
                    ~field->flags & (PH_ACC_STATIC | PH_ACC_FINAL))
                    ph_push(ph_arena_of(e->cx), members, field);
}

void ph_expose(ph_exposure *exposure, ph_open_lookup lookup, ph_members *members)
{
    const ph_class_index *index = exposure->index;
    bool is_covered = !lookup.owner && ph_map_get(&exposure->applied, lookup.sort, 0);
    if (is_covered || (lookup.sort == PH_FIELDS && !exposure->may_write_fields) ||
        !ph_map_add(ph_arena_of(exposure->cx), &exposure->applied, (uintptr_t)lookup.owner + lookup.sort,
                    (uintptr_t)lookup.name))
        return;
    if (lookup.owner) {
        add_members_through(exposure, lookup, members);
        return;
    }
    ph_each(type, &index->classes)
        if (ph_map_get(&index->own_indices, (uintptr_t)*type, 0))
            add_members(exposure, lookup, *type, members);
}
