/* Making shadows and reading their values. */
#include "shadow.h"

#include "evaluator/natives/natives.h"

/* ---- Hooks ---- */

bool ph_add_transformer(ph_heap *heap, const ph_field *field, ph_transformer transformer)
{
    LOCKED(heap);
    void **slot = ph_map_slot(heap->arena, &heap->transformers, (uintptr_t)field, 0);
    if (heap->is_in_use || *slot)
        return false;
    *slot = ph_copy(heap->arena, &transformer, sizeof transformer);
    heap->transforms_collections |= ph_is_core(field->owner) && !(field->flags & PH_ACC_STATIC);
    return true;
}

bool ph_add_replacer(ph_heap *heap, ph_replacer replacer)
{
    LOCKED(heap);
    if (!heap->is_in_use)
        ph_push(heap->arena, &heap->replacers, replacer);
    return !heap->is_in_use;
}

/* ---- Shadows ---- */

shadow *ph_shadow_of(const ph_heap *heap, ph_known value)
{
    return value.kind == PH_KNOWN_OBJECT ? ph_map_get(&heap->shadows, (uintptr_t)value.as.object, 0) : NULL;
}

shadow *ph_statics_of(ph_heap *heap, const ph_class *class_)
{
    initializer *owner = ph_simulated(&heap->simulation, class_);
    void **holder = ph_map_slot(heap->arena, &heap->shadows, (uintptr_t)owner, 0);
    if (!*holder)
        *holder = ph_copy(heap->arena, &(shadow){.owner = owner, .count = owner->definition->field_count},
                          sizeof(shadow));
    heap->is_in_use = true;
    return *holder;
}

static ph_known string_value(ph_heap *heap, const ph_object *string)
{
    const vm *m = heap->simulation.m;
    ph_text text = {heap->arena};
    if (!ph_put_object_string(&text, m, string) || string->slots[m->strings.value].object->marks & ESCAPED)
        return (ph_known){0};
    ph_string chars = ph_text_string(&text);
    return (ph_known){PH_KNOWN_STRING, {.string = ph_copy(heap->arena, &chars, sizeof chars)}};
}

static ph_known make_shadow(ph_heap *heap, ph_object *hosted)
{
    const simulation *s = &heap->simulation;
    const vm_class *class_ = hosted->class_;
    if (class_->type == s->m->common->string)
        return string_value(heap, hosted);
    if (ph_mirrored_type(hosted))
        return ph_known_of_type(PH_KNOWN_CLASS, ph_mirrored_type(hosted));
    if (ph_vm_secret(hosted, VM_REFLECTS_FIELD))
        return (ph_known){PH_KNOWN_FIELD, {.field = ph_vm_secret(hosted, VM_REFLECTS_FIELD)}};
    if (ph_vm_secret(hosted, VM_REFLECTS_METHOD))
        return (ph_known){PH_KNOWN_METHOD, {.method = ph_vm_secret(hosted, VM_REFLECTS_METHOD)}};
    /* The evaluator's other stand-ins are not what a JVM would have. */
    if (!hosted->owner && !class_->lambda)
        return (ph_known){0};
    shadow *made = ph_new(heap->arena, shadow, 1);
    *made = (shadow){{class_->type, !class_->lambda},
                     hosted,
                     hosted->owner ? s->started.items[hosted->owner - 1] : NULL,
                     .count = class_->component ? hosted->length : class_->slot_count};
    *ph_map_slot(heap->arena, &heap->shadows, (uintptr_t)&made->known, 0) = made;
    return ph_known_of_shadow(made);
}

/* The map knows each object as it is, and as it is once replaced. */
enum { AS_IT_IS, REPLACED };

static ph_known remember(ph_heap *heap, const ph_object *hosted, uintptr_t as, ph_known value)
{
    *ph_map_slot(heap->arena, &heap->values, (uintptr_t)hosted, as) =
        ph_copy(heap->arena, &value, sizeof value);
    return value;
}

static ph_known value_as_it_is(ph_heap *heap, ph_object *hosted)
{
    const ph_known *known = ph_map_get(&heap->values, (uintptr_t)hosted, AS_IT_IS);
    return known ? *known : remember(heap, hosted, AS_IT_IS, make_shadow(heap, hosted));
}

