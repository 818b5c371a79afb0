/* Running the models of phial/models.h, which the value analysis has too, on the evaluator's objects. */
#include "natives.h"

#include <phial/models.h>

ph_known ph_vm_known_arg(vm_call *call, uint32_t index)
{
    vm *m = call->m;
    ph_object *object = call->args[index].object;
    ph_known value = object ? ph_vm_reflected_by(object) : (ph_known){PH_KNOWN_NULL};
    if (value.kind == PH_KNOWN_CLASS)
        ph_vm_class_arg(call, index);
    if (value.kind)
        return value;
    if (object->class_ == m->strings.class_)
        return ph_known_string(&m->scratch, ph_vm_text(m, object));
    if (ph_type_is(object->class_->type, "java/lang/Package") && ph_vm_secret(object, VM_STANDS_IN))
        return ph_known_of_type(PH_KNOWN_PACKAGE, ph_vm_secret(object, VM_STANDS_IN));
    if (object->class_->storage != PH_TYPE_CLASS)
        ph_vm_refuse(call);
    ph_known *items = ph_new(&m->scratch, ph_known, object->length);
    for (uint32_t i = 0; i < object->length; i++) {
        const ph_object *item = ph_vm_read(m, object, i).object;
        if (!item || (items[i] = ph_vm_reflected_by(item)).kind != PH_KNOWN_CLASS)
            ph_vm_refuse(call);
    }
    ph_known_array array = {object->class_->type, items, object->length};
    return (ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(&m->scratch, &array, sizeof array)}};
}

static ph_known predict(vm *m, const ph_method *method, ph_tuple operands)
{
    ph_method_ref callee = {method->owner->type, method->name, method->signature};
    void **model = ph_vm_memo(m, method, (uintptr_t)predict);
    if (!*model)
        *model = (void *)ph_find_model(&callee, false);
    ph_finder finder = {m->program, m->workspace, &m->scratch};
    return *model ? ph_predict(*model, &(ph_model_call){&finder, NULL, &callee, operands}).result
                  : (ph_known){0};
}

ph_known ph_vm_predict(vm_call *call)
{
    ph_known operands[2];
    for (uint32_t i = 0; i < call->count && i < PH_COUNT(operands); i++) {
        ph_vm_object_arg(call, i);
        operands[i] = ph_vm_known_arg(call, i);
    }
    ph_known result = call->count <= PH_COUNT(operands)
                          ? predict(call->m, call->method, (ph_tuple){operands, call->count})
                          : (ph_known){0};
    if (!result.kind)
        ph_vm_refuse(call);
    return result;
}

/* A member's types are loaded with it. A class that is merely related to another need not be. */
static ph_object *mirror_for(const vm_call *call, ph_known class_)
{
    bool is_of_class = call->method->owner->type == call->m->common->class_;
    return ph_vm_mirror(call->m, (is_of_class ? ph_vm_class : ph_vm_load)(call->m, class_.as.type));
}

void ph_vm_run_model(vm_call *call)
{
    vm *m = call->m;
    ph_mark mark = ph_arena_mark(&m->scratch);
    ph_known result = ph_vm_predict(call);
    if (result.kind == PH_KNOWN_STRING) {
        call->result.object = ph_vm_literal(m, *result.as.string);
    } else if (result.kind == PH_KNOWN_CLASS) {
        call->result.object = mirror_for(call, result);
    } else if (result.kind == PH_KNOWN_ARRAY) {
        call->result.object =
            ph_vm_new_array(m, ph_vm_load(m, result.as.array->type), result.as.array->count);
        for (uint32_t i = 0; i < result.as.array->count; i++)
            call->result.object->slots[i].object = mirror_for(call, result.as.array->items[i]);
    } else {
        call->result.bits = result.as.bits;
    }
    ph_arena_rewind(&m->scratch, mark);
}

ph_string ph_vm_name_of(vm *m, const ph_type *type, const char *method)
{
    const ph_class *class_ = ph_vm_system_class(m, "java/lang/Class")->definition;
    const ph_method *asked = ph_declared_method(m->program, class_, method, NULL);
    ph_known receiver = ph_known_of_type(PH_KNOWN_CLASS, type);
    ph_known name = asked && type ? predict(m, asked, (ph_tuple){&receiver, 1}) : (ph_known){0};
    if (!name.kind)
        ph_vm_stop(m, PH_UNMODELLED, "JDKs differ on the name of this class");
    return name.kind == PH_KNOWN_STRING ? *name.as.string : ph_string_of("null");
}
