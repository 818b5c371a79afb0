/* Which of the values that initializers leave behind every run agrees on. */
#include "natives/natives.h"
#include "simulation.h"

ph_simulation ph_simulate_class(simulation *s, const ph_class *class_)
{
    const initializer *init = ph_simulated(s, class_);
    return (ph_simulation){init->has_code, !init->reason, !init->has_own_reason, init->reason};
}

ph_classes ph_simulated_dependencies(simulation *s, const ph_class *class_, ph_arena *arena)
{
    const initializer *init = ph_simulated(s, class_);
    const ph_class **classes = ph_new(arena, const ph_class *, init->dependencies.count);
    for (uint32_t i = 0; i < init->dependencies.count; i++)
        classes[i] = init->dependencies.items[i]->definition;
    return (ph_classes){classes, init->dependencies.count};
}

/* A JVM's start-up may have changed whatever can change in the JDK's core. */
static bool is_static_known(simulation *s, const initializer *owner, const ph_field *field)
{
    if (!(field->flags & PH_ACC_STATIC) || owner->has_failed ||
        owner->statics[ph_vm_field_index(field)].is_written)
        return false;
    if (field->constant_value && field->flags & PH_ACC_FINAL && owner->is_in_jdk)
        return true;
    if (s->m->options.assertions == PH_ASSERTIONS_UNKNOWN && strcmp(field->name, "$assertionsDisabled") == 0)
        return false;
    return !owner->uses_layout && (!owner->is_core || ph_is_stable(&s->view, field));
}

ph_datum ph_simulated_static(simulation *s, const ph_field *field)
{
    const initializer *owner = ph_simulated(s, field->owner);
    return is_static_known(s, owner, field) ? owner->class_->statics[ph_vm_field_index(field)]
                                            : (ph_datum){PH_UNKNOWN_BITS};
}

static bool is_part_known(simulation *s, ph_object *hosted, const ph_field *field)
{
    if (hosted->class_->lambda)
        return true;
    const initializer *owner = s->started.items[hosted->owner - 1];
    if (field && (ph_shows_order(owner, hosted, field) || ph_vm_is_of_this_machine(field)))
        return false;
    if (!(hosted->marks & ESCAPED) && (!owner->is_core || (!field && ph_is_frozen(s, hosted))))
        return true;
    return field && ph_is_stable(&s->view, field);
}

ph_datum ph_simulated_part(simulation *s, ph_object *object, uint32_t index)
{
    const ph_field *field = object->class_->component ? NULL : object->class_->fields[index];
    if (!is_part_known(s, object, field))
        return (ph_datum){PH_UNKNOWN_BITS};
    return field ? object->slots[index] : ph_array_item(object, index);
}

ph_hosted_shape ph_shape_of(const simulation *s, const ph_object *object, ph_arena *arena)
{
    static const ph_field *const no_fields[1];
    const vm_class *class_ = object->class_;
    ph_text text = {arena};
    if (class_->type == s->m->common->string) {
        bool is_known = ph_put_object_string(&text, s->m, object) &&
                        !(object->slots[s->m->strings.value].object->marks & ESCAPED);
        return (ph_hosted_shape){is_known ? ph_known_string(arena, ph_text_string(&text)) : (ph_known){0}};
    }
    /* The evaluator's other stand-ins are not what a JVM would have. */
    if (ph_vm_reflected_by(object).kind || (!object->owner && !class_->lambda))
        return (ph_hosted_shape){ph_vm_reflected_by(object)};
    return (ph_hosted_shape){{PH_KNOWN_OBJECT},
                             class_->lambda ? class_->lambda->site : NULL,
                             class_->component    ? NULL
                             : class_->slot_count ? class_->fields
                                                  : no_fields,
                             class_->component ? object->length : class_->slot_count,
                             ph_vm_may_be_cached(object)};
}

const ph_field *ph_declaring_constant(const simulation *s, const ph_object *object)
{
    const initializer *owner = object->owner ? s->started.items[object->owner - 1] : NULL;
    for (uint32_t i = 0; owner && i < owner->definition->field_count; i++)
        if (owner->definition->fields[i].flags & PH_ACC_ENUM && owner->class_->statics[i].object == object)
            return &owner->definition->fields[i];
    return NULL;
}