static ph_known replaced_value(ph_heap *heap, ph_object *hosted)
{
    const ph_known *known = ph_map_get(&heap->values, (uintptr_t)hosted, REPLACED);
    if (known)
        return *known;
    ph_object *replacement = hosted;
    for (uint32_t i = 0; replacement && i < heap->replacers.count; i++)
        replacement =
            heap->replacers.items[i].replace(heap->replacers.items[i].user, heap->simulation.m, replacement);
    return remember(heap, hosted, REPLACED,
                    replacement ? value_as_it_is(heap, replacement) : (ph_known){PH_KNOWN_NULL});
}

ph_known ph_shadow_value(ph_heap *heap, ph_kind kind, ph_datum value)
{
    if (value.bits == VM_UNKNOWN)
        return (ph_known){0};
    if (kind != PH_KIND_REFERENCE)
        return ph_known_of_constant((ph_constant){ph_number_opcode(kind), value.number});
    if (!value.object)
        return (ph_known){PH_KNOWN_NULL};
    return heap->replacers.count ? replaced_value(heap, value.object) : value_as_it_is(heap, value.object);
}

/* ---- Reading ---- */

const ph_field *ph_field_at(const shadow *holder, uint32_t index)
{
    if (!holder->hosted)
        return &holder->owner->definition->fields[index];
    return holder->hosted->class_->component ? NULL : holder->hosted->class_->fields[index];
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
    return !owner->uses_layout && (!owner->is_core || ph_is_stable(&s->index, field));
}

static bool is_part_known(simulation *s, const shadow *holder, const ph_field *field)
{
    ph_object *hosted = holder->hosted;
    if (hosted->class_->lambda)
        return true;
    if (field && (ph_shows_order(holder->owner, hosted, field) || ph_vm_is_of_this_machine(field)))
        return false;
    if (!(hosted->marks & ESCAPED) && (!holder->owner->is_core || (!field && ph_is_frozen(s, hosted))))
        return true;
    return field && ph_is_stable(&s->index, field);
}

ph_known ph_read_hosted(ph_heap *heap, const shadow *holder, uint32_t index)
{
    simulation *s = &heap->simulation;
    const ph_field *field = ph_field_at(holder, index);
    const ph_object *hosted = holder->hosted;
    const ph_transformer *transformer = field ? ph_map_get(&heap->transformers, (uintptr_t)field, 0) : NULL;
    if (transformer && ((transformer->is_after_analysis && !heap->is_analysis_over) ||
                        (!hosted && !(field->flags & PH_ACC_STATIC))))
        return (ph_known){0};

    ph_known value = {0};
    if (!hosted && is_static_known(s, holder->owner, field))
        value = ph_shadow_value(heap, field->type->kind, holder->owner->class_->statics[index]);
    else if (hosted && is_part_known(s, holder, field))
        value = field ? ph_shadow_value(heap, field->type->kind, hosted->slots[index])
                      : ph_shadow_value(heap, hosted->class_->component->type->kind,
                                        ph_array_item(hosted, index));
    return transformer ? transformer->transform(transformer->user, field, ph_known_of_shadow(holder), value)
                       : value;
}

/* A transformer that asks about the same holder finds the later values not known yet. */
const ph_known *ph_values_of(ph_heap *heap, shadow *holder)
{
    if (!holder->values) {
        holder->values = ph_new(heap->arena, ph_known, holder->count);
        ph_push(heap->arena, &heap->read, holder);
        for (uint32_t i = 0; i < holder->count; i++)
            holder->values[i] = ph_read_hosted(heap, holder, i);
    }
    return holder->values;
}

ph_simulation ph_simulate(ph_heap *heap, const ph_class *class_)
{
    LOCKED(heap);
    const initializer *init = ph_simulated(&heap->simulation, class_);
    return (ph_simulation){init->has_code, !init->reason, !init->has_own_reason, init->reason};
}

ph_known ph_initial_static(ph_heap *heap, const ph_field *field)
{
    LOCKED(heap);
    return ph_values_of(heap, ph_statics_of(heap, field->owner))[ph_vm_field_index(field)];
}

ph_snapshot ph_snapshot_of(ph_heap *heap, ph_known object)
{
    static const ph_field *const no_fields[1];
    LOCKED(heap);
    shadow *own = ph_shadow_of(heap, object);
    if (!own)
        return (ph_snapshot){0};
    const vm_class *class_ = own->hosted->class_;
    return (ph_snapshot){class_->component ? NULL
                         : own->count      ? class_->fields
                                           : no_fields,
                         ph_values_of(heap, own), own->count};
}
