/* What method handles do for a stub: converting values, and calling or accessing a member. */
#include "machine.h"

static PH_NORETURN void refuse(vm *m)
{
    ph_vm_raise(m, "BootstrapMethodError", "the types of a call site do not fit its target");
}

static uint32_t widen(vm_writer *w, uint32_t value, const ph_type *from, const ph_type *to)
{
    static const uint8_t widenings[PH_KIND_REFERENCE][PH_KIND_REFERENCE] = {
        [PH_KIND_INT] = {[PH_KIND_LONG] = PH_I2L, [PH_KIND_FLOAT] = PH_I2F, [PH_KIND_DOUBLE] = PH_I2D},
        [PH_KIND_LONG] = {[PH_KIND_FLOAT] = PH_L2F, [PH_KIND_DOUBLE] = PH_L2D},
        [PH_KIND_FLOAT] = {[PH_KIND_DOUBLE] = PH_F2D},
    };
    if (from->kind == to->kind)
        return value;
    if (!widenings[from->kind][to->kind])
        refuse(w->m);
    return ph_vm_put(w, widenings[from->kind][to->kind], (ph_detail){0}, VM_ARGS(value));
}

static uint32_t box(vm_writer *w, uint32_t value, const ph_type *primitive)
{
    const char *owner = ph_boxed_type(w->m->universe, primitive)->name;
    const char *descriptor =
        ph_format(&w->m->scratch, "(%c)L%s;", PH_PRIMITIVE_LETTERS[primitive->sort], owner);
    return ph_vm_put_call(w, PH_INVOKESTATIC, owner, "valueOf", descriptor, VM_ARGS(value));
}

/* Where the type does not tell the box, any Number will do for a number. */
static uint32_t unbox(vm_writer *w, uint32_t value, const ph_type *from, const ph_type *to)
{
    vm *m = w->m;
    const ph_type *boxed = ph_unboxed_type(m->universe, from);
    const ph_type *primitive = boxed ? boxed : to;
    bool is_number = primitive->sort != PH_TYPE_BOOLEAN && primitive->sort != PH_TYPE_CHAR;
    const char *owner =
        is_number && !boxed ? "java/lang/Number" : ph_boxed_type(w->m->universe, primitive)->name;
    value = ph_vm_put(w, PH_CHECKCAST, (ph_detail){.type = ph_type_named(m->universe, ph_string_of(owner))},
                      VM_ARGS(value));
    value =
        ph_vm_put_call(w, PH_INVOKEVIRTUAL, owner, ph_format(&m->scratch, "%sValue", primitive->name),
                       ph_format(&m->scratch, "()%c", PH_PRIMITIVE_LETTERS[primitive->sort]), VM_ARGS(value));
    return widen(w, value, primitive, to);
}

uint32_t ph_vm_put_conversion(vm_writer *w, uint32_t value, const ph_type *from, const ph_type *to)
{
    if (from == to || to->kind == PH_KIND_VOID)
        return value;
    if (from->kind == PH_KIND_VOID)
        refuse(w->m);
    if (to->kind != PH_KIND_REFERENCE)
        return from->kind == PH_KIND_REFERENCE ? unbox(w, value, from, to) : widen(w, value, from, to);
    if (from->kind != PH_KIND_REFERENCE)
        value = box(w, value, from);
    return to == w->m->common->object ? value
                                      : ph_vm_put(w, PH_CHECKCAST, (ph_detail){.type = to}, VM_ARGS(value));
}

uint32_t ph_vm_put_handle(vm_writer *w, const ph_handle *handle, const uint32_t *args,
                          const ph_type *const *types, uint32_t count, const ph_type **result)
{
    vm *m = w->m;
    ph_opcode op = ph_opcode_of_handle(handle->kind);
    const ph_type *owner = handle->field ? handle->field->owner : handle->method->owner;
    bool is_write = handle->field && ph_opcodes[op].flags & PH_WRITES;
    ph_signature signature =
        handle->method
            ? *handle->method->signature
            : (ph_signature){.result = is_write ? m->common->primitive[PH_TYPE_VOID] : handle->field->type,
                             &handle->field->type,
                             is_write};
    bool constructs = handle->kind == PH_REF_NEW_INVOKE_SPECIAL;
    bool takes_receiver = ph_opcodes[op].flags & PH_DEREFERENCES && !constructs;
    if (count != takes_receiver + (uint32_t)signature.parameter_count)
        refuse(m);

    uint32_t *operands = ph_new(&m->scratch, uint32_t, count + 1);
    if (constructs)
        operands[0] = ph_vm_put(w, PH_NEW, (ph_detail){.type = owner}, NULL, 0);
    for (uint32_t i = 0; i < count; i++)
        operands[constructs + i] =
            ph_vm_put_conversion(w, args[i], types[i],
                                 takes_receiver && i == 0 ? owner : signature.parameters[i - takes_receiver]);
    ph_detail member =
        handle->field ? (ph_detail){.field = handle->field} : (ph_detail){.method = handle->method};
    uint32_t value = ph_vm_put(w, op, member, operands, constructs + count);
    *result = constructs ? owner : signature.result;
    return constructs ? operands[0] : value;
}

uint32_t ph_vm_put_value_of(vm_writer *w, uint32_t value, const ph_type *type)
{
    bool is_small = type->sort == PH_TYPE_BYTE || type->sort == PH_TYPE_SHORT;
    const char *descriptor = type->kind == PH_KIND_REFERENCE
                                 ? "(Ljava/lang/Object;)Ljava/lang/String;"
                                 : ph_format(&w->m->scratch, "(%c)Ljava/lang/String;",
                                             is_small ? 'I' : PH_PRIMITIVE_LETTERS[type->sort]);
    return ph_vm_put_call(w, PH_INVOKESTATIC, "java/lang/String", "valueOf", descriptor, VM_ARGS(value));
}
