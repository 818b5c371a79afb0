#include "program.h"
#include <phial/ascent.h>
#include <phial/attributes.h>

/* Whether only code that can be seen extends the class, or names its members. */
static bool is_closed(const ph_query *q, const ph_class *class_)
{
    return q->whole->subtypes && !q->whole->index->has_unseen_classes && ph_is_input(class_);
}

/* The stream gives an enum's constants by name. */
bool ph_may_be_deserialized(ph_query *q, const ph_class *class_)
{
    return !(class_->flags & PH_ACC_ENUM) && !ph_type_is(class_->type, "java/lang/Enum") &&
           ph_is_subtype(q->finder.program, class_->type, q->common->serializable) != PH_NO;
}

/* ---- Subtypes ---- */

static bool push_permitted(ph_query *q, const ph_class *sealed, ph_type_vector *pending)
{
    ph_class_file *file = ph_open_class(q->finder.workspace, sealed->type, NULL);
    ph_type_list permitted = file ? ph_permitted_subclasses(file) : (ph_type_list){0};
    ph_each(type, &permitted)
        ph_push(q->arena, pending, *type);
    return permitted.count;
}

/* An interface is never closed: lambdas and proxies implement it too. */
static bool push_subtypes(ph_query *q, const ph_class *class_, ph_type_vector *pending)
{
    if (class_->flags & PH_ACC_FINAL)
        return true;
    if (class_->is_sealed)
        return push_permitted(q, class_, pending);
    if (!is_closed(q, class_) || class_->flags & PH_ACC_INTERFACE)
        return false;
    ph_classes below = ph_classes_below(q->whole->subtypes, class_->type, q->arena);
    ph_each(subclass, &below)
        if ((*subclass)->superclass == class_)
            ph_push(q->arena, pending, (*subclass)->type);
    return true;
}

bool ph_list_subtypes(ph_query *q, const ph_type *type, ph_type_vector *list)
{
    if (ph_is_final_type(q, type)) {
        ph_push(q->arena, list, type);
        return true;
    }
    ph_type_vector pending = {0};
    ph_push(q->arena, &pending, type);
    for (uint32_t i = 0; i < pending.count; i++) {
        const ph_type *next = pending.items[i];
        bool is_present = q->whole && i < q->most_values && ph_present_class(q->finder.program, next);
        const ph_class *class_ = is_present ? ph_load(q->finder.program, next, PH_SIGNATURES) : NULL;
        if (!class_ || ph_is_opaque(class_) || !push_subtypes(q, class_, &pending)) {
            list->count = 0;
            return false;
        }
        if (!(class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)))
            ph_push(q->arena, list, next);
    }
    return list->count;
}

/* ---- Stores ---- */

/* Returns false if a class is missing that could lead to the field, or if a method handle does. */
static bool add_writers(ph_query *q, const ph_scope *scope, const ph_field *field, ph_writes *writes)
{
    ph_each_mention(m, scope, field->name) {
        if ((m->op != PH_PUTFIELD && m->op != PH_PUTSTATIC) || m->named.field->type != field->type)
            continue;
        ph_field_link link = ph_resolve_field(q->finder.program, m->named.field, q->arena);
        if (link.linkage == PH_LINKAGE_UNKNOWN || (link.field == field && m->is_handle))
            return false;
        if (link.field == field && (!writes->writers.count || ph_last(&writes->writers) != m->in))
            ph_push(q->arena, &writes->writers, m->in);
    }
    return scope->is_complete;
}

bool ph_find_all_writes(ph_query *q, const ph_field *field, ph_writes *writes)
{
    enum { STEPS_PER_CLASS = 100 };
    const ph_class_index *index = q->whole->index;
    if (!is_closed(q, field->owner) || index->has_calls_by_name || ph_is_in_jdk(field->owner))
        return false;
    *writes = (ph_writes){.are_all_seen = true};
    ph_map searched = {0};
    ph_each_of(namer, ph_classes_naming_field(index, field)) {
        const ph_scope *nest = ph_nest_of(
            q->members.reader, ph_load(q->finder.program, index->classes.items[namer], PH_SIGNATURES));
        ph_charge(q, STEPS_PER_CLASS);
        if (ph_is_exhausted(q) ||
            (ph_map_add(q->arena, &searched, (uintptr_t)nest, 0) && !add_writers(q, nest, field, writes)))
            return false;
    }
    return true;
}

/* ---- Callers ---- */

/* Whether a call that names some other method could run this one on an object of the class. */
static bool may_stand_in(ph_query *q, const ph_method *method, const ph_type *receiver)
{
    ph_program *program = q->finder.program;
    const ph_class *class_ = ph_load(program, receiver, PH_HIERARCHY);
    ph_classes supertypes = ph_supertypes(class_, q->arena);
    ph_each(supertype, &supertypes) {
        bool overrides_it = !((*supertype)->flags & PH_ACC_INTERFACE) &&
                            ph_is_subtype(program, (*supertype)->type, method->owner->type) == PH_YES;
        if (!overrides_it &&
            ph_declared_method(program, *supertype, method->name, method->signature->descriptor))
            return true;
    }
    return !class_->is_complete;
}

/* The JDK finds the public constructors of permissions, exceptions, loaders and providers by reflection. All
 * those extend one of its classes. */
static bool jdk_may_construct(const ph_method *constructor)
{
    const ph_class *base = constructor->owner;
    while (base && !base->is_circular && !ph_is_in_jdk(base))
        base = base->superclass;
    return constructor->flags & PH_ACC_PUBLIC &&
           !(base && ph_is_listed(base->type->name, PH_ONE_OF("java/lang/Object", "java/lang/Record")));
}

bool ph_is_closed_to_callers(ph_query *q, const ph_method *method)
{
    const ph_whole_program *whole = q->whole;
    bool constructs = method->name[0] == '<';
    if (!is_closed(q, method->owner) || whole->index->has_calls_by_name ||
        strcmp(method->name, "main") == 0 ||
        (constructs ? whole->has_unknown_constructions : whole->has_unknown_calls))
        return false;
    if (constructs)
        return !jdk_may_construct(method);
    if (method->flags & PH_ACC_STATIC)
        return true;
    ph_type_vector receivers = {0};
    bool is_so = ph_list_subtypes(q, method->owner->type, &receivers);
    ph_each(receiver, &receivers)
        is_so = is_so && !may_stand_in(q, method, *receiver);
    return is_so;
}
