/* Which members code reaches without naming them in an instruction. */
#include <phial/jdk.h>
#include <phial/members.h>

bool ph_is_trusted(const ph_member_view *view, const void *member)
{
    return ph_map_get(&view->answers, (uintptr_t)member, 0);
}

bool ph_is_found_by_reflection(ph_member_view *view, const void *member)
{
    if (view->reflected && ph_map_get(view->reflected, (uintptr_t)member, 0))
        return true;
    if (ph_map_add(view->arena, &view->answers, (uintptr_t)member, 0))
        ph_push(view->arena, &view->trusted, member);
    return false;
}

static const void *derive_native_method(ph_reader *reader, const void *class_)
{
    ph_each_method(method, (const ph_class *)class_)
        if (method->flags & PH_ACC_NATIVE)
            return method;
    return NULL;
}

/* The sign of a lookup that is not resolved, as in `getClass().getDeclaredField("size")`. The JDK's go
 * through Unsafe, so there the name alone counts. */
static bool seems_looked_up(ph_reader *reader, const ph_class *owner, ph_atom name, const char *lookup)
{
    const ph_scope *nest = ph_nest_of(reader, owner);
    if (!ph_dictionary_get(&nest->strings, ph_atom_string(name)))
        return false;
    ph_atom lookup_name = ph_intern(ph_program_universe(reader->program), ph_string_of(lookup));
    ph_each_mention(m, nest, lookup_name)
        if (m->in && m->in->owner == owner)
            return true;
    return ph_is_in_jdk(owner);
}

bool ph_may_interest_framework(ph_annotations annotations)
{
    ph_each(annotation, &annotations)
        if (ph_directs_framework(annotation))
            return true;
    return false;
}

bool ph_is_annotated_method(ph_class_file *file, const ph_method *method)
{
    bool is_so = ph_may_interest_framework(ph_method_annotations(file, method));
    for (uint32_t i = 0; !is_so && i < method->signature->parameter_count; i++)
        is_so = ph_may_interest_framework(ph_parameter_annotations(file, method, i));
    return is_so;
}

/* The JDK's annotations are for the JVM. */
static ph_class_file *file_outside_jdk(ph_reader *reader, const ph_class *class_)
{
    return ph_is_in_jdk(class_) ? NULL : ph_open_class(reader->workspace, class_->type, NULL);
}

bool ph_is_annotated_field(ph_reader *reader, const ph_field *field)
{
    ph_class_file *file = file_outside_jdk(reader, field->owner);
    return file && ph_may_interest_framework(ph_field_annotations(file, field));
}

static const char may_be_written[] = "that reflection or native code may write";
static const char may_be_called[] = "that reflection or native code may call";

static const void *derive_exposure_of_field(ph_reader *reader, const void *subject)
{
    const ph_field *field = subject;
    if (ph_is_annotated_field(reader, field))
        return "that a framework may write, since it has an annotation";
    return ph_cached(reader, derive_native_method, field->owner) ||
                   seems_looked_up(reader, field->owner, field->name, "getDeclaredField")
               ? may_be_written
               : NULL;
}

static const void *derive_exposure_of_method(ph_reader *reader, const void *subject)
{
    const ph_method *method = subject;
    ph_class_file *file = file_outside_jdk(reader, method->owner);
    if (file && ph_is_annotated_method(file, method))
        return "that a framework may call, since it has an annotation";
    return ph_cached(reader, derive_native_method, method->owner) ||
                   seems_looked_up(reader, method->owner, method->name, "getDeclaredMethod") ||
                   seems_looked_up(reader, method->owner, method->name, "bind")
               ? may_be_called
               : NULL;
}

const char *ph_exposure_of_field(ph_member_view *view, const ph_field *field)
{
    const char *reason = ph_cached(view->reader, derive_exposure_of_field, field);
    return !reason && ph_is_found_by_reflection(view, field) ? may_be_written : reason;
}

const char *ph_exposure_of_method(ph_member_view *view, const ph_method *method)
{
    const char *reason = ph_cached(view->reader, derive_exposure_of_method, method);
    return !reason && ph_is_found_by_reflection(view, method) ? may_be_called : reason;
}
