/* Writing steps. */
#include "machine.h"

static bool is_guarded(vm_operation operation)
{
    switch (operation) {
    case VM_MOVE:
    case VM_JUMP:
    case VM_RETURN:
    case VM_INITIALIZE:
    case VM_CONSTANT: return false;
    default: return true;
    }
}

uint32_t ph_vm_add(vm_writer *w, vm_step step)
{
    if (w->m->supervisor && is_guarded(step.operation))
        ph_push(&w->m->scratch, &w->steps, (vm_step){VM_GUARD, .v = step.v});
    ph_push(&w->m->scratch, &w->steps, step);
    return w->steps.count - 1;
}

static uint8_t operation_for(ph_opcode op)
{
    static const uint8_t storages[] = {PH_TYPE_INT,   PH_TYPE_LONG, PH_TYPE_FLOAT, PH_TYPE_DOUBLE,
                                       PH_TYPE_CLASS, PH_TYPE_BYTE, PH_TYPE_CHAR,  PH_TYPE_SHORT};
    if (ph_opcodes[op].flags & PH_INDEXES)
        return op < PH_IASTORE ? VM_LOAD + storages[op - PH_IALOAD] : VM_STORE + storages[op - PH_IASTORE];
    switch (op) {
    case PH_ARRAYLENGTH: return VM_LENGTH;
    case PH_FENCE: return VM_NOTHING;
    case PH_MONITORENTER: return VM_LOCK;
    case PH_MONITOREXIT: return VM_UNLOCK;
    default: return ph_is_arithmetic(op) ? (uint8_t)op : VM_LINK;
    }
}

void ph_vm_add_instruction(vm_writer *w, ph_opcode op, uint32_t v, ph_detail symbol, const uint32_t *args,
                           uint32_t count)
{
    vm_step step = {operation_for(op), (uint8_t)op, (uint16_t)count, v, .symbol = symbol};
    if (count) {
        step.a = args[0];
        step.b = args[count > 1];
    }
    if (step.operation == VM_LINK)
        step.args = args;
    else if (count > 2)
        step.c = args[2];
    ph_vm_add(w, step);
}

/* Every register of a stub starts from a constant, which for most is 0. */
vm_writer ph_vm_begin_stub(vm *m, uint32_t parameter_count)
{
    vm_writer w = {m};
    while (w.register_count <= parameter_count)
        ph_vm_put_datum(&w, (ph_datum){0});
    return w;
}

uint32_t ph_vm_put_datum(vm_writer *w, ph_datum datum)
{
    ph_push(&w->m->scratch, &w->constants, datum);
    ph_push(&w->m->scratch, &w->holds_reference, false);
    return w->register_count++;
}

vm_routine *ph_vm_end_stub(vm_writer *w, uint32_t result)
{
    ph_arena *arena = &w->m->arena;
    ph_vm_add(w, (vm_step){VM_RETURN, .count = 1, .a = result});
    vm_routine *routine = ph_new(arena, vm_routine, 1);
    routine->steps = ph_copy(arena, w->steps.items, w->steps.count * sizeof(vm_step));
    routine->constants = ph_copy(arena, w->constants.items, w->constants.count * sizeof(ph_datum));
    routine->holds_reference = ph_copy(arena, w->holds_reference.items, w->register_count * sizeof(bool));
    routine->register_count = routine->constant_count = w->register_count;
    return routine;
}

static const uint32_t *keep(vm_writer *w, const uint32_t *args, uint32_t count)
{
    if (count > UINT16_MAX)
        ph_vm_stop(w->m, PH_UNMODELLED, "a call site has more than %d parts", UINT16_MAX);
    return ph_copy(&w->m->arena, args, count * sizeof *args);
}

static bool gives_reference(ph_opcode op, ph_detail symbol)
{
    const ph_opcode_info *info = &ph_opcodes[op];
    if (info->result != PH_VARIES)
        return info->result == PH_KIND_REFERENCE;
    return (info->detail == PH_DETAIL_FIELD ? symbol.field->type : symbol.method->signature->result)->kind ==
           PH_KIND_REFERENCE;
}

uint32_t ph_vm_put(vm_writer *w, ph_opcode op, ph_detail symbol, const uint32_t *args, uint32_t count)
{
    uint32_t v = ph_vm_put_datum(w, (ph_datum){0});
    w->holds_reference.items[v] = gives_reference(op, symbol);
    ph_vm_add_instruction(w, op, v, symbol, keep(w, args, count), count);
    return v;
}

static uint32_t put_with_args(vm_writer *w, vm_step step, const uint32_t *args, uint32_t count)
{
    step.v = ph_vm_put_datum(w, (ph_datum){0});
    step.count = (uint16_t)count;
    step.args = keep(w, args, count);
    ph_vm_add(w, step);
    return step.v;
}

uint32_t ph_vm_put_function(vm_writer *w, vm_function *function, const uint32_t *args, uint32_t count)
{
    return put_with_args(w, (vm_step){VM_CALL_C, .function = function}, args, count);
}

uint32_t ph_vm_put_routine(vm_writer *w, vm_routine *routine, const uint32_t *args, uint32_t count)
{
    return put_with_args(w, (vm_step){VM_CALL_STATIC, .routine = routine}, args, count);
}

uint32_t ph_vm_put_call(vm_writer *w, ph_opcode op, const char *owner, const char *name,
                        const char *descriptor, const uint32_t *args, uint32_t count)
{
    ph_universe *universe = w->m->universe;
    ph_method_ref *ref = ph_new(&w->m->arena, ph_method_ref, 1);
    *ref =
        (ph_method_ref){ph_type_named(universe, ph_string_of(owner)), ph_intern(universe, ph_string_of(name)),
                        ph_signature_of(universe, ph_string_of(descriptor)), op == PH_INVOKEINTERFACE};
    return ph_vm_put(w, op, (ph_detail){.method = ref}, args, count);
}

void ph_vm_put_return_if(vm_writer *w, uint32_t a, ph_rel relation, uint32_t b, uint32_t result)
{
    uint32_t test = ph_vm_add(w, (vm_step){VM_IF, (uint8_t)ph_rel_negated(relation), 1, .a = a, .b = b});
    ph_vm_add(w, (vm_step){VM_RETURN, .count = 1, .a = result});
    w->steps.items[test].c = w->steps.count;
}
