/* Field loads, and the accessors that are no more than one. */
#include <phial/objects.h>
#include <phial/resolution.h>

static const ph_field *linked_field(ph_context *cx, const ph_class *from, const ph_field_ref *ref)
{
    ph_program *program = ph_program_of(cx);
    const ph_field *field = ref ? ph_resolve_field(program, ref, ph_arena_of(cx)).field : NULL;
    return field && !(field->flags & PH_ACC_STATIC) &&
                   ph_is_accessible(program, from, ref->owner, field->owner, field->flags) == PH_YES
               ? field
               : NULL;
}

/* aload_0, getfield, and a return. */
static const ph_field *read_accessor(ph_context *cx, const ph_method *method)
{
    enum { LENGTH = 5, LOAD_AT = 1, RETURN_AT = 4 };
    if (!method->code_offset || method->flags & (PH_ACC_STATIC | PH_ACC_SYNCHRONIZED))
        return NULL;
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), method->owner->type, NULL);
    ph_code code;
    if (!file || !ph_read_code(file, method, &code, NULL) || code.length != LENGTH ||
        code.bytes[0] != PH_JVM_ALOAD_0 || code.bytes[LOAD_AT] != PH_JVM_GETFIELD ||
        ph_bytecodes[code.bytes[RETURN_AT]].form != PH_FORM_RETURN)
        return NULL;
    const ph_field *field =
        linked_field(cx, method->owner, ph_pool_field(file, (uint32_t)ph_decode(&code, LOAD_AT).operand));
    const ph_type *result = method->signature->result;
    bool are_references =
        field && field->type->kind == PH_KIND_REFERENCE && result->kind == PH_KIND_REFERENCE;
    return are_references || (field && field->type == result) ? field : NULL;
}

static const ph_method *selected_method(ph_context *cx, const ph_class *from, const ph_method_ref *ref,
                                        const ph_type *receiver)
{
    ph_program *program = ph_program_of(cx);
    const ph_method *resolved = ph_resolve_method(program, ref, ph_arena_of(cx)).method;
    if (!resolved || resolved->flags & PH_ACC_STATIC ||
        ph_is_subtype(program, receiver, ref->owner) != PH_YES ||
        ph_is_accessible(program, from, ref->owner, resolved->owner, resolved->flags) != PH_YES)
        return NULL;
    return ph_select_virtual(program, ref, resolved, receiver, ph_arena_of(cx)).method;
}

const ph_field *ph_loaded_field(ph_context *cx, const ph_ir *ir, ph_value load, const ph_type *receiver)
{
    ph_opcode op = ph_op(ir, load);
    if (op == PH_GETFIELD)
        return linked_field(cx, ph_method_of(ir, load)->owner, ph_accessed_field(ir, load));
    if ((op != PH_INVOKEVIRTUAL && op != PH_INVOKEINTERFACE) || ph_arg_count(ir, load) != 1 ||
        ph_kind_of(ir, load) == PH_KIND_VOID)
        return NULL;
    const ph_method *method =
        selected_method(cx, ph_method_of(ir, load)->owner, ph_callee(ir, load), receiver);
    if (!method)
        return NULL;
    bool is_new;
    const ph_field **field = ph_recall(cx, __func__, method, sizeof(const ph_field *), &is_new);
    if (is_new)
        *field = read_accessor(cx, method);
    return *field;
}
