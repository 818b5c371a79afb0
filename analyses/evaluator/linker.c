/* Resolving the symbols of steps when they first run, with the errors of JVMS 5.4.3 and 6.5. */
#include "machine.h"
#include "natives/natives.h"

#include <phial/resolution.h>

/* The method whose code the current step is, or NULL in a stub. */
static const ph_method *author_of_step(const vm *m)
{
    const vm_routine *routine = m->frame->routine;
    return routine->ir ? ph_method_of(routine->ir, m->frame->step->v) : routine->method;
}

const ph_class *ph_vm_rights(const vm *m)
{
    return m->frame->routine->ir ? author_of_step(m)->owner : m->frame->routine->caller;
}

static void check_linkage(vm *m, ph_linkage linkage, const ph_class *missing, const char *name)
{
    if (linkage == PH_LINKAGE_UNKNOWN)
        ph_vm_lack(m, missing);
    if (linkage != PH_LINKED)
        ph_vm_raise(m, ph_linkage_error(linkage) + strlen("java/lang/"), "%s", name);
}

static void check_access(vm *m, const ph_type *named, const ph_class *owner, uint16_t flags, const char *name)
{
    const ph_class *caller = ph_vm_rights(m);
    if (caller && ph_is_accessible(m->program, caller, named, owner, flags) == PH_NO)
        check_linkage(m, PH_ILLEGAL_ACCESS_ERROR, NULL, name);
}

static vm_class *resolve_class(vm *m, const ph_type *type)
{
    vm_class *class_ = ph_vm_load(m, type);
    const ph_class *element = ph_vm_class(m, ph_element_type(type))->definition;
    /* A stub casts to the types in descriptors, which need not be accessible. */
    if (element && !element->is_phantom && m->frame->routine->ir)
        check_access(m, element->type, element, element->flags & PH_ACC_PUBLIC, element->type->name);
    return class_;
}

static bool may_assign_final(const vm *m, const ph_field *field)
{
    const ph_method *author = author_of_step(m);
    return ph_vm_rights(m) == field->owner &&
           (!ph_guards_finals(field->owner) ||
            (author && strcmp(author->name, field->flags & PH_ACC_STATIC ? "<clinit>" : "<init>") == 0));
}

static void link_field(vm *m, vm_step *step, ph_opcode op)
{
    const ph_field_ref *ref = step->symbol.field;
    resolve_class(m, ref->owner);
    ph_field_link link = ph_resolve_field(m->program, ref, &m->scratch);
    check_linkage(m, link.linkage, link.missing, ref->name);
    const ph_field *field = link.field;
    check_access(m, ref->owner, field->owner, field->flags, ref->name);
    bool is_static = op == PH_GETSTATIC || op == PH_PUTSTATIC;
    bool is_write = ph_opcodes[op].flags & PH_WRITES;
    if (is_static != ((field->flags & PH_ACC_STATIC) != 0))
        check_linkage(m, PH_INCOMPATIBLE_CLASS_CHANGE_ERROR, NULL, ref->name);
    if (is_write && field->flags & PH_ACC_FINAL && !may_assign_final(m, field))
        check_linkage(m, PH_ILLEGAL_ACCESS_ERROR, NULL, ref->name);

    vm_class *owner = ph_vm_load(m, field->owner->type);
    if (!field->constant_value && ph_vm_is_set_up_outside(field->owner))
        ph_vm_stop(m, PH_UNMODELLED, "%s.%s is set by the JVM, and is not modelled",
                   ph_type_name(&m->scratch, owner->type), field->name);
    step->detail = field->type->sort;
    if (is_static) {
        step->operation = is_write ? VM_PUT_STATIC : VM_GET_STATIC;
        step->b = ph_vm_field_index(field);
        step->class_ = owner;
    } else {
        step->operation = is_write ? VM_PUT_FIELD : VM_GET_FIELD;
        step->c = step->b;
        step->b = owner->slots[ph_vm_field_index(field)];
        step->field = field;
    }
}

static const ph_method *method_of(vm *m, ph_method_link link, const ph_method_ref *ref)
{
    check_linkage(m, link.linkage, link.missing, ref->name);
    return link.method;
}

