/* Class initialisation, in the order of JVMS 5.5. */
#include "machine.h"
#include "natives/natives.h"

#include <phial/objects.h>

static void set_constant_fields(vm *m, vm_class *class_)
{
    ph_each_field(field, class_->definition) {
        if (!field->constant_value || !(field->flags & PH_ACC_STATIC))
            continue;
        ph_class_file *file = ph_open_class(m->workspace, class_->type, NULL);
        ph_constant constant;
        if (!file || !ph_pool_constant(file, field->constant_value, &constant) ||
            ph_needs_resolving(constant.op) || ph_constant_kind(constant) != field->type->kind)
            ph_vm_stop(m, PH_ILL_TYPED, "a field of %s has a malformed constant value",
                       ph_type_name(&m->scratch, class_->type));
        class_->statics[ph_vm_field_index(field)].number =
            ph_narrowed(field->type->sort, ph_vm_plain_constant(m, constant).number);
    }
}

void ph_vm_put_interface_initializers(vm_writer *w, const ph_class *definition, bool with_itself)
{
    typedef struct {
        const ph_class *class_;
        uint32_t next;
    } visit;
    vm *m = w->m;
    PH_VECTOR(visit) path = {0};
    ph_map met = {0};
    ph_push(&m->scratch, &path, (visit){definition});
    while (path.count) {
        visit *top = &ph_last(&path);
        if (top->next < top->class_->interface_count) {
            const ph_class *above = top->class_->interfaces[top->next++];
            if (ph_map_add(&m->scratch, &met, (uintptr_t)above, 0))
                ph_push(&m->scratch, &path, (visit){above});
        } else if ((--path.count || with_itself) && ph_has_default_method(m->program, top->class_)) {
            ph_vm_add(w, (vm_step){VM_INITIALIZE, .class_ = ph_vm_load(m, top->class_->type)});
        }
    }
}

const ph_method *ph_vm_class_initializer(vm *m, const ph_class *class_)
{
    const ph_method *method = ph_declared_method(m->program, class_, "<clinit>", "()V");
    return method && method->flags & PH_ACC_STATIC && !ph_vm_is_set_up_outside(class_) ? method : NULL;
}

static void finish(vm_call *call)
{
    vm *m = call->m;
    if (m->supervisor)
        ph_end_initializer(m->supervisor, NULL);
    m->frame->routine->initializes->state = VM_INITIALIZED;
}

vm_routine *ph_vm_prepare_initializer(vm *m, vm_class *class_)
{
    set_constant_fields(m, class_);
    vm_writer w = ph_vm_begin_stub(m, 0);
    if (class_->superclass && !(class_->definition->flags & PH_ACC_INTERFACE)) {
        ph_vm_add(&w, (vm_step){VM_INITIALIZE, .class_ = class_->superclass});
        ph_vm_put_interface_initializers(&w, class_->definition, false);
    }
    const ph_method *initializer = ph_vm_class_initializer(m, class_->definition);
    if (initializer)
        ph_vm_put_routine(&w, ph_vm_routine(m, initializer), NULL, 0);
    vm_routine *routine = ph_vm_end_stub(&w, ph_vm_put_function(&w, finish, NULL, 0));
    routine->initializes = class_;
    routine->wrapper = "ExceptionInInitializerError";
    return routine;
}

void ph_vm_use_class(vm *m, vm_class *class_)
{
    if (m->supervisor) {
        ph_use_class(m->supervisor, class_);
        return;
    }
    switch (class_->state) {
    case VM_UNINITIALIZED: ph_vm_run_first(m, ph_vm_prepare_initializer(m, class_));
    case VM_ERRONEOUS:
        ph_vm_raise(m, "NoClassDefFoundError", "Could not initialize class %s",
                    ph_type_name(&m->scratch, class_->type));
    case VM_ABANDONED:
        ph_vm_stop(m, PH_UNMODELLED, "an earlier evaluation stopped in the initializer of %s",
                   ph_type_name(&m->scratch, class_->type));
    }
}
