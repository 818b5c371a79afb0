/* Loading classes: giving their fields places. */
#include "machine.h"

#include <phial/hierarchy.h>

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
vm_class *ph_vm_class(vm *m, const ph_type *type)
{
    vm_class *class_ = ph_map_get(&m->classes, (uintptr_t)type, 0);
    if (class_)
        return class_;
    class_ = ph_map_ensure(&m->arena, &m->classes, (uintptr_t)type, 0, sizeof *class_);
    class_->type = type;
    if (type->sort == PH_TYPE_ARRAY) {
        class_->component = ph_vm_class(m, type->component);
        class_->storage = (uint8_t)ph_vm_storage(type->component);
    }
    return class_;
}

void ph_vm_lack(vm *m, const ph_class *missing)
{
    const char *name = ph_type_name(&m->scratch, missing->type);
    if (missing->entry)
        ph_vm_stop(m, PH_UNMODELLED, "class %s cannot be read", name);
    if (m->supervisor || ph_load(m->program, m->common->throwable, PH_HIERARCHY)->is_phantom)
        ph_vm_stop(m, PH_UNMODELLED, "class %s is missing", name);
    ph_vm_raise(m, "NoClassDefFoundError", "%s", missing->type->name);
}

/* Without a JDK, code that needs nothing else of it still runs. */
static void check_supertypes(vm *m, const ph_class *definition)
{
    if (definition->is_circular)
        ph_vm_raise(m, "ClassCircularityError", "%s", definition->type->name);
    if (definition->is_complete)
        return;
    ph_classes supertypes = ph_supertypes(definition, &m->scratch);
    ph_each(super, &supertypes)
        if ((*super)->is_phantom && (*super)->type != m->common->object)
            ph_vm_lack(m, *super);
}

/* The first subclass to add a field extends its superclass's list, so a deep hierarchy takes linear space. */
static void add_slot(vm *m, vm_class *class_, const ph_field *field)
{
    if (!class_->layout || class_->layout->count != class_->slot_count) {
        class_->layout = ph_new(&m->arena, vm_layout, 1);
        for (uint32_t i = 0; i < class_->slot_count; i++)
            ph_push(&m->arena, class_->layout, class_->fields[i]);
    }
    ph_push(&m->arena, class_->layout, field);
    class_->fields = class_->layout->items;
    class_->slots[ph_vm_field_index(field)] = class_->slot_count++;
}

static void lay_out(vm *m, vm_class *class_, vm_class *superclass)
{
    const ph_class *definition = ph_load(m->program, class_->type, PH_SIGNATURES);
    if (definition->fault)
        ph_vm_lack(m, definition);
    if (superclass) {
        class_->slot_count = superclass->slot_count;
        class_->fields = superclass->fields;
        class_->layout = superclass->layout;
    }
    class_->slots = ph_new(&m->arena, uint32_t, definition->field_count);
    class_->statics = ph_new(&m->arena, ph_datum, definition->field_count);
    ph_each_field(field, definition)
        if (!(field->flags & PH_ACC_STATIC))
            add_slot(m, class_, field);
    class_->definition = definition;
    class_->superclass = superclass;
    class_->is_loaded = true;
}

static void load_with_superclasses(vm *m, vm_class *class_)
{
    const ph_class *definition = ph_load(m->program, class_->type, PH_HIERARCHY);
    check_supertypes(m, definition);
    PH_VECTOR(vm_class *) chain = {0};
    vm_class *above = NULL;
    for (; definition && !above; definition = definition->superclass) {
        vm_class *at = ph_vm_class(m, definition->type);
        if (at->is_loaded)
            above = at;
        else
            ph_push(&m->scratch, &chain, at);
    }
    while (chain.count) {
        vm_class *next = ph_pop(&chain);
        lay_out(m, next, above);
        above = next;
    }
}

vm_class *ph_vm_load(vm *m, const ph_type *type)
{
    vm_class *class_ = ph_vm_class(m, type);
    if (class_->is_loaded)
        return class_;
    vm_class *element = ph_vm_class(m, ph_element_type(type));
    if (!element->is_loaded && element->type->sort == PH_TYPE_CLASS)
        load_with_superclasses(m, element);
    for (vm_class *at = class_; at && !at->is_loaded; at = at->component) {
        at->is_loaded = true;
        at->state = VM_INITIALIZED;
    }
    return class_;
}

vm_class *ph_vm_system_class(vm *m, const char *name)
{
    const ph_type *type = ph_type_named(m->universe, ph_string_of(name));
    if (!ph_load(m->program, type, PH_HIERARCHY)->is_complete)
        ph_vm_stop(m, PH_UNMODELLED, "class %s of the JDK is missing", ph_type_name(&m->scratch, type));
    return ph_vm_load(m, type);
}

static bool is_subtype(vm *m, const vm_class *sub, const vm_class *super)
{
    if (super->lambda)
        return false;
    if (!sub->lambda)
        return ph_is_subtype(m->program, sub->type, super->type) == PH_YES;
    ph_each(interface, &sub->lambda->interfaces)
        if (ph_is_subtype(m->program, *interface, super->type) == PH_YES)
            return true;
    return false;
}

bool ph_vm_is_subclass(vm *m, vm_class *sub, vm_class *super)
{
    if (sub == super)
        return true;
    /* The map holds no NULL, so the answer is told by which of the two it holds. */
    void **answer = ph_map_slot(&m->arena, &m->subtypes, (uintptr_t)sub, (uintptr_t)super);
    if (!*answer)
        *answer = is_subtype(m, sub, super) ? super : sub;
    return *answer == super;
}

static uint32_t index_named(vm *m, const vm_class *class_, const char *name, uint16_t static_flag)
{
    const ph_field *field = ph_declared_field(m->program, class_->definition, name, NULL);
    if (!field || (field->flags & PH_ACC_STATIC) != static_flag)
        ph_vm_stop(m, PH_UNMODELLED, "this JDK has no field %s.%s", ph_type_name(&m->scratch, class_->type),
                   name);
    return ph_vm_field_index(field);
}

uint32_t ph_vm_slot_named(vm *m, vm_class *class_, const char *name)
{
    return class_->slots[index_named(m, class_, name, 0)];
}

ph_datum *ph_vm_static_named(vm *m, vm_class *class_, const char *name)
{
    return &class_->statics[index_named(m, class_, name, PH_ACC_STATIC)];
}