static void link_call(vm *m, vm_step *step, ph_opcode op)
{
    const ph_method_ref *ref = step->symbol.method;
    resolve_class(m, ref->owner);
    const ph_method *method = method_of(m, ph_resolve_method(m->program, ref, &m->scratch), ref);
    check_access(m, ref->owner, method->owner, method->flags, ref->name);
    if ((op == PH_INVOKESTATIC) != ((method->flags & PH_ACC_STATIC) != 0))
        check_linkage(m, PH_INCOMPATIBLE_CLASS_CHANGE_ERROR, NULL, ref->name);

    const ph_class *caller = ph_vm_rights(m);
    if (ph_is_signature_polymorphic(method)) {
        step->routine = ph_vm_polymorphic_call(m, ref);
        step->operation = VM_CALL_DIRECT;
    } else if (op == PH_INVOKESTATIC || op == PH_INVOKESPECIAL) {
        if (op == PH_INVOKESPECIAL && caller)
            method = method_of(m, ph_select_special(m->program, ref, method, caller, &m->scratch), ref);
        step->routine = ph_vm_routine(m, method);
        step->operation = op == PH_INVOKESTATIC ? VM_CALL_STATIC : VM_CALL_DIRECT;
    } else {
        step->site = ph_new(&m->arena, vm_site, 1);
        *step->site = (vm_site){.ref = ref, .resolved = method};
        step->operation = VM_CALL_VIRTUAL;
    }
}

static void link_type(vm *m, vm_step *step, vm_operation operation)
{
    vm_class *class_ = resolve_class(m, step->symbol.type);
    if (operation == VM_NEW &&
        (!class_->definition || class_->definition->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)))
        ph_vm_raise(m, "InstantiationError", "%s", ph_type_name(&m->scratch, class_->type));
    if (operation != VM_NEW_ARRAY)
        step->passed = class_;
    step->class_ = class_;
    step->operation = (uint8_t)operation;
}

void ph_vm_link(vm *m, vm_step *step)
{
    static const uint8_t on_types[PH_OPCODE_COUNT] = {
        [PH_NEW] = VM_NEW,        [PH_INITIALIZE] = VM_INITIALIZE,  [PH_NEWARRAY] = VM_NEW_ARRAY,
        [PH_CHECKCAST] = VM_CAST, [PH_INSTANCEOF] = VM_INSTANCE_OF, [PH_RESOLVE] = VM_NOTHING};
    ph_mark mark = ph_arena_mark(&m->scratch);
    ph_opcode op = step->detail;
    if (op == PH_INVOKEDYNAMIC) {
        step->routine = ph_vm_bootstrap(m, step->symbol.dynamic, ph_vm_rights(m));
        step->operation = VM_CALL_STATIC;
    } else if (ph_opcodes[op].detail == PH_DETAIL_METHOD) {
        link_call(m, step, op);
    } else if (ph_opcodes[op].detail == PH_DETAIL_FIELD) {
        link_field(m, step, op);
    } else if (op == PH_NEWVALUE || op == PH_ALLOCATE) {
        step->class_ = ph_vm_load(m, ph_named_type(m->frame->routine->ir, step->v));
        step->operation = VM_NEW_VALUE;
    } else if (on_types[op]) {
        link_type(m, step, on_types[op]);
    } else {
        ph_vm_stop(m, PH_UNMODELLED, "the instruction %s is not modelled", ph_opcodes[op].name);
    }
    ph_arena_rewind(&m->scratch, mark);
}

/* A lambda inherits first from Object, and then from its interfaces. */
static vm_routine *select_in_lambda(vm *m, const vm_site *site, vm_class *receiver)
{
    vm_routine *own = ph_vm_lambda_method(m, receiver, site->ref);
    if (own)
        return own;
    const ph_method *method = ph_declared_method(m->program, receiver->superclass->definition,
                                                 site->ref->name, site->ref->signature->descriptor);
    ph_each(interface, &receiver->lambda->interfaces)
        if (!method)
            method = ph_select_virtual(m->program, site->ref, site->resolved, *interface, &m->scratch).method;
    if (!method)
        check_linkage(m, PH_ABSTRACT_METHOD_ERROR, NULL, site->ref->name);
    return ph_vm_routine(m, method);
}

static vm_routine *select_routine(vm *m, const vm_site *site, vm_class *receiver)
{
    const ph_method_ref *ref = site->ref;
    if (!ph_vm_is_subclass(m, receiver, ph_vm_class(m, ref->owner))) {
        if (ref->owner_is_interface)
            check_linkage(m, PH_INCOMPATIBLE_CLASS_CHANGE_ERROR, NULL, ref->name);
        ph_vm_stop(m, PH_ILL_TYPED, "a method of %s is called on %s", ph_type_name(&m->scratch, ref->owner),
                   ph_type_name(&m->scratch, receiver->type));
    }
    if (receiver->lambda)
        return select_in_lambda(m, site, receiver);
    return ph_vm_routine(
        m,
        method_of(m, ph_select_virtual(m->program, ref, site->resolved, receiver->type, &m->scratch), ref));
}

void ph_vm_select(vm *m, vm_site *site, vm_class *receiver)
{
    vm_routine *routine = ph_map_get(&m->selections, (uintptr_t)receiver, (uintptr_t)site->ref);
    if (!routine) {
        routine = select_routine(m, site, receiver);
        *ph_map_slot(&m->arena, &m->selections, (uintptr_t)receiver, (uintptr_t)site->ref) = routine;
    }
    site->receiver = receiver;
    site->selected = routine;
}
