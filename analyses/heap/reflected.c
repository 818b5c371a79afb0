/* Which members code reaches without naming them in an instruction. The heap and the value analysis both ask
 * here; reflection/survey.c supplies what resolved lookups find. */
#include "code_index.h"

#include "immutability.h"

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
    return ph_is_in_jdk(owner);
}

/* These only speak to compilers and checkers. */
static bool is_remark(const ph_type *annotation)
{
    const char *slash = strrchr(annotation->name, '/');
    return slash && (ph_is_listed(annotation->name, ONE_OF("java/lang/*", "kotlin/*", "scala/*")) ||
                     ph_is_listed(slash + 1, ONE_OF("CanIgnoreReturnValue", "CheckForNull",
                                                    "CheckReturnValue", "GuardedBy", "NonNull", "Nonnull",
                                                    "Nullable", "VisibleForTesting")));
}

bool ph_may_interest_framework(ph_annotations annotations)
{
    ph_each(annotation, &annotations)
        if (annotation->is_visible && !is_remark(annotation->type))
            return true;
    return false;
}

/* The JDK's annotations are for the JVM. */
static ph_class_file *file_outside_jdk(code_index *index, const ph_class *class_)
{
    return ph_is_in_jdk(class_) ? NULL : ph_open_class(index->workspace, class_->type, NULL);
}

bool ph_is_annotated_field(code_index *index, const ph_field *field)
{
    ph_class_file *file = file_outside_jdk(index, field->owner);
    return file && ph_may_interest_framework(ph_field_annotations(file, field));
}

static bool is_annotated_method(code_index *index, const ph_method *method)
{
    ph_class_file *file = file_outside_jdk(index, method->owner);
    for (uint32_t i = 0; file && i < method->signature->parameter_count; i++)
        if (ph_may_interest_framework(ph_parameter_annotations(file, method, i)))
            return true;
    return file && ph_may_interest_framework(ph_method_annotations(file, method));
}

const char *ph_exposure_of_field(code_index *index, const ph_field *field)
{
    if (ph_is_annotated_field(index, field))
        return "that a framework may write, since it has an annotation";
    return has_native_code(field->owner) ||
                   seems_looked_up(index, field->owner, field->name, "getDeclaredField") ||
                   ph_is_found_by_reflection(index, field)
               ? "that reflection or native code may write"
               : NULL;
}

const char *ph_exposure_of_method(code_index *index, const ph_method *method)
{
    if (is_annotated_method(index, method))
        return "that a framework may call, since it has an annotation";
    return has_native_code(method->owner) ||
                   seems_looked_up(index, method->owner, method->name, "getDeclaredMethod") ||
                   seems_looked_up(index, method->owner, method->name, "bind") ||
                   ph_is_found_by_reflection(index, method)
               ? "that reflection or native code may call"
               : NULL;
}
