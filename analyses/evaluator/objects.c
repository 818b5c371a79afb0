/* Making objects, and showing them to clients. */
#include "machine.h"
#include <phial/objects.h>

static ph_object *allocate(vm *m, vm_class *class_, uint64_t payload)
{
    uint64_t size = sizeof(ph_object) + payload;
    if (PH_UNLIKELY((int64_t)size > m->memory_left))
        ph_vm_stop_over_budget(m);
    m->memory_left -= (int64_t)size;
    ph_object *object = ph_allocate_zeroed(&m->heap, size);
    object->class_ = class_;
    object->owner = m->owner;
    return object;
}

ph_object *ph_vm_new(vm *m, vm_class *class_)
{
    return allocate(m, class_, class_->slot_count * sizeof(ph_datum));
}

ph_object *ph_vm_new_array(vm *m, vm_class *class_, int64_t length)
{
    if (length < 0)
        ph_vm_raise(m, "NegativeArraySizeException", "%d", (int)length);
    ph_object *array = allocate(m, class_, (uint64_t)length * ph_vm_item_size(class_->storage));
    array->length = (uint32_t)length;
    return array;
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
ph_object *ph_vm_new_arrays(vm *m, vm_class *class_, const ph_datum *lengths, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (lengths[i].integer < 0)
            return ph_vm_new_array(m, class_, lengths[i].integer);
    ph_object *array = ph_vm_new_array(m, class_, lengths[0].integer);
    for (uint32_t i = 0; count > 1 && i < array->length; i++)
        array->slots[i].object = ph_vm_new_arrays(m, class_->component, lengths + 1, count - 1);
    return array;
}

static bool are_values_of_one_class(const ph_object *a, const ph_object *b)
{
    return a && b && a->class_ == b->class_ && a->class_->definition &&
           ph_is_value_class(a->class_->definition);
}

bool ph_vm_are_same(vm *m, const ph_object *a, const ph_object *b)
{
    if (a == b || !are_values_of_one_class(a, b))
        return a == b;
    ph_mark mark = ph_arena_mark(&m->scratch);
    PH_VECTOR(const ph_object *) pairs = {0};
    ph_push(&m->scratch, &pairs, a);
    ph_push(&m->scratch, &pairs, b);
    bool are_same = true;
    while (are_same && pairs.count) {
        b = ph_pop(&pairs);
        a = ph_pop(&pairs);
        ph_vm_spend(m, a->class_->slot_count);
        for (uint32_t i = 0; are_same && i < a->class_->slot_count; i++) {
            if (a->slots[i].bits == b->slots[i].bits)
                continue;
            are_same = a->class_->fields[i]->type->kind == PH_KIND_REFERENCE &&
                       are_values_of_one_class(a->slots[i].object, b->slots[i].object);
            ph_push(&m->scratch, &pairs, a->slots[i].object);
            ph_push(&m->scratch, &pairs, b->slots[i].object);
        }
    }
    ph_arena_rewind(&m->scratch, mark);
    return are_same;
}

ph_object *ph_vm_new_shared(vm *m, vm_class *class_, vm_secret kind, const void *secret)
{
    ph_object *object =
        ph_allocate_zeroed(&m->heap, sizeof(ph_object) + (class_->slot_count + 1) * sizeof(ph_datum));
    object->class_ = class_;
    object->length = kind;
    object->slots[class_->slot_count].bits = (uintptr_t)secret;
    return object;
}

void *ph_vm_secret(const ph_object *object, vm_secret kind)
{
    bool keeps_it = !object->class_->component && object->length == kind;
    return keeps_it ? (void *)(uintptr_t)object->slots[object->class_->slot_count].bits : NULL;
}

ph_object *ph_vm_mirror(vm *m, vm_class *class_)
{
    if (!class_->mirror)
        class_->mirror =
            ph_vm_new_shared(m, ph_vm_system_class(m, "java/lang/Class"), VM_MIRRORS_CLASS, class_);
    return class_->mirror;
}

const ph_type *ph_object_type(const ph_object *object)
{
    return object->class_->type;
}

bool ph_is_instance(ph_evaluator *evaluator, const ph_object *object, const ph_type *type)
{
    if (type->sort != PH_TYPE_INTERSECTION)
        return ph_vm_is_subclass(evaluator, object->class_, ph_vm_class(evaluator, type));
    for (uint32_t i = 0; i < type->part_count; i++)
        if (!ph_vm_is_subclass(evaluator, object->class_, ph_vm_class(evaluator, type->parts[i])))
            return false;
    return true;
}

uint32_t ph_array_length(const ph_object *array)
{
    return array->class_->component ? array->length : 0;
}

ph_datum ph_array_item(const ph_object *array, uint32_t index)
{
    return index < ph_array_length(array) ? ph_vm_get_item(array->slots, array->class_->storage, index)
                                          : (ph_datum){0};
}

uint32_t ph_vm_slot_of(const ph_object *object, const ph_field *field)
{
    for (const vm_class *at = object->class_; at; at = at->superclass)
        if (at->definition == field->owner && !(field->flags & PH_ACC_STATIC))
            return at->slots[ph_vm_field_index(field)];
    return VM_NO_SLOT;
}

bool ph_object_field(const ph_object *object, const ph_field *field, ph_datum *value)
{
    uint32_t slot = ph_vm_slot_of(object, field);
    if (slot != VM_NO_SLOT)
        *value = object->slots[slot];
    return slot != VM_NO_SLOT;
}

bool ph_set_object_field(ph_object *object, const ph_field *field, ph_datum value)
{
    uint32_t slot = ph_vm_slot_of(object, field);
    if (slot != VM_NO_SLOT)
        object->slots[slot] = value;
    return slot != VM_NO_SLOT;
}

const ph_type *ph_mirrored_type(const ph_object *object)
{
    const vm_class *class_ = ph_vm_secret(object, VM_MIRRORS_CLASS);
    return class_ && !class_->lambda ? class_->type : NULL;
}

ph_known ph_vm_reflected_by(const ph_object *object)
{
    const ph_field *field = ph_vm_secret(object, VM_REFLECTS_FIELD);
    const ph_method *method = ph_vm_secret(object, VM_REFLECTS_METHOD);
    return field                      ? (ph_known){PH_KNOWN_FIELD, {.field = field}}
           : method                   ? (ph_known){PH_KNOWN_METHOD, {.method = method}}
           : ph_mirrored_type(object) ? ph_known_of_type(PH_KNOWN_CLASS, ph_mirrored_type(object))
                                      : (ph_known){0};
}
