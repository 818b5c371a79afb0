/* Which members code reaches without naming them in an instruction. The heap and the value analysis both ask
 * here; reflection/survey.c supplies what resolved lookups find. */
#include "code_index.h"

#include "evaluator/machine.h"

bool ph_is_found_by_reflection(code_index *index, const void *member)
{
    if (ph_map_get(index->reflected, (uintptr_t)member, 0))
        return true;
    *ph_map_slot(index->arena, &index->trusted, (uintptr_t)member, 0) = index;
    return false;
}

static bool has_native_code(const ph_class *class_)
{
    ph_each_method(method, class_)
        if (method->flags & PH_ACC_NATIVE)
            return true;
    return false;
}

/* The sign of a lookup that is not resolved, as in `getClass().getDeclaredField("size")`. The JDK's go
 * through Unsafe, so there the name alone counts. */
static bool seems_looked_up(code_index *index, const ph_class *owner, ph_atom name, const char *lookup)
{
    const code_scope *nest = ph_nest_of(index, owner);
    if (!ph_dictionary_get(&nest->strings, ph_atom_string(name)))
        return false;
    ph_atom lookup_name = ph_intern(ph_program_universe(index->program), ph_string_of(lookup));
    ph_each_mention(m, nest, lookup_name)
        if (m->in && m->in->owner == owner)
            return true;
    return ph_vm_is_in_jdk(owner);
}

bool ph_may_be_reflected(code_index *index, const ph_field *field)
{
    return has_native_code(field->owner) ||
           seems_looked_up(index, field->owner, field->name, "getDeclaredField") ||
           ph_is_found_by_reflection(index, field);
}

bool ph_may_be_called_unseen(code_index *index, const ph_method *method)
{
    return has_native_code(method->owner) ||
           seems_looked_up(index, method->owner, method->name, "getDeclaredMethod") ||
           seems_looked_up(index, method->owner, method->name, "bind") ||
           ph_is_found_by_reflection(index, method);
}
