/* Finding and calling natives. */
#include "natives.h"

static const vm_natives *natives_of(const ph_class *class_)
{
    static const vm_natives *const tables[] = {ph_vm_class_natives,  ph_vm_environment_natives,
                                               ph_vm_memory_natives, ph_vm_number_natives,
                                               ph_vm_object_natives, ph_vm_reflection_natives};
    for (size_t i = 0; i < PH_COUNT(tables); i++)
        for (const vm_natives *natives = tables[i]; natives->owner; natives++)
            if (strcmp(natives->owner, class_->type->name) == 0)
                return natives;
    return NULL;
}

const vm_native *ph_vm_find_native(const ph_method *method)
{
    static const vm_native nothing = {"registerNatives"};
    bool is_native = method->flags & PH_ACC_NATIVE;
    const vm_natives *natives = natives_of(method->owner);
    if (natives && is_native && strcmp(method->name, nothing.name) == 0)
        return &nothing;
    for (const vm_native *native = natives ? natives->items : NULL; native && native->name; native++)
        if (ph_is_listed(method->name, PH_ONE_OF(native->name)) &&
            (is_native || !(native->flags & VM_IF_NATIVE)))
            return native;
    return NULL;
}

bool ph_vm_is_set_up_outside(const ph_class *class_)
{
    const vm_natives *natives = natives_of(class_);
    return natives && natives->is_set_up_outside;
}

static void check_arguments(const vm_call *call)
{
    vm *m = call->m;
    const ph_method *method = call->method;
    uint32_t first = call->count - method->signature->parameter_count;
    for (uint32_t i = 0; i < call->count; i++) {
        const ph_type *type = i < first ? method->owner->type : method->signature->parameters[i - first];
        if (ph_vm_is_unknown(m, call->args[i]))
            ph_vm_stop(m, PH_UNMODELLED, "%s gets an unknown value", ph_method_name(&m->scratch, method));
        const ph_object *object = type->kind == PH_KIND_REFERENCE ? call->args[i].object : NULL;
        if (object && type != m->common->object && object->class_->type != type &&
            !ph_is_instance(m, object, type))
            ph_vm_stop(m, PH_ILL_TYPED, "%s gets an argument of type %s", ph_method_name(&m->scratch, method),
                       ph_type_name(&m->scratch, object->class_->type));
    }
}

void ph_vm_call_native(const vm_native *native, vm_call *call)
{
    if (native->flags & VM_VARIES && ph_vm_varies(call))
        return;
    if (native->function) {
        check_arguments(call);
        call->native = native;
        native->function(call);
    } else if (native->text) {
        call->result.object = ph_vm_literal(call->m, ph_string_of(native->text));
    } else if (native->flags & VM_VARIES && !native->constant) {
        ph_vm_stop(call->m, PH_UNMODELLED, "%s depends on the world outside",
                   ph_method_name(&call->m->scratch, call->method));
    } else {
        call->result.integer = native->constant;
    }
}

bool ph_vm_varies(vm_call *call)
{
    vm *m = call->m;
    if (!m->supervisor)
        return false;
    ph_note_varying(m->supervisor, call->method);
    call->result.bits = PH_UNKNOWN_BITS;
    return true;
}

void ph_vm_decline(vm_call *call)
{
    call->instead = ph_vm_routine(call->m, call->method);
}

void ph_vm_delegate(vm_call *call, uint32_t (*write)(vm_writer *w, const void *variant), const void *variant)
{
    vm *m = call->m;
    call->instead = *ph_vm_memo(m, call->method, (uintptr_t)variant);
    if (call->instead)
        return;
    vm_writer w = ph_vm_begin_stub(m, call->count);
    call->instead = ph_vm_end_stub(&w, write(&w, variant));
    *ph_vm_memo(m, call->method, (uintptr_t)variant) = call->instead;
}

void ph_vm_refuse(vm_call *call)
{
    ph_vm_stop(call->m, PH_UNMODELLED, "%s is not modelled", ph_method_name(&call->m->scratch, call->method));
}

ph_object *ph_vm_object_arg(const vm_call *call, uint32_t index)
{
    if (!call->args[index].object)
        ph_vm_raise(call->m, "NullPointerException", NULL);
    return call->args[index].object;
}

ph_datum ph_vm_read(vm *m, ph_object *object, uint32_t slot)
{
    ph_check_read(m->supervisor, object, slot);
    if (ph_vm_is_unknown(m, object->slots[slot]))
        ph_vm_stop(m, PH_UNMODELLED, "a native method reads an unknown value");
    return object->slots[slot];
}
